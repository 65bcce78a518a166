"""``ft``: Achanta et al., *Frequency-tuned Salient Region Detection* (2009)."""

from __future__ import annotations

import cv2
import numpy as np

from popout._types import Pixels
from popout.detectors.base import Detection, Detector
from popout.image.colour import lab_planes
from popout.image.resample import stretch


class FrequencyTuned(Detector):
    """The Lab distance of each slightly blurred pixel from the picture's mean colour."""

    def detect(self, rgb: Pixels) -> Detection:
        squares = np.zeros(rgb.shape[:2], np.float32)
        for plane in lab_planes(rgb):
            plane -= plane.mean()
            cv2.accumulateSquare(
                cv2.GaussianBlur(plane, (5, 5), 0), squares
            )  # The binomial kernel.
        return Detection(stretch(np.sqrt(squares)))
