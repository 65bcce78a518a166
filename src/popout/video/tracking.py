"""From footage to a steady analysis of each frame."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator

import cv2

from popout._types import Size
from popout.analysis import Analysis, AnalysisOptions
from popout.analysis.findings import find
from popout.detectors import Detector
from popout.detectors.base import WORKING_AREA
from popout.image.resample import resize, size_of
from popout.video.averaging import Valued, averaged
from popout.video.evidence import chances
from popout.video.following import Follower
from popout.video.footage import Frame
from popout.video.hysteresis import resolute
from popout.video.looks import Look, looks
from popout.video.motion import Motion, movement
from popout.video.movers import with_motion

_EVIDENCE_MEMORY, _MAP_MEMORY = 0.3, 0.8
"""The seconds over which each is averaged."""


def track(
    frames: Iterable[Frame], size: Size, options: AnalysisOptions, interval: float = 0
) -> Iterator[tuple[Look, Analysis]]:
    """Analyse a frame every ``interval`` seconds. Each analysis has a thumbnail as its source.

    Hints are in the pixels of the first frame. Following them takes every frame.
    """
    if options.ready_map is not None:  # It stands for every frame, as it is.
        for look in looks(frames, size, WORKING_AREA, interval):
            yield look, _analysis(look, options)
        return
    interval, closer = 0 if options.hints else interval, options.detector
    if interval and options.method is None and not options.refine:  # A box needs no fine outline.
        closer = options.replace(method="quick").detector
        options = options.replace(method="network")
    yield from steadied(
        looks(frames, size, options.detector.working_area, interval), options, closer
    )


def steadied(
    seen: Iterable[Look], options: AnalysisOptions, closer: Detector
) -> Iterator[tuple[Look, Analysis]]:
    """Detect, weigh hints or else motion with a ``closer`` look, and average over time."""
    plain = dataclasses.replace(options, hints=())
    evidence = averaged(
        (_evidence(look, _analysis(look, plain)) for look in seen), _EVIDENCE_MEMORY
    )
    maps = averaged(_decided(evidence, options, closer), _MAP_MEMORY)
    for look, values, alone in resolute(maps):
        found = values[alone.content.window]
        detection = dataclasses.replace(alone.detection, map=found, probability=True, settled=True)
        findings = dataclasses.replace(alone.findings, detection=detection)
        steady = Analysis(look.source, plain, findings)
        if "faces" in vars(alone):  # Found already.
            vars(steady)["faces"] = alone.faces
        yield look, steady


def _analysis(look: Look, options: AnalysisOptions) -> Analysis:
    return Analysis(look.source, options, find(look.source, options, look.working))


def _evidence(look: Look, alone: Analysis) -> Valued[Analysis]:
    """Small planes: the motion, and what the method finds."""
    found = resize(chances(alone), size_of(look.small))
    return Valued(look, cv2.merge([*movement(look, found), found]), alone)


def _decided(
    evidence: Iterable[Valued[Analysis]], options: AnalysisOptions, closer: Detector
) -> Iterator[Valued[Analysis]]:
    follower = None
    for look, planes, alone in evidence:
        *moves, lasting = cv2.split(planes)
        motion, trust = Motion(*moves), 0.0
        if look.number == 0 and options.hints:
            hinted = Analysis(look.source, options, alone.findings)
            follower, values = Follower(alone, hinted), chances(hinted)
        elif follower and look.back:
            values = follower.advance(alone, look.back, motion)
            values = chances(alone) * (1 - values) if follower.subtracts else values
        elif options.prior is not None or options.refine:  # The user has said what matters.
            follower, values = None, chances(alone)
        else:
            follower, (values, trust) = None, with_motion(alone, motion, lasting, closer)
        look.singled_out = follower is not None or trust > 0.5
        yield Valued(look, values, alone)
