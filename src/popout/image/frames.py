"""Finding the picture inside letterbox bars or a frame, or the object on a plain backdrop."""

from __future__ import annotations

import cv2
import numpy as np

from popout._types import Array, Box, Floats, Pixels

_FRAME_BAND = 30
_SMALLEST = 8
_FLAT = 12
"""How far a bar's pixels may stray from its colour: JPEG noise, mostly."""


def _from_each_side(array: Array) -> tuple[Array, ...]:
    """Views whose first row is the left, top, right and bottom side."""
    return array.swapaxes(0, 1), array, array.swapaxes(0, 1)[::-1], array[::-1]


def _inside(rgb: Pixels, depths: list[int]) -> Box:
    """What is left within ``depths``, unless that is so plain that it must be an object."""
    height, width = rgb.shape[:2]
    inner = Box(depths[0], depths[1], width - depths[2], height - depths[3])
    if any(depths) and min(inner.size) >= _SMALLEST:
        sample = rgb[inner.window][2:-2:2, 2:-2:2]
        if np.abs(sample - np.median(sample[::4, ::4], axis=(0, 1))).max() > 2 * _FLAT:
            return inner
    return Box(0, 0, width, height)


def is_flat(rgb: Pixels) -> bool:
    """Whether the picture is one colour, give or take rounding."""
    return all(np.ptp(part[..., c]) <= 2 for part in (rgb[::16, ::16], rgb) for c in range(3))


def has_plain_border(rgb: Pixels) -> bool:
    """Whether all the border is one colour."""
    corner = rgb[0, 0].astype(np.int16)
    return all(np.abs(side[0] - corner).max() <= _FLAT for side in _from_each_side(rgb))


def on_plain_backdrop(rgb: Pixels) -> Array | None:
    """bool (H, W): what differs clearly from the border, if all the border is one colour."""
    if not has_plain_border(rgb):
        return None
    return np.abs(rgb - rgb[0, 0].astype(np.int16)).max(axis=2) > 4 * _FLAT


def border_colour(rgb: Pixels) -> tuple[Floats, float]:
    """The border's median colour, and how much of the border has it."""
    border = np.concatenate([side[0, ::4] for side in _from_each_side(rgb)]).astype(np.int16)
    colour = np.median(border, axis=0)
    return colour, float(np.mean(np.abs(border - colour).max(axis=1) <= _FLAT / 2))


def _bar(lines: Pixels, share: float) -> int:
    """The depth of a flat band that ends in an edge along ``share`` of its length, else 0."""
    lines, colour = lines[:, :: max(1, lines.shape[1] // 64)], lines[0, 0].astype(np.int16)
    if np.abs(lines[0] - colour).max() > _FLAT:
        return 0
    off = (np.abs(lines[: len(lines) // 2] - colour).max(axis=2) > _FLAT).mean(axis=1)
    depth = int(np.argmax(off > 0.02))
    edge = np.flatnonzero(off[depth : depth + 4] >= share)  # Ringing may come just before it.
    return depth + int(edge[0]) if depth and len(edge) else 0


def _bars(rgb: Pixels, share: float) -> list[int]:
    sides, depths = _from_each_side(rgb), [0, 0, 0, 0]
    for first in (0, 1):
        if (near := _bar(sides[first], share)) and (far := _bar(sides[first + 2], share)):
            depths[first], depths[first + 2] = near, far
    return depths


def inside_bars(rgb: Pixels) -> Box:
    """The part between flat bars on opposite sides, whose edges span nearly the whole side."""
    depths = left, top, right, bottom = _bars(rgb, 0.9)
    even = all(depths) and abs(left - right) <= 2 and abs(top - bottom) <= 2
    if any(depths) and not even and has_plain_border(rgb):  # A box on a backdrop, and no mat.
        depths = [0] * 4
    return _inside(rgb, depths)


def inside_frame(rgb: Pixels) -> Box:
    """The part inside a frame, by the rule in the ranking authors' code, or inside a plain mat.

    A frame is a line among the outer 30 that is over 60% Canny edge, on at least two sides. A
    side without such a line loses as much as the deepest one found.
    """
    if min(rgb.shape[:2]) < _SMALLEST:
        return _inside(rgb, [0] * 4)
    band, lines = min(_FRAME_BAND, min(rgb.shape[:2]) // 6), list[int]()
    for side in _from_each_side(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)):
        if lines == [0, 0, 0]:  # One side alone makes no frame.
            lines.append(0)
            break
        edges = cv2.Canny(np.ascontiguousarray(side[: band + 1]), 40, 100)
        # Noise tips a sharp step to one line or the next; texture has edges, but short ones.
        edges = cv2.erode(edges[:-1] | edges[1:], np.ones((1, 9), np.uint8))
        found = np.flatnonzero(edges.sum(axis=1, dtype=np.int32) > 0.6 * 255 * edges.shape[1])
        lines.append(int(found[-1]) + 1 if len(found) else 0)
    framed, bars = sum(map(bool, lines)) >= 2, _bars(rgb, 0.6)
    return _inside(
        rgb, [bar or (line or max(lines)) * framed for bar, line in zip(bars, lines, strict=True)]
    )
