"""Shadows drawn from a cut-out's outline. Lengths are shares of a unit near the subject's size."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from popout._types import Array, Bools, Box, Bytes, Floats, Ints, Map
from popout.actions.placing import Room
from popout.image.resample import from_bytes, resize, size_of

_FINEST_UNIT = 600
"""A shadow is soft, so it is drawn with at most this many pixels to the unit, and enlarged."""

_DROP_OFFSET, _DROP_BLUR, _DROP_OPACITY = (0.008, 0.016), 0.014, 0.4
_STEEPEST_GROUND = 0.6
"""An outline that rises faster than this is the subject's side, and not its base in perspective."""
_RECEDING = 0.2


class Shadow(NamedTuple):
    """How much light is lost, 0..1, at any resolution; and the box that this covers."""

    darkness: Map
    box: Box


class _Pool(NamedTuple):
    """One layer of a contact shadow: a band along the ground, blurred."""

    height: float
    """What is this far above the ground casts about a third as much."""
    depth: float
    """How far the band comes forward."""
    blur: tuple[float, float]
    opacity: float


_POOLS = (
    _Pool(0.006, 0.002, (0.004, 0.002), 0.6),
    _Pool(0.03, 0.005, (0.011, 0.006), 0.4),
    _Pool(0.16, 0.01, (0.02, 0.012), 0.3),
)


def reach(kind: str, unit: float) -> Room:
    """How far beyond the subject's box a shadow can be seen, whatever the subject's shape."""
    if kind == "drop":
        (right, down), blur = _DROP_OFFSET, 3 * _DROP_BLUR
        shares = blur - right, blur - down, blur + right, blur + down
    else:
        widest = _POOLS[-1]
        across, down = 3 * widest.blur[0], 3 * widest.blur[1] + widest.depth
        shares = across, 0, across, down
    return Room(*(math.ceil(share * unit) for share in shares))


def cast(kind: str, alpha: Bytes, place: Box, unit: float) -> Shadow:
    """The ``"drop"`` or ``"contact"`` shadow of a subject whose ``alpha`` fills ``place``."""
    room, scale = reach(kind, unit), min(1, _FINEST_UNIT / unit)
    left, top, right, bottom = (round(scale * side) for side in room)
    width, height = (max(1, round(scale * side)) for side in place.size)
    shape = np.pad(from_bytes(resize(alpha, (width, height))), ((top, bottom), (left, right)))
    draw = _drop if kind == "drop" else _contact
    return Shadow(draw(shape, unit * scale), room.around(place))


def _drop(shape: Map, unit: float) -> Map:
    shift = np.column_stack([np.eye(2), np.multiply(_DROP_OFFSET, unit)])
    moved = cv2.warpAffine(shape, shift, size_of(shape))
    return _DROP_OPACITY * _blurred(moved, _DROP_BLUR * unit, _DROP_BLUR * unit)


def _contact(shape: Map, unit: float) -> Map:
    """Dark and tight where the subject touches the ground, wide and faint under what overhangs."""
    solid, light = shape > shape.max() / 2, np.ones_like(shape)
    columns = np.flatnonzero(solid.any(axis=0))
    if not len(columns):
        return 1 - light
    underside = len(solid) - solid[::-1, columns].argmax(axis=0)
    ground, between = _ground(columns, underside)
    below, gap = np.arange(len(solid))[:, None] + 0.5 - ground, np.abs(ground - underside)
    top = solid.any(axis=1).argmax()
    for pool in _POOLS:
        band, forward = np.zeros_like(shape), pool.depth * unit
        # It goes back under the subject, as between a car's wheels, but never shows above it.
        back = 2.5 * forward + np.minimum(gap, 0.5 * pool.height * unit)
        back = np.minimum(back, ground - top - 3 * pool.blur[1] * unit).clip(min=0)
        inside = (forward - below + 0.5).clip(0, 1) * (below + back + 0.5).clip(0, 1)
        band[:, columns] = inside * np.exp(-gap / (np.where(between, 1, 0.35) * pool.height * unit))
        light *= 1 - pool.opacity * _blurred(band, *np.multiply(pool.blur, unit))
    light[: top + 1] = 1  # Beside a very flat subject, the blur would reach the canvas's top.
    return 1 - light


def _ground(columns: Ints, underside: Ints) -> tuple[Floats, Bools]:
    """Each column's row of ground, and whether it is between two points that stand on it.

    The ground is the outline's convex hull, where that is near level. So a box seen from a corner
    stands on both its edges, and a person on both feet. Further out, it recedes gently.
    """
    points = np.column_stack([columns, underside]).astype(np.int32)
    lid = np.array([[columns[0], -1], [columns[-1], -1]], np.int32)
    hull = cv2.convexHull(np.concatenate([points, lid]))[:, 0]
    xs, ys = np.unique(hull[hull[:, 1] >= 0], axis=0).T
    level = np.abs(np.diff(ys)) <= _STEEPEST_GROUND * np.diff(xs)
    standing = np.r_[level, False] | np.r_[False, level] | (ys == ys.max())
    xs, ys = xs[standing], ys[standing]
    beyond = np.abs(columns - columns.clip(xs[0], xs[-1]))
    return np.interp(columns, xs, ys) - _RECEDING * beyond, beyond == 0


def _blurred(values: Map, across: float, down: float) -> Map:
    return cv2.GaussianBlur(values, (0, 0), across, sigmaY=down, borderType=cv2.BORDER_CONSTANT)


def faded_at_edges(darkness: Array, width: float) -> Array:
    """A shadow that runs out over ``width`` pixels, where it would end in a straight cut."""
    for axis, length in enumerate(darkness.shape):
        steps = np.arange(length, dtype=np.float32)
        ramp = (np.minimum(steps, steps[::-1]) / max(width, 1)).clip(max=1)
        darkness = darkness * np.expand_dims(ramp * ramp * (3 - 2 * ramp), 1 - axis)
    return darkness
