"""The subject's and the background's colour near each place, carried across the outline."""

from __future__ import annotations

import cv2
import numpy as np

from popout._types import Bytes, Floats, Numbers, Pixels, Size
from popout.image.resample import size_of

STEP = 4
"""Pixels to one cell of the result."""
_ROW = 256
"""OpenCV takes no side over 32,767, so a list of points is folded into rows."""
_FADE = 0.08
"""What a colour counts for against one that is half as far away."""
_DISTINCT = 60
"""A difference from the background, in levels, at which a pixel is surely no part of it."""
_SHARES = np.linspace(0, 1, 256)
_CLEAR, _SOLID, _UNLIKE = (
    np.rint(255 * weights).astype(np.uint8)
    for weights in (
        (1 - _SHARES) ** 8,
        _SHARES**4,
        (0.1 + np.minimum(255 * _SHARES / _DISTINCT, 1) ** 2) / 1.1,
    )
)
"""What a pixel counts for as background and as subject by its alpha, and by that difference."""


def surroundings(rgb: Pixels, alpha: Bytes) -> Floats:
    """Return (H/4, W/4, 6): the subject's RGB in 0..255, then the background's."""
    colours = cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA)
    plain = _cells(colours) * np.float32(1e-7)  # Stands in where no colour has any weight.
    back = _carried(colours, cv2.LUT(cv2.dilate(alpha, np.ones((5, 5))), _CLEAR), plain)
    # A rough outline around a thread holds mostly background, which must not count as its colour.
    behind = cv2.resize(cv2.convertScaleAbs(back), size_of(rgb))
    unlike = cv2.transform(cv2.absdiff(rgb, behind), np.full((1, 3), 0.5))
    weight = cv2.multiply(cv2.LUT(alpha, _SOLID), cv2.LUT(unlike, _UNLIKE), scale=1 / 255)
    return np.concatenate([_carried(colours, weight, plain), back], axis=2)


def sampled(near: Floats, xs: Floats, ys: Floats, size: Size) -> Floats:
    """The :func:`surroundings` at some points of the same picture at ``size``."""
    places = np.stack(np.broadcast_arrays(xs, ys), axis=-1)
    cells = (places.reshape(-1, 2) * np.divide(size_of(near), size) - 0.5).astype(np.float32)
    rows = np.pad(cells, ((0, -len(cells) % _ROW), (0, 0))).reshape(-1, _ROW, 2)
    found = cv2.remap(near, rows, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return found.reshape(-1, 6)[: len(cells)].reshape(*places.shape[:-1], 6)


def _cells(values: Numbers) -> Floats:
    width, height = (-(-side // STEP) for side in size_of(values))
    halved = cv2.resize(values, (2 * width, 2 * height))
    return cv2.resize(halved, (width, height)).astype(np.float32)


def _carried(colours: Pixels, weight: Bytes, plain: Floats) -> Floats:
    """Weighted means over a pyramid, in which the nearest colours count most."""
    weighted = cv2.multiply(colours, cv2.merge([weight] * 4), dtype=cv2.CV_16U)
    levels = [cv2.blur(_cells(weighted) + plain, (3, 3))]
    while max(size_of(levels[-1])) > 2:
        levels.append(cv2.pyrDown(levels[-1]))
    total = levels.pop()
    for level in reversed(levels):
        total = cv2.scaleAdd(cv2.resize(total, size_of(level)), _FADE, level)
    return 255 * total[..., :3] / total[..., 3:]
