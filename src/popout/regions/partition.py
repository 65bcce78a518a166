"""A picture divided into numbered regions, and what can be measured on them."""

from __future__ import annotations

import numpy as np

from popout._jit import kernel
from popout._threads import lazy
from popout._types import Bools, Floats, Ints, Numbers
from popout.graph import edge_set


class Regions:
    """int32 ``labels`` (H, W) that use every number from 0 to ``count`` − 1."""

    def __init__(self, labels: Ints, count: int) -> None:
        self.labels, self.count = labels, count

    @lazy
    def _runs(self) -> Ints:
        """Where each horizontal run of one label starts in the flat picture, then its length."""
        starts = np.empty(self.labels.size + 1, np.int32)
        return starts[: _find_runs(self.labels, starts)].copy()

    @lazy
    def areas(self) -> Floats:
        """The pixels in each region."""
        owners = self.labels.ravel()[self._runs[:-1]]
        return np.bincount(owners, np.diff(self._runs), self.count).astype(np.float32)

    @lazy
    def centres(self) -> Floats:
        """(count, 2): each region's mean y and x, as shares of the height and the width."""
        starts, lengths = self._runs[:-1], np.diff(self._runs)
        owners, (y, x) = self.labels.ravel()[starts], np.divmod(starts, self.labels.shape[1])
        sums = [np.bincount(owners, at * lengths, self.count) for at in (y + 0.5, x + lengths / 2)]
        return np.column_stack(sums) / self.areas[:, None] / self.labels.shape

    @lazy
    def edges(self) -> Ints:
        """The pairs of regions that share a boundary."""
        pairs = np.empty((3 * len(self._runs), 2), np.int32)
        found = _touching(self.labels.ravel(), self.labels.shape[1], self._runs, pairs)
        return edge_set(pairs[:found], self.count)

    @lazy
    def sides(self) -> Bools:
        """bool (count, 4): whether each region touches the top, bottom, left and right."""
        sides, labels = np.zeros((self.count, 4), bool), self.labels
        for side, line in enumerate((labels[0], labels[-1], labels[:, 0], labels[:, -1])):
            sides[line, side] = True
        return sides

    def means(self, planes: Numbers | Bools) -> Floats:
        """Each region's mean: (count,) for values (H, W), or (count, C) for (C, H, W)."""
        flat = np.require(planes, np.float32, ["C", "W"]).reshape(-1, self.labels.size)
        sums = np.zeros((self.count, len(flat)), np.float32)
        _add_runs(self.labels.ravel(), self._runs, flat, sums)
        means = sums / self.areas[:, None]
        return means[:, 0] if planes.ndim == 2 else means

    def paint(self, values: Numbers) -> Floats:
        """Return float32 (H, W) with each region's value on its pixels."""
        painted = np.empty(self.labels.shape, np.float32)
        _paint(self.labels.ravel(), np.array(values, np.float32), painted.ravel())
        return painted


@kernel
def _find_runs(labels: Ints, starts: Ints) -> int:
    found, width = 0, labels.shape[1]
    for y in range(len(labels)):
        row, last = labels[y], -1
        for x in range(width):
            starts[found] = y * width + x
            found += row[x] != last
            last = row[x]
    starts[found] = labels.size
    return found + 1


@kernel
def _touching(labels: Ints, width: int, runs: Ints, pairs: Ints) -> int:
    # Where two regions meet, a run of one of them starts.
    found = 0
    for at in runs[:-1]:
        for other in (at - 1 if at % width else -1, at - width, at + width):
            if 0 <= other < len(labels):
                pairs[found, 0], pairs[found, 1] = labels[at], labels[other]
                found += labels[at] != labels[other]
    return found


@kernel
def _add_runs(labels: Ints, runs: Ints, planes: Numbers | Bools, sums: Floats) -> None:
    for run in range(len(runs) - 1):
        start, stop = np.uint32(runs[run]), np.uint32(runs[run + 1])
        for c in range(len(planes)):
            total = np.float32(0)
            for at in range(start, stop):
                total += planes[c, at]
            sums[labels[start], c] += total


@kernel
def _paint(labels: Ints, values: Numbers, painted: Floats) -> None:
    for at in range(len(labels)):
        painted[at] = values[np.uint32(labels[at])]
