"""The heads that crops and seams keep clear of, and how much each one matters."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from popout._types import Box
from popout.analysis import Analysis, marks
from popout.analysis.segmentation import Segmentation
from popout.detectors.faces import FAINT, Face
from popout.image.resample import size_of

# These were tuned on photos of DUTS-TR that the face detector was not trained on, and on OSIE.
_SCORES = FAINT, 0.4, 0.6, 0.75, 0.87
_ON_SUBJECT, _BYSTANDER = (0, 0.03, 0.15, 0.55, 1), (0, 0.01, 0.06, 0.45, 0.9)
"""What a face counts for at each of those scores. A faint one moves a crop only at little cost."""
_DOUBTFUL = 0.25
"""The faces that count for less than this do so all together too, however many they are."""
_CERTAIN = 0.85
"""From this score, a face that is cut through counts in full."""
_MAIN = (0.35, 0.5)
"""Between these shares of the tallest face's height, a face goes from nothing to a main one."""
_TINY = (0.03, 0.045)
"""Likewise for one off the subject, against the side of a square as large as the photo."""


class Head(NamedTuple):
    """A face in pixels of the photo, with what it counts for."""

    face: Box
    weight: float
    """How much it matters that it is in the picture: 1 for a main face."""
    certainty: float = 1.0
    """0..1: how much it matters that it is not cut through."""

    def around(self, side: float, top: float, bottom: float) -> tuple[float, float, float, float]:
        """The face's box, grown by these shares of its size."""
        left, upper, right, lower = self.face
        width, height = self.face.size
        side *= max(width, 0.75 * height)  # A face in profile is narrow, but its head is not.
        return left - side, upper - top * height, right + side, lower + bottom * height

    @property
    def whole(self) -> tuple[float, float, float, float]:
        """The head with its hair and ears."""
        return self.around(0.3, 0.35, 0.12)


def heads(analysis: Analysis, faces: list[Face] | None = None) -> list[Head]:
    """Return the faces, weighted by score, by size and by whether they are on the subject.

    Where the user has said what the subject is, other faces do not draw a crop to them.
    """
    options, side = analysis.options, np.sqrt(np.prod(analysis.size, dtype=float))
    chosen = bool(options.hints) or options.saliency is not None or options.prior is not None
    found = []
    for box, score in analysis.faces if faces is None else faces:
        on = float(np.interp(_share_on_subject(analysis, box), (0.1, 0.5), (0, 1)))
        off = 0 if chosen else (1 - on) * np.interp(box.size[1] / side, _TINY, (0, 1))
        weight = float(
            on * np.interp(score, _SCORES, _ON_SUBJECT)
            + off * np.interp(score, _SCORES, _BYSTANDER)
        )
        found.append(Head(box, weight, min(1, score / _CERTAIN) ** 3))
    excess = max(1, sum(h.weight for h in found if h.weight < _DOUBTFUL) / _DOUBTFUL)
    found = [h._replace(weight=h.weight / excess) if h.weight < _DOUBTFUL else h for h in found]
    # A doubtful giant, or someone who was not chosen, does not make the others count as small.
    tallest = max((h.face.size[1] * min(1, h.weight / _BYSTANDER[-1]) for h in found), default=0)
    ranks = (np.interp(h.face.size[1] / max(tallest, 1), _MAIN, (0.02, 1)) for h in found)
    return [h._replace(weight=h.weight * float(k)) for h, k in zip(found, ranks, strict=True)]


def with_prior(analysis: Analysis, found: list[Head]) -> list[Head]:
    """Add what the option ``prior`` marks, each part outweighing the subject and all the faces."""
    prior, marked = analysis.options.prior, analysis.analysed_size
    if prior is None:
        return found
    size, boxes = size_of(analysis.working), []
    if isinstance(prior, tuple):
        for mark in prior:
            drawn = marks.draw("prior", [mark], marked, size).astype(np.float32)
            boxes += [piece.box for piece in Segmentation(drawn, 0.5, tidy=False).pieces]
    else:
        values = marks.fit_map("prior", prior, marked, size)
        outline = Segmentation(values, max(0.1, float(values.max()) / 2), tidy=False)
        boxes = [piece.box for piece in outline.pieces]
    weight = 10 * (1 + sum(head.weight for head in found))
    return [*found, *(Head(analysis.on_photo(box), weight) for box in boxes)]


def on_working(analysis: Analysis, box: Box) -> Box:
    """The pixels of the working copy that a box of the photo touches."""
    size = size_of(analysis.working)
    edges = (np.divide(box, analysis.size * 2) * (size * 2)).clip(0, size * 2)
    return Box(*map(int, np.floor(edges[:2])), *map(int, np.ceil(edges[2:])))


def _share_on_subject(analysis: Analysis, box: Box) -> float:
    return float(analysis.segmentation.inside[on_working(analysis, box).window].mean())
