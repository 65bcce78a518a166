"""How a crop finds the subject when no method is named: by ``quick`` where that settles the box.

A box that takes most of the photo can go in few places, so a rough map nearly always finds the
right one. Every other box goes by the default method.
"""

from __future__ import annotations

import math
from collections.abc import Collection

import cv2
import numpy as np

from popout._types import Size
from popout.actions.framing import Shape, scaled_within
from popout.analysis import Analysis, AnalysisOptions, Finder, detect
from popout.image.read import Source

# These were tuned on the photos of DUTS-TR that the network was not trained on.
_ROOMY = 0.5
"""From this share of the photo, a box is worth a glance."""
LEVELS = 0.1, 0.9
"""Two more levels at which the subject might begin."""
_REGRET = 0.05
"""The share of such a subject that the box may lose, beyond the best box for it."""


class Rechecked(Analysis):
    """An analysis by the default method, with the glance that settled some of the shapes.

    Those keep their box, so that it does not depend on which others were asked for.
    """

    def __init__(self, full: Analysis, glance: Analysis, settled: Collection[Shape]) -> None:
        super().__init__(full.source, full.options, full.findings)
        self.glance, self.settled = glance, settled

    def with_source(self, source: Source) -> Analysis:
        full = super().with_source(source)
        return Rechecked(full, self.glance.with_source(source), self.settled)


def for_shape(analysis: Analysis, shape: Shape) -> Analysis:
    """Return what a box of this ``shape`` goes by."""
    if isinstance(analysis, Rechecked) and shape in analysis.settled:
        return analysis.glance
    return analysis


def analyse(
    source: Source, options: AnalysisOptions, shapes: Collection[Shape], finder: Finder | None
) -> Analysis:
    """Analyse a photo as far as the largest boxes of these ``shapes`` need."""
    sizes = {shape: scaled_within(source.size, shape) for shape in shapes}
    least = _ROOMY * math.prod(source.size)
    roomy = [shape for shape, size in sizes.items() if math.prod(size) >= least]
    if not roomy:
        return detect(source, options, finder)
    glance = detect(source, options.replace(method="quick"), finder)
    settled = [shape for shape in roomy if regret(glance, sizes[shape]) <= _REGRET]
    if len(settled) == len(sizes):
        return glance
    return Rechecked(detect(source, options, finder), glance, settled)


def regret(analysis: Analysis, size: Size) -> float:
    """0..1: how much of the subject a box of this size may lose because the map is unsure."""
    if size == analysis.size:
        return 0.0
    axis, saliency = int(size[0] == analysis.size[0]), analysis.working_map
    lines = saliency.shape[1 - axis]
    length = max(1, round(lines * size[axis] / analysis.size[axis]))
    held = []
    for level in (analysis.threshold, *LEVELS):
        inside = (saliency > level).view(np.uint8)
        sums = np.r_[0, cv2.reduce(inside, axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S).cumsum()]
        if not sums[-1]:
            return 1.0
        windows = sums[length:] - sums[:-length]
        held.append(windows / windows.max())
    best = np.flatnonzero(held[0] == 1)
    return 1 - float(min(shares[best[len(best) // 2]] for shares in held))
