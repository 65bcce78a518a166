"""Framing a head and shoulders alike in every photo."""

from __future__ import annotations

import numpy as np

from popout._types import Box, Floats, Size
from popout.actions.framing import Shape, covering, scaled_within
from popout.actions.heads import heads
from popout.actions.subjects import faces_of
from popout.analysis import Analysis

FACE_HEIGHT = 0.4
"""As a share of the avatar's shorter side."""
_LEEWAY = 0.08
"""The share of its side by which an avatar may shrink or move, so as to need no padding."""


def main_face(analysis: Analysis) -> Box | None:
    """Return the face that is largest, surest and most on the subject, if there is one."""
    found = faces_of(analysis.source)
    merits = [
        (head.weight + 1e-3) * face.box.size[1] * face.score**4
        for face, head in zip(found, heads(analysis, found), strict=True)
    ]
    return found[int(np.argmax(merits))].box if found else None


def avatar_box(face: Box, photo: Size, shape: Shape, pad: bool) -> Box:
    """Return a box with ``face`` at a fixed size and place.

    With ``pad`` it reaches outside the photo where it must; else it shrinks and moves to fit.
    """
    short = max(face.size) / FACE_HEIGHT
    centre = np.add(face[:2], face[2:]) / 2

    def placed(size: Size) -> Floats:
        above = 0.47 * min(size) + 0.25 * (size[1] - min(size))
        return centre - (size[0] / 2, above)

    size = scaled_within(photo, shape, short / min(shape))
    corner = placed(size).clip(0, np.subtract(photo, size))
    off = max(1 - min(size) / short, np.abs(corner - placed(size)).max() / short)
    if pad and off > _LEEWAY:
        size = covering((short, short), shape)
        corner = placed(size)
    left, top = np.rint(corner).astype(int).tolist()
    return Box(left, top, left + size[0], top + size[1])
