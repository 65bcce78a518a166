"""Taking what moves against the camera for the subject, where the evidence bears that out."""

from __future__ import annotations

import cv2
import numpy as np

from popout._types import Bools, Box, Map
from popout.actions.heads import on_working
from popout.analysis import Analysis
from popout.detectors import Detector
from popout.detectors.faces import SURE
from popout.image.resample import resize, size_of
from popout.video.evidence import chances, closer_look, overlap, ramp, support

# Each pair is where trust in motion begins, and where it is full.
_LEVEL = 0.2, 0.4
"""How surely the mover moves."""
_SHARE = 0.1, 0.3
"""The mover against it and the still subject together: a hand or a passer-by is too little."""
_AGREEMENT = 0.2, 0.4
"""The overlap of the mover with what the method sees there: water or smoke has none."""

_CLOSE = 0.065
"""A face this tall, against the side of a square as large as the frame, is no bystander's."""
_CLOSER = 0.6
"""What the closer look counts for, against the first."""
_VOTE = 0.5
"""How far a pixel's own motion moves the map. It settles doubt, and overrules nothing sure."""
_STILL = 0.08, 0.25
"""The support under which a thing is scenery, and over which it belongs to the mover."""


def with_motion(
    analysis: Analysis, moving: Map, lasting: Map, method: Detector
) -> tuple[Map, float]:
    """The frame's map, drawn towards the thing that moves; and how far, in 0..1.

    ``moving`` is the evidence of motion and ``lasting`` the method's map, both small and averaged
    over time. ``method`` takes the closer look.
    """
    first = chances(analysis)
    mover, level = _main_movers(moving, lasting)
    # What the method finds only now and then is no rival.
    weights = _centrality(mover.shape)
    share = (weights * mover).sum() / ((weights * np.maximum(mover, lasting**4)).sum() + 1e-6)
    trust = float(np.interp(level, _LEVEL, (0, 1)) * np.interp(share, _SHARE, (0, 1)))
    if not trust:
        return first, 0
    outline = resize(mover.astype(np.float32), size_of(first))
    if _has_still_face(analysis, outline) or not (outline > 0.5).any():
        return first, 0
    closer, box = closer_look(analysis, outline > 0.5, method)
    trust *= float(np.interp(overlap(closer, outline), _AGREEMENT, (0, 1)))

    moves, both = resize(np.minimum(moving / level, 1), size_of(first)), _beyond(first, closer, box)
    mixed = _CLOSER * closer + (1 - _CLOSER) * first
    # Most where the two looks are in doubt or disagree, and not at all where both are sure.
    both[box.window] = (mixed + _VOTE * (2 * moves - 1) * 4 * mixed * (1 - mixed))[box.window]
    both = both.clip(0, 1)
    # Colour is left out, or still legs would part from a moving shirt.
    joined = support(analysis, both, both * moves, both * (1 - moves), hold=0.02, colour=np.inf)
    both *= ramp(np.maximum(joined, moves), _STILL)
    return first + np.float32(trust) * (both - first), trust


def _beyond(first: Map, closer: Map, box: Box) -> Map:
    """The parts of ``first`` that go on where ``box`` cuts off the closer look's subject."""
    joined = first.copy()
    joined[box.window] = closer[box.window]
    count, labels = cv2.connectedComponents((joined > 0.3).view(np.uint8))
    reached = np.zeros(count, bool)
    reached[labels[closer > 0.5]] = True
    return first * reached[labels]


def _main_movers(moving: Map, saliency: Map) -> tuple[Bools, float]:
    """The patches that move most, favouring central and salient ones; and how surely they do."""
    telling = moving * _centrality(moving.shape) * (1 + saliency)
    peak = cv2.GaussianBlur(telling, (0, 0), 3).argmax()
    level = float(cv2.GaussianBlur(moving, (0, 0), 3).flat[peak])
    labels = cv2.connectedComponents((moving > level / 2).view(np.uint8))[1]
    masses = np.bincount(labels.ravel(), (telling * telling).ravel())
    masses[0] = 0
    return (masses > 0.3 * masses.max())[labels], level


def _centrality(shape: tuple[int, ...]) -> Map:
    rows, columns = (np.exp(-(np.linspace(-1, 1, n, dtype=np.float32) ** 2)) for n in shape)
    return np.outer(rows, columns)


def _has_still_face(analysis: Analysis, mover: Map) -> bool:
    """Whether someone close and salient is not the mover, as when traffic passes a speaker."""
    least = _CLOSE * np.sqrt(np.prod(analysis.size, dtype=float))
    close = (box for box, score in analysis.faces if score >= SURE and box.size[1] >= least)
    windows = (on_working(analysis, box).window for box in close)
    return any(mover[w].mean() < 0.2 and analysis.working_map[w].mean() > 0.2 for w in windows)
