"""Following the thing that hints on the first frame mark, to the end of its shot."""

from __future__ import annotations

import numpy as np

from popout._types import Map
from popout.analysis import Analysis
from popout.image.resample import resize, size_of
from popout.video.evidence import chances, closer_look, overlap, ramp, support
from popout.video.flow import Flow
from popout.video.motion import Motion, scenery

_AGREEMENT = 0.3, 0.7
"""The overlaps with the last mask between which the method's outline takes over from that."""
_MOVES = 0.3, 0.5
"""The mean motion on the thing between which still pixels cease to be part of it."""


class Follower:
    """Starts from the first frame's analysis ``before`` the hints, and ``after`` them.

    The subject after them is followed. If they only exclude, what they took away is followed
    instead, and taken from whatever stands out later.
    """

    def __init__(self, before: Analysis, after: Analysis) -> None:
        self.subtracts = all(hint.kind == "exclude" for hint in after.hints)
        kept = chances(after)
        dropped = (chances(before) - kept).clip(min=0)
        self._thing: Map = dropped if self.subtracts else kept
        self._others: Map = kept if self.subtracts else dropped

    def advance(self, analysis: Analysis, back: Flow, motion: Motion) -> Map:
        """The thing's map in the next frame, from the method's ``analysis`` of that."""
        expected, others = back.fetch(self._thing), back.fetch(self._others)
        first = chances(analysis)
        if not (expected > 0.5).any():  # It has left.
            self._thing = np.zeros_like(first)
            return self._thing
        focus = _focus(expected, motion)
        closer, _ = closer_look(analysis, expected > 0.5, analysis.options.detector, focus)
        things = np.maximum(closer, expected)
        # What is new goes to the thing or to the others, whichever it is more closely joined to.
        ours = ramp(support(analysis, things, expected, others, hold=0.3, colour=10), (0.3, 0.6))
        drawn = closer * np.maximum(ours, expected) * (1 - others * (1 - ours))
        trust = 0.8 * float(np.interp(overlap(drawn, expected), _AGREEMENT, (0, 1)))
        # Sharpened, since each fetch blurs it.
        self._thing = ramp(trust * drawn + (1 - trust) * expected, (0.1, 0.9))
        self._others = np.maximum(first * (1 - ours), 0.9 * others) * (1 - self._thing)
        return self._thing


def _focus(thing: Map, motion: Motion) -> Map | None:
    """0 on the scenery around a thing that moves, which would otherwise stick to it."""
    inside = resize(thing, size_of(motion.moving)) > 0.5
    level = float(motion.moving[inside].mean()) if inside.any() else 0
    if level <= _MOVES[0]:
        return None
    still = scenery(inside & (motion.moving > level / 2), motion)
    return resize(1 - still * np.float32(np.interp(level, _MOVES, (0, 1))), size_of(thing))
