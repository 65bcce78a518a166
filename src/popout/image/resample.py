"""Resizing pictures and maps, and scaling a map's values."""

from __future__ import annotations

import math

import cv2
import numpy as np

from popout._types import Array, Floats, Map, Pixels, Size

_GAP = 4
"""A picture is halved by plain averaging while it is this many times too large."""


def size_of(array: Array) -> Size:
    """(width, height)."""
    return array.shape[1], array.shape[0]


def fit_area(size: Size, area: int) -> Size:
    """The largest size of about this shape with at most ``area`` pixels; never an enlargement."""
    scale = min(1.0, math.sqrt(area / (size[0] * size[1])))
    width, height = (min(area, max(1, round(side * scale))) for side in size)
    return width, height


def resize(array: Array, size: Size) -> Array:
    """Resize quickly, for analysis: averaging when shrinking, linear when enlarging."""
    while array.shape[1] >= 4 * size[0] and array.shape[0] >= 4 * size[1]:
        array = cv2.resize(array, (array.shape[1] // 2, array.shape[0] // 2))
    if size_of(array) == size:
        return array
    factor = max(array.shape[1] / size[0], array.shape[0] / size[1])
    if 1.5 < factor <= 4:  # OpenCV averages much faster when it halves exactly.
        array = cv2.resize(array, (2 * size[0], 2 * size[1]))
    return cv2.resize(
        array, size, interpolation=cv2.INTER_AREA if factor > 1.5 else cv2.INTER_LINEAR
    )


def resize_finely(
    pixels: Pixels, size: Size, box: tuple[float, float, float, float] | None = None
) -> Pixels:
    """Resize a picture, or ``box`` of it, for people to look at: bicubic, weighted by alpha."""
    edges = np.reshape(box or (0, 0, *size_of(pixels)), (2, 2)).astype(float)
    translucent = pixels.shape[2:] == (4,)
    if size_of(pixels) == size and not np.any(edges - [(0, 0), size]):
        return np.array(pixels)
    if translucent:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGBA2mRGBA)
    while (halved := np.ptp(edges, axis=0) >= np.multiply(size, _GAP)).any():
        before = size_of(pixels)
        pixels = cv2.resize(pixels, (before // (1 + halved)).tolist())
        edges *= np.divide(size_of(pixels), before)
    # OpenCV's bicubic takes whole pixels and does not average, so a filter first does the rest.
    lengths = np.ptp(edges, axis=0).round().clip(1, size_of(pixels))
    starts = (edges.mean(axis=0) - lengths / 2).clip(0, size_of(pixels) - lengths)
    across, down = map(_bicubic_filter, (lengths / size).clip(min=1), starts % 1)
    softened = cv2.filter2D(cv2.filter2D(pixels, -1, across[None]), -1, down[:, None])
    (left, top), (width, height) = starts.astype(int), lengths.astype(int)
    part = softened[top : top + height, left : left + width]
    resized = cv2.resize(part, size, interpolation=cv2.INTER_CUBIC)
    return cv2.cvtColor(resized, cv2.COLOR_mRGBA2RGBA) if translucent else resized


def _bicubic_filter(width: float, shift: float) -> Floats:
    """Keys' kernel, made ``width`` times as wide and moved by a part of a pixel."""
    reach = math.ceil(2 * width + shift) - 1
    x = (np.abs(np.arange(-reach, reach + 1) - shift) / width).clip(max=2)
    weights = np.where(x < 1, (3 * x - 5) * x * x + 2, (1 - x) * (2 - x) ** 2)
    return np.divide(weights, weights.sum(), dtype=np.float32)


def stretch(values: Array) -> Map:
    """Scale to span 0..1. Values that differ only by rounding become 0."""
    low, high = float(values.min()), float(values.max())
    if high - low <= 1e-6 * max(abs(low), abs(high)):
        return np.zeros(values.shape, np.float32)
    return np.divide(values - low, high - low, dtype=np.float32)


def to_bytes(values: Map) -> Pixels:
    """Return a map in 0..1 as uint8."""
    return cv2.convertScaleAbs(values, alpha=255)


def from_bytes(levels: Pixels) -> Map:
    """Return uint8 as a map in 0..1."""
    return np.divide(levels, 255, dtype=np.float32)


def magnitude(x: Array, y: Array) -> Array:
    """√(x² + y²). OpenCV's rounds by where the arrays lie in memory, and ``np.hypot`` is slow."""
    return np.sqrt(x * x + y * y)
