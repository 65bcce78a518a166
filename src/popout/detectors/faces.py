"""Finding faces with BlazeFace. It finds where they are, and recognises no one."""

from __future__ import annotations

import math
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from popout._types import Box, Floats, Pixels, Size
from popout.image.resample import resize
from popout.inference import Model

MODEL = Model.at(Path(__file__).parent / "models" / "faces.onnx")
SURE = 0.6
"""From this score, a face is reported."""
FAINT = 0.08
"""From this score, a face counts for something in a crop."""

_QUICK, _CLOSE = 256 * 192, 512 * 384
"""The pixels that the network sees. Its time grows with them, and the smallest face shrinks."""
_SMALL = 0.14
"""A small face's height, against the side of a square as large as the photo."""
_LONGEST = 2048
_BLOCK, _CELL = 32, 4
"""The input's sides are multiples of the first; each output stands for a square of the second."""
_LEVELS = np.linspace(-1, 1, 256, dtype=np.float32)
_MOST_CELLS = 2000


class Face(NamedTuple):
    """One face, from the brow's top to the chin, in pixels of the upright photo."""

    box: Box
    score: float
    """0..1: how sure it is that this is a face."""


def find_faces(rgb: Pixels, photo: Size, model: Model = MODEL) -> list[Face]:
    """Take a quick look at ``rgb``, a copy of a photo of this size. Even faint faces are given."""
    return _faces(*_look(rgb, photo, _QUICK, model), photo)


def sure_faces(rgb: Pixels, photo: Size) -> list[Face]:
    """Look at two scales, for smaller faces, and give those that are worth reporting."""
    edges, scores = _look(rgb, photo, _QUICK, MODEL)
    fine_edges, fine_scores = _look(rgb, photo, _CLOSE, MODEL)
    # The second look adds only what is too small for the first: all else would be false alarms.
    small = (fine_edges[:, 3] - fine_edges[:, 1]) < _SMALL * math.sqrt(math.prod(photo))
    found = _faces(np.r_[edges, fine_edges[small]], np.r_[scores, fine_scores[small]], photo)
    return [face for face in found if face.score >= SURE]


def _look(rgb: Pixels, photo: Size, area: int, model: Model) -> tuple[Floats, Floats]:
    """Run the network on about ``area`` pixels. Return edges (N, 4) on the photo, and scores."""
    size = _input_size(photo, area)
    canvas = np.zeros((1, 3, *(math.ceil(side / _BLOCK) * _BLOCK for side in size[::-1])), "f4")
    if rgb.shape[1] > 2 * size[0]:  # Up to a half, interpolation alone does as well, and sooner.
        rgb = resize(rgb, size)
    for plane, levels in zip(canvas[0], cv2.split(cv2.resize(rgb, size)), strict=True):
        plane[: size[1], : size[0]] = cv2.LUT(levels, _LEVELS)
    outputs = model.session().run({"image": canvas})
    edges, scores = _candidates(outputs["logits"][0, 0], outputs["boxes"][0])
    return edges / (size * 2) * (photo * 2), scores


def _faces(edges: Floats, scores: Floats, photo: Size) -> list[Face]:
    """One face for each cluster of boxes, largest first."""
    order, found = np.argsort(-scores, kind="stable")[:_MOST_CELLS], []
    for mean, score in _merged(edges[order], scores[order]):
        box = Box(*np.rint(mean).clip(0, photo * 2).astype(int).tolist())
        if min(box.size) > 0:
            found.append(Face(box, round(score, 4)))
    return sorted(found, key=lambda face: -math.prod(face.box.size))


def _input_size(photo: Size, area: int) -> Size:
    """About ``area`` pixels, in whole blocks where that hardly distorts the photo."""
    scale = min(math.sqrt(area / math.prod(photo)), _LONGEST / max(photo))

    def fitted(side: float) -> int:
        whole = round(side / _BLOCK) * _BLOCK
        return whole if abs(whole - side) < 0.1 * side else math.ceil(side)

    return fitted(photo[0] * scale), fitted(photo[1] * scale)


def _candidates(logits: Floats, boxes: Floats) -> tuple[Floats, Floats]:
    """The edges (N, 4) and scores of the cells that see a face."""
    cells = np.flatnonzero(logits > math.log(FAINT / (1 - FAINT)))
    rows, columns = np.divmod(cells, logits.shape[1])
    values = boxes[:, rows, columns].T
    centres = (np.column_stack([columns, rows]) + 0.5) * _CELL + values[:, :2]
    halves = values[:, 2:].clip(min=1) / 2
    return np.hstack([centres - halves, centres + halves]), 1 / (1 + np.exp(-logits.flat[cells]))


def _merged(edges: Floats, scores: Floats) -> list[tuple[Floats, float]]:
    """Average the boxes that overlap the best one, by score, and repeat with the rest."""
    areas = (edges[:, 2:] - edges[:, :2]).prod(axis=1)
    left, found = np.ones(len(edges), bool), []
    while left.any():
        best = left.argmax()
        sides = np.minimum(edges[:, 2:], edges[best, 2:]) - np.maximum(
            edges[:, :2], edges[best, :2]
        )
        shared = sides.clip(min=0).prod(axis=1)
        same = left & (shared > 0.3 * (areas + areas[best] - shared))
        found.append((scores[same] @ edges[same] / scores[same].sum(), float(scores[best])))
        left &= ~same & (shared < 0.6 * areas)
    return found
