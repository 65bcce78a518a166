"""How unlike neighbouring superpixels are, in colour and in what the network sees there."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from popout._threads import lazy
from popout._types import Floats, Ints, Pixels

if TYPE_CHECKING:
    from popout.detectors.base import Detection
    from popout.regions import Regions

SUPERPIXELS = 1000
_COMPACTNESS = 15


class SuperpixelGraph(NamedTuple):
    """Regions, and two-hop edges with their lengths in Lab and in features."""

    regions: Regions
    edges: Ints
    colour_lengths: Floats
    feature_lengths: Floats

    @classmethod
    def of(cls, rgb: Pixels, detection: Detection) -> SuperpixelGraph:
        """The graph of a detection's own regions of ``rgb``, or else of new superpixels."""
        own = detection.superpixels
        return (own or Superpixels(rgb, detection.regions or SUPERPIXELS, detection.features)).graph


class Superpixels:
    """A whole picture's ``regions``, or that many new ones, worked out only when someone asks.

    They need compiled kernels, which a plain map or cut-out does without.
    """

    def __init__(self, rgb: Pixels, regions: Regions | int, features: Floats | None) -> None:
        self._rgb, self._regions, self._features = rgb, regions, features

    @lazy
    def graph(self) -> SuperpixelGraph:
        """The regions, and how unlike the neighbours among them are."""
        from popout.graph import distances, two_hop
        from popout.image.colour import lab_planes
        from popout.regions import slic

        lab, regions, features = lab_planes(self._rgb), self._regions, self._features
        if isinstance(regions, int):
            regions = slic(lab, regions, _COMPACTNESS)
        edges = two_hop(regions.edges, regions.count)
        seen = np.zeros(regions.count) if features is None else sample(features, regions.centres)
        by_colour = distances(regions.means(lab), edges)
        return SuperpixelGraph(regions, edges, by_colour, distances(seen, edges))


def sample(features: Floats, places: Floats) -> Floats:
    """(n, C): ``features`` (C, h, w) interpolated at each y and x, in shares of the picture."""
    cells = np.array(features.shape[1:])
    at = (places * cells - 0.5).clip(0, cells - 1)
    low = at.astype(np.intp)
    y, x = np.stack([low, np.minimum(low + 1, cells - 1)]).T
    down, across = np.stack([1 - (at - low), at - low], dtype=np.float32).T
    corners = (y[:, :, None] * cells[1] + x[:, None]).reshape(-1, 4)
    weights = (down[:, :, None] * across[:, None]).reshape(-1, 1, 4)
    return (weights @ features.reshape(len(features), -1).T.take(corners, axis=0))[:, 0]
