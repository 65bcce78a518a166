"""Seams in a large picture: a coarse seam marks a corridor, in which the real ones are found.

The picture is held as cells of k×k pixels. For each seam through the cells, k seams of single
pixels are taken from it and its two neighbours, and what is left refills those two. So no pixel
outside the corridor is read or moved.
"""

from __future__ import annotations

import math

import cv2
import numpy as np

from popout._jit import kernel
from popout._types import Array, Bytes, Floats, Ints
from popout.actions.seams import Seams, Taken

_CELLS = 1_500_000
"""About as many as the processor's cache holds."""
_FEWEST = 16
"""Cells along a side."""


def cell_side(shape: tuple[int, ...]) -> int:
    """The k that suits a picture; 1 if it is better carved whole."""
    return max(1, min(round(math.sqrt(math.prod(shape) / _CELLS)), min(shape) // _FEWEST))


class Corridors(Taken):
    """Like :class:`Seams`, but it overwrites its arrays, and misses gaps narrower than a cell."""

    def __init__(self, energy: Floats, grey: Bytes, forward: float, side: int) -> None:
        super().__init__(energy.shape)
        self._energy, self._grey, self._side = energy, grey, side
        self._forward, self._ready = np.float32(forward), list[Ints]()
        rows, columns = (length // side for length in energy.shape)

        def pooled(values: Array) -> Array:
            whole = values[: rows * side, : columns * side]
            return cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA)

        # Texture that is finer than a cell still costs the seams that cross it.
        padded = cv2.copyMakeBorder(grey, 0, 0, 1, 1, cv2.BORDER_REPLICATE)
        texture = pooled(cv2.absdiff(padded[:, 2:], padded[:, :-2]))
        self._coarse = Seams(pooled(energy) + self._forward * texture, pooled(grey), forward)
        self._cells = np.tile(np.arange(columns, dtype=np.int32), (rows, 1))

    def take(self) -> int | None:
        """Take a cheap seam and return 0, or return None if no corridor is left."""
        if not self._ready and not self._open_corridor():
            return None
        self.found.append(self._ready.pop())
        return 0

    def _open_corridor(self) -> bool:
        columns, side = self._cells.shape[1] - len(self._coarse), self._side
        if columns < 3 or self._coarse.take() is None:
            return False
        firsts = (self._coarse.found[-1] - 1).clip(0, columns - 3)
        height, cells = len(self._energy), self._cells
        # Grey, energy and totals, with room for the corridor to step aside from row to row.
        strip = np.zeros((height, 3, 5 * side + 2), np.float32)
        seams = np.empty((side, height), np.int32)
        _gather(self._energy, self._grey, cells, columns, firsts, side, strip)
        if not _take_all(strip, firsts, self._forward, seams):
            return False
        _scatter(strip, firsts, side, self._energy, self._grey, cells, columns)
        self._ready = list(seams[::-1])
        return True


@kernel
def _gather(
    energy: Floats, grey: Bytes, cells: Ints, columns: int, firsts: Ints, side: int, strip: Floats
) -> None:
    for y in range(len(strip)):
        band = min(y // side, len(cells) - 1)
        first = firsts[band]
        for cell in range(3):
            start, at = cells[band, first + cell] * side, (cell + 1) * side + 1
            for x in range(side):
                strip[y, 0, at + x], strip[y, 1, at + x] = grey[y, start + x], energy[y, start + x]
        before = (cells[band, first - 1] + 1) * side - 1 if first else cells[band, 0] * side
        after = cells[band, min(first + 3, columns - 1)] * side
        after += 0 if first + 3 < columns else side - 1
        strip[y, 0, side], strip[y, 0, 4 * side + 1] = grey[y, before], grey[y, after]
        for x in range(strip.shape[2]):
            strip[y, 2, x] = np.inf


@kernel
def _take_all(strip: Floats, firsts: Ints, forward: np.float32, seams: Ints) -> bool:
    """Fill ``seams`` with columns of the whole picture, closing ``strip`` up after each."""
    (side, height), one = seams.shape, np.uint64(1)
    lefts = np.empty(height, np.int64)
    for y in range(height):
        lefts[y] = firsts[min(y // side, len(firsts) - 1)] * side - side - 1
    steps = np.zeros((height, strip.shape[2]), np.int8)
    for taken in range(side):
        stop = 4 * side + 1 - taken
        for y in range(height):
            up = max(y - 1, 0)
            aside = lefts[y] - lefts[up]
            for column in range(side + 1, stop):
                x, over = np.uint64(column), np.uint64(column + aside)
                west, east, north = strip[y, 0, x - one], strip[y, 0, x + one], strip[up, 0, over]
                left = strip[up, 2, over - one] + forward * abs(north - west)
                right = strip[up, 2, over + one] + forward * abs(north - east)
                straight, slanted = strip[up, 2, over], min(left, right)
                steps[y, x] = (slanted < straight) * (1 - 2 * (left <= right))
                least = min(slanted, straight) if y else np.float32(0)
                strip[y, 2, x] = least + strip[y, 1, x] + forward * abs(east - west)
        at = side + 1
        for column in range(at, stop):
            if strip[-1, 2, column] < strip[-1, 2, at]:
                at = column
        if strip[-1, 2, at] == np.inf:
            return False
        for y in range(height - 1, -1, -1):
            seams[taken, y] = lefts[y] + at
            for k in range(np.uint64(at), np.uint64(stop)):
                strip[y, 0, k], strip[y, 1, k] = strip[y, 0, k + one], strip[y, 1, k + one]
            strip[y, 2, stop - 1] = np.inf
            at += steps[y, at] + lefts[y] - lefts[max(y - 1, 0)]
    return True


@kernel
def _scatter(
    strip: Floats, firsts: Ints, side: int, energy: Floats, grey: Bytes, cells: Ints, columns: int
) -> None:
    """Drop the corridor's middle cell, and put what is left of ``strip`` in the other two."""
    for band in range(len(cells)):
        row = cells[band, firsts[band] + 1 : columns]
        for x in range(len(row) - 1):
            row[x] = row[x + 1]
    for y in range(len(strip)):
        band = min(y // side, len(cells) - 1)
        for cell in range(2):
            start, at = cells[band, firsts[band] + cell] * side, (cell + 1) * side + 1
            for x in range(side):
                grey[y, start + x], energy[y, start + x] = strip[y, 0, at + x], strip[y, 1, at + x]
