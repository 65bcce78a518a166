"""``itti``: Itti, Koch and Niebur, *A Model of Saliency-Based Visual Attention* (1998)."""

from __future__ import annotations

import cv2
import numpy as np

from popout._types import Floats, Pixels
from popout.detectors.base import Detection, Detector
from popout.detectors.baselines.early import Pyramid, early_features
from popout.image.resample import resize, size_of, stretch


class Itti(Detector):
    """Centre–surround differences of intensity, colour and orientation, where lone peaks win."""

    def detect(self, rgb: Pixels) -> Detection:
        channels = early_features(rgb, 8)
        conspicuous = (
            np.sum([_across_scales(feature) for feature in channels.intensity], axis=0),
            np.sum([_across_scales(feature) for feature in channels.colour], axis=0),
            np.sum([promoted(_across_scales(f)) for f in channels.orientation], axis=0),
        )
        total = np.sum([promoted(channel) for channel in conspicuous], axis=0)
        return Detection(stretch(resize(total, size_of(rgb))))


def _across_scales(feature: Pyramid) -> Floats:
    """The six centre–surround maps, added at level 4."""
    total = np.zeros_like(feature[4])
    for centre in (2, 3, 4):
        fine = feature[centre]
        for surround in (centre + 3, centre + 4):
            difference = cv2.absdiff(fine, resize(feature[surround], size_of(fine)))
            total += resize(promoted(difference), size_of(total))
    return total


def promoted(values: Floats) -> Floats:
    """The paper's N(·): stretch, then scale by (1 − the mean of the other local maxima)²."""
    if np.ptp(values) < 1e-3:  # Rounding noise, which stretching would make a signal.
        return np.zeros_like(values)
    values = stretch(values)
    peaks = values[(values >= cv2.dilate(values, None)) & (values > 0.1)]
    others = peaks[peaks < 1]
    return values * (1 - float(others.sum()) / max(1, len(others))) ** 2
