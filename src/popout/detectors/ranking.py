"""``ranking``: Zhang et al., *Ranking Saliency* (2017), and ``mr``, its 2013 single-scale form."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import ClassVar

import numpy as np

from popout._options import choice, flag, listed, number, option
from popout._threads import lazy
from popout._types import Bools, Floats, Map, Pixels
from popout.detectors.base import Detection, Detector
from popout.detectors.layers import LayeredGraph
from popout.errors import OptionError
from popout.features.nodes import node_features
from popout.graph import Ranker
from popout.image.colour import lab_planes
from popout.image.resample import stretch
from popout.regions import slic

_OPERATORS: dict[str, Callable[..., Floats]] = {
    "product": np.prod,
    "sum": np.sum,
    "min": np.min,
    "max": np.max,
}
_COUNT = number(2, 2000, whole=True)
_LAYERS = listed(number(1, 2000, whole=True))
_POSITIVE = number(0, 1e6, ends=False)


class Ranking(Detector):
    """Manifold ranking on a multi-scale graph, in three stages. Defaults are the paper's."""

    strips_frames: ClassVar[bool] = True

    superpixels: int = option(_COUNT, "nodes in the finest layer", default=300)
    layers: tuple[int, ...] = option(_LAYERS, "regions in each coarser layer", default=(80, 50, 30))
    compactness: float = option(_POSITIVE, "SLIC's weight on position", default=20.0)
    kappa: float = option(_POSITIVE, "κ: how sharply colour separates regions", default=0.1)
    alpha: float = option(number(0, 1, ends=False), "α: smoothness against fit", default=0.99)
    sigma2: float = option(number(0.02), "σ² between superpixels", default=0.1)
    region_sigma2: float = option(number(0.02), "σ² between regions", default=1.0)
    gamma: float = option(number(0, 1e6), "γ: the weight between layers", default=0.1)
    normalised: bool = option(flag, "use the normalised Laplacian", default=False)
    two_hop: bool = option(flag, "link superpixels to neighbours of neighbours", default=True)
    closed_loop: bool = option(flag, "link all border superpixels", default=True)
    separate_sides: bool = option(flag, "query each side on its own", default=True)
    operator: str = option(choice(*_OPERATORS), "how the sides combine", default="product")
    zero_diagonal: bool = option(flag, "ignore a node's relevance to itself", default=True)
    features: tuple[str, ...] = option(
        listed(choice("lab", "lbp", "hog", "drfi")), "node features", default=("lab",)
    )

    def __post_init__(self) -> None:
        if len(self.layers) > 8 or sum(self.layers) > 2000:
            raise OptionError("layers: expected at most 8 layers, with 2000 regions in all")

    def detect(self, rgb: Pixels) -> Detection:
        return self._run(rgb, None)

    def detect_with(self, rgb: Pixels, prior: Map) -> Detection:
        return self._run(rgb, prior)

    def refine(self, rgb: Pixels, saliency: Map) -> Detection:
        """Section 5.4: the map takes the place of the first stage."""
        scene = Scene(self, rgb)
        ready = scene.superpixels.means(saliency)
        return scene.detection({"given": ready, "refined": scene.relevance(scene.ranker, ready)})

    def _run(self, rgb: Pixels, prior: Map | None) -> Detection:
        scene = Scene(self, rgb)
        background = scene.against_border()
        queries = background
        if prior is not None:  # The two sources of queries get the same total weight.
            known = scene.superpixels.means(prior)
            queries = stretch(background + known * background.sum() / max(known.sum(), 1e-6))
        return scene.detection({"background": background, **self._later_stages(scene, queries)})

    def _later_stages(self, scene: Scene, queries: Floats | Bools) -> dict[str, Floats]:
        foreground = scene.relevance(scene.ranker, queries)  # (8) and (9)
        mid_level = scene.relevance(scene.ranker_on(foreground), foreground)  # (10)
        return {"foreground": foreground, "mid-level": mid_level}


class SingleScale(Ranking):
    """Yang et al. (2013): superpixels alone, and two stages with yes-or-no queries."""

    superpixels: int = option(_COUNT, "nodes in the graph", default=200)
    layers: tuple[int, ...] = option(_LAYERS, "regions in each coarser layer", default=())

    def _later_stages(self, scene: Scene, queries: Floats | Bools) -> dict[str, Floats]:
        return {"foreground": scene.relevance(scene.ranker, queries >= queries.mean())}


class Scene:
    """One picture's graph under one set of parameters, and the steps of Algorithm 2 on it."""

    def __init__(self, method: Ranking, rgb: Pixels) -> None:
        self._method, lab = method, lab_planes(rgb)
        self.superpixels = slic(lab, method.superpixels, method.compactness)
        colours = self._features = self.superpixels.means(lab)
        if method.features != ("lab",):
            self._features = node_features(method.features, rgb, lab, self.superpixels)
        self.graph = LayeredGraph(
            self.superpixels,
            colours,
            method.layers,
            kappa=method.kappa,
            extended=method.two_hop,
            closed_loop=method.closed_loop,
        )

    @lazy
    def ranker(self) -> Ranker:
        """The affinity matrix A on low-level features."""
        return self.ranker_on(self._features)

    def ranker_on(self, features: Floats) -> Ranker:
        """The affinity matrix A with weights from these features of the superpixels."""
        method = self._method
        graph = self.graph.weighted(features, method.sigma2, method.region_sigma2, method.gamma)
        return Ranker(
            graph,
            method.alpha,
            normalised=method.normalised,
            zero_diagonal=method.zero_diagonal,
            first_query=self.graph.first,
        )

    def relevance(self, ranker: Ranker, queries: Floats | Bools) -> Floats:
        """Rank against ``queries`` on the superpixels, and stretch their scores to 0..1."""
        y = np.zeros((self.graph.count, *queries.shape[1:]), np.float32)
        y[self.graph.first :] = queries
        scores = ranker.rank(y)[self.graph.first :]
        return stretch(scores) if y.ndim == 1 else np.array([stretch(s) for s in scores.T]).T

    def against_border(self) -> Floats:
        """Equations (6) and (7): how unlike the picture's sides each superpixel is."""
        sides = self.superpixels.sides
        if not self._method.separate_sides:
            sides = sides.max(axis=1, keepdims=True)
        unlike = 1 - self.relevance(self.ranker, sides)
        return stretch(_OPERATORS[self._method.operator](unlike, axis=1))

    def detection(self, stages: dict[str, Floats]) -> Detection:
        """Paint the last of the stages' scores; the others wait until they are wanted."""
        paint = self.superpixels.paint
        *earlier, (_, final) = stages.items()
        painters = {name: functools.partial(paint, scores) for name, scores in earlier}
        return Detection(paint(final), painters, self.superpixels)
