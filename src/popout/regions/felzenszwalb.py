"""Graph-based segmentation (Felzenszwalb and Huttenlocher, 2004)."""

from __future__ import annotations

import cv2
import numpy as np

from popout._jit import kernel
from popout._types import Floats, Ints
from popout.regions.partition import Regions

_STEPS = 64
"""Edge lengths are rounded to this many steps a unit, so that counting sorts them."""
_NO_EDGE = 2**15


def felzenszwalb(lab: Floats, scale: float, sigma: float, min_area: int) -> Regions:
    """Join 8-connected pixels, shortest edge first, while the edge is short for both regions.

    Parameters
    ----------
    lab
        float32 (3, H, W).
    scale
        The paper's k, in Lab units. A larger one gives larger regions.
    sigma
        The blur applied first, in pixels.
    min_area
        Smaller regions join a neighbour at the end.
    """
    smooth = np.array([cv2.GaussianBlur(plane, (0, 0), sigma) for plane in lab])
    height, width = lab.shape[1:]
    lengths = np.full((height, 4, width), _NO_EDGE, np.uint16)
    _measure(smooth, lengths)
    labels = np.empty((height, width), np.int32)
    count = _merge(*_sort(lengths), scale * _STEPS, min_area, labels.ravel())
    return Regions(labels, count)


@kernel
def _measure(lab: Floats, lengths: Ints) -> None:
    height, width = lab.shape[1:]
    for y in range(height):
        for way, (down, across) in enumerate(((0, 1), (1, 0), (1, 1), (1, -1))):
            if y + down == height:
                continue
            here = slice(max(0, -across), width - max(0, across))
            there = slice(max(0, across), width - max(0, -across))
            l0, a0, b0 = lab[0, y, here], lab[1, y, here], lab[2, y, here]
            l1, a1, b1 = lab[0, y + down, there], lab[1, y + down, there], lab[2, y + down, there]
            row = lengths[y, way, here]
            for x in range(len(row)):
                dl, da, db = l0[x] - l1[x], a0[x] - a1[x], b0[x] - b1[x]
                row[x] = np.sqrt(dl * dl + da * da + db * db) * np.float32(_STEPS)


@kernel
def _sort(lengths: Ints) -> tuple[Ints, Ints]:
    """Both pixels of every edge in order of length, and where the edges of each length end."""
    height, _, width = lengths.shape
    ends = np.zeros(_NO_EDGE + 2, np.uint32)
    for length in lengths.ravel():
        ends[length + 1] += 1
    for level in range(_NO_EDGE):
        ends[level + 1] += ends[level]
    edges = np.empty((lengths.size, 2), np.uint32)
    for y in range(height):
        for way, step in enumerate((1, width, width + 1, width - 1)):
            row = lengths[y, way]
            for x in range(width):
                at = ends[row[x]]
                edges[at, 0], edges[at, 1] = y * width + x, y * width + x + step
                ends[row[x]] = at + 1
    return edges, ends[:_NO_EDGE]


@kernel
def _root(parents: Ints, node: np.uint32) -> np.uint32:
    root = parents[parents[node]]
    while parents[root] != root:
        root = parents[root]
    parents[node] = root
    return root


@kernel
def _merge(edges: Ints, ends: Ints, scale: float, min_area: int, labels: Ints) -> int:
    parents, areas = np.arange(len(labels)).astype(np.uint32), np.ones(len(labels), np.int32)
    limits = np.full(len(labels), scale, np.float32)
    start = refused = 0
    for length in range(len(ends)):
        for k in range(start, ends[length]):
            i, j = _root(parents, edges[k, 0]), _root(parents, edges[k, 1])
            if i == j:
                continue
            if length <= min(limits[i], limits[j]):
                i, j = (i, j) if areas[i] >= areas[j] else (j, i)
                parents[j] = i
                areas[i] += areas[j]
                limits[i] = length + scale / areas[i]
            elif min(areas[i], areas[j]) < min_area:  # Only these can matter in the second pass.
                edges[refused, 0], edges[refused, 1] = i, j
                refused += 1
        start = ends[length]
    for k in range(refused):
        i, j = _root(parents, edges[k, 0]), _root(parents, edges[k, 1])
        if i != j and min(areas[i], areas[j]) < min_area:
            i, j = (i, j) if areas[i] >= areas[j] else (j, i)
            parents[j] = i
            areas[i] += areas[j]
    numbers, count = np.full(len(labels), -1, np.int32), 0
    for at in range(len(labels)):
        root = _root(parents, np.uint32(at))
        if numbers[root] < 0:
            numbers[root] = count
            count += 1
        labels[at] = numbers[root]
    return count
