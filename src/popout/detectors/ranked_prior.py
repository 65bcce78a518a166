"""Pulling a network's prior to the picture's edges by manifold ranking."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

import cv2
import numpy as np

from popout._options import flag, number, option
from popout._types import Array, Bools, Floats, Ints, Map, Pixels
from popout.detectors.base import Detection
from popout.detectors.network import NetworkDetector, Tensors
from popout.detectors.superpixel_graph import SUPERPIXELS, Superpixels, sample
from popout.graph import solve_by_blocks
from popout.image.frames import on_plain_backdrop
from popout.image.resample import size_of
from popout.regions import Band

# These were tuned on the validation part of DUTS-TR.
_COLOUR, _FEATURES, _PRIOR = 2.2, 0.15, 0.13
"""The differences in colour, the network's features and the prior that weaken an edge to 1/e."""
_STRICTNESS = 96
"""Only very sure superpixels are queries, so that ranking gives a second opinion on the rest."""
_LEAST_TRUST = 3e-5
"""Against a superpixel's links. It holds a patch that no query reaches at its own prior."""
_DOUBT = 0.005
"""Ranking is never taken as surer than this, so it cannot overrule a surer network."""
_VOTE = 0.85
"""What ranking counts for, against the network."""
_SURE = _VOTE * math.log(1 / _DOUBT - 1)
"""The most that ranking adds to a logit. It cannot turn a larger one, so it is not asked there."""
_THIN = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))
"""Parts narrower than this are narrower than a superpixel, which would drown them."""
_CORNER = 30
"""A narrow piece with fewer pixels than this is only a corner."""


class RankedPrior(NetworkDetector):
    """Any network's prior, refined by ranking on fine superpixels."""

    ranking: bool = option(flag, "refine the network's map", default=True)
    superpixels: int = option(
        number(2, 5000, whole=True), "how many would cover the picture", default=SUPERPIXELS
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
        """Add ranking's vote to the logits. Where they are sure, it is taken to agree."""
        band, vote = Band(rgb, logits, _SURE, self.superpixels), logits.clip(-_SURE, _SURE)
        if band.count:
            ranked = band.blend(self._scores(band, features))
            vote = band.paste(_VOTE * logit(_DOUBT + (1 - 2 * _DOUBT) * ranked), vote)
            thin = _thin_parts(logits > 0)
            vote[thin] = vote[thin].clip(min=0)
        stages: dict[str, Callable[[], Map]] = {
            "network": functools.partial(sigmoid, logits),
            "ranked": functools.partial(_chances_of, vote),
        }
        superpixels = Superpixels(rgb, self.superpixels, features)
        return Detection(sigmoid(logits + vote), stages, None, True, features, superpixels)

    def _scores(self, band: Band, features: Floats | None) -> Floats:
        """Solve (λL + C) f = C y: the sure superpixels, as queries, decide the doubtful ones."""
        queries, edges = band.priors, band.edges
        unlike = band.lengths(band.colours) / _COLOUR + band.lengths(queries[:, None]) / _PRIOR
        if features is not None:
            unlike += band.lengths(sample(features, band.centres)) / _FEATURES
        weights = self.smoothness * np.exp(-unlike).clip(min=1e-10)
        degrees: Array = np.bincount(edges.ravel(), weights.repeat(2), len(queries))
        trust = _sureness(queries) ** _STRICTNESS + _LEAST_TRUST * (1 + degrees)
        # The rim stands for all that is sure, so it keeps its scores and only pulls at the rest.
        free, inner, scores = slice(band.count), edges[:, 1] < band.count, queries.copy()
        pull = np.bincount(edges[:, 0], weights * ~inner * queries[edges[:, 1]], len(queries))
        scores[free] = solve_by_blocks(
            (degrees + trust)[free], edges[inner], weights[inner], (trust * queries + pull)[free]
        )
        return scores.clip(0, 1)


def _chances_of(vote: Floats) -> Map:
    return sigmoid(vote / _VOTE)


def _sureness(chances: Floats) -> Floats:
    """The distance from a half, against the farthest on that side: a faint subject has queries."""
    lean = 2 * chances - 1
    return lean / np.where(lean > 0, lean.max(initial=1e-3), lean.min(initial=-1e-3))


def _thin_parts(subject: Bools) -> tuple[Ints, Ints]:
    """The rows and the columns of the pixels of legs, stems and the like."""
    left, top, width, height = cv2.boundingRect(subject.view(np.uint8))
    rows, columns = (
        slice(max(top - 1, 0), top + height + 1),
        slice(max(left - 1, 0), left + width + 1),
    )
    narrow = cv2.morphologyEx(subject[rows, columns].view(np.uint8), cv2.MORPH_TOPHAT, _THIN)
    pixels = np.flatnonzero(narrow.view(bool))
    pieces = cv2.connectedComponents(narrow)[1].take(pixels)
    y, x = np.divmod(pixels[np.bincount(pieces)[pieces] >= _CORNER], narrow.shape[1])
    return y + rows.start, x + columns.start


def logit(chances: Floats) -> Floats:
    """The log odds of probabilities."""
    return np.log(chances / (1 - chances))


def sigmoid(logits: Floats) -> Map:
    """The probabilities of log odds."""
    chances = np.tanh(0.5 * logits)
    chances *= 0.5
    chances += 0.5
    return chances
