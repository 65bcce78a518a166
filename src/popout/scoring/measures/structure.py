"""The S-measure (Fan et al., 2017), from a few sums over the map."""

from __future__ import annotations

import math

import numpy as np

from popout._jit import kernel
from popout._types import Floats, Ints
from popout.scoring.measures.curves import EPSILON


def s_measure(values: Floats, mask: Ints) -> float:
    """Half for how even and right each class is, half for the structure of four quadrants.

    An empty mask scores 1 − the map's mean; a full one, the mean.
    """
    inside, rows, columns = _first_moments(mask)
    if inside in (0, mask.size):
        return float(values.mean() if inside else 1 - values.mean())
    sums = np.zeros((4, 7))
    _quadrant_sums(values, mask, round(rows / inside) + 1, round(columns / inside) + 1, sums)
    area, total, squares, count, total_in, squares_in, _ = sums.sum(axis=0).tolist()
    on_object = _evenness(count, total_in, squares_in, 0)
    elsewhere = _evenness(area - count, total - total_in, squares - squares_in, 1)
    structure = sum(row[0] * _similarity(*row) for row in sums.tolist() if row[0])
    return max(0.0, (count * on_object + (area - count) * elsewhere + structure) / (2 * area))


def _evenness(count: float, total: float, squares: float, wrong: int) -> float:
    spread = math.sqrt(max(0, squares - total * total / count) / max(count - 1, 1))
    mean = abs(wrong - total / count)
    return 2 * mean / (mean * mean + 1 + spread)


def _similarity(
    area: float, total: float, squares: float, count: float, shared: float, _: float, varied: float
) -> float:
    if count in (0, area):  # The mask is flat here, so only a flat map is like it.
        return float(not varied)
    x, y = total / area, count / area
    variances = (squares - total * x + count - count * y) / (area - 1)
    covariance = (shared - total * y) / (area - 1)
    return 4 * x * y * covariance / ((x * x + y * y) * variances + EPSILON)


@kernel
def _first_moments(mask: Ints) -> tuple[int, int, int]:
    count = rows = columns = 0
    for y in range(len(mask)):
        row = mask[y]
        for x in range(len(row)):
            count += row[x]
            rows += y * row[x]
            columns += x * row[x]
    return count, rows, columns


@kernel
def _quadrant_sums(values: Floats, mask: Ints, middle: int, centre: int, sums: Floats) -> None:
    for y in range(len(values)):
        lower = int(y >= middle)
        for side, (start, stop) in enumerate(((0, centre), (centre, values.shape[1]))):
            row, marks = values[y, start:stop], mask[y, start:stop]
            if not len(row):
                continue
            corner = values[lower * middle, start]
            total = squares = count = total_in = squares_in = varied = 0.0
            for x in range(len(row)):
                value, mark = row[x], np.float64(marks[x])
                total += value
                squares += value * value
                count += mark
                total_in += value * mark
                squares_in += value * value * mark
                varied += abs(value - corner)
            found = (float(len(row)), total, squares, count, total_in, squares_in, varied)
            for k in range(7):
                sums[2 * lower + side, k] += found[k]
