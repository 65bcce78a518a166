"""What a picker takes and returns. It finds the one thing that some points or a box stand for."""

from __future__ import annotations

from typing import NamedTuple, Protocol

import cv2
import numpy as np

from popout._types import Bools, Box, Floats, Ints, Size

SURE = 12.0
"""The logit of what is beyond doubt."""
NO_POINTS: Floats = np.zeros((0, 2), np.float32)


class Prompt(NamedTuple):
    """All that has been said of one thing. Places are x and y in 0..1."""

    include: tuple[Floats, ...] = ()
    """For each mark, (N, 2): a click is one point, and a scribble many."""
    exclude: tuple[Floats, ...] = ()
    box: Floats | None = None
    """(2, 2): the corners."""
    adds: bool = True
    """Whether the newest mark is the last of ``include``, or else of ``exclude``."""
    near: Bools | None = None
    """Roughly what a click is meant for. With it, a picker may take one glance and no more."""

    def extent(self) -> Floats:
        """(N, 2): the places that are said to be on the thing, or at its bounds."""
        return np.vstack([NO_POINTS, *self.include, NO_POINTS if self.box is None else self.box])


class Picker(Protocol):
    """Answers any number of prompts about one photo."""

    def pick(self, prompt: Prompt, previous: Floats | None = None) -> Floats:
        """The thing's logits, at the detection's size. ``previous`` is an answer to correct."""
        ...


def pixels_at(points: Floats, size: Size) -> tuple[Ints, Ints]:
    """The rows and columns of ``points``, to index a plane of this size."""
    columns, rows = (points * size).astype(int).clip(0, np.subtract(size, 1)).T
    return rows, columns


def dotted(marks: tuple[Floats, ...], size: Size) -> Bools:
    """A plane that is true at the points of ``marks`` that fall on it."""
    plane, points = np.zeros(size[::-1], bool), np.vstack([NO_POINTS, *marks])
    plane[pixels_at(points[((points >= 0) & (points <= 1)).all(axis=1)], size)] = True
    return plane


def box_of(corners: Floats, size: Size) -> Box:
    """The pixels between ``corners``: at least one."""
    low = np.rint(corners[0] * size).clip(0, np.subtract(size, 1))
    high = np.rint(corners[1] * size).clip(low + 1, size)
    return Box(*map(int, (*low, *high)))


def corners_of(region: Bools) -> Floats:
    """The box around a region that is not empty, as places."""
    left, top, width, height = cv2.boundingRect(region.view(np.uint8))
    return np.array([[left, top], [left + width, top + height]]) / region.shape[::-1]


def corners_around(*places: Floats) -> Floats:
    """The box around all of these places."""
    points = np.vstack(places)
    return np.array([points.min(axis=0), points.max(axis=0)])
