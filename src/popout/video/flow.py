"""Optical flow between two frames, and carrying maps along it."""

from __future__ import annotations

import cv2
import numpy as np

from popout._types import Array, Bytes, Floats, Map, Pixels, Size
from popout.image.resample import fit_area, resize, size_of

AREA = 40_000
"""The pixels that flow is measured on."""
_SMALLEST = 32
"""OpenCV's DIS needs room for a pyramid of its patches."""
_MISMATCH = 12.0
"""The difference in grey at which a match is trusted 1/e as much."""


def grey(rgb: Pixels, area: int = AREA) -> Bytes:
    """The small grey copy that :class:`Flow` takes."""
    width, height = (max(side, _SMALLEST) for side in fit_area(size_of(rgb), area))
    return resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (width, height))


class Flow:
    """Where each pixel of the frame ``here`` lies in the frame ``there``.

    Attributes
    ----------
    here, there
        The two frames in grey.
    shifts
        (h, w, 2): x and y, in pixels of the grey copies.
    mismatch
        How far the grey there differs, as where something was hidden.
    """

    def __init__(self, here: Bytes, there: Bytes) -> None:
        search = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        search.setFinestScale(0)
        search.setVariationalRefinementIterations(0)
        self.here, self.there = here, there
        self.shifts: Floats = search.calc(here, there, None)
        self.mismatch: Bytes = cv2.absdiff(here, self.fetch(there))

    def fetch(self, values: Array) -> Array:
        """Bring a map of the other frame, at any resolution, to this one."""
        return cv2.remap(
            values,
            self._places(size_of(values)),
            None,
            cv2.INTER_LINEAR,
            None,
            cv2.BORDER_REPLICATE,
        )

    def trust(self) -> Map:
        """0..1 for each pixel: how well it matches; 0 if it lies outside the other frame."""
        size = size_of(self.shifts)
        seen = cv2.inRange(self._places(size), (-1, -1), size) > 0
        error = cv2.blur(self.mismatch.astype(np.float32), (3, 3)) / _MISMATCH
        return np.exp(-error * error) * seen

    def _places(self, size: Size) -> Floats:
        scale = np.divide(size, size_of(self.shifts))
        places = cv2.resize(cv2.multiply(self.shifts, (*scale.tolist(), 0, 0)), size)
        places[..., 0] += np.arange(size[0], dtype=np.float32)
        places[..., 1] += np.arange(size[1], dtype=np.float32)[:, None]
        return places
