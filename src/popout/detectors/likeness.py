"""How unlike neighbouring superpixels are, in colour and in what the network sees there."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from popout._types import Array
from popout.graph import distances, two_hop
from popout.regions import Regions, slic

SUPERPIXELS = 1000
_COMPACTNESS = 15


class Likeness(NamedTuple):
    """Regions with their mean Lab, and two-hop edges with their lengths in Lab and in meaning."""

    regions: Regions
    means: Array
    edges: Array
    colour: Array
    meaning: Array

    @classmethod
    def measure(cls, lab: Array, regions: Regions | int, meaning: Array | None) -> Likeness:
        """Measure Lab planes on ``regions``, or on that many new superpixels."""
        if isinstance(regions, int):
            regions = slic(lab, regions, _COMPACTNESS)
        means, edges = regions.means(lab), two_hop(regions.edges, regions.count)
        seen = np.zeros(regions.count) if meaning is None else _sample(meaning, regions)
        return cls(regions, means, edges, distances(means, edges), distances(seen, edges))


def _sample(meaning: Array, regions: Regions) -> Array:
    """The feature vector at each region's centre."""
    cells = np.array(meaning.shape[1:])
    at = (regions.centres * cells - 0.5).clip(0, cells - 1).astype(np.float32)
    low = at.astype(np.intp)
    (top, left), (bottom, right) = low.T, np.minimum(low + 1, cells - 1).T
    down, across = (at - low).astype(np.float32).T[..., None]
    grid = np.ascontiguousarray(meaning.transpose(1, 2, 0))
    upper, lower = (
        grid[y, left] + across * (grid[y, right] - grid[y, left]) for y in (top, bottom)
    )
    return upper + down * (lower - upper)
