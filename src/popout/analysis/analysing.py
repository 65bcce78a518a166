"""From a photo, or an earlier analysis, to an :class:`Analysis`."""

from __future__ import annotations

from typing import Any, TypeAlias

from popout.analysis.findings import find
from popout.analysis.options import AnalysisOptions
from popout.analysis.state import Analysis
from popout.image.read import Readable, Source, read

ImageLike: TypeAlias = Readable | Analysis


def analyse(image: ImageLike, /, **options: Any) -> Analysis:
    """Analyse a photo. Given an analysis, change these options and keep the rest."""
    if not isinstance(image, Analysis):
        checked = AnalysisOptions(**options)
        return detect(read(image, max_pixels=checked.max_pixels), checked)
    if not options:
        return image
    changed, findings = image.options.followed_by(**options), image.findings
    if options.keys() & {"method", "saliency", "refine", "prior", "device"}:
        findings = find(image.source, changed, findings.working)
    return Analysis(image.source, changed, findings)


def detect(source: Source, options: AnalysisOptions) -> Analysis:
    """Analyse a photo that is already open, with options that are already checked."""
    return Analysis(source, options, find(source, options))
