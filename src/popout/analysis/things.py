"""Telling the things in a subject apart: those that touch, and those that are in pieces."""

from __future__ import annotations

import copy

import cv2
import numpy as np

from popout._threads import one_blas_thread
from popout._types import Bools
from popout.analysis.picking import PhotoPicker
from popout.analysis.sorting import sort_out
from popout.analysis.state import Analysis
from popout.detectors import DEFAULT, detector
from popout.image.resample import resize, to_bytes
from popout.image.shapes import distance_from, nearest, share
from popout.matting import Matte

_SAME = 0.6
"""Two selections are of one thing if this much of either is in both."""
_HAIR = 0.08
"""How far from a thing its matte may reach, as a share of the photo."""


def things(analysis: Analysis) -> list[Bools]:
    """Return each thing's part of the subject, on the working copy. No two overlap."""
    pieces = [
        _whole(piece.box.window, piece.values > 0, analysis)
        for piece in analysis.segmentation.pieces
    ]
    window, steered = analysis.content.window, analysis.steered
    if not pieces:
        return []
    if steered and steered.selected:
        found = _merged([thing.inside for thing in steered.things])
        inside = np.any(pieces, axis=0)
        return _shared_out(pieces, [_whole(window, thing, analysis) & inside for thing in found])
    if analysis.options.saliency is not None or not analysis.detection.probability:
        return pieces
    with one_blas_thread:
        found = sort_out([piece[window].copy() for piece in pieces], _picker(analysis))
    return [_whole(window, thing, analysis) for thing in found]


def alone(analysis: Analysis, found: list[Bools], index: int) -> Analysis:
    """``analysis`` with only that part of its matte which is nearest to one of its things."""
    away = [distance_from(thing) for thing in found]
    closest = (np.argmin(away, axis=0) == index) & (away[index] < _HAIR * np.sqrt(away[0].size))
    own = resize(cv2.GaussianBlur(to_bytes(closest.astype(np.float32)), (3, 3), 0), analysis.size)
    own = cv2.addWeighted(own, 3, own, 0, -255)  # A crisp seam between things that touch.
    whole, part = analysis.matte, copy.copy(analysis)
    vars(part)["matte"] = Matte(cv2.multiply(whole.alpha, own, scale=1 / 255), whole.box)
    return part


def _whole(window: tuple[slice, slice], part: Bools, analysis: Analysis) -> Bools:
    whole = np.zeros(analysis.working_map.shape, bool)
    whole[window] = part
    return whole


def _picker(analysis: Analysis) -> PhotoPicker:
    """The small network, whatever the method. SAM is slower, and takes more clicks for parts."""
    method, findings = detector(DEFAULT), analysis.findings
    method = method.on_device(analysis.options.device or "cpu")
    return PhotoPicker(
        analysis.source, method, findings.working, findings.content, findings.detection
    )


def _merged(found: list[Bools]) -> list[Bools]:
    """``found``, each joined to the first earlier one that is of the same thing."""
    merged: list[Bools] = []
    for thing in found:
        same = (k for k, m in enumerate(merged) if max(share(m, thing), share(thing, m)) > _SAME)
        if (index := next(same, None)) is None:
            merged.append(thing)
        else:
            merged[index] = merged[index] | thing
    return merged


def _shared_out(pieces: list[Bools], cores: list[Bools]) -> list[Bools]:
    """Give each pixel of a piece to the nearest core on it. A piece with none is a thing itself."""
    owned, loose = [np.zeros_like(core) for core in cores], []
    for piece in pieces:
        owners = [k for k, core in enumerate(cores) if _has_part(core, piece)]
        if not owners:
            loose.append(piece)
            continue
        owner = nearest([cores[k] & piece for k in owners])
        for index, k in enumerate(owners):
            owned[k] |= piece & (owner == index)
    return [*filter(np.any, owned), *loose]


def _has_part(core: Bools, piece: Bools) -> bool:
    return share(piece, core) > 0.4 or share(core, piece) > 0.3
