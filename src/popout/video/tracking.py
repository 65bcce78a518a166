"""From footage to a steady analysis of each frame."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator

from popout._types import Size
from popout.analysis import Analysis, AnalysisOptions
from popout.analysis.findings import Findings, find
from popout.detectors.base import WORKING_AREA
from popout.video.averaging import Valued, averaged
from popout.video.footage import Frame
from popout.video.looks import Look, looks

_MEMORY = 0.2
"""Seconds over which maps are averaged."""


def track(
    frames: Iterable[Frame], size: Size, options: AnalysisOptions, interval: float = 0
) -> Iterator[tuple[Look, Analysis]]:
    """Analyse a frame every ``interval`` seconds. Each analysis has a thumbnail as its source."""
    if options.ready_map is not None:  # It stands for every frame, as it is.
        for look in looks(frames, size, WORKING_AREA, interval):
            yield look, Analysis(look.source, options, find(look.source, options, look.working))
        return
    seen = looks(frames, size, options.detector.working_area, interval)
    plain = dataclasses.replace(options, hints=())
    for look, values, findings in averaged(_detected(seen, options), _MEMORY):
        detection = dataclasses.replace(findings.detection, map=values[findings.content.window])
        yield look, Analysis(look.source, plain, dataclasses.replace(findings, detection=detection))


def _detected(seen: Iterable[Look], options: AnalysisOptions) -> Iterator[Valued[Findings]]:
    for look in seen:
        findings = find(look.source, options, look.working)
        yield Valued(look, Analysis(look.source, options, findings).working_map, findings)
