"""Pulling a network's prior to the picture's edges by manifold ranking."""

from __future__ import annotations

import functools
from collections.abc import Callable

import cv2
import numpy as np

from popout._options import flag, number, option
from popout._types import Bools, Floats, Ints, Map, Pixels
from popout.detectors.base import Detection
from popout.detectors.network import NetworkDetector, Tensors
from popout.detectors.superpixel_graph import SUPERPIXELS, SuperpixelGraph
from popout.graph import Graph, Ranker, distances
from popout.image.colour import lab_planes
from popout.image.frames import on_plain_backdrop
from popout.image.resample import size_of
from popout.regions import blend

# These were tuned on the validation part of DUTS-TR.
_COLOUR, _FEATURES, _PRIOR = 2.5, 0.15, 0.2
"""The differences in Lab, in the network's features and in the prior that weaken an edge to 1/e."""
_STRICTNESS = 96
"""Only very sure superpixels are queries, so that ranking gives a second opinion on the rest."""
_LEAST_TRUST = 1e-5
"""Against a superpixel's links. It holds a patch that no query reaches at its own prior."""
_DOUBT = 0.005
"""Ranking is never taken as surer than this, so it cannot overrule a surer network."""
_VOTE = 0.85
"""What ranking counts for, against the network."""
_THIN = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))
"""Parts narrower than this are narrower than a superpixel, which would drown them."""
_CORNER = 30
"""A narrow piece with fewer pixels than this is only a corner."""


class RankedPrior(NetworkDetector):
    """Any network's prior, refined by ranking on fine superpixels."""

    ranking: bool = option(flag, "refine the network's map", default=True)
    superpixels: int = option(
        number(2, 5000, whole=True), "nodes in the graph", default=SUPERPIXELS
    )
    smoothness: float = option(
        number(0, 1e3, ends=False), "the graph against the prior", default=10.0
    )

    def read_outputs(self, outputs: Tensors) -> tuple[Floats, Floats | None]:
        """Logits (h, w), and unit features (C, h', w') if the network gives any."""
        raise NotImplementedError

    def finish(self, rgb: Pixels, outputs: Tensors, prior: Map | None = None) -> Detection:
        coarse, features = self.read_outputs(outputs)
        # On a plain backdrop, whatever is there is the subject, even if the network saw none.
        if coarse.max() < 0 and (lone := on_plain_backdrop(rgb)) is not None:
            logits = np.where(lone, np.float32(4), np.float32(-8))
        else:
            logits = cv2.resize(coarse, size_of(rgb))
        if prior is not None:
            logits = logits + 4 * prior
        if self.ranking:
            return self._rank(rgb, logits, features)
        return Detection(sigmoid(logits), probability=True, features=features)

    def refine(self, rgb: Pixels, saliency: Map) -> Detection:
        return self._rank(rgb, logit(saliency.clip(0.01, 0.99)), None)

    def _rank(self, rgb: Pixels, logits: Floats, features: Floats | None) -> Detection:
        """Solve (λL + C) f = C y: the sure superpixels, as queries, decide the doubtful ones."""
        lab, prior = lab_planes(rgb), sigmoid(logits)
        measured = SuperpixelGraph.measure(lab, self.superpixels, features)
        regions, means, edges, by_colour, by_features = measured
        queries = regions.means(prior)
        unlike = by_colour / _COLOUR + by_features / _FEATURES + distances(queries, edges) / _PRIOR
        graph = Graph(regions.count, edges, self.smoothness * np.exp(-unlike).clip(min=1e-10))
        trust = _sureness(queries) ** _STRICTNESS + _LEAST_TRUST * (1 + graph.degrees())
        ranked = Ranker(graph, 1, anchors=trust).rank(trust * queries).clip(0, 1)

        vote = logit(_DOUBT + (1 - 2 * _DOUBT) * blend(regions, lab, means, ranked))
        thin = _thin_parts(logits > 0)
        vote.flat[thin] = vote.flat[thin].clip(min=0)
        stages: dict[str, Callable[[], Map]] = {
            "network": prior.view,
            "ranked": functools.partial(regions.paint, ranked),
        }
        return Detection(sigmoid(logits + _VOTE * vote), stages, regions, True, features, measured)


def _sureness(chances: Floats) -> Floats:
    """The distance from a half, against the farthest on that side: a faint subject has queries."""
    lean = 2 * chances - 1
    return lean / np.where(lean > 0, lean.max(initial=1e-3), lean.min(initial=-1e-3))


def _thin_parts(subject: Bools) -> Ints:
    """The flat indices of legs, stems and the like."""
    narrow = cv2.morphologyEx(subject.view(np.uint8), cv2.MORPH_TOPHAT, _THIN)
    pixels = np.flatnonzero(narrow.view(bool))
    pieces = cv2.connectedComponents(narrow)[1].flat[pixels]
    return pixels[np.bincount(pieces)[pieces] >= _CORNER]


def logit(chances: Floats) -> Floats:
    """The log odds of probabilities."""
    return np.log(chances / (1 - chances))


def sigmoid(logits: Floats) -> Map:
    """The probabilities of log odds."""
    return 0.5 + 0.5 * np.tanh(0.5 * logits)
