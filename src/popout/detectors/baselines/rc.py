"""``rc``: Cheng et al., *Global Contrast Based Salient Region Detection* (2015), by region."""

from __future__ import annotations

import numpy as np
from scipy.spatial.distance import cdist

from popout._options import flag, number, option
from popout._types import Floats, Pixels
from popout.detectors.base import Detection, Detector
from popout.features.palette import palette, region_histograms
from popout.image.colour import lab_planes
from popout.image.resample import stretch
from popout.regions.felzenszwalb import felzenszwalb

_BAND = 15
"""The border's width in pixels."""


class RegionContrast(Detector):
    """Each region's colour distance from the others, weighted by their size and nearness."""

    scale: float = option(number(0, 1e6), "the segmentation's k", default=50.0)
    sigma2: float = option(number(0, ends=False), "σ²: how far contrast reaches", default=0.4)
    border: float = option(
        number(0, 1), "η: a region with more of itself in the border is background", default=0.1
    )
    priors: bool = option(flag, "add the centre and border priors of 2015 to 2011's", default=True)

    def detect(self, rgb: Pixels) -> Detection:
        height, width = rgb.shape[:2]
        regions = felzenszwalb(lab_planes(rgb), self.scale, 0.5, min(200, height * width // 100))
        colours = palette(rgb)
        mixes = region_histograms(regions, colours.indices, len(colours.shares))
        places = regions.centres
        contrast = (
            mixes @ colours.distances @ mixes.T * np.exp(-cdist(places, places) / self.sigma2)
        )
        np.fill_diagonal(contrast, 0)
        scores = contrast @ regions.areas
        if self.priors:
            off_centre, in_border = regions.means(_positions(height, width)).T
            inner = in_border <= max(self.border, in_border.min())
            scores = stretch(scores * np.exp(-9 * off_centre**2)) * inner
            by_colour = (scores * regions.areas) @ mixes / (regions.areas @ mixes).clip(min=1)
            # The paper also averages over similar colours here, which cost 0.035 max F on DUTS-TR.
            scores = mixes @ by_colour * inner
        return Detection(regions.paint(stretch(scores)), regions=regions)


def _positions(height: int, width: int) -> Floats:
    """Each pixel's distance from the centre of a unit square, and whether it is in the border."""
    down, across = ((np.arange(n, dtype=np.float32) + 0.5) / n - 0.5 for n in (height, width))
    fields = np.ones((2, height, width), np.float32)
    np.sqrt(across**2 + down[:, None] ** 2, out=fields[0])
    band = min(_BAND, min(height, width) // 16)
    fields[1, band : height - band, band : width - band] = 0
    return fields
