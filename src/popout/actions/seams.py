"""Finding vertical seams of least energy by dynamic programming, and taking or doubling them."""

from __future__ import annotations

import numpy as np

from popout._cores import bands, map_threads
from popout._jit import kernel
from popout._types import Bools, Bytes, Floats, Ints, Numbers

_f32, _u32 = np.float32, np.uint32


class Taken:
    """The seams ``found`` so far. Each one's columns count from what the earlier ones left."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._shape, self.found = shape, list[Ints]()

    def __len__(self) -> int:
        return len(self.found)

    def pixels(self) -> Bools:
        """bool (H, W): the pixels of the original that the seams went through."""
        taken = np.zeros(self._shape, bool)
        seams = np.array(self.found, np.int32).reshape(len(self), len(taken))
        map_threads(lambda rows: _mark(seams[:, rows].copy(), taken[rows]), bands(*taken.shape))
        return taken


class Seams(Taken):
    """Takes seams out of float32 ``energy`` (H, W), one after another. Infinity is never crossed.

    A seam also costs ``forward`` times the new edges that it would make in uint8 ``grey``: the
    forward energy of Rubinstein, Shamir and Avidan (2008). With ``negative``, a seam must hold a
    pixel of negative energy.

    The table of least totals is kept from one seam to the next, and only what a seam changes in it
    is worked out again. Each row has a column of padding on both sides, and closes up from its
    nearer end, so rows start at different places.
    """

    def __init__(self, energy: Floats, grey: Bytes, forward: float, negative: bool = False) -> None:
        super().__init__(energy.shape)
        sides = ((0, 0), (1, 1))
        self._energy = np.pad(np.ascontiguousarray(energy, np.float32), sides)
        self._grey = np.pad(np.ascontiguousarray(grey), sides, mode="edge")
        self._totals = np.full(self._energy.shape, np.inf, np.float32)
        self._starts = np.zeros(len(energy), np.int32)
        self._forward, self._negative = _f32(forward), negative

    def take(self) -> int | None:
        """Take the cheapest seam, and return how many pixels of negative energy it held.

        Returns None if there is no seam to take.
        """
        height, width = self._shape[0], self._shape[1] - len(self)
        rows = self._energy, self._grey, self._totals, self._starts, width
        seam = np.empty(height, np.int32)
        last = self.found[-1] if self.found and not self._negative else seam[:0]
        _add_up(*rows, self._forward, last, self._negative)
        if not _trace(*rows[1:], self._forward, seam):
            return None
        hits = 0
        if self._negative:
            hits = int((self._energy[np.arange(height), self._starts + seam + 1] < 0).sum())
            if not hits:
                return None
        _close(*rows, seam)
        self.found.append(seam)
        return hits


def rebuild(array: Bytes, taken: Bools, double: bool, blend: bool = False) -> Bytes:
    """Drop the ``taken`` pixels of uint8 (H, W, C), or double them, with a ``blend`` or a copy."""
    count = int(np.count_nonzero(taken[0]))
    width = array.shape[1] + (count if double else -count)
    rebuilt = np.empty((len(array), width, array.shape[2]), np.uint8)
    array = np.ascontiguousarray(array).view()
    array.flags.writeable = False
    old, new = array.reshape(len(array), -1), rebuilt.reshape(len(array), -1)
    map_threads(
        lambda rows: _rebuild(old[rows], taken[rows], double, blend, new[rows]), bands(*taken.shape)
    )
    return rebuilt


@kernel
def _ways(
    before: Floats, here: Bytes, above: Bytes, x: int, forward: np.float32
) -> tuple[np.float32, np.float32, np.float32]:
    """The totals on reaching pixel ``x`` from above: from the left, straight, and the right."""
    north = _f32(above[x + 1])
    left = before[x] + forward * abs(north - _f32(here[x]))
    return left, before[x + 1], before[x + 2] + forward * abs(north - _f32(here[x + 2]))


@kernel
def _add_up(
    energy: Floats,
    grey: Bytes,
    totals: Floats,
    starts: Ints,
    width: int,
    forward: np.float32,
    last: Ints,
    rebase: bool,
) -> None:
    """Bring ``totals`` up to date after the ``last`` seam, or all of it if that is empty."""
    fresh, nothing = np.empty(width, np.float32), np.zeros(width + 2, np.float32)
    low, high = width, 0  # What changed in the row above.
    for y in range(len(energy)):
        if len(last):
            low, high = max(min(low - 1, last[y] - 2), 0), min(max(high + 1, last[y] + 2), width)
        else:
            low, high = 0, width
        up, at, count = max(y - 1, 0), starts[y] + low, high - low
        before = totals[up, starts[up] + low :] if y else nothing
        here, above = grey[y, at:], grey[up, starts[up] + low :]
        costs, now = energy[y, at + 1 :], totals[y, at + 1 :]
        for x in range(count):
            left, straight, right = _ways(before, here, above, x, forward)
            joined = forward * abs(_f32(here[x + 2]) - _f32(here[x]))
            fresh[x] = min(left, right, straight) + (costs[x] + joined)
        least = _f32(1e30 if rebase else 0)  # Large negative totals would round small costs away.
        for x in range(count if rebase else 0):
            least = min(least, fresh[x])
        first, stop = 0, count
        while first < stop and fresh[first] == now[first]:
            first += 1
        while first < stop and fresh[stop - 1] == now[stop - 1]:
            stop -= 1
        low, high = (low + first, low + stop) if first < stop else (width, 0)
        for x in range(count):
            now[x] = fresh[x] - least


@kernel
def _trace(
    grey: Bytes, totals: Floats, starts: Ints, width: int, forward: np.float32, seam: Ints
) -> bool:
    bottom, x = totals[-1, starts[-1] + 1 :], 0
    for other in range(width):
        if bottom[other] < bottom[x]:
            x = other
    if bottom[x] == np.inf:
        return False
    seam[-1] = x
    for y in range(len(seam) - 1, 0, -1):
        at, up = starts[y], starts[y - 1]
        left, straight, right = _ways(
            totals[y - 1, up:], grey[y, at:], grey[y - 1, up:], x, forward
        )
        if min(left, right) < straight:
            x += -1 if left <= right else 1
        seam[y - 1] = x
    return True


@kernel
def _close(
    energy: Floats, grey: Bytes, totals: Floats, starts: Ints, width: int, seam: Ints
) -> None:
    for y in range(len(seam)):
        start, from_left = starts[y], 2 * seam[y] < width
        gap = start + seam[y] + 1
        low, high = (start, gap + 1) if from_left else (gap, start + width + 2)
        _shift(energy[y, low:high], from_left)
        _shift(totals[y, low:high], from_left)
        _shift(grey[y, low:high], from_left)
        starts[y] += from_left
        row = grey[y, starts[y] :]
        row[0], row[width] = row[1], row[width - 1]


@kernel
def _shift(values: Numbers, rightwards: bool) -> None:
    if rightwards:
        for x in range(len(values) - 1, 0, -1):
            values[np.uint64(x)] = values[np.uint64(x - 1)]
    else:
        for x in range(len(values) - 1):
            values[x] = values[x + 1]


@kernel
def _mark(seams: Ints, taken: Bools) -> None:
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
def _rebuild(rows: Bytes, taken: Bools, double: bool, blend: bool, rebuilt: Bytes) -> None:
    width = taken.shape[1]
    depth, stops = rows.shape[1] // width, np.empty(width + 1, np.int32)
    for y in range(len(rows)):
        row, out, count = rows[y], rebuilt[y], 0
        for x in range(width):
            stops[_u32(count)] = x
            count += taken[y, x]
        stops[count] = width
        start = at = 0
        for x in stops[: count + 1]:
            length = (min(x + double, width) - start) * depth
            source, target = np.uint64(start * depth), np.uint64(at)
            for byte in range(np.uint64(length)):
                out[target + byte] = row[source + byte]
            start, at = x + 1, at + length
            if double and x < width:
                other = min(x + 1, width - 1) if blend else x
                if depth == 4 and row[4 * x + 3] != row[4 * other + 3]:
                    other = x  # Blending across a change of alpha would uncover hidden colours.
                for c in range(depth):
                    out[at + c] = (np.int32(row[x * depth + c]) + row[other * depth + c] + 1) // 2
                at += depth
