"""The weighted F-measure (Margolin, Zelnik-Manor and Tal, 2014)."""

from __future__ import annotations

import math

import cv2
import numpy as np

from popout._jit import kernel
from popout._types import Floats, Ints
from popout.scoring.measures.curves import f_measure

_REACH = 3
_BLUR = cv2.getGaussianKernel(2 * _REACH + 1, 5, cv2.CV_32F)
# Every step that can lead from a pixel under the blur to the object: shortest first, and among
# equals the one that SciPy's distance transform takes.
_STEPS = np.array(
    sorted(np.mgrid[-4:5, -4:5].reshape(2, -1).T.tolist(), key=lambda s: (math.hypot(*s), s[::-1]))
)
_FAR = 96
"""Beyond this distance a false alarm's weight is within 2e-6 of its limit."""
_PARABOLA = (np.arange(-_FAR, _FAR) ** 2).astype(np.uint16)
_PENALTY = np.r_[0, 2 - 0.5 ** (np.sqrt(np.arange(1, _FAR**2 + 1)) / 5)].astype(np.float32)
"""A false alarm's weight, by its squared distance from the object."""


def weighted_f(values: Floats, mask: Ints) -> float:
    """F with β² = 1, where a miss counts less beside hits, and a false alarm more when far away.

    An empty mask scores 0.
    """
    left, top, width, height = cv2.boundingRect(mask)
    if not width:
        return 0.0
    squares = _squared_distances(mask, _PARABOLA)
    # Only the object's errors are blurred, so the rest of the picture can be left out.
    errors = np.zeros((height + 2 * _REACH, width + 2 * _REACH), np.float32)
    _spread_errors(values, mask, squares, top - _REACH, left - _REACH, _STEPS, errors)
    blurred = cv2.sepFilter2D(errors, -1, _BLUR, _BLUR, borderType=cv2.BORDER_CONSTANT)
    inside = mask[top : top + height, left : left + width]
    recall = 1 - cv2.mean(np.minimum(errors, blurred)[_REACH:-_REACH, _REACH:-_REACH], inside)[0]
    true = recall * cv2.countNonZero(inside)
    false = _false_alarms(values.ravel(), squares.ravel(), _PENALTY)
    return float(f_measure(np.array(true / max(true + false, 1e-12)), np.array(recall), 1))


@kernel
def _squared_distances(mask: Ints, parabola: Ints) -> Ints:
    """To the nearest object pixel, exact up to ``_FAR``: along the columns, then along the rows."""
    height, width = mask.shape
    gaps = np.full((height + 2, width), _FAR, np.uint8)
    for y in range(height):
        row, before, marks = gaps[y + 1], gaps[y], mask[y]
        for x in range(width):
            row[x] = min(before[x] + 1, _FAR) * (1 - marks[x])
    squares, line = np.empty((height, width), np.uint16), np.empty(width + 2 * _FAR, np.uint16)
    for y in range(height - 1, -1, -1):
        row, after = gaps[y + 1], gaps[y + 2]
        for x in range(width):
            row[x] = min(row[x], np.uint8(after[x] + 1))
        line[:] = _FAR**2
        for x in range(width):
            if row[x] == _FAR:
                continue
            own = np.uint16(row[x] * row[x])
            if 0 < x < width - 1 and max(row[x - 1], row[x + 1]) <= row[x]:
                line[x + _FAR] = min(line[x + _FAR], own)  # Elsewhere a neighbour is nearer.
                continue
            part = line[x:]
            for k in range(2 * _FAR):
                part[k] = min(part[k], np.uint16(own + parabola[k]))
        for x in range(width):
            squares[y, x] = line[x + _FAR]
    return squares


@kernel
def _spread_errors(
    values: Floats, mask: Ints, squares: Ints, top: int, left: int, steps: Ints, errors: Floats
) -> None:
    """Give each pixel in or near the object the error of the nearest object pixel."""
    height, width = mask.shape
    for y in range(max(top, 0), min(top + len(errors), height)):
        for x in range(max(left, 0), min(left + errors.shape[1], width)):
            if mask[y, x]:
                errors[y - top, x - left] = 1 - values[y, x]
            elif squares[y, x] <= 2 * _REACH**2:
                for k in range(len(steps)):
                    v, u = y + steps[k, 0], x + steps[k, 1]
                    if 0 <= v < height and 0 <= u < width and mask[v, u]:
                        errors[y - top, x - left] = 1 - values[v, u]
                        break


@kernel
def _false_alarms(values: Floats, squares: Ints, penalty: Floats) -> float:
    total = 0.0
    for at in range(len(values)):
        total += values[at] * penalty[squares[at]]
    return total
