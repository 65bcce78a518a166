"""What ``carve`` takes away for the marks to remove, and what must come to no harm."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from popout._threads import one_blas_thread
from popout._types import Bools, Box, Size
from popout.analysis import Analysis, Hint, marks
from popout.analysis.marks import Mark
from popout.analysis.picking import query
from popout.analysis.steering import without_scraps
from popout.analysis.things import things
from popout.detectors.faces import SURE
from popout.errors import OptionError
from popout.image.resample import resize, size_of
from popout.image.shapes import grown, joined_to, share

_MARGIN = 3
"""Around a picked thing, in pixels of the working copy, so that no fringe of it stays."""


class Removal(NamedTuple):
    """The pixels to take, and those of other subjects, which no seam may take with them."""

    unwanted: Bools
    protected: Bools


def removal(analysis: Analysis, remove: Sequence[Mark], size: Size) -> Removal:
    """Read the marks, at ``size``. A mask is exact; any other mark picks the thing there."""
    masks = [mark for mark in remove if isinstance(mark, np.ndarray)]
    exact = marks.draw("remove", masks, analysis.size, size)
    if masks and len(masks) == len(remove) and not exact.any():
        raise OptionError("remove: the mask marks nothing in the picture")
    picked = np.zeros(analysis.working_map.shape, bool)
    for mark in remove:
        if not isinstance(mark, np.ndarray):
            picked |= _picked(analysis, mark)

    others = analysis.segmentation.inside | _people(analysis, picked)
    painted = marks.draw("remove", masks, analysis.size, size_of(picked))
    if (painted & others).any():  # Whoever paints on a subject means to carve it.
        for thing in things(analysis):
            if share(painted, thing) > 0.25 or share(thing, painted) > 0.25:
                others = others & ~grown(thing, _MARGIN)
    kept = without_scraps(others & ~(picked | painted), others & (picked | painted))
    scraps = others & ~kept & grown(picked, 4 * _MARGIN)
    unwanted = _at(grown(picked | scraps, _MARGIN) & ~grown(kept, 1) | picked, size) | exact
    return Removal(unwanted, _at(grown(kept, 1), size) & ~unwanted)


def _picked(analysis: Analysis, mark: Mark) -> Bools:
    """The things that a mark stands for, on the working copy. An empty box stands for itself."""
    findings, found = analysis.findings, np.zeros(analysis.working_map.shape, bool)
    asked = query(Hint("select", mark), analysis.size, findings.working, findings.content, "remove")
    steering = findings.steering(analysis.source, analysis.options.detector)
    try:
        with one_blas_thread:
            found[findings.content.window] = np.any([t.inside for t in steering.chosen(asked)], 0)
    except OptionError:
        if not isinstance(mark, Box):
            raise
        return marks.draw("remove", [mark], analysis.size, size_of(found))
    if isinstance(mark, Box):  # What hangs on the thing and stays in the box is a part of it.
        rest = analysis.segmentation.inside & ~grown(found, 1)
        boxed = grown(marks.draw("remove", [mark], analysis.size, size_of(found)), _MARGIN)
        found |= grown(joined_to(rest, grown(found, 2)) & ~joined_to(rest, ~boxed), 1)
    return found


def _people(analysis: Analysis, unwanted: Bools) -> Bools:
    """Those whose faces show, whether or not they stand out. Hints and ready maps overrule this."""
    people = np.zeros_like(unwanted)
    if analysis.hints or analysis.options.saliency is not None:
        return people
    for face in [face for face in analysis.faces if face.score >= SURE][:8]:
        drawn = marks.draw("remove", [face.box], analysis.size, size_of(people))
        if share(drawn, unwanted) < 0.3:
            middle = np.reshape(face.box, (2, 2)).mean(axis=0)
            with contextlib.suppress(OptionError):
                person = _picked(analysis, (middle[0], middle[1]))
                people |= person & ~grown(unwanted, _MARGIN)
            people |= drawn
    return people


def _at(region: Bools, size: Size) -> Bools:
    return resize(region.view(np.uint8) * np.uint8(255), size) > 100
