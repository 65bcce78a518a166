"""The subject on the working copy: one definition, for mattes, crops and lists alike."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from popout import matting
from popout._threads import lazy
from popout._types import Bools, Box, Map
from popout.detectors import Detection
from popout.image.resample import to_bytes


class Piece(NamedTuple):
    """A connected part of the subject: its box, and the map's values on it."""

    box: Box
    values: Map


class Segmentation:
    """What is over ``threshold`` in a map, without specks and pinholes if ``tidy``.

    The matte starts from the same outline.
    """

    def __init__(self, saliency: Map, threshold: float, tidy: bool) -> None:
        self._saliency = saliency
        self.inside: Bools = matting.subject_of(saliency, threshold, tidy)

    @lazy
    def pieces(self) -> list[Piece]:
        """The connected parts that are large enough to count as things of their own."""
        inside = self.inside.view(np.uint8)
        labels = cv2.connectedComponents(inside)[1]  # With their boxes it takes ten times as long.
        outlines = cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
        outer = {
            labels[outline[0, 0, 1], outline[0, 0, 0]]: outline
            for outline in outlines
            if cv2.contourArea(outline, oriented=True) <= 0
        }
        areas = np.bincount(labels[self.inside])[1:]
        largest = areas.max(initial=0)
        smallest = min(largest, max(0.01 * largest, 2e-4 * self.inside.size))
        found = []
        for label in np.flatnonzero(areas >= smallest) + 1:
            left, top, width, height = cv2.boundingRect(outer[label])
            box = Box(left, top, left + width, top + height)
            found.append(Piece(box, self._saliency[box.window] * (labels[box.window] == label)))
        return found


def threshold_of(detection: Detection) -> float:
    """Where the subject begins: 0.5 for a probability, else the level by Otsu's rule."""
    if detection.probability:
        return 0.5
    levels = to_bytes(detection.map)
    upper = levels > cv2.threshold(levels, 0, 255, cv2.THRESH_OTSU)[0]
    if upper.all() or not upper.any():
        return 0.5
    # Otsu's level is midway between the classes' means, or anywhere in a gap that holds that.
    return float(levels[upper].mean() + levels[~upper].mean()) / 510
