"""Finding faces with YuNet. It finds where they are, and recognises no one."""

from __future__ import annotations

import functools
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from popout._types import Box, Floats, Pixels, Size
from popout.detectors.network import planes
from popout.image.resample import size_of
from popout.inference import Model

MODEL = Model.at(Path(__file__).parent / "models" / "faces.onnx")
SURE = 0.75
"""From this score, a face is reported."""
FAINT = 0.2
"""From this score, a face counts for something in a crop."""

QUICK, CLOSE = 320 * 256, 800 * 608
"""The pixels that the network sees. Its time grows with them, and the smallest face shrinks."""
_SMALL = 0.14
"""A small face's height, against the side of a square as large as the photo."""
_LONGEST = 4096
_BLOCK, _CELLS = 32, (8, 16, 32)
"""The input's sides are multiples of the first. Each output has cells of one of these sides."""
_MOST_CELLS = 2000


class Face(NamedTuple):
    """One face, from the brow's top to the chin, in pixels of the upright photo."""

    box: Box
    score: float
    """0..1: how sure it is that this is a face."""


def find_faces(rgb: Pixels, photo: Size) -> list[Face]:
    """Take a quick look at ``rgb``, a copy of a photo of this size. Even faint faces are given."""
    return _faces(*_look(rgb, photo, QUICK), photo)


def sure_faces(rgb: Pixels, photo: Size) -> list[Face]:
    """Look at two scales, for smaller faces, and give those that are worth reporting."""
    edges, scores = _look(rgb, photo, QUICK)
    fine_edges, fine_scores = _look(rgb, photo, min(CLOSE, 4 * math.prod(photo)))
    # The second look adds only what is too small for the first: all else would be false alarms.
    small = (fine_edges[:, 3] - fine_edges[:, 1]) < _SMALL * math.sqrt(math.prod(photo))
    found = _faces(np.r_[edges, fine_edges[small]], np.r_[scores, fine_scores[small]], photo)
    return [face for face in found if face.score >= SURE]


def _look(rgb: Pixels, photo: Size, area: int) -> tuple[Floats, Floats]:
    """Run the network on about ``area`` pixels. Return edges (N, 4) on the photo, and scores."""
    size = _input_size(photo, area)
    image = planes(rgb, size)
    if size[0] % _BLOCK or size[1] % _BLOCK:
        image = np.pad(image, [(0, 0), (0, 0), (0, -size[1] % _BLOCK), (0, -size[0] % _BLOCK)])
    outputs = MODEL.session().run({"image": image})
    edges, scores = _candidates([outputs[f"cells_{n}"] for n in _CELLS], size_of(image[0, 0]))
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


def _candidates(outputs: list[Floats], size: Size) -> tuple[Floats, Floats]:
    """The edges (N, 4) and scores of the cells that see a face, in an input of this size.

    Each holds two logits, the box's centre from the cell's corner, and the logs of its sides.
    """
    cells = np.hstack([output.reshape(6, -1) for output in outputs])
    scores = np.sqrt((1 + np.tanh(cells[:2] / 2)).prod(axis=0)) / 2  # Two sigmoids' geometric mean.
    seeing = np.flatnonzero(scores > FAINT)
    values, grid = cells[2:, seeing].T, _grid(size)[seeing]
    centres, halves = grid[:, :2] + values[:, :2], np.exp(values[:, 2:]) / 2
    return grid[:, 2:] * np.hstack([centres - halves, centres + halves]), scores[seeing]


@functools.lru_cache(maxsize=16)
def _grid(size: Size) -> Floats:
    """(N, 3): each cell's column, row and side, in the order of the outputs."""
    levels = ((np.indices((size[1] // side, size[0] // side)), side) for side in _CELLS)
    rows = [np.c_[x.ravel(), y.ravel(), np.full(x.size, side)] for (y, x), side in levels]
    return np.vstack(rows, dtype=float)


def _merged(edges: Floats, scores: Floats) -> list[tuple[Floats, float]]:
    """Average the boxes that overlap the best one, by score, and repeat with the rest."""
    areas, votes = (edges[:, 2:] - edges[:, :2]).prod(axis=1), scores**2
    left, found = np.ones(len(edges), bool), []
    while left.any():
        best = left.argmax()
        sides = np.minimum(edges[:, 2:], edges[best, 2:]) - np.maximum(
            edges[:, :2], edges[best, :2]
        )
        shared = sides.clip(min=0).prod(axis=1)
        same = left & (shared > 0.3 * (areas + areas[best] - shared))
        found.append((votes[same] @ edges[same] / votes[same].sum(), float(scores[best])))
        left &= ~same & (shared < 0.6 * areas)
    return found
