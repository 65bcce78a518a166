"""Running a method on a photo, and steering what it found."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING

import numpy as np

from popout._threads import lazy, one_blas_thread
from popout._types import Box, Map, Size
from popout.analysis import marks
from popout.analysis.options import AnalysisOptions
from popout.analysis.segmentation import threshold_of
from popout.analysis.working import WorkingCopy, working_copy
from popout.detectors import Detection, Detector
from popout.detectors.base import WORKING_AREA
from popout.image.frames import is_flat
from popout.image.read import Source
from popout.image.resample import fit_area, size_of
from popout.inference import provider

if TYPE_CHECKING:
    from popout.analysis.closeup import CloseUp
    from popout.analysis.steering import Steered, Steering


@dataclasses.dataclass(frozen=True, eq=False)
class Findings:
    """What a method found, before any hint. Analyses that differ only in hints share it."""

    working: WorkingCopy
    content: Box
    """The part of the working copy that ``detection`` covers."""
    detection: Detection
    close_ups: dict[Size, CloseUp] = dataclasses.field(default_factory=dict, init=False)
    """The method's second look at the subject, once a matte has needed it, by the photo's size."""

    @lazy
    def threshold(self) -> float:
        """Where the subject begins. Hints do not move it."""
        return threshold_of(self.detection)

    def steered(self, source: Source, options: AnalysisOptions) -> Steered:
        """The map and the picked things after the hints of ``options``."""
        from popout.analysis.picking import query

        queries = [query(hint, source.size, self.working, self.content) for hint in options.hints]
        with one_blas_thread:
            return self.steering(source, options.detector).steer(queries)

    def steering(self, source: Source, method: Detector) -> Steering:
        """What applies hints and picks things. All hints on a photo share its work."""
        from popout.analysis.picking import PhotoPicker
        from popout.analysis.steering import Steering

        if source.size not in self._steerings:
            picker = PhotoPicker(source, method, self.working, self.content, self.detection)
            rgb = self.working.part(self.content)
            self._steerings[source.size] = Steering(rgb, self.detection.map, self.threshold, picker)
        return self._steerings[source.size]

    @lazy
    def _steerings(self) -> dict[Size, Steering]:
        return {}


def find(source: Source, options: AnalysisOptions, working: WorkingCopy | None = None) -> Findings:
    """Run the method, or take the ready map. ``working`` is reused if its size is right."""
    if options.device:  # Asked for, so its absence is an error even if no network will run.
        provider(options.device)
    method = options.detector if options.ready_map is None else None
    area = method.working_area if method else WORKING_AREA
    size = fit_area(source.size, area)
    if working is None or size_of(working.rgb) != size:
        working = working_copy(source, area)
    whole, known = Box(0, 0, *size), _known(options, source.size, size)
    if method is None:
        assert known is not None
        return Findings(working, whole, Detection(known, probability=True))
    if is_flat(working.rgb):
        return Findings(working, whole, Detection(np.zeros(size[::-1], np.float32)))

    content = method.content(working.rgb)
    rgb = working.part(content)
    with method.at_work():
        if known is None:
            return Findings(working, content, method.detect(rgb))
        use = method.refine if options.refine else method.detect_with
        return Findings(working, content, use(rgb, np.array(known[content.window])))


def _known(options: AnalysisOptions, photo: Size, size: Size) -> Map | None:
    """The ready map or the prior, at the working size."""
    if options.saliency is not None:
        return marks.fit_map("saliency", options.saliency, photo, size)
    if isinstance(options.prior, tuple):
        return marks.draw("prior", options.prior, photo, size).astype(np.float32)
    return None if options.prior is None else marks.fit_map("prior", options.prior, photo, size)
