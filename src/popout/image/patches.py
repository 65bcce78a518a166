"""An animation as the rectangles that change, which is how GIF, WebP and PNG store one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from popout._types import Array, Pixels


class Patch(NamedTuple):
    """Pixels that replace those at ``corner``, (left, top), and show for ``duration`` ms."""

    pixels: Pixels
    corner: tuple[int, int] = (0, 0)
    duration: float = 0


def changes(frames: Iterable[Patch]) -> Iterator[Patch]:
    """Crop whole frames to what differs from the one before. A repeated frame keeps one pixel."""
    before = None
    for frame in frames:
        if before is None:
            yield frame
        else:
            differs: Any = np.atleast_3d(frame.pixels != before)
            rows = _span(differs.reshape(len(differs), -1).any(axis=1))
            columns = _span(differs[rows].any(axis=0).any(axis=1))
            yield Patch(frame.pixels[rows, columns], (columns.start, rows.start), frame.duration)
        before = frame.pixels.copy()  # The caller may fill the same array again.


def _span(flags: Array) -> slice:
    found = np.flatnonzero(flags).tolist() or [0]
    return slice(found[0] // 2 * 2, found[-1] + 1)  # WebP's corners are even.


def in_ticks(frames: Iterable[Patch], tick: int) -> Iterator[Patch]:
    """Round durations to whole multiples of ``tick`` ms, so that the errors do not add up."""
    wanted, given = 0.0, 0
    for frame in frames:
        wanted += frame.duration
        duration = int(wanted / tick + 0.5) * tick - given
        given += duration
        yield frame._replace(duration=duration)
