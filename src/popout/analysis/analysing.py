"""From a photo, or an earlier analysis, to an :class:`Analysis`."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable
from typing import Any, TypeAlias

from popout.analysis.findings import Findings, find
from popout.analysis.options import AnalysisOptions
from popout.analysis.state import Analysis
from popout.image.read import Readable, Source, read

ImageLike: TypeAlias = Readable | Analysis
Finder: TypeAlias = Callable[[AnalysisOptions], Findings]
"""What stands in for running the method, for a caller that keeps earlier findings."""

_FINDING = {"method", "saliency", "refine", "prior", "device"}
"""The options that change what the method finds."""


def analyse(image: ImageLike, /, **options: Any) -> Analysis:
    """Analyse a photo. Given an analysis, change these options and keep the rest."""
    if not isinstance(image, Analysis):
        checked = AnalysisOptions(**options)
        return detect(read(image, max_pixels=checked.max_pixels), checked)
    if not options:
        return image
    source, changed, earlier = image.source, image.options.followed_by(**options), image.findings

    def finder(wanted: AnalysisOptions) -> Findings:
        anew = wanted is not changed or options.keys() & _FINDING
        return find(source, wanted, earlier.working) if anew else earlier

    return detect(source, changed, finder)


def detect(source: Source, options: AnalysisOptions, finder: Finder | None = None) -> Analysis:
    """Analyse a photo that is already open, with options that are already checked."""
    finder = finder or functools.partial(find, source)
    findings = finder(options)
    if options.fallback and not options.fell_back:
        # Judged without the hints, so that one more of them never changes the method.
        first = Analysis(source, dataclasses.replace(options, hints=()), findings)
        if first.confidence < options.doubt:
            options = options.replace(method=options.fallback)
            findings = finder(options)
        elif not options.hints:
            return first
    return Analysis(source, options, findings)
