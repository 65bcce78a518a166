"""Where a crop would go by the subject's outline alone, along one axis."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from popout._types import Box, Floats
from popout.analysis import Analysis
from popout.analysis.segmentation import Piece

_HEADROOM = 0.07
"""Room above a subject that is too tall, as a share of the crop's height."""


def outline_scores(analysis: Analysis, length: int, axis: int) -> Floats:
    """For each start of a window of this ``length``: about 1 at the best, falling to about 0.

    A subject that fits is best centred. Of one that is too wide most stays, and of one that is
    too tall its top, since that is where an animal's head is, or one that is turned away.
    Across, the window also leans to what may be subject, by its probability.
    """
    found, side = analysis.segmentation.pieces, analysis.size[axis]
    starts, subject = np.arange(side - length + 1), subject_box(analysis)
    low, high = (subject[axis], subject[axis + 2]) if subject else (0, side)
    start = (low + high - length) / 2
    held: Floats = np.ones(len(starts))
    if subject:
        profile = (_columns, _rows)[axis](analysis, found, length / side)
        if high - low > length:
            start = _best_start(profile, length / side) * side
            main = analysis.on_photo(max(found, key=lambda piece: piece.values.sum()).box)
            if main.size[axis] <= length:  # Never cut the main subject for a lesser one's sake.
                start = min(max(start, main[axis + 2] - length), main[axis])
        held = _windows(profile, length, side)
    best = int(min(max(start, 0), side - length))
    scores = np.minimum(held / held[best], 1) - 0.1 * np.abs(starts - best) / side
    if axis == 0 and analysis.detection.probability:
        hedge = _hedge(analysis, length)
        scores += hedge - hedge[best]
    return scores


def subject_box(analysis: Analysis) -> Box | None:
    """The box around all the subject's pieces, on the photo."""
    found = analysis.segmentation.pieces
    return analysis.on_photo(union([piece.box for piece in found])) if found else None


def union(boxes: Sequence[Box]) -> Box:
    """The smallest box around some boxes."""
    left, top, right, bottom = zip(*boxes, strict=True)
    return Box(min(left), min(top), max(right), max(bottom))


def favouring_top(values: Floats, strength: float) -> Floats:
    """Fade ``values`` by e^−``strength`` from the top to the bottom."""
    return values * np.exp(np.linspace(0, -strength, len(values), dtype=np.float32))[:, None]


def _windows(profile: Floats, length: int, side: int) -> Floats:
    """The sum of ``profile``, spread over ``side`` pixels, in each window of this ``length``."""
    edges, sums = np.linspace(0, side, len(profile) + 1), np.r_[0, profile.cumsum()]
    running = np.interp(np.arange(side + 1), edges, sums)
    return running[length:] - running[:-length]


def _hedge(analysis: Analysis, length: int) -> Floats:
    """For each left: the share of the subject to expect there, beyond what its outline has."""
    saliency, side = analysis.working_map, analysis.size[0]
    likely = saliency.sum(axis=0, dtype=np.float32)
    outlined = analysis.segmentation.inside.view(np.uint8).sum(axis=0, dtype=np.float32)
    most = max(_windows(likely, length, side).max(), 0.01 * saliency.size)
    return _windows(likely - outlined, length, side) / most


def _columns(analysis: Analysis, found: list[Piece], share: float) -> Floats:
    """How much each column matters: its saliency, with a little more for high parts like heads."""
    profile = np.zeros(analysis.working.shape[1])
    for piece in found:
        profile[piece.box.window[1]] += favouring_top(piece.values, 0.7).sum(axis=0)
    return profile


def _rows(analysis: Analysis, found: list[Piece], share: float) -> Floats:
    """How much each row matters. A head is narrow but tells most, and needs room above it."""
    profile = np.zeros(analysis.working.shape[0])
    reach = 1 + round(_HEADROOM * share * len(profile))
    for piece in found:
        widths = np.zeros_like(profile)
        widths[piece.box.window[0]] = piece.values.sum(axis=1)
        # Each row stands in for the widest of those just below it.
        widths = cv2.dilate(widths[:, None], np.ones((2 * reach, 1)), anchor=(0, 0))[:, 0]
        widths[: max(0, piece.box.top - reach)] = 0
        depth = (np.arange(len(profile)) - piece.box.top).clip(min=0) / piece.box.size[1]
        # Falls to a third within the crop's own height, however small a part of the subject it is.
        rate = max(3, 1.1 * piece.box.size[1] / (share * len(profile)))
        weights = np.sqrt(widths) * np.exp(-rate * depth)
        profile += weights * piece.values.sum() / weights.sum()
    return profile


def _best_start(profile: Floats, share: float) -> float:
    """Where a window over ``share`` of ``profile`` holds most: the middle of any such stretch."""
    length = max(1, round(share * len(profile)))
    held = np.convolve(profile, np.ones(length))  # Entry i is the window that ends at i.
    best = int(held.argmax())
    worse = np.flatnonzero(np.r_[True, held < 0.999 * held[best], True]) - 1
    middle = (worse[worse < best].max() + worse[worse > best].min()) / 2
    return (middle + 1 - length) / len(profile)
