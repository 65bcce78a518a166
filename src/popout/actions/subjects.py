"""``subjects``: each separate object, as data."""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

import cv2
import numpy as np

from popout._threads import lazy
from popout._types import Bools, Box, Size
from popout.actions.base import Action, Data
from popout.actions.outlines import favouring_top
from popout.analysis import Analysis
from popout.analysis.working import working_copy
from popout.detectors.faces import CLOSE, Face, sure_faces
from popout.image.read import Source
from popout.image.resample import size_of
from popout.image.shapes import depth


class _Fields(NamedTuple):
    box: Box
    focus: tuple[int, int]
    """(x, y): a point well inside it, towards the top, where a head would be."""
    area: int
    score: float
    """0..1: its mean saliency, lowered if it is small beside the largest subject."""


class Subject(_Fields):
    """One object, in pixels of the upright photo: a named tuple, which also has a ``mask``."""

    _alone: Callable[[], Analysis]

    @lazy
    def mask(self) -> Bools:
        """bool (H, W): its part of the photo's mask. The matte is made when this is first read."""
        return self._alone().matte.alpha > 127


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
        faces = faces_of(analysis.source)
        return [SubjectList(analysis.size, confidence, subjects(analysis), faces)]


def faces_of(source: Source) -> list[Face]:
    """Return the sure faces, largest first, by a closer look than a crop takes."""
    return sure_faces(working_copy(source, CLOSE).rgb, source.size)


def subjects(analysis: Analysis) -> list[Subject]:
    """Return the subjects, best first."""
    from popout.analysis.things import alone, things

    found = things(analysis)
    across, down = np.divide(analysis.size, size_of(analysis.working)).tolist()
    largest = max(map(np.count_nonzero, found), default=0)

    def describe(index: int, thing: Bools) -> Subject:
        left, top, width, height = cv2.boundingRect(thing.view(np.uint8))
        box, area = Box(left, top, left + width, top + height), int(np.count_nonzero(thing))
        inward = favouring_top(depth(thing[box.window]), 3)
        y, x = np.unravel_index(inward.argmax(), inward.shape)
        subject = Subject(
            analysis.on_photo(box),
            (int((left + x + 0.5) * across), int((top + y + 0.5) * down)),
            round(area * across * down),
            round(float(analysis.working_map[thing].mean() * (area / largest) ** 0.25), 4),
        )
        subject._alone = functools.partial(alone, analysis, found, index)
        return subject

    return sorted(itertools.starmap(describe, enumerate(found)), key=lambda each: -each.score)


def apart(analysis: Analysis) -> Iterator[Analysis]:
    """For each subject, best first, an analysis whose matte holds only that one."""
    return (subject._alone() for subject in subjects(analysis))
