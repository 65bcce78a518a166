"""Choosing a crop's box."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from popout._types import Box, Floats, Size
from popout.actions.heads import Head, on_working, with_prior
from popout.actions.heads import heads as weighted_faces
from popout.actions.outlines import outline_scores, subject_box, union
from popout.analysis import Analysis
from popout.errors import OptionError

Shape = tuple[float, float]

_ZOOM_MARGIN, _PAD_MARGIN = 0.1, 0.04
"""Room on each side of a subject that is zoomed to or padded, as a share of its size."""
_ALL_FACES = 2.2
"""Against the whole subject's 1: that no main face is lost. Each weight is taken as a chance."""
_FACE, _HEAD, _ROOM, _PLACE = 0.35, (0.06, 0.5), (0.02, 0.15), (0.0, 0.15)
"""Likewise for each: a whole face, a whole head, room around it, and its place.

Pairs are across and down. Room beside a head is bought with the subject, so it counts for little.
"""
_SLICED_FACE, _SLICED_HEAD, _SLICED_LESSER = 1.5, 0.05, 0.03
"""What cutting through one costs, and the share of that for a face that is no main one."""
_CROWD = 1.5
"""However many heads there are, one by one they count for no more than this many."""
_MOST_HEADS, _MOST_STARTS = 64, 600


def heads(analysis: Analysis) -> list[Head]:
    """Return what a crop should hold whole: the faces, and whatever ``prior`` marks."""
    return with_prior(analysis, weighted_faces(analysis))


def position_scores(
    analysis: Analysis, size: Size, axis: int, held: Sequence[Head] | None = None
) -> Floats:
    """Return how good a box of this ``size`` is at each left (``axis`` 0) or top (1).

    The subject, well placed, gives 1, each main head about 1, and all of them together more. A
    head that is cut through costs. ``held`` stands in for :func:`heads`.
    """
    scores = outline_scores(analysis, size[axis], axis)
    ranked = sorted(heads(analysis) if held is None else held, key=lambda head: -head.weight)
    if ranked:
        side = analysis.size[axis]
        # Finer steps than these would only take longer.
        starts = np.linspace(0, len(scores) - 1, min(len(scores), _MOST_STARTS))
        gains = _head_scores(ranked[:_MOST_HEADS], starts, size[axis], side, axis)
        scores += np.interp(np.arange(len(scores)), starts, gains)
    return scores


def _head_scores(held: Sequence[Head], starts: Floats, length: int, side: int, axis: int) -> Floats:
    """What the heads add to a window of this ``length`` at each of ``starts``."""
    # The face's box may be a little off, so it is best to have some to spare.
    boxes = [(h.face, h.around(0.14, 0.1, 0.1), h.whole, h.around(0.6, 0.55, 0.3)) for h in held]
    low, high = np.array(boxes)[..., axis::2].clip(0, side).T[..., None]
    inside = (np.minimum(starts + length, high) - np.maximum(starts, low)).clip(min=0)
    shares = inside / (high - low).clip(1, length)  # Against the most that can be inside.
    (face, spare, whole, room), cut = shares, np.minimum(np.minimum(shares, 1 - shares) / 0.12, 1)
    middles = (low[0] + high[0]) / 2
    place = 1 - np.abs((middles - starts) / length - (0.5, 0.45)[axis]).clip(max=1)
    safe = 0.8 * face**12 + 0.2 * spare**4
    gains = _FACE * safe + _PLACE[axis] * place * face
    gains += _HEAD[axis] * whole**3 + _ROOM[axis] * room**3
    costs = _SLICED_FACE * (0.8 * cut[0] + 0.2 * cut[1]) + _SLICED_HEAD * cut[2]
    weights, certainties = np.array([(h.weight, h.certainty) for h in held]).T[..., None]
    each = weights * gains - (weights + _SLICED_LESSER * certainties) * costs
    chances = weights.clip(max=1)
    none_lost = (1 - chances * (1 - safe)).prod(axis=0)
    return each.sum(axis=0) / max(1, chances.sum() / _CROWD) + _ALL_FACES * none_lost


def best_box(
    analysis: Analysis, shape: Shape, keep: Box | None, zoom_to: Size | None, pad: bool = False
) -> Box:
    """Return a box of this ``shape`` that holds ``keep``, whole heads, and most of the subject.

    It is the largest such box or, with ``zoom_to``, a snug one of at least that size. With
    ``pad``, it reaches outside the photo if it cannot hold all of them otherwise.
    """
    keep = keep if keep and min(keep.size) else None
    subject = _everything(analysis) if zoom_to or pad else None
    needed = union([box for box in (subject, keep) if box]) if subject or keep else None
    scale = math.inf
    if zoom_to and subject and needed:
        scale = max(np.maximum(np.multiply(needed.size, 1 + 2 * _ZOOM_MARGIN), zoom_to) / shape)
    size = scaled_within(analysis.size, shape, scale)
    if pad and needed:
        keep = needed
        if needed.size[0] > size[0] or needed.size[1] > size[1]:
            roomy = np.minimum(np.multiply(needed.size, 1 + 2 * _PAD_MARGIN), analysis.size)
            size = covering(roomy.tolist(), shape)

    starts = []
    for axis, (length, side) in enumerate(zip(size, analysis.size, strict=True)):
        if keep and keep.size[axis] > length:
            wanted = "x".join(map(str, keep.size))
            raise OptionError(f"keep: {wanted} does not fit in the {size[0]}x{size[1]} box")
        if length >= side:
            starts.append((side - length) // 2)
            continue
        first, last = (max(0, keep[axis + 2] - length), keep[axis]) if keep else (0, side)
        scores = position_scores(analysis, size, axis)
        starts.append(first + int(scores[first : last + 1].argmax()))
    return Box(starts[0], starts[1], starts[0] + size[0], starts[1] + size[1])


def kept(analysis: Analysis, box: Box) -> float:
    """Return the share of the subject that is inside ``box``; 1 if there is no subject."""
    inside = analysis.segmentation.inside
    whole = np.count_nonzero(inside)
    part = np.count_nonzero(inside[on_working(analysis, box).window])
    return round(float(part / whole), 4) if whole else 1.0


def scaled_within(photo: Size, shape: Shape, scale: float = math.inf) -> Size:
    """``shape`` times ``scale`` in whole pixels, but no larger than fits in the photo."""
    scale = min(scale, *np.divide(photo, shape))
    width, height = (min(n, max(1, round(k * scale))) for k, n in zip(shape, photo, strict=True))
    return width, height


def covering(size: Sequence[float], shape: Shape) -> Size:
    """The smallest size of this ``shape`` that holds ``size``, in whole pixels."""
    scale = max(size[0] / shape[0], size[1] / shape[1])
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))


def _everything(analysis: Analysis) -> Box | None:
    """The box around the subject and the main heads."""
    main = (head for head in heads(analysis) if head.weight > 0.25)
    edges = (np.clip(head.whole, 0, analysis.size * 2) for head in main)
    boxes = [Box(*map(round, each.tolist())) for each in edges]
    if subject := subject_box(analysis):
        boxes.append(subject)
    return union(boxes) if boxes else None
