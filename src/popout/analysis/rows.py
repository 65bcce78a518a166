"""Counting like things that stand in a row, by how their picture repeats."""

from __future__ import annotations

import itertools

import cv2
import numpy as np

from popout._types import Bools, Floats, Pixels
from popout.detectors.picking import corners_of
from popout.image.resample import resize

_HEIGHT = 32
_NARROWEST, _WIDEST = 10, 40
"""One thing's width, at that height. Finer repeats are a pattern, such as stripes or keys."""
_LIKE, _SWING = 0.2, 0.4
"""The correlation at some repeat, and how far it must have risen since it was lowest."""
_BLOCK = 0.87
"""Things in a row fill less than this of their boxes. Doors, cushions and panels fill more."""


def boxes_in_row(rgb: Pixels, region: Bools) -> list[Floats]:
    """The corners of an equal share of ``region`` for each of its things; none if it is no row."""
    (left, top), (right, bottom) = corners_of(region)
    edges = itertools.pairwise(np.linspace(left, right, count_in_row(rgb, region) + 1))
    return [np.array([[start, top], [stop, bottom]]) for start, stop in edges]


def stands_in_row(found: Bools, height: float) -> bool:
    """Whether what such a box picked is a thing, in a row of this ``height``."""
    _, _, across, down = cv2.boundingRect(found.view(np.uint8))
    return 0 < int(found.sum()) <= _BLOCK * across * down and down >= 0.7 * height


def count_in_row(rgb: Pixels, region: Bools) -> int:
    """How many times ``region`` repeats itself across, if three or more; else 0."""
    left, top, width, height = cv2.boundingRect(region.view(np.uint8))
    across, window = round(_HEIGHT * width / height), np.s_[top : top + height, left : left + width]
    shifts = range(1, min(_WIDEST, int(across / 2.5)) + 2)
    if len(shifts) <= _NARROWEST or height < _HEIGHT:
        return 0
    weights = resize(region[window].astype(np.float32), (across, _HEIGHT))[..., None]
    lab = cv2.cvtColor(resize(rgb[window], (across, _HEIGHT)), cv2.COLOR_RGB2Lab)
    lab = cv2.GaussianBlur(lab.astype(np.float32), (0, 0), 1)
    means = (lab * weights).sum(axis=1, keepdims=True) / (weights.sum(axis=1, keepdims=True) + 1e-3)
    detail = (lab - means) * weights
    pairs = ((detail[:, shift:], detail[:, :-shift]) for shift in shifts)
    alike = np.array(
        [(a * b).sum() / (np.sqrt((a * a).sum() * (b * b).sum()) + 1) for a, b in pairs]
    )
    swing = alike - np.minimum.accumulate(alike)
    if not ((alike > _LIKE) & (swing > _SWING)).any():
        return 0
    # Unevenly spaced things may match best two apart, so the first clear peak counts.
    peaks = (swing[:-1] > swing.max() / 2) & (alike[:-1] >= alike[1:])
    shift = 1 + int(peaks.argmax())
    return round(across / shift) if shift >= _NARROWEST else 0
