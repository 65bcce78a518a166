"""SLIC superpixels (Achanta et al., 2012), arranged so that every pixel loop vectorises.

Each pixel chooses among the centres of the 3×3 grid cells around it. For one row of cells, the
candidates are spread out into arrays as wide as the picture, so the inner loop runs along whole
rows. Centres are refined on a subsample, and only the last assignment sees every pixel.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from popout._jit import kernel
from popout._types import Floats, Ints
from popout.regions.partition import Regions

_ITERATIONS = 5
"""The usual ten add under 0.002 to the max F of ``ranking``."""
_SAMPLES = 5
"""The subsample keeps about this many pixels along a superpixel's side."""


class _Grid(NamedTuple):
    """Pixels, with the position and the grid cell of each of their columns and rows."""

    lab: Floats
    xs: Floats
    ys: Floats
    cell_x: Ints
    cell_y: Ints

    def nearest(self, centres: Floats, columns: int) -> Ints:
        labels = np.empty(self.lab.shape[1:], np.int32)
        spread = np.empty((7, 9, len(self.xs)), np.float32)
        _assign(*self, columns, centres, spread, labels)
        return labels


def slic(lab: Floats, count: int, compactness: float = 20.0) -> Regions:
    """Divide Lab planes (3, H, W) into about ``count`` connected superpixels, in raster order.

    A higher ``compactness`` gives squarer superpixels; a lower one follows colour more closely.
    """
    height, width = lab.shape[1:]
    step = max(2.0, math.sqrt(height * width / count))
    rows = min(count, max(1, round(height / step)))
    columns = min(max(1, round(count / rows)), max(1, round(width / step)))
    # Positions are scaled so that they count like colours in the distance.
    unit = compactness / math.sqrt(height * width / (rows * columns))
    xs, ys = (unit * np.arange(length, dtype=np.float32) for length in (width, height))
    cell_x = (np.arange(width) * columns // width).astype(np.int32)
    cell_y = (np.arange(height) * rows // height).astype(np.int32)

    side = min(height // rows, width // columns)
    skip = max(side // _SAMPLES, 1 + (side > _SAMPLES))
    some = slice(skip // 2, None, skip)
    sample = _Grid._make(a[..., some].copy() for a in (lab[:, some], xs, ys, cell_x, cell_y))
    labels = sample.cell_y[:, None] * np.int32(columns) + sample.cell_x
    centres = np.zeros((rows * columns, 5), np.float32)
    for iteration in range(_ITERATIONS):
        sums = np.zeros((len(centres), 6), np.float32)
        _update(sample.lab, sample.xs, sample.ys, labels, sums, centres)
        last = iteration == _ITERATIONS - 1
        labels = (_Grid(lab, xs, ys, cell_x, cell_y) if last else sample).nearest(centres, columns)
    smallest, runs = labels.size // (8 * len(centres)), np.empty((labels.size + 1, 5), np.int32)
    while True:  # Dense texture shatters superpixels; then larger pieces must merge too.
        pieces = labels.copy()
        found = _connect(pieces.ravel(), width, centres, smallest, runs)
        if found <= 1.2 * len(centres):
            return Regions(pieces, found)
        smallest = 2 * smallest + 1


@kernel
def _assign(
    lab: Floats,
    xs: Floats,
    ys: Floats,
    cell_x: Ints,
    cell_y: Ints,
    columns: int,
    centres: Floats,
    spread: Floats,
    labels: Ints,
) -> None:
    rows, width = len(centres) // columns, len(xs)
    best, winner = spread[6, 0], spread[6, 1]
    ready = -1
    for y in range(len(ys)):
        first, last = cell_y[y] - (cell_y[y] > 0), cell_y[y] + (cell_y[y] < rows - 1)
        while ready < last:  # A row of centres is spread once, and serves three rows of cells.
            ready += 1
            for shift in range(3):
                slot = ready % 3 * 3 + shift
                for x in range(width):
                    cell = cell_x[x] + shift - 1
                    k = ready * columns + cell + (cell < 0) - (cell == columns)
                    for c in range(4):
                        spread[c, slot, x] = centres[k, c]
                    dx = centres[k, 4] - xs[x]
                    spread[4, slot, x] = dx * dx
                    spread[5, slot, x] = k
        light, green, blue, at = lab[0, y], lab[1, y], lab[2, y], ys[y]
        for x in range(width):
            best[x] = np.inf
        for candidate in range(3 * first, 3 * last + 3):
            slot = candidate % 9
            cl, ca, cb = spread[0, slot], spread[1, slot], spread[2, slot]
            cy, across, index = spread[3, slot], spread[4, slot], spread[5, slot]
            for x in range(width):
                dl, da, db, dy = light[x] - cl[x], green[x] - ca[x], blue[x] - cb[x], at - cy[x]
                distance = dl * dl + da * da + db * db + dy * dy + across[x]
                old, new, least = winner[x], index[x], best[x]
                winner[x] = new if distance < least else old
                best[x] = distance if distance < least else least
        row = labels[y]
        for x in range(width):
            row[x] = np.int32(winner[x])


@kernel
def _update(
    lab: Floats, xs: Floats, ys: Floats, labels: Ints, sums: Floats, centres: Floats
) -> None:
    for y in range(len(ys)):
        for x in range(len(xs)):
            k = np.uint32(labels[y, x])
            for c in range(3):
                sums[k, c] += lab[c, y, x]
            sums[k, 3] += ys[y]
            sums[k, 4] += xs[x]
            sums[k, 5] += np.float32(1)
    for centre in range(len(centres)):
        if sums[centre, 5]:
            for c in range(5):
                centres[centre, c] = sums[centre, c] / sums[centre, 5]


_START, _CLUSTER, _PARENT, _AREA, _ORIGIN = range(5)


@kernel
def _root(runs: Ints, run: int) -> int:
    while runs[run, _PARENT] != run:
        runs[run, _PARENT] = runs[runs[run, _PARENT], _PARENT]
        run = runs[run, _PARENT]
    return run


@kernel
def _connect(flat: Ints, width: int, centres: Floats, smallest: int, runs: Ints) -> int:
    """Renumber by connected pieces. A small piece joins the likest one before it."""
    count = above = len(runs) * 0  # As a literal, 0 would compile `_root` once more.
    for y in range(len(flat) // width):
        first, last = count, -1
        for x in range(np.uint32(y * width), np.uint32((y + 1) * width)):
            runs[np.uint32(count), _START] = x
            count += flat[x] != last
            last = flat[x]
        runs[count, _START] = (y + 1) * width
        for run in range(first, count):
            start, stop = runs[run, _START], runs[run + 1, _START]
            runs[run, _CLUSTER], runs[run, _PARENT] = flat[start], run
            runs[run, _AREA] = stop - start
            while y:
                if runs[above, _CLUSTER] == runs[run, _CLUSTER]:
                    a, b = _root(runs, above), _root(runs, run)
                    a, b = (a, b) if a < b else (b, a)
                    if a != b:
                        runs[b, _PARENT] = a
                        runs[a, _AREA] += runs[b, _AREA]
                end = runs[above + 1, _START] + width
                above += end <= stop
                if end >= stop:
                    break

    found = 0
    for run in range(count):
        start, root = runs[run, _START], _root(runs, run)
        if root != run:
            label = flat[runs[root, _START]]
        elif runs[run, _AREA] >= smallest or run == 0:
            label, runs[found, _ORIGIN] = found, runs[run, _CLUSTER]
            found += 1
        else:
            label, least = 0, np.inf
            for at in (start - 1 if start % width else -1, start - width):
                if at >= 0:
                    distance = 0.0
                    for c in range(3):
                        step = centres[runs[flat[at], _ORIGIN], c] - centres[runs[run, _CLUSTER], c]
                        distance += step * step
                    if distance < least:
                        label, least = flat[at], distance
        for at in range(np.uint32(start), np.uint32(runs[run + 1, _START])):
            flat[at] = label
    return found
