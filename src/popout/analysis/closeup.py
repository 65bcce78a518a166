"""From the working copy's map to the matte, by way of a close-up of the subject."""

from __future__ import annotations

import functools
import math
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np

from popout import matting
from popout._types import Bools, Box, Map, Pixels, Size
from popout.analysis.working import opaque
from popout.detectors import faces
from popout.detectors.base import Look
from popout.image import profiles
from popout.image.resample import fit_area, resize, size_of
from popout.image.shapes import grown, joined_to, overlap

if TYPE_CHECKING:
    from popout.analysis.state import Analysis

_ROOM = 0.12
"""Around the subject in a close-up, as a share of its longer side: for hair, and for context."""
_FAINT = 0.15
"""The chance from which a part is worth having in a close-up."""
_REACH = 0.03
"""How far outside its map a chosen subject's edge may turn out to lie, as a share of the photo."""
_SAME = 0.85
"""The overlap from which a selection is just what stood out anyway."""


class CloseUp(NamedTuple):
    """A box of the working copy, and maps of it at a finer scale."""

    box: Box
    look: Look


def subject_matte(analysis: Analysis) -> matting.Matte:
    """The subject's alpha at the photo's own size."""
    photo, inside = analysis.source.pixels(), analysis.segmentation.inside
    if not inside.any():
        return matting.empty_matte(photo)
    detection, first = analysis.detection, analysis.unsteered()
    box = _around(inside, analysis.content) if analysis.hints else _close_up_box(analysis)
    (part, rgb), allowed = _views(analysis, box), None
    if analysis.options.saliency is not None or detection.settled or not detection.probability:
        look = _moved(_outline(analysis), box, size_of(rgb))
    elif analysis.hints:
        look = _steered(analysis, first, box, size_of(rgb))
    else:
        look = _closer(analysis, box, rgb).look
    if analysis.hints or analysis.options.saliency is not None:  # Someone said what the subject is.
        near = grown(inside, math.ceil(_REACH * math.sqrt(inside.size)))
        if analysis.hints:  # A hint leaves exactly 0 on what it rules out.
            near[(analysis.working_map == 0) & (first.working_map > 0)] = False
        allowed = near[box.window].astype(np.float32)
    device = analysis.options.device or "cpu"
    is_person = functools.partial(_is_person, analysis)
    return matting.matte(
        photo, analysis.on_photo(box), part, rgb, *look, allowed, is_person, device
    )


def _is_person(analysis: Analysis) -> bool:
    """Whether the subject has a face, or goes on above the photo as a model's legs do."""
    return analysis.segmentation.inside[0].any() or any(
        face.score >= faces.SURE for face in analysis.faces
    )


def _unranked(analysis: Analysis) -> Map:
    ranked = "network" in analysis.detection.stages
    return analysis.stage("network") if ranked else analysis.working_map


def _close_up_box(analysis: Analysis) -> Box:
    """Around the subject and the doubtful parts joined to it, which a second look may yet take."""
    inside = analysis.segmentation.inside
    if "network" in analysis.detection.stages:
        inside = joined_to(inside | (_unranked(analysis) > _FAINT), inside)
    return _around(inside, analysis.content)


def _around(inside: Bools, content: Box) -> Box:
    left, top, width, height = cv2.boundingRect(inside.view(np.uint8))
    room = 4 + round(_ROOM * max(width, height))
    return Box(
        max(left - room, content.left),
        max(top - room, content.top),
        min(left + width + room, content.right),
        min(top + height + room, content.bottom),
    )


def _views(analysis: Analysis, box: Box) -> tuple[Pixels, Pixels]:
    """A box of the working copy as RGB in the photo's colour space: at full size, and reduced."""
    part = opaque(analysis.source.pixels()[analysis.on_photo(box).window])
    return part, resize(part, fit_area(size_of(part), matting.OUTLINE_AREA))


def _outline(analysis: Analysis) -> CloseUp:
    """For a map that is no network's probability: only where it crosses its threshold counts."""
    saliency = analysis.finest_map
    saliency = resize(saliency, fit_area(size_of(saliency), matting.OUTLINE_AREA))
    tidy = analysis.options.ready_map is None
    soft = cv2.GaussianBlur(matting.silhouette(saliency, analysis.threshold, tidy), (0, 0), 1.2)
    return CloseUp(Box(0, 0, *size_of(analysis.working)), Look.of(soft))


def _moved(source: CloseUp, box: Box, size: Size) -> Look:
    """What ``source`` shows of another box, at ``size``."""
    given = np.divide(size_of(source.look.map), source.box.size)
    scale = given * box.size / size
    shift = np.subtract(box[:2], source.box[:2]) * given + (scale - 1) / 2
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    matrix = np.column_stack([np.diag(scale), shift])
    return Look(
        *(cv2.warpAffine(m, matrix, size, None, flags, cv2.BORDER_REPLICATE) for m in source.look)
    )


def _closer(first: Analysis, box: Box | None = None, rgb: Pixels | None = None) -> CloseUp:
    """The method's second look at the subject of an analysis without hints.

    A caller that has the close-up's ``box`` and its reduced view already may give them.
    """
    known = first.findings.close_ups
    if first.size not in known:
        box = box or _close_up_box(first)
        rgb = profiles.to_srgb(_views(first, box)[1] if rgb is None else rgb, first.source.profile)
        found, look = first.working_map[box.window], None
        if first.options.prior is None:
            # Ranking goes by colour, as the matte will, but frays an edge that the network doubts.
            with first.options.detector.at_work():
                look = first.options.detector.look_closer(rgb, _unranked(first)[box.window])
        known[first.size] = CloseUp(box, look or Look.of(found))
    return known[first.size]


def _steered(analysis: Analysis, first: Analysis, box: Box, size: Size) -> Look:
    """The second look, but the steered map wherever a hint has had any say."""
    steered = analysis.working_map
    selected = analysis.steered is not None and analysis.steered.selected
    # The second look is of all that stood out, and says little of one thing picked from that.
    known = overlap(analysis.segmentation.inside, first.segmentation.inside) > _SAME
    if selected and not known:
        return Look.firm((steered * grown(analysis.segmentation.inside, 2))[box.window])
    if first.empty:
        return Look.of(steered[box.window])
    closer = _closer(first)
    kept = np.zeros_like(steered)
    untouched = (np.abs(steered - first.working_map) < 0.05) & (steered < 1)
    kept[closer.box.window] = cv2.erode(untouched.view(np.uint8), np.ones((3, 3)))[
        closer.box.window
    ]
    kept, second = resize(kept[box.window], size), _moved(closer, box, size)
    hinted = [resize(values, size) for values in Look.of(steered[box.window])]
    return Look(*(a + kept * (b - a) for a, b in zip(hinted, second, strict=True)))
