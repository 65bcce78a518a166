"""The shadow that is in the photo: how much darker a plain backdrop is near the subject."""

from __future__ import annotations

import math

import cv2
import numpy as np

from popout._types import Bools, Floats, Map
from popout.analysis import Analysis
from popout.errors import OptionError
from popout.image.resample import fit_area, from_bytes, resize

_AREA, _SAMPLES = 500_000, 8_000
_FAINTEST, _ROUGHEST = 0.012, 0.035
"""The least loss of light that is a shadow; and the most by which a plain backdrop may vary."""
_DARKEST_BACKDROP = 0.2


def own_shadow(analysis: Analysis) -> Map:
    """The share of light that the backdrop has lost, 0..1, on a reduced copy of the photo."""
    size = fit_area(analysis.size, _AREA)
    photo = from_bytes(resize(analysis.source.pixels(), size))
    if photo.shape[2] == 4:  # What is clear counts as a white backdrop.
        photo = 1 - photo[..., 3:] * (1 - photo[..., :3])
    subject = resize(analysis.matte.alpha, size) > 8
    # The outline's own pixels are part subject, and would leave a dark rim.
    clear = cv2.dilate(subject.view(np.uint8), np.ones((5, 5))) == 0
    if not subject.any() or clear.sum() < 100:
        return np.zeros(size[::-1], np.float32)
    backdrop, roughness = _lit_backdrop(photo, clear)
    if roughness > _ROUGHEST or np.median(backdrop[::8, ::8].max(axis=2)) < _DARKEST_BACKDROP:
        raise OptionError(
            "shadow: original needs a plain backdrop that is not black; use contact or drop"
        )
    # A shadow dims every channel, so a coloured mark counts only by its lightest one.
    lost = 1 - ((photo + 0.02) / (backdrop + 0.02)).max(axis=2)
    # Far from the subject, a faint patch is more likely uneven light than its shadow.
    distance = cv2.distanceTransform(clear.view(np.uint8), cv2.DIST_L2, 5) / math.sqrt(
        subject.sum()
    )
    floor = (_FAINTEST + 2 * roughness + 0.1 * distance).clip(max=0.5)
    darkness = _spread(lost, clear).clip(0, 1)
    darkness *= (darkness / floor - 1).clip(0, 1)
    return darkness * _touching(darkness > 0, ~clear)


def _lit_backdrop(photo: Map, clear: Bools) -> tuple[Map, float]:
    """The backdrop without shadows, as a smooth surface; and how far the photo strays from it."""
    rows, columns = (found[:: max(1, clear.sum() // _SAMPLES)] for found in np.nonzero(clear))
    down, across = (np.vander(np.linspace(-1, 1, side), 3) for side in clear.shape)
    terms = (down[rows, :, None] * across[columns, None, :]).reshape(len(rows), -1)
    seen = photo[rows, columns]
    misses: Floats = seen - np.percentile(seen, 70, axis=0)
    for _ in range(8):  # Shadows only darken, so what is well below the surface is left out.
        lighter = misses.mean(axis=1)
        lit = lighter >= min(np.median(lighter), -2 * np.percentile(np.abs(lighter), 40) - 0.002)
        weights = np.linalg.lstsq(terms[lit], seen[lit])[0]
        misses = seen - terms @ weights
    surface = np.stack([down @ w.reshape(3, 3) @ across.T for w in weights.T], axis=2)
    roughness = np.median(np.abs(misses).max(axis=1)) / max(float(seen.max(axis=1).mean()), 0.01)
    return surface.clip(0, 1).astype(np.float32), float(roughness)


def _spread(values: Map, known: Bools) -> Map:
    """Smooth away grain, and carry the shadow on a little way under the subject's edge."""
    weight = known.astype(np.float32)
    both = np.dstack([values * weight, weight])
    sums = cv2.GaussianBlur(both, (0, 0), 1.2) + 0.01 * cv2.GaussianBlur(both, (0, 0), 4)
    return sums[..., 0] / (sums[..., 1] + 1e-5)


def _touching(marked: Bools, subject: Bools) -> Bools:
    """The patches of ``marked`` that reach the subject, or nearly. Others are dust or props."""
    near = cv2.dilate((marked | subject).view(np.uint8), np.ones((9, 9)))
    count, labels = cv2.connectedComponents(near)
    return (np.bincount(labels[subject], minlength=count) > 0)[labels]
