"""Resizing pictures and maps, and scaling a map's values."""

from __future__ import annotations

import math

import cv2
import numpy as np
from PIL import Image

from popout._types import Array, Map, Pixels, Size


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
    image = Image.fromarray(np.ascontiguousarray(pixels))  # Pillow's own copy is much slower.
    return np.asarray(image.resize(size, Image.Resampling.BICUBIC, box, reducing_gap=3.0))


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
