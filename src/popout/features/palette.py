"""A picture's colours cut to a short list, as in Cheng et al. (2011), and region histograms."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from popout._jit import kernel
from popout._types import Floats, Ints, Pixels
from popout.image.colour import lab_planes
from popout.regions import Regions


class Palette(NamedTuple):
    """The common colours of one picture."""

    indices: Ints
    """int32 (H, W): each pixel's colour."""
    distances: Floats
    """(n, n): the Lab distance between every two colours."""
    shares: Floats
    """(n,): the part of the picture that has each colour."""

    def smoothed(self, values: Floats) -> Floats:
        """Average a value per colour over the nearest quarter of the colours, nearer ones more."""
        count = len(values) // 4
        if count < 2:
            return values
        nearest = np.argsort(self.distances, axis=1, kind="stable")[:, :count]
        lengths = np.take_along_axis(self.distances, nearest, axis=1)
        votes = lengths.sum(axis=1, keepdims=True) - lengths
        return (votes * values[nearest]).sum(axis=1) / votes.sum(axis=1)


def palette(rgb: Pixels, levels: int = 12, coverage: float = 0.95) -> Palette:
    """Cut each channel to ``levels``, and keep the commonest colours that make up ``coverage``.

    Every rarer colour joins the nearest one that was kept.
    """
    cells, sums = np.empty(rgb.shape[:2], np.int32), np.zeros((levels**3, 4), np.int64)
    _bin_colours(rgb.flatten(), levels, cells.ravel(), sums)
    used = np.argsort(-sums[:, 3], kind="stable")[: np.count_nonzero(sums[:, 3])]
    areas = sums[used, 3]
    means = np.rint(sums[used, :3] / areas[:, None]).astype(np.uint8)
    colours = lab_planes(means[None])[:, 0].T
    # Two at least, or a small object on a plain ground would vanish into it.
    kept = max(2, np.searchsorted(areas.cumsum(), coverage * cells.size) + 1)
    distances = cdist(colours, colours[:kept])
    joined = np.zeros(len(sums), np.int32)
    joined[used] = distances.argmin(axis=1)
    shares = np.bincount(joined[used], areas, distances.shape[1]) / cells.size
    return Palette(joined.take(cells), distances[:kept], shares)


def region_histograms(
    regions: Regions, codes: Ints, bins: int, votes: Floats | None = None
) -> Floats:
    """float32 (regions, bins): how often each whole-number code occurs, per pixel of the region.

    With ``votes`` (H, W), a pixel counts for that much.
    """
    cells = regions.labels.ravel() * bins + codes.ravel()
    found = np.bincount(cells, None if votes is None else votes.ravel(), regions.count * bins)
    return found.reshape(-1, bins).astype(np.float32) / regions.areas[:, None]


@kernel
def _bin_colours(values: Ints, levels: int, cells: Ints, sums: Ints) -> None:
    for at in range(len(cells)):
        r, g, b = values[3 * at], values[3 * at + 1], values[3 * at + 2]
        cell = np.uint32(
            ((r * levels >> 8) * levels + (g * levels >> 8)) * levels + (b * levels >> 8)
        )
        cells[at] = cell
        sums[cell, 0] += r
        sums[cell, 1] += g
        sums[cell, 2] += b
        sums[cell, 3] += 1
