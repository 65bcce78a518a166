"""Hints as the planes that the picking network reads beside a picture."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import NDArray

from popout._types import Map

_NEAR = 6
"""The distance in pixels at which a mark's plane has fallen to a half."""


def hint_planes(
    include: NDArray[np.bool_], exclude: NDArray[np.bool_], box: NDArray[np.bool_], previous: Map
) -> NDArray[np.float32]:
    """Return (H, W, 4): nearness to each kind of mark, the box, and the answer so far.

    The last two are −1 to 1, or all 0 if there is no box or no answer yet.
    """
    boxed, answered = (np.float32(2) * plane - plane.any() for plane in (box, previous))
    return cv2.merge([_nearness(include), _nearness(exclude), boxed, answered])


def _nearness(marks: NDArray[np.bool_]) -> Map:
    if not marks.any():
        return np.zeros(marks.shape, np.float32)
    return 3 * _NEAR / (_NEAR + cv2.distanceTransform((~marks).view(np.uint8), cv2.DIST_L2, 3))
