"""``guided``: a small network says where the subject is, and ranking pulls that to the edges."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np

from popout._options import flag, number, option
from popout._types import Array, Map, Pixels
from popout.detectors.base import Detection, Detector
from popout.detectors.likeness import SUPERPIXELS, Likeness
from popout.detectors.onnx_model import OnnxModel
from popout.graph import Graph, Ranker, distances
from popout.image.colour import lab_planes
from popout.image.frames import on_plain_backdrop
from popout.image.resample import size_of
from popout.regions import blend

# These were tuned on the validation part of DUTS-TR.
_COLOUR, _MEANING, _PRIOR = 2.5, 0.15, 0.2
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


class Guided(Detector):
    """The network's prior, refined by manifold ranking on fine superpixels."""

    model: OnnxModel = OnnxModel()
    ranking: bool = option(flag, "refine the network's map", default=True)
    superpixels: int = option(
        number(2, 5000, whole=True), "nodes in the graph", default=SUPERPIXELS
    )
    smoothness: float = option(
        number(0, 1e3, ends=False), "the graph against the prior", default=10.0
    )
    scale: float = option(
        number(0.1, 2), "the network's input size, against its usual", default=1.0
    )
    threads: int = option(number(1, 256, whole=True), "ONNX Runtime's threads", default=1)

    def detect(self, rgb: Pixels) -> Detection:
        return self._finish(rgb, *self._network(rgb))

    def detect_with(self, rgb: Pixels, prior: Map) -> Detection:
        logits, meaning = self._network(rgb)
        return self._finish(rgb, logits + 4 * prior, meaning)

    def refine(self, rgb: Pixels, saliency: Map) -> Detection:
        return self._rank(rgb, _logit(saliency.clip(0.01, 0.99)), None)

    def glance(self) -> Detector:
        return self.replace(ranking=False, scale=max(0.1, self.scale / 2))

    def _network(self, rgb: Pixels) -> tuple[Array, Array]:
        coarse, meaning = self.model.run(rgb, self.scale, self.threads)
        # On a plain backdrop, whatever is there is the subject, even if the network saw none.
        if coarse.max() < 0 and (lone := on_plain_backdrop(rgb)) is not None:
            return np.where(lone, np.float32(4), np.float32(-8)), meaning
        return cv2.resize(coarse, size_of(rgb)), meaning

    def _finish(self, rgb: Pixels, logits: Array, meaning: Array) -> Detection:
        if self.ranking:
            return self._rank(rgb, logits, meaning)
        return Detection(_sigmoid(logits), probability=True, meaning=meaning)

    def _rank(self, rgb: Pixels, logits: Array, meaning: Array | None) -> Detection:
        """Solve (λL + C) f = C y: the sure superpixels, as queries, decide the doubtful ones."""
        lab, prior = lab_planes(rgb), _sigmoid(logits)
        likeness = Likeness.measure(lab, self.superpixels, meaning)
        regions, means, edges, colour, seen = likeness
        queries = regions.means(prior)
        unlike = colour / _COLOUR + seen / _MEANING + distances(queries, edges) / _PRIOR
        graph = Graph(regions.count, edges, self.smoothness * np.exp(-unlike).clip(min=1e-10))
        trust = _sureness(queries) ** _STRICTNESS + _LEAST_TRUST * (1 + graph.degrees())
        ranked = Ranker(graph, 1, anchors=trust).rank(trust * queries).clip(0, 1)

        vote = _logit(_DOUBT + (1 - 2 * _DOUBT) * blend(regions, lab, means, ranked))
        thin = _thin_parts(logits > 0)
        vote.flat[thin] = vote.flat[thin].clip(min=0)
        stages = {"network": lambda: prior, "ranked": lambda: regions.paint(ranked)}
        return Detection(_sigmoid(logits + _VOTE * vote), stages, regions, True, meaning, likeness)


def _sureness(chances: Array) -> Array:
    """The distance from a half, against the farthest on that side: a faint subject has queries."""
    lean = 2 * chances - 1
    return lean / np.where(lean > 0, lean.max(initial=1e-3), lean.min(initial=-1e-3))


def _thin_parts(subject: Array) -> Array:
    """The flat indices of legs, stems and the like."""
    narrow = cv2.morphologyEx(subject.view(np.uint8), cv2.MORPH_TOPHAT, _THIN)
    pixels = np.flatnonzero(narrow.view(bool))
    pieces = cv2.connectedComponents(narrow)[1].flat[pixels]
    return pixels[np.bincount(pieces)[pieces] >= _CORNER]


def _logit(chances: Array) -> Array:
    return np.log(chances / (1 - chances))


def _sigmoid(logits: Array) -> Map:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


class Network(Guided):
    """The network's prior alone, without ranking."""

    ranking: bool = option(flag, "refine the network's map", default=False)


def load(path: Path) -> Guided:
    """Return ``guided`` with a network that the recipe trained on other data."""
    return Guided(model=OnnxModel.read(path))
