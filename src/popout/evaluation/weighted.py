"""The weighted F-measure (Margolin, Zelnik-Manor and Tal, 2014)."""

from __future__ import annotations

import math

import cv2
import numpy as np

from popout._jit import kernel
from popout._types import Array
from popout.evaluation.curves import f_measure

_REACH = 3
_BLUR = cv2.getGaussianKernel(2 * _REACH + 1, 5, cv2.CV_32F)
# Every step that can lead from a pixel under the blur to the object: shortest first, and among
# equals the one that SciPy's distance transform takes.
_STEPS = np.array(
    sorted(np.mgrid[-4:5, -4:5].reshape(2, -1).T.tolist(), key=lambda s: (math.hypot(*s), s[::-1]))
)


def weighted_f(values: Array, mask: Array) -> float:
    """F with β² = 1, where a miss counts less beside hits, and a false alarm more when far away.

    An empty mask scores 0.
    """
    left, top, width, height = cv2.boundingRect(mask)
    if not width:
        return 0.0
    distance = cv2.distanceTransform(1 - mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    # Only the object's errors are blurred, so the rest of the picture can be left out.
    errors = np.zeros((height + 2 * _REACH, width + 2 * _REACH), np.float32)
    _spread_errors(values, mask, distance, top - _REACH, left - _REACH, _STEPS, errors)
    blurred = cv2.sepFilter2D(errors, -1, _BLUR, _BLUR, borderType=cv2.BORDER_CONSTANT)
    inside = mask[top : top + height, left : left + width]
    recall = 1 - cv2.mean(np.minimum(errors, blurred)[_REACH:-_REACH, _REACH:-_REACH], inside)[0]
    true = recall * cv2.countNonZero(inside)
    distance *= -math.log(2) / 5
    nearness = np.exp(np.maximum(distance, -20, out=distance), out=distance)
    false = _false_alarms(values.ravel(), mask.ravel(), nearness.ravel())
    return float(f_measure(np.array(true / max(true + false, 1e-12)), np.array(recall), 1))


@kernel
def _spread_errors(
    values: Array, mask: Array, distance: Array, top: int, left: int, steps: Array, errors: Array
) -> None:
    """Give each pixel in or near the object the error of the nearest object pixel."""
    height, width = mask.shape
    for y in range(max(top, 0), min(top + len(errors), height)):
        for x in range(max(left, 0), min(left + errors.shape[1], width)):
            if mask[y, x]:
                errors[y - top, x - left] = 1 - values[y, x]
            elif distance[y, x] < 4.3:
                for k in range(len(steps)):
                    v, u = y + steps[k, 0], x + steps[k, 1]
                    if 0 <= v < height and 0 <= u < width and mask[v, u]:
                        errors[y - top, x - left] = 1 - values[v, u]
                        break


@kernel
def _false_alarms(values: Array, mask: Array, nearness: Array) -> float:
    total = 0.0
    for at in range(len(values)):
        total += values[at] * (1.0 - mask[at]) * (2.0 - nearness[at])
    return total
