"""The frames that are analysed: reduced, marked with cuts, and linked by optical flow."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator

from popout._types import Pixels, Size
from popout.analysis.working import WorkingCopy, working_copy
from popout.image.read import Source
from popout.image.resample import fit_area
from popout.video import cuts
from popout.video.flow import Flow, small_copy
from popout.video.footage import Frame, Thumbnail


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
    singled_out: bool = False
    """Whether hints or motion have told its subject from everyone else."""


def looks(frames: Iterable[Frame], size: Size, area: int, interval: float = 0) -> Iterator[Look]:
    """Look at a frame every ``interval`` seconds, and at the first and the last of each shot."""
    held = None
    for number, frame, starts_shot in _chosen(frames, size, interval):
        reduced = frame.reduced(fit_area(size, area))
        working = working_copy(reduced, area)
        look = Look(number, frame.time, Thumbnail(reduced, size), working, small_copy(working.rgb))
        if held is not None:
            if not starts_shot:
                look.back, held.forth = Flow(look.small, held.small), Flow(held.small, look.small)
            yield held
        held = look
    if held is not None:
        yield held


def _chosen(
    frames: Iterable[Frame], size: Size, interval: float
) -> Iterator[tuple[int, Frame, bool]]:
    detector, due, passed = cuts.CutDetector(), 0.0, None
    for number, frame in enumerate(frames):
        starts = detector.starts_shot(working_copy(frame.reduced(fit_area(size, cuts.AREA))).rgb)
        if starts and passed:
            yield passed
        passed = number, frame, starts
        if starts or frame.time >= due:
            yield passed
            due, passed = frame.time + 0.95 * interval, None
    if passed:
        yield passed
