"""Where a subject is opaque whatever its colour, so that its matte may have no hole there."""

from __future__ import annotations

import cv2
import numpy as np

from popout._types import Bools, Floats, Map
from popout.image.shapes import joined_to

_SOLID = 2.0
"""The logit from which a place is surely opaque."""
_BODY, _CONVEX = 0.5, 0.965
"""A thing with this share opaque, which fills this share of its hull, is a box and no basket."""
_HOLE = -3.0
"""The logit under which a hole in a box is real, and no white print."""
_ARTWORK = 0.9
"""A box that takes this share of the picture has no backdrop to show through it."""


def solid_parts(logits: Floats, opaque: Floats) -> Map:
    """What the network calls ``opaque``, and all the inside of a box."""
    return np.maximum((opaque > _SOLID) & _inner(logits > 0), box_insides(logits, opaque > 0))


def box_insides(logits: Floats, opaque: Bools) -> Map:
    """1 within each convex piece of the subject that is mostly ``opaque``."""
    core = (logits > 0).view(np.uint8)
    insides = np.zeros_like(logits)
    for outline in cv2.findContours(core, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        area = cv2.contourArea(outline)
        if area > max(0.01 * core.size, _CONVEX * cv2.contourArea(cv2.convexHull(outline))):
            piece = cv2.drawContours(np.zeros_like(core), [outline], 0, 1, cv2.FILLED).view(bool)
            if np.count_nonzero(core[piece]) > _ARTWORK * core.size:
                insides[_inner(piece)] = 1
            elif np.count_nonzero(opaque[piece]) > _BODY * area:
                holes = joined_to(piece & (logits <= 0), logits < _HOLE)
                insides[_inner(piece & ~holes)] = 1
    return insides


def _inner(region: Bools) -> Bools:
    """Without the rim, whose place the map knows only roughly."""
    return cv2.erode(region.view(np.uint8), np.ones((13, 13)), borderValue=0).view(bool)
