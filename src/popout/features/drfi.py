"""The regional contrast and background descriptors of DRFI (Jiang et al., 2013)."""

from __future__ import annotations

import cv2
import numpy as np

from popout._types import Floats, Pixels
from popout.features.palette import region_histograms
from popout.features.patterns import binary_patterns
from popout.features.textons import responses
from popout.regions import Regions

_BAND = 15
"""The width in pixels of the border that stands for the background."""


def contrast_and_background(rgb: Pixels, lab: Floats, regions: Regions) -> Floats:
    """Return (regions, 46): 23 differences from a region's neighbours, and 23 from the border.

    18 are absolute differences of means: RGB, Lab and the strength of 12 oriented filters. Five
    are χ² distances of histograms: Lab, hue, saturation, the strongest filter, and LBP. Each
    column is scaled to a standard deviation of 1.
    """
    strengths = np.abs(responses(lab[0]))
    hue, saturation, _ = cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV_FULL) >> 5)
    light, red, yellow = cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab).astype(np.int32) >> 4)
    border = np.ones(rgb.shape[:2], np.float32)
    border[_BAND:-_BAND, _BAND:-_BAND] = 0
    means = np.hstack([regions.means(p) for p in (rgb.transpose(2, 0, 1), lab, strengths)])
    histograms = [
        region_histograms(regions, (light >> 1) * 256 + red * 16 + yellow, 2048),
        region_histograms(regions, hue, 8),
        region_histograms(regions, saturation, 8),
        region_histograms(regions, strengths.argmax(axis=0), len(strengths)),
        binary_patterns(rgb, regions),
    ]
    histograms = [shares[:, shares.any(axis=0)] for shares in histograms]

    touching = np.zeros((regions.count, regions.count), np.float32)
    touching[tuple(regions.edges.T)] = 1
    columns = []
    for weights in ((touching + touching.T) * regions.areas, regions.means(border) * regions.areas):
        pool = weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1)
        columns += [np.abs(means - pool @ means), *(_chi2(h, pool @ h) for h in histograms)]
    found = np.column_stack(columns)
    return found / np.maximum(found.std(axis=0), 1e-3)


def _chi2(first: Floats, second: Floats) -> Floats:
    return (2 * (first - second) ** 2 / (first + second + 1e-12)).sum(axis=1)
