"""``sr``: Hou and Zhang, *Saliency Detection: A Spectral Residual Approach* (2007)."""

from __future__ import annotations

from typing import ClassVar

import cv2
import numpy as np

from popout._options import number, option
from popout._types import Pixels
from popout.detectors.base import Detection, Detector
from popout.detectors.baselines.sizes import fit_side
from popout.image.resample import resize, size_of, stretch

_MINUS_MEAN = np.full((3, 3), -1 / 9, np.float32)


class SpectralResidual(Detector):
    """What is left of a small grey copy once the smooth part of its log spectrum is removed."""

    uses_blas: ClassVar[bool] = False

    side: int = option(number(8, 1024, whole=True), "the small copy's longer side", default=64)
    sigma: float = option(number(0.1, 100), "the final blur, in that copy's pixels", default=3.0)

    def detect(self, rgb: Pixels) -> Detection:
        small = resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), fit_side(size_of(rgb), self.side))
        spectrum = cv2.dft(small.astype(np.float32), flags=cv2.DFT_COMPLEX_OUTPUT)
        waves = spectrum.view(np.complex64)[..., 0]
        # The 1 is far under a photo's amplitudes, and keeps a drawing's exact zeros in check.
        logs = cv2.copyMakeBorder(np.log(1 + np.abs(waves)), 1, 1, 1, 1, cv2.BORDER_WRAP)
        waves *= np.exp(cv2.filter2D(logs, -1, _MINUS_MEAN)[1:-1, 1:-1])
        left = cv2.idft(spectrum, flags=cv2.DFT_REAL_OUTPUT)
        found = cv2.GaussianBlur(left * left, (0, 0), self.sigma)
        return Detection(resize(stretch(found), size_of(rgb)))
