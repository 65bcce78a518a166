"""Cholesky's method on a band matrix. Importing LAPACK's takes as long as several photos."""

from __future__ import annotations

import numpy as np

from popout._jit import kernel
from popout._types import Floats, Ints

_RUN = 32
"""The inner loop goes on to a multiple of this, over zeros, so that all of it is vectorised."""
_STEP = 4
"""Earlier columns that are subtracted at once."""
_1, _2, _3 = np.uint64(1), np.uint64(2), np.uint64(3)


class BandFactor:
    """L of A = L Lᵀ, where A has this ``diagonal``, and ``values`` at ``edges`` (lower first)."""

    def __init__(self, diagonal: Floats, edges: Ints, values: Floats) -> None:
        offsets = edges[:, 1] - edges[:, 0]
        self._band = int(offsets.max(initial=0)) + 1
        # Each row holds a column of L from its diagonal down, after some rows of zeros.
        width = self._band + _RUN + _STEP
        self._columns = np.zeros((_STEP + len(diagonal), width), np.float32)
        self._columns[_STEP:, 0] = diagonal
        self._columns.ravel()[(_STEP + edges[:, 0]) * width + offsets] = values
        _factor(self._columns, self._band, np.zeros(width, np.float32))

    def solve(self, y: Floats) -> Floats:
        """Return A⁻¹ y for each column of ``y`` (n, k)."""
        padded = np.zeros((y.shape[1], len(y) + self._band), np.float32)
        padded[:, : len(y)] = y.T
        for row in padded:
            _solve(self._columns[_STEP:], self._band, row)
        return padded[:, : len(y)].T


@kernel
def _factor(columns: Floats, band: int, sums: Floats) -> None:
    for j in range(_STEP, len(columns)):
        column, k = columns[j], 1
        while k < band and k <= j - _STEP:
            a, b, c, d = columns[j - k], columns[j - k - 1], columns[j - k - 2], columns[j - k - 3]
            wa, wb, wc, wd = a[k], b[k + 1], c[k + 2], d[k + 3]
            if wa or wb or wc or wd:
                for i in range(np.uint64((band - k + _RUN - 1) & -_RUN)):
                    at = i + np.uint64(k)
                    sums[i] += wa * a[at] + wb * b[at + _1] + wc * c[at + _2] + wd * d[at + _3]
            k += _STEP
        scale = np.float32(1) / np.sqrt(column[0] - sums[0])
        for i in range(band):
            column[i], sums[i] = (column[i] - sums[i]) * scale, 0


@kernel
def _solve(columns: Floats, band: int, y: Floats) -> None:
    for j in range(len(columns)):
        y[j] = known = y[j] / columns[j, 0]
        for i in range(_1, np.uint64(band)):
            y[np.uint64(j) + i] -= known * columns[j, i]
    for j in range(len(columns) - 1, -1, -1):
        total = y[j]
        for i in range(_1, np.uint64(band)):
            total -= y[np.uint64(j) + i] * columns[j, i]
        y[j] = total / columns[j, 0]
