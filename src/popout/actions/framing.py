"""Choosing a crop's box."""

from __future__ import annotations

import math
from collections.abc import Sequence

import cv2
import numpy as np

from popout._types import Box, Floats, Size
from popout.analysis import Analysis
from popout.analysis.segmentation import Piece
from popout.errors import OptionError

_ZOOM_MARGIN = 0.1
"""Room on each side of a subject that is zoomed to, as a share of its size."""
_HEADROOM = 0.07
"""Room above a subject that is too tall, as a share of the crop's height."""


def best_box(
    analysis: Analysis, shape: tuple[float, float], keep: Box | None, zoom_to: Size | None
) -> Box:
    """Return a box of this ``shape`` that holds ``keep``, and as much of the subject as it can.

    It is the largest such box or, with ``zoom_to``, a snug one of at least that size.
    """
    found, keep = analysis.segmentation.pieces, keep if keep and min(keep.size) else None
    subject = analysis.on_photo(_union([piece.box for piece in found])) if found else None
    scale = math.inf
    if zoom_to and subject:
        wanted = np.multiply(_union([subject, keep or subject]).size, 1 + 2 * _ZOOM_MARGIN)
        scale = max(np.maximum(wanted, zoom_to) / shape)
    size = scaled_within(analysis.size, shape, scale)

    starts = []
    for axis, (length, side) in enumerate(zip(size, analysis.size, strict=True)):
        low, high = (subject[axis], subject[axis + 2]) if subject else (0, side)
        start = (low + high - length) / 2
        if subject and high - low > length:
            profile = (_columns, _rows)[axis](analysis, found, length / side)
            start = _best_start(profile, length / side) * side
            main = analysis.on_photo(max(found, key=lambda piece: piece.values.sum()).box)
            if main.size[axis] <= length:  # Never cut the main subject for a lesser one's sake.
                start = _holding(start, length, main, axis)
        if keep:
            if keep.size[axis] > length:
                needed = "x".join(map(str, keep.size))
                raise OptionError(f"keep: {needed} does not fit in the {size[0]}x{size[1]} box")
            start = _holding(start, length, keep, axis)
        starts.append(int(min(max(start, 0), side - length)))
    return Box(starts[0], starts[1], starts[0] + size[0], starts[1] + size[1])


def scaled_within(photo: Size, shape: tuple[float, float], scale: float = math.inf) -> Size:
    """``shape`` times ``scale`` in whole pixels, but no larger than fits in the photo."""
    scale = min(scale, *np.divide(photo, shape))
    width, height = (min(n, max(1, round(k * scale))) for k, n in zip(shape, photo, strict=True))
    return width, height


def favouring_top(values: Floats, strength: float) -> Floats:
    """Fade ``values`` by e^−``strength`` from the top to the bottom."""
    return values * np.exp(np.linspace(0, -strength, len(values), dtype=np.float32))[:, None]


def _holding(start: float, length: int, box: Box, axis: int) -> float:
    """The nearest start from which ``length`` covers ``box``."""
    return min(max(start, box[axis + 2] - length), box[axis])


def _union(boxes: Sequence[Box]) -> Box:
    left, top, right, bottom = zip(*boxes, strict=True)
    return Box(min(left), min(top), max(right), max(bottom))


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
