"""Finding vertical seams of least energy by dynamic programming, and taking or doubling them."""

from __future__ import annotations

import numpy as np

from popout._jit import kernel
from popout._types import Array

_f32, _u32 = np.float32, np.uint32


class Seams:
    """Takes seams out of float32 ``energy`` (H, W), one after another. Infinity is never crossed.

    A seam also costs ``forward`` times the new edges that it would make in uint8 ``grey``: the
    forward energy of Rubinstein, Shamir and Avidan (2008).
    """

    def __init__(self, energy: Array, grey: Array, forward: float) -> None:
        self._energy = np.array(energy, np.float32, order="C")
        self._grey = np.pad(np.ascontiguousarray(grey), ((0, 0), (1, 1)), mode="edge")
        self._steps = np.empty(energy.shape, np.int8)
        self._forward, self._found = _f32(forward), list[Array]()

    def __len__(self) -> int:
        return len(self._found)

    def take(self, negative: bool = False) -> int | None:
        """Take the cheapest seam, and return how many pixels of negative energy it held.

        Returns None if there is no seam or, with ``negative``, none that holds such a pixel.
        """
        height, width = self._energy.shape[0], self._energy.shape[1] - len(self)
        seam = np.empty(height, np.int32)
        if not _find(self._energy, self._grey, width, self._forward, negative, self._steps, seam):
            return None
        hits = np.count_nonzero(self._energy[np.arange(height), seam] < 0) if negative else 0
        if negative and not hits:
            return None
        _close(self._energy, self._grey, width, seam)
        self._found.append(seam)
        return int(hits)

    def pixels(self) -> Array:
        """bool (H, W): the pixels of the original that the seams went through."""
        taken = np.zeros(self._energy.shape, bool)
        _mark(np.array(self._found, np.int32).reshape(len(self), len(taken)), taken)
        return taken


def rebuild(array: Array, taken: Array, double: bool, blend: bool = False) -> Array:
    """Drop the ``taken`` pixels of uint8 (H, W, C), or double them, with a ``blend`` or a copy."""
    count = int(np.count_nonzero(taken[0]))
    width = array.shape[1] + (count if double else -count)
    rebuilt = np.empty((len(array), width, array.shape[2]), np.uint8)
    array = np.ascontiguousarray(array).view()
    array.flags.writeable = False
    _rebuild(array.reshape(len(array), -1), taken, double, blend, rebuilt.reshape(len(array), -1))
    return rebuilt


@kernel
def _find(
    energy: Array,
    grey: Array,
    width: int,
    forward: np.float32,
    rebase: bool,
    steps: Array,
    seam: Array,
) -> bool:
    totals = np.zeros((2, width + 2), np.float32)
    totals[0, 0] = totals[1, 0] = totals[0, width + 1] = totals[1, width + 1] = np.inf
    for y in range(len(energy)):
        before, now = totals[y & 1], totals[~y & 1, 1:]
        here, above, costs, step = grey[y], grey[max(y - 1, 0)], energy[y], steps[y]
        for x in range(width):
            west, east, north = _f32(here[x]), _f32(here[x + 2]), _f32(above[x + 1])
            left = before[x] + forward * abs(north - west)
            right = before[x + 2] + forward * abs(north - east)
            side, straight = min(left, right), before[x + 1]
            turn = np.int8(-1) if left <= right else np.int8(1)
            step[x] = turn if side < straight else np.int8(0)
            now[x] = min(side, straight) + (costs[x] + forward * abs(east - west))
        if rebase:  # Large negative totals would round the small costs away.
            least = _f32(1e30)
            for x in range(width):
                least = min(least, now[x])
            for x in range(width):
                now[x] -= least
    last, x = totals[len(energy) & 1, 1:], 0
    for other in range(width):
        if last[other] < last[x]:
            x = other
    if last[x] == np.inf:
        return False
    for y in range(len(energy) - 1, -1, -1):
        seam[y] = x
        x += steps[y, x]
    return True


@kernel
def _close(energy: Array, grey: Array, width: int, seam: Array) -> None:
    for y in range(len(seam)):
        costs, greys = energy[y, seam[y] : width], grey[y, seam[y] + 1 : width + 1]
        for x in range(len(costs) - 1):
            costs[x] = costs[x + 1]
        for x in range(len(greys) - 1):
            greys[x] = greys[x + 1]
        grey[y, 0], grey[y, width] = grey[y, 1], grey[y, width - 1]


@kernel
def _mark(seams: Array, taken: Array) -> None:
    """Each seam's columns count from what the earlier seams left, so put those back in turn."""
    columns = np.empty(len(seams), np.int32)
    for y in range(len(taken)):
        for k in range(len(seams) - 1, -1, -1):
            columns[k] = at = seams[k, y]
            later = columns[k + 1 :]
            for j in range(len(later)):
                later[j] += np.int32(later[j] >= at)
        for x in columns:
            taken[y, x] = True


@kernel
def _rebuild(rows: Array, taken: Array, double: bool, blend: bool, rebuilt: Array) -> None:
    width = taken.shape[1]
    depth = rows.shape[1] // width
    for y in range(len(rows)):
        row, out, at = rows[y], rebuilt[y], 0
        for x in range(width):
            if double or not taken[y, x]:
                for c in range(depth):
                    out[_u32(at + c)] = row[_u32(x * depth + c)]
                at += depth
            if double and taken[y, x]:
                other = min(x + 1, width - 1) if blend else x
                if depth == 4 and row[4 * x + 3] != row[4 * other + 3]:
                    other = x  # Blending across a change of alpha would uncover hidden colours.
                for c in range(depth):
                    out[at + c] = (np.int32(row[x * depth + c]) + row[other * depth + c] + 1) // 2
                at += depth
