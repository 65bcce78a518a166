"""A crop's box in every frame, from a few looks a second."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from popout._types import Array, Box, Size
from popout.actions import framing
from popout.actions.crop import Crop, CropBox
from popout.actions.heads import Head, on_working
from popout.analysis import Analysis, marks
from popout.video import camera
from popout.video.looks import Look

INTERVAL = 0.25
"""Seconds between looks."""
_PLACES = 129
_MAIN = 0.3, 0.7
"""Between these shares of the largest piece, a piece goes from a lesser one to a main one."""
_CENTRING = 0.5
"""The most that being off the best box costs, which is from half the box's length on."""


class View(NamedTuple):
    """What framing needs of one look: a few hundred numbers, so that a long clip's all fit."""

    number: int
    time: float
    starts_shot: bool
    best: list[CropBox]
    """Each crop as it would be of this frame alone."""
    costs: Array
    """(crops, 2, places): how much worse that box is, centred on each column, and each row."""
    held: Array
    """(2, places): the share of the subject that lies before evenly spaced columns, and rows."""


def view(crop: Crop, look: Look, analysis: Analysis) -> View:
    """Sum up one look."""
    subject = analysis.working_map * analysis.segmentation.inside
    held = np.zeros((2, _PLACES), np.float32)
    for axis in (0, 1):
        sums = np.r_[0, subject.sum(axis=axis).cumsum()]
        at = np.linspace(0, len(sums) - 1, _PLACES)
        held[axis] = np.interp(at, np.arange(len(sums)), sums) / max(sums[-1], 1e-6)
    heads = framing.heads(analysis)
    if look.singled_out:
        heads = _own_heads(analysis, heads)
    best = crop.boxes(analysis)
    if crop.avatar:  # Its face fixes its place.
        costs = [[_pull(analysis, each.box, axis) for axis in (0, 1)] for each in best]
    else:
        costs = [[_costs(analysis, each.box, axis, heads) for axis in (0, 1)] for each in best]
    # With nothing to see, the camera waits.
    weight = 1 if held.any() or heads else 1e-4
    starts_shot = look.back is None
    return View(
        look.number, look.time, starts_shot, best, weight * np.array(costs, np.float32), held
    )


def _own_heads(analysis: Analysis, heads: list[Head]) -> list[Head]:
    """Those on the subject's main pieces. An onlooker's or a passer-by's draws no camera."""
    pieces, ranks = analysis.segmentation.pieces, np.zeros(analysis.working.shape[:2])
    masses = [piece.values.sum() for piece in pieces]
    for piece, mass in zip(pieces, masses, strict=True):
        ranks[piece.box.window][piece.values > 0] = np.interp(mass / max(masses), _MAIN, (0, 1))
    ranked = ((head, ranks[on_working(analysis, head.face).window].max()) for head in heads)
    return [head._replace(weight=head.weight * rank) for head, rank in ranked if rank]


def _costs(analysis: Analysis, box: Box, axis: int, heads: list[Head]) -> Array:
    """A photo's framing score, with a pull to its best place that keeps the camera from lagging."""
    size = min(box.size[0], analysis.size[0]), min(box.size[1], analysis.size[1])
    scores, length = framing.position_scores(analysis, size, axis, heads), size[axis]
    starts = np.linspace(0, analysis.size[axis], _PLACES) - length / 2
    best = int(scores.argmax())
    worse = scores[best] - np.interp(starts, np.arange(len(scores)), scores)
    return worse + _pull(analysis, Box(best, best, best + length, best + length), axis)


def _pull(analysis: Analysis, box: Box, axis: int) -> Array:
    """What it costs to be centred on each place, and not where ``box`` is."""
    half = box.size[axis] / 2
    away = np.linspace(0, analysis.size[axis], _PLACES) - box[axis] - half
    return _CENTRING * np.minimum(np.abs(away) / half, 1) ** 2


def boxes(
    crop: Crop, views: list[View], times: Array, frame: Size, step: int
) -> Iterator[list[CropBox]]:
    """Each frame's crops. A crop's box keeps one size, whose sides are multiples of ``step``."""
    keep = marks.bounds("keep", crop.keep, frame) if crop.keep else None
    tracks = [_track(crop, k, views, times, frame, step, keep) for k in range(len(views[0].best))]
    return map(list, zip(*tracks, strict=True))


def _track(
    crop: Crop,
    which: int,
    views: list[View],
    times: Array,
    frame: Size,
    step: int,
    keep: Box | None,
) -> Iterator[CropBox]:
    # With zoom the sizes differ. Nearly the largest is taken, which a stray look cannot spoil.
    # Padding is there to cut nothing, so it takes the largest.
    telling = [each for each in views if each.held.any()] or views
    by_size = sorted((each.best[which] for each in telling), key=lambda best: best.box.size)
    widest = by_size[-1 if crop.fit == "pad" else round(0.9 * (len(by_size) - 1))]
    resized = list(crop.targets(frame).values())[which][1] is not None
    width, height = (
        n if resized else n + -n % step if crop.pads else n - n % step or n for n in widest.box.size
    )
    starts = np.zeros((2, len(times)), int)
    for shot, (axis, length) in itertools.product(_shots(views), enumerate((width, height))):
        low, high = 0, frame[axis] - length
        if crop.avatar and crop.pads:
            low, high = -(length // 2), frame[axis] - length // 2
        elif high < 0:
            low = high = high // 2
        elif keep and min(keep.size):
            high = min(high, keep[axis])
            low = min(high, max(low, keep[axis + 2] - length))
        places = np.linspace(low, high, _PLACES)
        centres, grid = places + length / 2, np.linspace(0, frame[axis], _PLACES)
        costs = np.array([np.interp(centres, grid, each.costs[which, axis]) for each in shot])
        span = slice(shot[0].number, shot[-1].number + 1)
        looked, spacing = np.array([each.time for each in shot]), places[1] - places[0]
        found = camera.path(costs, looked, times[span], spacing / length)
        starts[axis, span] = np.rint(low + found * spacing)
    latest = np.searchsorted([each.number for each in views], range(len(times)), "right") - 1
    for (left, top), look in zip(starts.T.tolist(), latest.clip(min=0), strict=True):
        box = Box(left, top, left + width, top + height)
        yield CropBox(widest.size if resized else box.size, box, _kept(views[look], box, frame))


def _kept(view: View, box: Box, frame: Size) -> float:
    """About what share of the subject ``box`` holds, by its columns and its rows."""
    if not view.held.any():
        return 1.0
    ends = [np.interp(box[k::2], np.linspace(0, frame[k], _PLACES), view.held[k]) for k in (0, 1)]
    return round(float(np.diff(ends).prod()), 4)


def _shots(views: Iterable[View]) -> list[list[View]]:
    shots: list[list[View]] = []
    for each in views:
        if each.starts_shot:
            shots.append([])
        shots[-1].append(each)
    return shots
