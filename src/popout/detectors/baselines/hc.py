"""``hc``: Cheng et al., *Global Contrast Based Salient Region Detection* (2011), by colour."""

from __future__ import annotations

from popout._types import Pixels
from popout.detectors.base import Detection, Detector
from popout.features.palette import palette
from popout.image.resample import stretch


class HistogramContrast(Detector):
    """Each colour's mean Lab distance from all pixels, smoothed among similar colours."""

    def detect(self, rgb: Pixels) -> Detection:
        colours = palette(rgb)
        contrast = colours.smoothed(colours.distances @ colours.shares)
        return Detection(stretch(contrast).take(colours.indices))
