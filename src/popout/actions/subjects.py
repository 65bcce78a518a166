"""``subjects``: each separate object, as data."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import cv2
import numpy as np

from popout._types import Array, Box, Map
from popout.actions.base import Action, Result
from popout.analysis import Analysis
from popout.image.resample import size_of


class Subject(NamedTuple):
    """One object, in pixels of the upright photo."""

    box: Box
    focus: tuple[int, int]
    """(x, y): a point well inside it, towards the top, where a head would be."""
    area: int
    score: float
    """0..1: its mean saliency, lowered if it is small beside the largest subject."""


class Piece(NamedTuple):
    """A connected part of the working map's subject: its box, and the map's values on it."""

    box: Box
    values: Map

    def favouring_top(self, values: Array, strength: float) -> Array:
        """Fade ``values``, shaped like the box, by e^−``strength`` from its top to its bottom."""
        return values * np.exp(np.linspace(0, -strength, len(values), dtype=np.float32))[:, None]


class ListSubjects(Action):
    """List each separate object's box, focal point, area and score, best first."""

    def natural_format(self) -> str:
        return "json"

    def results(self, analysis: Analysis) -> list[Result]:
        found: list[dict[str, Any]] = [subject._asdict() for subject in subjects(analysis)]
        return [
            {"size": analysis.size, "confidence": round(analysis.confidence, 4), "subjects": found}
        ]


def pieces(analysis: Analysis) -> Iterator[Piece]:
    """The connected parts above the threshold, without crumbs."""
    saliency = analysis.working_map
    inside = (saliency > analysis.threshold).view(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(inside)
    areas = stats[1:, cv2.CC_STAT_AREA]
    smallest = min(areas.max(initial=0), max(0.01 * areas.max(initial=0), 2e-4 * saliency.size))
    for label in np.flatnonzero(areas >= smallest) + 1:
        left, top, width, height, _ = stats[label].tolist()
        box = Box(left, top, left + width, top + height)
        yield Piece(box, saliency[box.window] * (labels[box.window] == label))


def subjects(analysis: Analysis) -> list[Subject]:
    """Return the subjects, best first."""
    found = list(pieces(analysis))
    across, down = np.divide(analysis.size, size_of(analysis.working)).tolist()
    largest = max((np.count_nonzero(piece.values) for piece in found), default=0)

    def describe(piece: Piece) -> Subject:
        area = int(np.count_nonzero(piece.values))
        depth = cv2.distanceTransform(np.pad(piece.values > 0, 1).view(np.uint8), cv2.DIST_L2, 3)
        y, x = np.unravel_index(
            piece.favouring_top(depth[1:-1, 1:-1], 3).argmax(), piece.values.shape
        )
        return Subject(
            on_photo(analysis, piece.box),
            (int((piece.box.left + x + 0.5) * across), int((piece.box.top + y + 0.5) * down)),
            round(area * across * down),
            round(float(piece.values.sum()) / area * (area / largest) ** 0.25, 4),
        )

    return sorted(map(describe, found), key=lambda subject: -subject.score)


def on_photo(analysis: Analysis, box: Box) -> Box:
    """Scale a box of the working copy to the photo."""
    (width, height), (small_width, small_height) = analysis.size, size_of(analysis.working)
    return Box(
        box.left * width // small_width,
        box.top * height // small_height,
        math.ceil(box.right * width / small_width),
        math.ceil(box.bottom * height / small_height),
    )
