"""Averaging maps over time, along the flow and in both directions, in flat memory."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

import cv2
import numpy as np

from popout._types import Floats, Map
from popout.image.resample import resize, size_of
from popout.video.flow import Flow
from popout.video.looks import Look

Extra = TypeVar("Extra")
_MOST_AHEAD = 16
"""Looks, which bounds memory at any frame rate."""


class Valued(NamedTuple, Generic[Extra]):
    """A look with a map of it, in one plane or several, and whatever else travels with them."""

    look: Look
    values: Map
    extra: Extra


class _Sums(NamedTuple):
    """A weighted sum of maps, and the sum of the weights, at some time."""

    planes: Floats
    """(h, w, planes + 1), with the weights last."""
    time: float


def averaged(items: Iterable[Valued[Extra]], memory: float) -> Iterator[Valued[Extra]]:
    """Replace each map by a mean of what the same things had in the looks around it.

    A look counts 1/e as much for each ``memory`` seconds away, less where the flow is not
    trusted, and not at all beyond a cut.
    """
    waiting: list[tuple[Valued[Extra], _Sums]] = []
    past = None
    for item in items:
        past = _with(item, _carried(past, item, item.look.back, memory))
        waiting.append((item, past))
        half = len(waiting) // 2
        if item.look.forth is None:
            ready = len(waiting)
        elif half == _MOST_AHEAD or item.look.time - waiting[half][0].look.time > 2 * memory:
            ready = half
        else:
            continue
        yield from _finished(waiting, ready, memory)
        del waiting[:ready]


def _finished(
    waiting: list[tuple[Valued[Extra], _Sums]], ready: int, memory: float
) -> list[Valued[Extra]]:
    """Add the future to the past, for the first ``ready`` of those that wait."""
    done, future = [], None
    for position, (item, past) in reversed(list(enumerate(waiting))):
        later = _carried(future, item, item.look.forth, memory)
        if position < ready:
            *totals, weight = cv2.split(past.planes + later.planes)
            done.append(item._replace(values=cv2.merge([total / weight for total in totals])))
        future = _with(item, later)
    return done[::-1]


def _carried(sums: _Sums | None, item: Valued[Extra], flow: Flow | None, memory: float) -> _Sums:
    time = item.look.time
    if sums is None or flow is None:
        return _Sums(np.zeros_like(_weighted(item.values)), time)
    kept = resize(flow.trust() * math.exp(-abs(time - sums.time) / memory), size_of(item.values))
    return _Sums(flow.fetch(sums.planes) * cv2.merge([kept] * sums.planes.shape[2]), time)


def _with(item: Valued[Extra], sums: _Sums) -> _Sums:
    return _Sums(sums.planes + _weighted(item.values), sums.time)


def _weighted(values: Map) -> Floats:
    return cv2.merge([*cv2.split(values), np.ones(values.shape[:2], np.float32)])
