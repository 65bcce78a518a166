"""The frames that are analysed: reduced, marked with cuts, and linked by optical flow."""

from __future__ import annotations

import dataclasses
from collections.abc import Generator, Iterable, Iterator
from typing import NamedTuple

from popout._types import Pixels, Size
from popout.analysis.working import WorkingCopy, working_copy
from popout.image.read import Source
from popout.image.resample import fit_area
from popout.video import cuts
from popout.video.ahead import read_ahead
from popout.video.flow import Flow, small_copy
from popout.video.footage import Frame, Thumbnail

_AHEAD = 8
"""Looks that may wait. Averaging takes them in bursts, and decoding should not pause for that."""


@dataclasses.dataclass(eq=False)
class Look:
    """A frame as analysis sees it. It holds nothing of full size."""

    number: int
    time: float
    source: Source
    working: WorkingCopy
    small: Pixels
    back: Flow | None = None
    """To the look before; None at the start of a shot."""
    forth: Flow | None = None
    """To the next look; None at the end of a shot."""
    steps: list[tuple[Flow, float]] = dataclasses.field(default_factory=list)
    """To the very next frames, with the seconds to each. Over more, flow loses what is fast."""
    singled_out: bool = False
    """Whether hints or motion have told its subject from everyone else."""


class _Choice(NamedTuple):
    number: int
    frame: Frame
    starts_shot: bool
    passed: Frame | None
    """The frame just before it, if that is not looked at."""


def looks(frames: Iterable[Frame], size: Size, area: int, interval: float = 0) -> Iterator[Look]:
    """Look at a frame every ``interval`` seconds, and at the first and the last of each shot."""
    return read_ahead(_looks(frames, size, area, interval), _AHEAD)


def _looks(
    frames: Iterable[Frame], size: Size, area: int, interval: float
) -> Generator[Look, None, None]:
    def shrunk(frame: Frame) -> tuple[Source, WorkingCopy]:
        reduced = frame.reduced(fit_area(size, area))
        return reduced, working_copy(reduced, area)

    held = None
    for number, frame, starts_shot, passed in _chosen(frames, size, interval):
        reduced, working = shrunk(frame)
        look = Look(number, frame.time, Thumbnail(reduced, size), working, small_copy(working.rgb))
        if held is not None:
            if not starts_shot:
                look.back = Flow(look.small, held.small, rough=passed is not None)
                held.forth = Flow(held.small, look.small, rough=passed is not None)
                if passed:
                    step = Flow(look.small, small_copy(shrunk(passed)[1].rgb))
                    look.steps.append((step, passed.time - look.time))
                    if held.back is None:  # It has no frame before it.
                        held.steps.append((held.forth, look.time - held.time))
                else:
                    look.steps.append((look.back, held.time - look.time))
                    held.steps.append((held.forth, look.time - held.time))
            yield held
        held = look
    if held is not None:
        yield held


def _chosen(frames: Iterable[Frame], size: Size, interval: float) -> Iterator[_Choice]:
    detector, due, waiting = cuts.CutDetector(), 0.0, None
    for number, frame in enumerate(frames):
        starts = detector.starts_shot(working_copy(frame.reduced(fit_area(size, cuts.AREA))).rgb)
        if starts and waiting:
            yield waiting
        waiting = _Choice(number, frame, starts, waiting.frame if waiting else None)
        if starts or frame.time >= due:
            yield waiting
            due, waiting = frame.time + 0.95 * interval, None
    if waiting:
        yield waiting
