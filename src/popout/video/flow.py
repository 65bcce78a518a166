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
"""The difference at which a match is trusted 1/e as much."""


def small_copy(rgb: Pixels) -> Pixels:
    """The copy that :class:`Flow` takes."""
    width, height = (max(side, _SMALLEST) for side in fit_area(size_of(rgb), AREA))
    return resize(rgb, (width, height))


def grey(rgb: Pixels) -> Bytes:
    """The brightness alone."""
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)


def difference(first: Pixels, second: Pixels) -> Bytes:
    """For each pixel, a weighted mean of the differences in red, green and blue."""
    return grey(cv2.absdiff(first, second))


class Flow:
    """Where each pixel of the frame ``here`` lies in the frame ``there``. ``rough`` is quicker.

    Attributes
    ----------
    shifts
        (h, w, 2): x and y, in pixels of the small copies.
    mismatch
        The :func:`difference` that is left, as where something was hidden.
    """

    def __init__(self, here: Pixels, there: Pixels, rough: bool = False) -> None:
        search = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        search.setFinestScale(int(rough and min(here.shape[:2]) >= 2 * _SMALLEST))
        search.setVariationalRefinementIterations(0)
        self.here, self.there = here, there
        self.shifts: Floats = search.calc(grey(here), grey(there), None)
        self.mismatch: Bytes = difference(here, self.fetch(there))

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
