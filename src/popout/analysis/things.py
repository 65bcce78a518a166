"""Telling the things in a subject apart: those that touch, and those that are in pieces."""

from __future__ import annotations

import copy
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from popout._threads import one_blas_thread
from popout._types import Bools
from popout.analysis.picking import PhotoPicker
from popout.analysis.state import Analysis
from popout.detectors import DEFAULT, detector
from popout.detectors.picking import Picker, Prompt, dotted
from popout.image.resample import resize, size_of, to_bytes
from popout.image.shapes import distance_from, grown, innermost, joined_to, share, shrunk
from popout.matting import Matte

_MOST_CLICKS = 10
_LEAST_SHARE = 0.08
"""Of a connected piece: a smaller part of it is no thing of its own."""
_SHARED = 0.3
"""Two answers are of one thing if this much of the smaller is in both."""
_CONTACT = 0.25
"""So are two that meet along this much of the smaller one's outline."""
_LIMB = 0.3
"""Against another on the same piece: a smaller thing without a face is only a part of that."""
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
    inside = np.any(pieces, axis=0)
    if steered and steered.selected:
        found = _merged([thing.inside for thing in steered.things], _is_mostly_shared)
    elif analysis.options.saliency is None and analysis.detection.probability:
        picker = _picker(analysis)
        with one_blas_thread:
            found = _clicked(picker, [piece[window] for piece in pieces])
        faces = dotted((picker.faces,), analysis.content.size)
        found = _merged([thing & inside[window] for thing in found], partial(_is_one, faces))
        found = [t for t in found if (t & faces).any() or not _is_limb(t, found, inside[window])]
    else:
        return pieces
    cores = [_whole(window, thing, analysis) & inside for thing in found]
    return _shared_out(pieces, cores)


def alone(analysis: Analysis, found: list[Bools], index: int) -> Analysis:
    """``analysis`` with only that part of its matte which is nearest to one of its things."""
    away = [distance_from(thing) for thing in found]
    nearest = (np.argmin(away, axis=0) == index) & (away[index] < _HAIR * np.sqrt(away[0].size))
    own = resize(cv2.GaussianBlur(to_bytes(nearest.astype(np.float32)), (3, 3), 0), analysis.size)
    own = cv2.addWeighted(own, 3, own, 0, -255)  # A crisp seam between things that touch.
    whole, part = analysis.matte, copy.copy(analysis)
    vars(part)["matte"] = Matte(cv2.multiply(whole.alpha, own, scale=1 / 255), whole.box)
    return part


def _whole(window: tuple[slice, slice], part: Bools, analysis: Analysis) -> Bools:
    whole = np.zeros(analysis.working_map.shape, bool)
    whole[window] = part
    return whole


def _picker(analysis: Analysis) -> PhotoPicker:
    """The small network, whatever the method: it is quick, and takes a click for a whole thing."""
    method, findings = detector(DEFAULT), analysis.findings
    method = method.on_device(analysis.options.device or "cpu")
    return PhotoPicker(
        analysis.source, method, findings.working, findings.content, findings.detection
    )


def _clicked(picker: Picker, pieces: list[Bools]) -> list[Bools]:
    """Click in the middle of what no answer covers yet, until little is left."""
    found: list[Bools] = []
    covered, clicks = np.zeros_like(pieces[0]), 0
    for piece in sorted(pieces, key=np.count_nonzero, reverse=True):
        while clicks < _MOST_CLICKS and (left := piece & ~covered).any():
            part = np.zeros_like(left)
            x, y = innermost(left)
            part[y, x] = True
            part = joined_to(left, part)
            if share(piece, grown(shrunk(part, 2), 2)) < _LEAST_SHARE:
                break
            place = (np.array([[x, y]]) + 0.5) / size_of(piece)
            thing, clicks = picker.pick(Prompt((place,))) > 0, clicks + 1
            if thing[y, x] and share(piece, thing) >= _LEAST_SHARE:
                found.append(thing)
                covered |= grown(thing, 2)
            else:
                covered |= part
    return found


def _merged(found: list[Bools], is_one: Callable[[Bools, Bools], bool]) -> list[Bools]:
    """``found``, with those joined that are one thing."""
    merged: list[Bools] = []
    for thing in filter(np.any, found):
        same = [is_one(thing, other) for other in merged]
        # A thing that bridges several others joins only the first, or they would all be one.
        same = [one and not any(same[:k]) for k, one in enumerate(same)]
        thing = np.any([thing, *(m for m, one in zip(merged, same, strict=True) if one)], axis=0)
        merged = [m for m, one in zip(merged, same, strict=True) if not one] + [thing]
    return merged


def _is_mostly_shared(first: Bools, second: Bools) -> bool:
    return max(share(first, second), share(second, first)) > 0.6


def _is_one(faces: Bools, first: Bools, second: Bools) -> bool:
    if (faces & first & ~second).any() and (faces & second & ~first).any():
        return False
    small, large = sorted((first, second), key=np.count_nonzero)
    outline = small & ~shrunk(small, 1)
    return share(small, large) > _SHARED or share(outline, grown(large, 2)) > _CONTACT


def _is_limb(thing: Bools, found: list[Bools], inside: Bools) -> bool:
    piece = joined_to(inside, thing)
    return share(piece, thing) < _LIMB * max(share(piece, other) for other in found)


def _shared_out(pieces: list[Bools], cores: list[Bools]) -> list[Bools]:
    """Give each pixel of a piece to the nearest core on it. A piece with none is a thing itself."""
    owned, loose = [np.zeros_like(core) for core in cores], []
    for piece in pieces:
        owners = [k for k, core in enumerate(cores) if _has_part(core, piece)]
        if not owners:
            loose.append(piece)
            continue
        away = [distance_from(cores[k] & piece) for k in owners]
        nearest = np.argmin(away, axis=0)
        for index, k in enumerate(owners):
            owned[k] |= piece & (nearest == index)
    return [*filter(np.any, owned), *loose]


def _has_part(core: Bools, piece: Bools) -> bool:
    return share(piece, core) > 0.4 or share(core, piece) > 0.3
