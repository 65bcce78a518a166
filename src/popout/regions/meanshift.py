"""Mean-shift segmentation (Comaniciu and Meer, 2002): a joint filter, then region fusion.

The filter's window is laid out as one contiguous run of floats, so a step is a single loop that
vectorises.
"""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from popout._jit import kernel
from popout._types import Floats, Ints
from popout.regions.partition import Regions

_STEPS = 50
_FAR = 1e4
"""The colour around the picture, which no window takes in."""
_f32 = np.float32
_REST = _f32(0.001)
"""A window rests once it stays on its pixel and its squared shift, in bandwidths, is under this."""
_HALF = _f32(0.501)
"""A shift of exactly half a pixel rounds the same way on every machine."""


def mean_shift(lab: Floats, spatial: float, colour: float, smallest: float) -> Regions:
    """Divide Lab planes (3, H, W) into connected regions of like colour, in raster order.

    ``spatial`` and ``colour`` are the bandwidths. No region has under ``smallest`` pixels, unless
    the whole picture has.
    """
    return fuse(modes(lab, spatial, colour), colour, smallest)


def modes(lab: Floats, spatial: float, colour: float) -> Floats:
    """Return float32 (H, W, 3): the colour at which each pixel's window comes to rest."""
    height, width = lab.shape[1:]
    if height > width:  # The padding then costs least.
        return modes(lab.swapaxes(1, 2), spatial, colour).swapaxes(0, 1)
    reach = int(spatial)
    side = 2 * reach + 1
    padded = np.pad(lab, [(0, 0), (reach, reach), (reach, reach)], constant_values=_FAR)
    strips = np.array(sliding_window_view(padded, side, axis=1), _f32, order="C")
    across, down = np.indices((side, side), _f32).reshape(2, -1) - reach
    window = np.stack([across**2 + down**2 <= spatial**2, across, down], dtype=_f32)
    found = np.empty((height, width, 3), _f32)
    _seek(strips.reshape(3, height, -1), side, window, _f32(colour**2), found)
    return found


def fuse(colours: Floats, alike: float, smallest: float) -> Regions:
    """Join neighbours whose mean ``colours`` (H, W, 3) are ``alike``, then absorb small regions."""
    height, width = colours.shape[:2]
    parents = np.arange(height * width, dtype=np.int32)
    grid = parents.reshape(height, width)
    first = np.concatenate([grid[:, :-1].ravel(), grid[:-1].ravel()])
    second = np.concatenate([grid[:, 1:].ravel(), grid[1:].ravel()])
    means = np.ones((len(parents), 4), _f32)
    means[:, :3] = colours.reshape(-1, 3)
    nearest, gaps = np.empty_like(parents), np.empty(len(parents), _f32)
    count = _fuse(first, second, means, alike**2, float(smallest), nearest, gaps, parents)
    return Regions(grid, count)


@kernel
def _seek(strips: Floats, side: int, window: Floats, bandwidth2: np.float32, found: Floats) -> None:
    inside, across, down = window[0], window[1], window[2]
    size, middle = np.uint64(len(inside)), len(inside) // 2
    for top in range(found.shape[0]):
        for left in range(found.shape[1]):
            y, x, at = top, left, left * side + middle
            light, green, blue = strips[0, y, at], strips[1, y, at], strips[2, y, at]
            for _ in range(_STEPS):
                count = sum_l = sum_a = sum_b = sum_x = sum_y = _f32(0)
                row, corner = np.uint64(y), np.uint64(x * side)
                for k in range(size):
                    dl = strips[0, row, corner + k] - light
                    da = strips[1, row, corner + k] - green
                    db = strips[2, row, corner + k] - blue
                    weight = inside[k] * _f32(dl * dl + da * da + db * db <= bandwidth2)
                    count += weight
                    sum_l += weight * dl
                    sum_a += weight * da
                    sum_b += weight * db
                    sum_x += weight * across[k]
                    sum_y += weight * down[k]
                if count == 0:
                    break
                dl, da, db = sum_l / count, sum_a / count, sum_b / count
                light, green, blue = light + dl, green + da, blue + db
                dx = int(np.floor(sum_x / count + _HALF))
                dy = int(np.floor(sum_y / count + _HALF))
                if dx == 0 and dy == 0 and dl * dl + da * da + db * db < _REST * bandwidth2:
                    break
                x, y = x + dx, y + dy
            found[top, left, 0], found[top, left, 1], found[top, left, 2] = light, green, blue


@kernel
def _root(parents: Ints, node: np.int32) -> np.int32:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@kernel
def _fuse(
    first: Ints,
    second: Ints,
    means: Floats,
    alike2: float,
    smallest: float,
    nearest: Ints,
    gaps: Floats,
    parents: Ints,
) -> int:
    """In rounds, each region joins its likest neighbour. ``parents`` ends as the labels."""
    edges, limit, small = len(first), alike2 / 4, 1.0
    while True:
        for node in range(len(gaps)):
            gaps[node] = np.inf
        kept = 0
        for edge in range(edges):
            a, b = _root(parents, first[edge]), _root(parents, second[edge])
            if a != b and not (kept and first[kept - 1] == a and second[kept - 1] == b):
                first[kept], second[kept] = a, b
                kept += 1
                gap = _f32(0)
                for c in range(3):
                    gap += (means[a, c] - means[b, c]) ** 2
                if gap < gaps[a]:
                    gaps[a], nearest[a] = gap, b
                if gap < gaps[b]:
                    gaps[b], nearest[b] = gap, a
        edges, joined = kept, False
        for node in range(len(gaps)):
            if gaps[node] < np.inf and parents[node] == node:
                other, gap = _root(parents, nearest[node]), _f32(0)
                for c in range(3):
                    gap += (means[node, c] - means[other, c]) ** 2
                if other != node and (gap < limit or means[node, 3] < small):
                    i, j = min(node, int(other)), max(node, int(other))
                    parents[j], joined = i, True
                    means[i, 3] += means[j, 3]
                    for c in range(3):
                        means[i, c] += (means[j, c] - means[i, c]) * means[j, 3] / means[i, 3]
        if not joined:  # The surest joins come first, and the smallest regions can add up.
            if limit < alike2:
                limit = alike2
            elif small < smallest:
                small = min(4 * small, smallest)
            else:
                break

    count = 0
    for node in range(len(parents)):
        if parents[node] == node:
            parents[node] = count
            count += 1
        else:
            parents[node] = parents[parents[node]]
    return count
