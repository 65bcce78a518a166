"""``subjects``: each separate object, as data."""

from __future__ import annotations

import dataclasses
from typing import Any, Literal, NamedTuple

import cv2
import numpy as np

from popout._types import Box, Size
from popout.actions.base import Action, Data
from popout.actions.outlines import favouring_top
from popout.analysis import Analysis
from popout.analysis.segmentation import Piece
from popout.analysis.working import working_copy
from popout.detectors.base import WORKING_AREA
from popout.detectors.faces import Face, sure_faces
from popout.image.resample import fit_area, size_of


class Subject(NamedTuple):
    """One object, in pixels of the upright photo."""

    box: Box
    focus: tuple[int, int]
    """(x, y): a point well inside it, towards the top, where a head would be."""
    area: int
    score: float
    """0..1: its mean saliency, lowered if it is small beside the largest subject."""


@dataclasses.dataclass(frozen=True)
class SubjectList(Data):
    """A photo's size, the analysis's confidence, the subjects, best first, and the faces."""

    size: Size
    confidence: float
    subjects: list[Subject]
    faces: list[Face]

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "subjects": [subject._asdict() for subject in self.subjects],
            "faces": [face._asdict() for face in self.faces],
        }


class ListSubjects(Action):
    """List each separate object's box, focal point, area and score, and the faces."""

    @property
    def gives(self) -> Literal["data"]:
        return "data"

    def results(self, analysis: Analysis) -> list[SubjectList]:
        confidence = round(analysis.confidence, 4)
        return [SubjectList(analysis.size, confidence, subjects(analysis), faces(analysis))]


def faces(analysis: Analysis) -> list[Face]:
    """Return the sure faces, largest first, by a closer look than a crop takes."""
    rgb = analysis.working
    if size_of(rgb) != fit_area(analysis.size, WORKING_AREA):  # The method wanted another size.
        rgb = working_copy(analysis.source).rgb
    return sure_faces(rgb, analysis.size)


def subjects(analysis: Analysis) -> list[Subject]:
    """Return the subjects, best first."""
    found = analysis.segmentation.pieces
    across, down = np.divide(analysis.size, size_of(analysis.working)).tolist()
    largest = max((np.count_nonzero(piece.values) for piece in found), default=0)

    def describe(piece: Piece) -> Subject:
        area = int(np.count_nonzero(piece.values))
        depth = cv2.distanceTransform(np.pad(piece.values > 0, 1).view(np.uint8), cv2.DIST_L2, 3)
        y, x = np.unravel_index(favouring_top(depth[1:-1, 1:-1], 3).argmax(), piece.values.shape)
        return Subject(
            analysis.on_photo(piece.box),
            (int((piece.box.left + x + 0.5) * across), int((piece.box.top + y + 0.5) * down)),
            round(area * across * down),
            round(float(piece.values.sum()) / area * (area / largest) ** 0.25, 4),
        )

    return sorted(map(describe, found), key=lambda subject: -subject.score)
