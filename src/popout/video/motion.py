"""What moves against the camera, where to, and whether the camera goes with it."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from popout._types import Bools, Floats, Map
from popout.image.resample import magnitude
from popout.video.evidence import ramp
from popout.video.flow import Flow, difference
from popout.video.looks import Look

_GRID = 8
"""The spacing of the points that the camera is fitted to."""
_GAIN = 3.0
"""Levels by which flow must match better than the camera does, to count in full."""
_NOISE = 0.3
"""Pixels by which flow errs even on a still scene."""
_SLOW, _MARGIN = (0.15, 0.35), 4
"""No scenery has this share of a mover's motion, or lies so many pixels from it."""


class Motion(NamedTuple):
    """Planes of a small copy. Speeds are in pixels a second, and weighted by ``moving``.

    They have signs, so that a mean over time cancels a wave of the hand or a shake of the camera.
    """

    moving: Map
    """How surely each pixel moves by itself."""
    astray: Map
    """The same by its flow alone, so that the plain parts of a mover count too."""
    right: Floats
    down: Floats
    pursuit: Floats
    """How much of its speed the camera keeps up with."""


def movement(look: Look, saliency: Map) -> Motion:
    """The motion in a look. ``saliency`` has the size of its small copy.

    It is measured against the background's own unrest, so water, leaves and parallax make all
    motion count for less. What is covered or uncovered seems to move in one direction of time
    only, so the lesser of the two is taken.
    """
    found = [_against_camera(flow, seconds, saliency) for flow, seconds in look.steps]
    if not found or None in found:
        return Motion(*np.zeros((5, *saliency.shape), np.float32))
    sure, astray, *speeds = zip(*filter(None, found), strict=True)
    moving = np.min(sure, axis=0)
    weighted = (moving * np.mean(each, axis=0) for each in speeds)
    return Motion(moving, np.min(astray, axis=0), *weighted)


def scenery(patch: Bools, motion: Motion) -> Map:
    """1 on what is surely still; 0 on a mover's ``patch``, its plain parts and its slow limbs."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (13, 13))
    closed = cv2.morphologyEx(patch.view(np.uint8), cv2.MORPH_CLOSE, disc)
    away = cv2.distanceTransform(1 - closed, cv2.DIST_L2, 3)
    still = 1 - ramp(motion.astray / motion.astray[patch].mean(), _SLOW)
    return np.minimum(away / _MARGIN, still)


def _against_camera(flow: Flow, seconds: float, saliency: Map) -> Motion | None:
    """The motion over one step, with speeds not yet weighted; None if no background shows."""
    height, width = flow.shifts.shape[:2]
    grid = np.s_[_GRID // 2 :: _GRID, _GRID // 2 :: _GRID]
    behind = saliency[grid] < 0.2
    if behind.mean() <= 0.25:
        return None
    places = cv2.merge(np.meshgrid(*(np.arange(n, dtype=np.float32) for n in (width, height))))
    moved = places + flow.shifts
    camera = cv2.findHomography(places[grid][behind], moved[grid][behind], cv2.LMEDS)[0]
    if camera is None:
        return None
    expected = cv2.perspectiveTransform(places, camera)
    (right, down), (pan, tilt) = cv2.split(moved - expected), cv2.split(places - expected)
    speed = magnitude(right, down)
    unrest = _NOISE + 2 * float(np.percentile(speed[grid][behind], 75))
    squared = np.minimum(speed / unrest, 1e3) ** 2
    # On a blank wall flow is arbitrary, but the camera's motion explains the pixels as well.
    still = cv2.remap(flow.there, expected, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    gain = cv2.subtract(difference(flow.here, still), flow.mismatch, dtype=cv2.CV_32F)
    seen = cv2.inRange(expected, (0, 0), (width - 1, height - 1)) > 0
    astray = squared / (1 + squared)
    moving = astray * (cv2.blur(gain * seen, (7, 7)) / _GAIN).clip(0, 1)
    pursuit = ((pan * right + tilt * down) / (speed + 1e-6)).clip(-speed, speed)
    return Motion(moving, astray, right / seconds, down / seconds, pursuit / abs(seconds))
