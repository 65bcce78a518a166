"""The multi-scale graph of *Ranking Saliency* (section 4 and Algorithm 1)."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from popout._types import Floats, Ints
from popout.graph import Graph, clique, distances, edge_set, two_hop
from popout.image.resample import stretch
from popout.regions import Regions
from popout.regions.spectral import spectral_groups


class _Layer(NamedTuple):
    groups: Ints
    """The region that each superpixel belongs to."""
    edges: Ints
    averages: Floats
    """(regions, superpixels): takes the area-weighted mean over each region."""


class LayeredGraph:
    """Each layer of regions, then the superpixels. Weights follow from any node features."""

    def __init__(
        self,
        superpixels: Regions,
        colours: Floats,
        sizes: Sequence[int],
        *,
        kappa: float,
        extended: bool,
        closed_loop: bool,
    ) -> None:
        count, touching = superpixels.count, superpixels.edges
        pairs = touching
        if closed_loop:  # Before the two-hop links, so that those reach across the picture too.
            pairs = np.concatenate([pairs, clique(np.flatnonzero(superpixels.sides.any(axis=1)))])
        self._fine = (two_hop if extended else edge_set)(pairs, count)

        weights = np.exp(-kappa * distances(colours, touching)).clip(min=1e-5)
        self._layers: list[_Layer] = []
        nodes = np.arange(count, dtype=np.int32)
        for groups in spectral_groups(
            Graph(count, touching, weights), [k for k in sizes if k < count]
        ):
            averages = np.zeros((groups.max() + 1, count), np.float32)
            averages[groups, nodes] = (
                superpixels.areas / np.bincount(groups, superpixels.areas)[groups]
            )
            self._layers.append(_Layer(groups, edge_set(groups[touching], len(averages)), averages))

        starts = [0, *itertools.accumulate(len(layer.averages) for layer in self._layers)]
        self.first, self.count = starts[-1], starts[-1] + count
        edges = [self._fine + self.first]
        for layer, start in zip(self._layers, starts, strict=False):
            edges += [
                layer.edges + start,
                np.column_stack([layer.groups + start, nodes + self.first]),
            ]
        self._edges = np.concatenate(edges)

    @property
    def groups(self) -> list[Ints]:
        """For each coarser layer, the region that each superpixel belongs to."""
        return [layer.groups for layer in self._layers]

    def weighted(
        self, features: Floats, sigma2: float, region_sigma2: float, gamma: float
    ) -> Graph:
        """Equation (5), with the distances of each layer scaled to span 0..1."""
        weights = [_affinities(features, self._fine, sigma2)]
        for layer in self._layers:
            weights.append(_affinities(layer.averages @ features, layer.edges, region_sigma2))
            weights.append(np.full(len(layer.groups), gamma, np.float32))
        return Graph(self.count, self._edges, np.concatenate(weights))


def _affinities(features: Floats, edges: Ints, sigma2: float) -> Floats:
    lengths = distances(features, edges)
    return np.exp(stretch(lengths) / -sigma2) if len(edges) else lengths
