"""``guided``: a small network says where the subject is, and ranking pulls that to the edges."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np
from scipy.special import expit, logit

from popout._options import flag, number, option
from popout._types import Array, Map, Pixels
from popout.detectors.base import Detection, Detector
from popout.detectors.onnx_model import OnnxModel
from popout.graph import Graph, Ranker, distances, two_hop
from popout.image.colour import lab_planes
from popout.image.resample import size_of
from popout.regions import slic


class Guided(Detector):
    """The network's prior, refined by manifold ranking on fine superpixels."""

    model: OnnxModel = OnnxModel()
    ranking: bool = option(flag, "refine the network's map", default=True)
    superpixels: int = option(number(2, 5000, whole=True), "nodes in the graph", default=1200)
    smoothness: float = option(
        number(0, 1e3, ends=False), "the graph against the prior", default=0.15
    )
    threads: int = option(number(1, 256, whole=True), "ONNX Runtime's threads", default=1)

    def detect(self, rgb: Pixels) -> Detection:
        return self._finish(rgb, *self._network(rgb))

    def detect_with(self, rgb: Pixels, prior: Map) -> Detection:
        logits, meaning = self._network(rgb)
        return self._finish(rgb, logits + 4 * prior, meaning)

    def refine(self, rgb: Pixels, saliency: Map) -> Detection:
        return self._rank(rgb, logit(saliency.clip(0.01, 0.99)), None)

    def _network(self, rgb: Pixels) -> tuple[Array, Array]:
        coarse, meaning = self.model.run(rgb, self.threads)
        return cv2.resize(coarse, size_of(rgb)), meaning

    def _finish(self, rgb: Pixels, logits: Array, meaning: Array) -> Detection:
        if self.ranking:
            return self._rank(rgb, logits, meaning)
        return Detection(expit(logits), probability=True, meaning=meaning)

    def _rank(self, rgb: Pixels, logits: Array, meaning: Array | None) -> Detection:
        prior, lab = expit(logits), lab_planes(rgb)
        regions = slic(lab, self.superpixels)
        edges = two_hop(regions.edges, regions.count)
        weights = self.smoothness * np.exp(distances(regions.means(lab), edges) / -5)
        queries = regions.means(prior)
        trust = 0.02 + (2 * queries - 1) ** 2
        ranked = Ranker(Graph(regions.count, edges, weights), 1, anchors=trust).rank(
            trust * queries
        )
        ranked = regions.paint(ranked.clip(0, 1))
        final = expit(1.8 * logit(((prior + ranked) / 2).clip(1e-5, 1 - 1e-5)))
        stages = {"network": lambda: prior, "ranked": lambda: ranked}
        return Detection(final, stages, regions, probability=True, meaning=meaning)


class Network(Guided):
    """The network's prior alone, without ranking."""

    ranking: bool = option(flag, "refine the network's map", default=False)


def load(path: Path) -> Guided:
    """Return ``guided`` with a network that the recipe trained on other data."""
    return Guided(model=OnnxModel.read(path))
