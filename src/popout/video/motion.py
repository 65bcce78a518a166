"""What moves against the camera."""

from __future__ import annotations

import cv2
import numpy as np

from popout._types import Map
from popout.image.resample import magnitude
from popout.video.flow import Flow, difference
from popout.video.looks import Look

_GRID = 8
"""The spacing of the points that the camera is fitted to."""
_GAIN = 3.0
"""Levels by which flow must match better than the camera does, to count in full."""
_NOISE = 0.3
"""Pixels by which flow errs even on a still scene."""


def movement(look: Look, saliency: Map) -> Map:
    """How surely each pixel of the small copy moves by itself. ``saliency`` has that size too.

    It is measured against the background's own unrest, so water, leaves and parallax make all
    motion count for less. What is covered or uncovered seems to move in one direction of time
    only, so the lesser of the two is taken.
    """
    flows = look.adjacent or [flow for flow in (look.back, look.forth) if flow]
    found = [_against_camera(flow, saliency) for flow in flows]
    return np.min(found, axis=0) if found else np.zeros_like(saliency)


def _against_camera(flow: Flow, saliency: Map) -> Map:
    height, width = flow.shifts.shape[:2]
    grid = np.s_[_GRID // 2 :: _GRID, _GRID // 2 :: _GRID]
    behind = saliency[grid] < 0.2
    places = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)
    moved, camera = places + flow.shifts, None
    if behind.mean() > 0.25:
        camera = cv2.findHomography(places[grid][behind], moved[grid][behind], cv2.LMEDS)[0]
    if camera is None:
        return np.zeros((height, width), np.float32)
    expected = cv2.perspectiveTransform(places, camera)
    speed = magnitude(*cv2.split(moved - expected))
    unrest = _NOISE + 2 * float(np.percentile(speed[grid][behind], 75))
    squared = np.minimum(speed / unrest, 1e3) ** 2
    # On a blank wall flow is arbitrary, but the camera's motion explains the pixels as well.
    still = cv2.remap(flow.there, expected, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    gain = cv2.subtract(difference(flow.here, still), flow.mismatch, dtype=cv2.CV_32F)
    seen = cv2.inRange(expected, (0, 0), (width - 1, height - 1)) > 0
    return squared / (1 + squared) * (cv2.blur(gain * seen, (7, 7)) / _GAIN).clip(0, 1)
