"""How unlike neighbouring superpixels are, in colour and in what the network sees there."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from popout._types import Floats, Ints
from popout.graph import distances, two_hop
from popout.regions import Regions, slic

SUPERPIXELS = 1000
_COMPACTNESS = 15


class SuperpixelGraph(NamedTuple):
    """Regions with their mean Lab, and two-hop edges with their lengths in Lab and features."""

    regions: Regions
    means: Floats
    edges: Ints
    colour_lengths: Floats
    feature_lengths: Floats

    @classmethod
    def measure(
        cls, lab: Floats, regions: Regions | int, features: Floats | None
    ) -> SuperpixelGraph:
        """Measure Lab planes on ``regions``, or on that many new superpixels."""
        if isinstance(regions, int):
            regions = slic(lab, regions, _COMPACTNESS)
        means, edges = regions.means(lab), two_hop(regions.edges, regions.count)
        vectors = np.zeros(regions.count) if features is None else _sample(features, regions)
        return cls(regions, means, edges, distances(means, edges), distances(vectors, edges))


def _sample(features: Floats, regions: Regions) -> Floats:
    """The feature vector at each region's centre."""
    cells = np.array(features.shape[1:])
    at = (regions.centres * cells - 0.5).clip(0, cells - 1).astype(np.float32)
    low = at.astype(np.intp)
    (top, left), (bottom, right) = low.T, np.minimum(low + 1, cells - 1).T
    down, across = (at - low).astype(np.float32).T[..., None]
    grid = np.ascontiguousarray(features.transpose(1, 2, 0))
    upper, lower = (
        grid[y, left] + across * (grid[y, right] - grid[y, left]) for y in (top, bottom)
    )
    return upper + down * (lower - upper)
