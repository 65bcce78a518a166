"""Telling where one shot ends and the next begins."""

from __future__ import annotations

import collections

import cv2
import numpy as np

from popout._types import Pixels
from popout.video.flow import Flow, small_copy

AREA = 8_000
"""The pixels that frames are compared on."""
_LEAP, _LEAST = 1.5, 4.0
"""A cut changes the picture this many times as much as recent frames did, and so much more."""
_UNEXPLAINED = 0.9
"""What flow leaves unmatched, against the fine detail, is about 0.3 in a shot and 2 at a cut."""


class CutDetector:
    """A cut is a sudden change that neither motion nor a change of light explains."""

    def __init__(self) -> None:
        self._last: Pixels | None = None
        self._changes: collections.deque[float] = collections.deque([0], maxlen=3)

    def starts_shot(self, rgb: Pixels) -> bool:
        """Whether this frame, reduced to :data:`AREA`, starts a shot. Give every frame in turn."""
        last, self._last = self._last, rgb
        if last is None:
            return True
        change = _difference(last, rgb)
        if change > _LEAP * max(self._changes) + _LEAST and _unrelated(last, rgb):
            return True
        self._changes.append(change)
        return False


def _difference(first: Pixels, second: Pixels) -> float:
    return cv2.norm(first, second, cv2.NORM_L1) / first.size


def _unrelated(before: Pixels, after: Pixels) -> bool:
    here, there = small_copy(after), small_copy(before)
    plain = Flow(here, there).mismatch.mean()
    relit = Flow(here, _lit_like(there, here)).mismatch.mean()
    detail = _difference(here, cv2.blur(here, (9, 9)))
    return bool(min(plain, relit) > _UNEXPLAINED * detail + 1)


def _lit_like(picture: Pixels, other: Pixels) -> Pixels:
    gain = np.clip((other.std() + 1) / (picture.std() + 1), 0.5, 2)
    return ((picture - picture.mean()) * gain + other.mean()).clip(0, 255).astype(np.uint8)
