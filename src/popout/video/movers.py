"""Taking what moves against the camera for the subject, where the evidence bears that out."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from popout._types import Bools, Box, Map
from popout.actions.heads import on_working
from popout.analysis import Analysis
from popout.detectors import Detector
from popout.detectors.faces import SURE
from popout.image.resample import resize, size_of
from popout.video.evidence import chances, closer_look, overlap, ramp, support
from popout.video.motion import Motion, scenery

# Each pair is where something begins to count, and where it counts in full. A side is that of a
# square as large as the frame.
_LEVEL = 0.2, 0.4
"""How surely the mover moves."""
_PLAIN = 0.4, 0.6
"""Likewise, for motion to need no second witness."""
_PURSUIT = 0.05, 0.12
"""Sides a second at which the camera goes with it. A hand-held one drifts by less."""
_EDGE = 0.27, 0.37
"""How far from the middle it lies, to be a logo, a caption or a bonnet that the camera carries."""
_TRAVEL = 0.4, 0.8
"""Its own lengths a second, by which it gets anywhere."""
_SHARE, _TRAVELLERS_SHARE = (0.1, 0.3), (0.06, 0.16)
"""The mover against it and the still subject together: a hand or a passer-by is too little."""
_AGREEMENT = 0.2, 0.4
"""The overlap of the mover with what the method sees there: water or smoke has none."""
_CLOSE, _ASIDE = (0.05, 0.08), (0.2, 0.28)
"""A speaker's face is so many sides tall. A bystander's is so many widths from the middle."""

_CLOSER = 0.6
"""What the closer look counts for, against the first."""
_VOTE = 0.3
"""How far a pixel's own motion moves the map. It settles doubt, and overrules nothing sure."""
_STILL = 0.08, 0.25
"""The support under which a thing is scenery, and over which it belongs to the mover."""
_CORE = 0.6, 0.95
"""Flow spills past an edge, so only this share of the mover's motion is surely on it."""


class Mover(NamedTuple):
    """What moves most in a small copy. The numbers are in 0..1."""

    patch: Bools
    level: float
    """How surely it moves."""
    followed: float
    """How surely the camera follows it."""
    whole: float
    """How surely it is a thing of its own that gets somewhere, and no limb of a still one."""


def with_motion(
    analysis: Analysis, motion: Motion, lasting: Map, method: Detector
) -> tuple[Map, float]:
    """The frame's map, drawn towards the thing that moves; and how far, in 0..1.

    ``lasting`` is the method's map. It and ``motion`` are small, and averaged over time.
    ``method`` takes the closer look.
    """
    first, mover = chances(analysis), _main_mover(motion, lasting)
    trust = _claim(mover, lasting)
    outline = resize(mover.patch.astype(np.float32), size_of(first))
    if trust and mover.followed < 1:
        trust *= 1 - (1 - mover.followed) * _still_speaker(analysis, outline)
    if not trust or not (outline > 0.5).any():
        return first, 0
    focus = resize(1 - np.float32(mover.whole) * scenery(mover.patch, motion), size_of(first))
    moves = focus * resize(np.minimum(motion.moving / mover.level, 1), size_of(first))
    closer, box = closer_look(analysis, outline > 0.5, method, focus)
    agreement = _ramp(overlap(closer, outline), _AGREEMENT)
    both = _combined(first, closer, box, moves)
    # The method can miss what is small or blurred. If the camera follows it, motion draws it.
    if unseen := (1 - agreement) * mover.followed * _ramp(mover.level, _PLAIN):
        drawn = ramp(cv2.GaussianBlur(moves * outline, (0, 0), 2), _CORE)
        both += np.float32(unseen / (agreement + unseen)) * (drawn - both)
    trust *= agreement + unseen
    # Colour is left out, or still legs would part from a moving shirt.
    joined = support(analysis, both, both * moves, both * (1 - moves), hold=0.02, colour=np.inf)
    both *= ramp(np.maximum(joined, moves), _STILL)
    return first + np.float32(trust) * (both - first), trust


def _ramp(value: float, ends: tuple[float, float]) -> float:
    return float(np.interp(value, ends, (0, 1)))


def _main_mover(motion: Motion, saliency: Map) -> Mover:
    """The patches that move most, favouring central, salient and followed ones."""
    moving, side = motion.moving, math.sqrt(saliency.size)
    # What passes close before a panning camera has a pursuit below 0.
    pursued = (motion.pursuit / (_PURSUIT[1] * side)).clip(-moving, moving)
    telling = (moving + pursued / 2) * _centrality(moving.shape) * (1 + saliency)
    peak = cv2.GaussianBlur(telling, (0, 0), 3).argmax()
    level = float(cv2.GaussianBlur(moving, (0, 0), 3).flat[peak])
    labels = cv2.connectedComponents((moving > level / 2).view(np.uint8))[1]
    masses = np.bincount(labels.ravel(), (telling * telling).ravel())
    masses[0] = 0
    patch = (masses > 0.3 * masses.max())[labels]
    weight, _, right, down, pursuit = (float(plane[patch].sum()) for plane in motion)
    if not weight:
        return Mover(patch, 0, 0, 0)
    aside = np.abs(np.argwhere(patch).mean(axis=0) / patch.shape - 0.5).max()
    framed = 1 - _ramp(aside, _EDGE)
    followed = framed * _ramp(pursuit / weight / side, _PURSUIT)
    travel = math.hypot(right, down) / weight / math.sqrt(np.count_nonzero(patch))
    return Mover(patch, level, followed, max(followed, framed * _ramp(travel, _TRAVEL)))


def _claim(mover: Mover, lasting: Map) -> float:
    """0..1: the mover's claim against what stands out and is still."""
    weights, patch = _centrality(lasting.shape), mover.patch
    # What the method finds only now and then is no rival.
    share = (weights * patch).sum() / ((weights * np.maximum(patch, lasting**4)).sum() + 1e-6)
    large = max(_ramp(share, _SHARE), mover.whole * _ramp(share, _TRAVELLERS_SHARE))
    return _ramp(mover.level, _LEVEL) * max(large, mover.followed)


def _still_speaker(analysis: Analysis, mover: Map) -> float:
    """0..1: whether someone close and salient is not the mover, as when traffic passes behind."""
    side, most = math.sqrt(math.prod(analysis.size)), 0.0
    for box, score in analysis.faces:
        window = on_working(analysis, box).window
        if score >= SURE and mover[window].mean() < 0.2 < analysis.working_map[window].mean():
            aside = abs((box.left + box.right) / 2 / analysis.size[0] - 0.5)
            most = max(most, _ramp(box.size[1] / side, _CLOSE) * (1 - _ramp(aside, _ASIDE)))
    return most


def _combined(first: Map, closer: Map, box: Box, moves: Map) -> Map:
    """Both looks within ``box``, and beyond it the parts of ``first`` that go on from there."""
    joined = first.copy()
    joined[box.window] = closer[box.window]
    count, labels = cv2.connectedComponents((joined > 0.3).view(np.uint8))
    reached = np.zeros(count, bool)
    reached[labels[closer > 0.5]] = True
    both, mixed = first * reached[labels], _CLOSER * closer + (1 - _CLOSER) * first
    # Most where the two looks are in doubt or disagree, and not at all where both are sure.
    both[box.window] = (mixed + _VOTE * (2 * moves - 1) * 4 * mixed * (1 - mixed))[box.window]
    return both.clip(0, 1)


def _centrality(shape: tuple[int, ...]) -> Map:
    rows, columns = (np.exp(-(np.linspace(-1, 1, n, dtype=np.float32) ** 2)) for n in shape)
    return np.outer(rows, columns)
