"""The early visual features that ``itti`` and ``gbvs`` share, as Gaussian pyramids."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from popout._types import Floats, Pixels
from popout.detectors.baselines.sizes import fit_side
from popout.image.resample import magnitude, resize, size_of

_SIDE = 320
"""The longer side at level 1, so that level 0 would be the 640 pixels of Itti's pictures."""


def _gabor(angle: float, phase: float) -> Floats:
    kernel = cv2.getGaborKernel((9, 9), 2.0, angle, 6.0, 1.0, phase, cv2.CV_32F)
    return kernel - kernel.mean()


_GABORS = [(_gabor(a, 0), _gabor(a, np.pi / 2)) for a in np.radians([0, 45, 90, 135])]

Pyramid = dict[int, Floats]
"""A feature by level, from 2, where each level has half the side of the one before."""


class Channels(NamedTuple):
    """One intensity, two colour oppositions (red–green, blue–yellow) and four orientations."""

    intensity: list[Pyramid]
    colour: list[Pyramid]
    orientation: list[Pyramid]


def early_features(rgb: Pixels, coarsest: int) -> Channels:
    """Return the features at levels 2 to ``coarsest``."""
    small = cv2.pyrDown(resize(rgb, fit_side(size_of(rgb), _SIDE))).astype(np.float32)
    r, g, b = cv2.split(small)
    intensity = (r + g + b) / 3
    # Hue is not seen in the dark.
    gain = (intensity > intensity.max() / 10) / np.maximum(intensity, 1)
    r, g, b = r * gain, g * gain, b * gain
    tuned = r - (g + b) / 2, g - (r + b) / 2, b - (r + g) / 2, np.minimum(r, g) - b
    red, green, blue, yellow = np.maximum(tuned, 0)
    grey, *colour = (_pyramid(p, coarsest) for p in (intensity, red - green, blue - yellow))
    orientation = [
        {
            level: magnitude(*(cv2.filter2D(plane, -1, k) for k in pair))
            for level, plane in grey.items()
        }
        for pair in _GABORS
    ]
    return Channels([grey], colour, orientation)


def _pyramid(plane: Floats, coarsest: int) -> Pyramid:
    levels = {2: plane}
    for level in range(2, coarsest):
        levels[level + 1] = cv2.pyrDown(levels[level])
    return levels
