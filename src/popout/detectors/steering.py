"""Correcting any detection with hints, as queries on its superpixel graph.

Ranking against the included and the excluded queries gives, for each superpixel, the chance that
a random walk from it meets either kind before it fades. The map moves that far towards 1 or 0.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from popout._types import Bools, Floats, Pixels
from popout.detectors.base import Detection
from popout.detectors.superpixel_graph import SUPERPIXELS, SuperpixelGraph
from popout.graph import Graph, Ranker, distances
from popout.image.colour import lab_planes

# These were tuned with simulated clicks on the validation part of DUTS-TR.
_COLOUR, _FEATURES, _SCORE = 5.0, 0.15, 0.4
"""The differences in Lab, in the network's features and in the map that weaken an edge to 1/e."""
_FADE, _HOLD = 0.002, 300.0
"""The odds that a walk ends at any superpixel, and at one under a hint."""
_REACH = 0.3, 0.6
"""The chances between which a hint's pull grows from nothing to full."""


class Query(NamedTuple):
    """One hint: the pixels that it covers, whether they are wanted, and whether it is a box."""

    drawn: Bools
    wanted: bool
    boxed: bool


class Steering:
    """A detection's graph, built once for any number of hints."""

    def __init__(self, rgb: Pixels, detection: Detection, threshold: float) -> None:
        regions, _, edges, colour, features = detection.graph or SuperpixelGraph.measure(
            lab_planes(rgb), detection.regions or SUPERPIXELS, detection.features
        )
        self._regions, self._detection, scores = regions, detection, regions.means(detection.map)
        self._subject = scores > threshold
        unlike = colour / _COLOUR + features / _FEATURES + distances(scores, edges) / _SCORE
        self._graph = Graph(regions.count, edges, np.exp(-unlike).clip(min=1e-8))
        self._degrees = self._graph.degrees()

    def steer(self, queries: Sequence[Query]) -> Detection:
        """Return the detection, re-ranked."""
        regions, old = self._regions, self._detection.map
        seeds = np.zeros((regions.count, 2), np.float32)  # To exclude, and to include.
        held = np.zeros(regions.count, bool)
        fixed = np.full(old.shape, -1, np.int8)
        for query in queries:
            nodes = self._covered(query.drawn)
            fixed[query.drawn] = query.wanted
            if query.wanted and query.boxed:  # Frees what earlier hints held there.
                seeds[nodes], held[nodes], fixed[query.drawn] = 0, False, -1
                nodes = self._object_among(nodes)
            held |= nodes
            seeds[nodes] = (not query.wanted and not query.boxed, query.wanted)
        anchors = self._degrees * (_FADE + _HOLD * held)
        reach = Ranker(self._graph, 1, anchors=anchors).rank(anchors[:, None] * seeds)

        pull = np.interp(reach.max(axis=1), _REACH, (0, 1))
        lead = np.clip(4 * (reach[:, 1] - reach[:, 0]) / (reach.sum(axis=1) + 1e-9), -1, 1)
        shift = self._close_seams(pull * lead)
        steered = regions.paint(shift.clip(min=0)) + regions.paint(1 - np.abs(shift)) * old
        np.copyto(steered, fixed, where=fixed >= 0)
        stages = {**self._detection.stages, "before hints": old.view}
        return dataclasses.replace(self._detection, map=steered, stages=stages, regions=regions)

    def _covered(self, drawn: Bools) -> Bools:
        """The superpixels that a hint lies on, but not those that it only grazes."""
        regions = self._regions
        cover = np.bincount(regions.labels[drawn], minlength=regions.count) / regions.areas
        return cover > cover.max() / 2

    def _object_among(self, nodes: Bools) -> Bools:
        """The paper's first stage inside a box: its object is what is least like the outside."""
        if not nodes.any():
            return nodes
        anchors = self._degrees * np.where(nodes, 0.02, _HOLD)
        outside = Ranker(self._graph, 1, anchors=anchors).rank(anchors * ~nodes)
        return nodes & (outside <= np.quantile(outside[nodes], 0.3))

    def _close_seams(self, shift: Floats) -> Floats:
        """Carry a shift into neighbours that are mostly that way already, so no slivers remain."""
        edges = self._regions.edges
        source, target = np.concatenate([edges, edges[:, ::-1]]).T
        sign = np.where(self._subject, 1, -1).astype(np.float32)
        agreeing = shift * sign
        carried = agreeing.copy()
        np.maximum.at(carried, target, shift[source] * sign[target])
        return np.where(agreeing >= 0, carried, agreeing) * sign
