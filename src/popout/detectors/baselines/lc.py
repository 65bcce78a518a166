"""``lc``: the spatial model of Zhai and Shah, *Visual Attention Detection in Video* (2006)."""

from __future__ import annotations

import cv2
import numpy as np

from popout._types import Pixels
from popout.detectors.base import Detection, Detector
from popout.image.resample import stretch

_DIFFERENCES = np.abs(np.arange(256.0) - np.arange(256.0)[:, None])


class LuminanceContrast(Detector):
    """Each pixel's summed difference in grey level from all the others."""

    def detect(self, rgb: Pixels) -> Detection:
        grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
        counts = cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel()
        contrast = np.zeros(256, np.float32)
        contrast[counts > 0] = stretch((_DIFFERENCES @ counts)[counts > 0])
        return Detection(cv2.LUT(grey, contrast))
