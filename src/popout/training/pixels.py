"""A photo with its mask as a sample of labelled pixels. This is what the workers run."""

from __future__ import annotations

import dataclasses
import zlib
from typing import NamedTuple

import cv2
import numpy as np

from popout._threads import one_blas_thread
from popout._types import Bools, Floats, Ints, Map
from popout.analysis.working import working_copy
from popout.datasets import Sample
from popout.detectors import Detector
from popout.detectors.adapted.cues import GRID, Frozen, cues
from popout.errors import ModelError
from popout.image.resample import resize, size_of
from popout.training.examples import photo_and_mask


class LabelledPixels(NamedTuple):
    """One row for each pixel."""

    cues: Floats
    """(N, C), in half precision."""
    wanted: Floats
    """The share of the pixel that is in the mask."""
    weights: Floats
    """These undo most of the sampling's bias."""


def pixels_per_view(photos: int) -> int:
    """Fewer for a larger set, which keeps the memory and the time of fitting level."""
    return max(10, min(750, 100_000 // photos))


@dataclasses.dataclass(frozen=True)
class PixelSampler:
    """Called with a sample, it sees the photo just as detection would, and in a mirror."""

    networks: tuple[Frozen, ...]
    count: int
    """The pixels to take from each of the two views."""
    seed: int

    def __call__(self, sample: Sample) -> LabelledPixels:
        source, mask = photo_and_mask(sample)
        working = working_copy(source)
        content = Detector().content(working.rgb)
        rgb = working.part(content)
        truth = resize(mask.view(np.uint8) * 255, size_of(working.rgb))[content.window]
        truth = cv2.resize(truth, (GRID, GRID), interpolation=cv2.INTER_AREA) / np.float32(255)
        random = np.random.default_rng([self.seed, zlib.crc32(ascii(sample.name).encode())])
        views = []
        for step in (1, -1):
            # The mirror image's outputs are turned back, so that left and right keep their meaning.
            seen = np.ascontiguousarray(rgb[:, ::step])
            with one_blas_thread:
                outputs = [[out[:, ::step] for out in n.run(seen)] for n in self.networks]
            for network, own in zip(self.networks, outputs, strict=True):
                if not all(np.isfinite(out).all() for out in own):
                    raise ModelError(f"{network.model.name}: not a usable model: it gives NaN")
            planes = cues(rgb, outputs)
            chances = _interest(truth, planes[0][..., 0] > 0)
            chosen = random.choice(GRID * GRID, self.count, p=chances)
            rows = np.hstack([_at(plane, chosen) for plane in planes]).clip(-6e4, 6e4)
            weights = (chances[chosen] * GRID * GRID).astype(np.float32) ** -0.75
            views.append((rows.astype(np.float16), truth.ravel()[chosen], weights))
        return LabelledPixels(*map(np.concatenate, zip(*views, strict=True)))


def _interest(truth: Map, salient: Bools) -> Floats:
    """Each pixel's chance: higher in the mask, on its outline and where the prior errs."""
    outline = cv2.morphologyEx(truth, cv2.MORPH_GRADIENT, np.ones((7, 7)))
    parts = (0.4, np.ones_like(truth)), (0.15, truth), (0.25, outline), (0.2, abs(truth - salient))
    total = sum(share * part.ravel().astype(float) / (part.sum() + 20) for share, part in parts)
    return total / np.sum(total)


def _at(plane: Floats, pixels: Ints) -> Floats:
    """What enlarging ``plane`` to the grid would give at these flat indices."""
    taps = []
    for place, length in zip(np.divmod(pixels, GRID), plane.shape, strict=False):
        exact = ((place + 0.5) * length / GRID - 0.5).clip(0, length - 1)
        low, past = exact.astype(int), (exact % 1).astype(np.float32)[:, None]
        taps.append([(low, 1 - past), (np.minimum(low + 1, length - 1), past)])
    return np.sum([plane[y, x] * (a * b) for y, a in taps[0] for x, b in taps[1]], axis=0)
