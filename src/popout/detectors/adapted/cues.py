"""What an adapted model's head sees of a photo.

Stored heads were fitted to exactly these numbers: a change needs a new format version.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

import cv2
import numpy as np

from popout._types import Floats, Pixels
from popout.inference import Model

GRID = 160
"""The side of the square at which the head works."""
OWN_CUES = 22
"""The channels of the first plane, which are worked out here and not by a network."""


@dataclasses.dataclass(frozen=True)
class Frozen:
    """A network in Popout's own format, with some of its inner layers as further outputs."""

    model: Model
    side: int
    layers: tuple[str, ...]

    def run(self, rgb: Pixels, device: str = "cpu", threads: int = 1) -> list[Floats]:
        """Its logits and then its layers, each as (h, w, C) at its own resolution."""
        image = _squashed(rgb, self.side).transpose(2, 0, 1)[None]
        session = self.model.session(device, threads)
        outputs = session.run({"image": image}, ["logits", *self.layers])
        return [np.moveaxis(output[0], 0, -1) for output in outputs.values()]


def cues(rgb: Pixels, outputs: Sequence[Sequence[Floats]]) -> list[Floats]:
    """Planes (h, w, C) of several sizes, from a photo and what each network made of it.

    The very first channel is the networks' mean logit.
    """
    logits = [cv2.resize(np.ascontiguousarray(own[0]), (GRID, GRID)) for own in outputs]
    prior = (sum(logits) / np.float32(len(logits))).clip(-12, 12)
    subject = 0.5 + 0.5 * np.tanh(0.5 * prior)
    lab = cv2.cvtColor(_squashed(rgb, GRID) / np.float32(255), cv2.COLOR_RGB2Lab)
    near, far = (cv2.GaussianBlur(lab, (0, 0), sigma) for sigma in (1.5, 6))
    grain = cv2.GaussianBlur(np.abs(lab - near), (0, 0), 2)
    typical = (lab * subject[..., None]).sum(axis=(0, 1)) / (subject.sum() + 1)
    unlike = [np.linalg.norm(near - colour, axis=2) for colour in (typical, lab.mean(axis=(0, 1)))]
    nearness = [cv2.GaussianBlur(subject, (0, 0), sigma) for sigma in (3, 10)]
    own = np.dstack(
        [prior, subject, *nearness, lab, near, lab - far, grain, *unlike, *_places(subject)]
    )
    return [own, *(layer for each in outputs for layer in each[1:])]


def _places(subject: Floats) -> list[Floats]:
    """x and y in the photo, and against the centre and the spread of the networks' subject."""
    steps = (np.arange(GRID, dtype=np.float32) + 0.5) / GRID - 0.5
    weights = (subject + 1e-4) / (subject + 1e-4).sum()
    found = []
    for axis in np.meshgrid(steps, steps):
        offset = axis - (weights * axis).sum()
        found += [axis, np.tanh(0.4 * offset / np.sqrt((weights * offset**2).sum() + 1e-4))]
    return found


def _squashed(rgb: Pixels, side: int) -> Pixels:
    shrinking = rgb.shape[0] * rgb.shape[1] > side * side
    method = cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR
    return cv2.resize(rgb, (side, side), interpolation=method)
