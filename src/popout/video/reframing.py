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
    if look.singled_out:  # Then other people's faces do not draw the camera.
        heads = [head for head in heads if subject[on_working(analysis, head.face).window].any()]
    best = crop.boxes(analysis)
    costs = [[_costs(analysis, each.box.size, axis, heads) for axis in (0, 1)] for each in best]
    # With nothing to see, the camera waits.
    weight = 1 if held.any() or heads else 1e-4
    starts_shot = look.back is None
    return View(
        look.number, look.time, starts_shot, best, weight * np.array(costs, np.float32), held
    )


def _costs(analysis: Analysis, size: Size, axis: int, heads: list[Head]) -> Array:
    """A photo's framing score, with a pull to its best place that keeps the camera from lagging."""
    scores, length = framing.position_scores(analysis, size, axis, heads), size[axis]
    starts = np.linspace(0, analysis.size[axis], _PLACES) - length / 2
    astray = np.minimum(np.abs(starts - scores.argmax()) / (length / 2), 1) ** 2
    return scores.max() - np.interp(starts, np.arange(len(scores)), scores) + _CENTRING * astray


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
    telling = [each for each in views if each.held.any()] or views
    by_size = sorted((each.best[which] for each in telling), key=lambda best: best.box.size)
    widest = by_size[round(0.9 * (len(by_size) - 1))]
    resized = list(crop.targets(frame).values())[which][1] is not None
    width, height = (n if resized else n - n % step or n for n in widest.box.size)
    starts = np.zeros((2, len(times)), int)
    for shot, (axis, length) in itertools.product(_shots(views), enumerate((width, height))):
        low, high = 0, frame[axis] - length
        if keep and min(keep.size):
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
