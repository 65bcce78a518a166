"""Histograms of local patterns over regions: LBP and HOG."""

from __future__ import annotations

import cv2
import numpy as np

from popout._types import Floats, Pixels
from popout.features.palette import region_histograms
from popout.regions import Regions

_RING = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))
_CODES = np.arange(256, dtype=np.uint8)
_IS_UNIFORM = np.bitwise_count(_CODES ^ (_CODES >> 1 | _CODES << 7)) <= 2
_PATTERNS = np.where(_IS_UNIFORM, _IS_UNIFORM.cumsum() - 1, 58)
_DIRECTIONS = 9


def binary_patterns(rgb: Pixels, regions: Regions) -> Floats:
    """(regions, 59): shares of the 58 uniform 3×3 patterns and of the rest (Ojala et al., 2002)."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    height, width = grey.shape
    padded, codes = np.pad(grey, 1, mode="edge"), np.zeros_like(grey)
    for bit, (y, x) in enumerate(_RING):
        codes |= (padded[y : y + height, x : x + width] >= grey).view(np.uint8) << bit
    return region_histograms(regions, _PATTERNS.take(codes), 59)


def gradient_histograms(light: Floats, regions: Regions) -> Floats:
    """(regions, 9): gradient strength by unsigned direction (Dalal and Triggs, 2005).

    A region is one cell. Each pixel votes for its two nearest directions, and each histogram is
    scaled to length 1 unless the region is nearly flat.
    """
    across, down = (cv2.Sobel(light, -1, *order, ksize=1) for order in ((1, 0), (0, 1)))
    strength, turn = np.hypot(across, down), np.arctan2(down, across) * (_DIRECTIONS / np.pi)
    lower = np.floor(turn)
    upper_votes, lower = strength * (turn - lower), lower.astype(np.int32)
    found = region_histograms(regions, lower % _DIRECTIONS, _DIRECTIONS, strength - upper_votes)
    found += region_histograms(regions, (lower + 1) % _DIRECTIONS, _DIRECTIONS, upper_votes)
    return found / np.sqrt((found**2).sum(axis=1, keepdims=True) + 0.01)
