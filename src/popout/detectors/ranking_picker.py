"""Picking for any method, with hints as queries on its superpixel graph.

Ranking against the included and the excluded queries gives, for each superpixel, the chance that
a random walk from it meets either kind before it fades. The thing is where the first kind leads.
"""

from __future__ import annotations

import numpy as np

from popout._types import Bools, Floats, Pixels
from popout.detectors.base import Detection
from popout.detectors.picking import SURE, Prompt, box_of, dotted
from popout.detectors.superpixel_graph import SuperpixelGraph
from popout.graph import Graph, Ranker, distances
from popout.image.resample import size_of

# These were tuned with simulated clicks on the validation part of DUTS-TR.
_COLOUR, _FEATURES, _SCORE = 5.0, 0.15, 0.4
"""The differences in Lab, in the network's features and in the map that weaken an edge to 1/e."""
_FADE, _HOLD = 0.002, 300.0
"""The odds that a walk ends at any superpixel, and at one under a hint."""
_REACH = 0.45
"""The chance of meeting an included query at which the thing begins."""


class RankingPicker:
    """A detection's graph, built once for any number of prompts."""

    def __init__(self, rgb: Pixels, detection: Detection) -> None:
        regions, edges, colour, features = SuperpixelGraph.of(rgb, detection)
        self._regions, self._size, scores = regions, size_of(rgb), regions.means(detection.map)
        unlike = colour / _COLOUR + features / _FEATURES + distances(scores, edges) / _SCORE
        self._graph = Graph(regions.count, edges, np.exp(-unlike).clip(min=1e-8))
        self._degrees = self._graph.degrees()

    def pick(self, prompt: Prompt, previous: Floats | None = None) -> Floats:
        seeds = np.zeros((self._regions.count, 2), np.float32)  # To exclude, and to include.
        held = np.zeros(self._regions.count, bool)
        if prompt.box is not None:
            boxed = np.zeros(self._size[::-1], bool)
            boxed[box_of(prompt.box, self._size).window] = True
            held = ~self._covered(boxed)
            seeds[self._object_among(~held), 1] = 1
        elif previous is not None and not prompt.include:
            seeds[self._object_among(self._covered(previous > 0)), 1] = 1
        for marks, wanted in ((prompt.include, True), (prompt.exclude, False)):
            for mark in marks:
                seeds[self._covered(dotted((mark,), self._size))] = (not wanted, wanted)
        anchors = self._degrees * (_FADE + _HOLD * (held | seeds.any(axis=1)))
        against, reach = Ranker(self._graph, 1, anchors=anchors).rank(anchors[:, None] * seeds).T
        lead = 3 * SURE * (reach - np.maximum(against, _REACH))
        return self._regions.paint(lead.clip(-SURE, SURE))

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
