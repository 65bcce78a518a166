"""Points, boxes, scribbles and masks that a user draws on a photo."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import cv2
import numpy as np
from PIL import Image
from pydantic import FiniteFloat

from popout._options import Kind, box, numbers
from popout._types import Array, Bools, Box, Map, Size
from popout.errors import OptionError
from popout.image.read import Source, read_map
from popout.image.resample import resize, size_of

MarkLike: TypeAlias = Sequence[float] | Array | str | os.PathLike[str] | Image.Image
"""A point (x, y), a box (left, top, right, bottom), a scribble, or a mask as large as the photo."""

Marks: TypeAlias = MarkLike | Iterable[MarkLike]
"""One of those, or several."""

COORDINATES = r"[-+\d.,\s]*"
"""Text like this is a row of numbers. Any other is the name of a file."""

_EXPECTED = "a point x,y, a box left,top,right,bottom, a stroke x,y,x,y,x,y,… or a mask"
_ROW = numbers(tuple[FiniteFloat, ...], _EXPECTED, "")


class Stroke(tuple[float, ...]):
    """A scribble through three or more points, as x, y, x, y, …"""


Mark: TypeAlias = tuple[float, float] | Box | Stroke | Bools
"""A mark once it is parsed."""


def _is_picture(value: Any) -> bool:
    if isinstance(value, str):
        return not re.fullmatch(COORDINATES, value)
    if isinstance(value, np.ndarray):  # Unless it holds rows of coordinates.
        return value.dtype == bool or value.shape[1:] not in ((), (2,), (4,))
    return isinstance(value, os.PathLike | bytes | Image.Image | Source)


def _marks(value: Any) -> tuple[Mark, ...]:
    if value is None:
        return ()
    if _is_picture(value):
        return (read_map(value) > 0.5,)
    if isinstance(value, str):
        return (_coordinates(value),)
    if not isinstance(value, Iterable):
        raise ValueError(_EXPECTED)
    items = list(value)
    if items and all(isinstance(item, int | float | np.number) for item in items):
        return (_coordinates(items),)
    return tuple(mark for item in items for mark in _marks(item))


def _coordinates(value: Any) -> Mark:
    found = _ROW(value)
    if len(found) % 2:
        raise ValueError(_EXPECTED)
    if len(found) == 2:
        return found
    return box(found) if len(found) == 4 else Stroke(found)


def _map_or_marks(value: Any) -> Map | tuple[Mark, ...]:
    if isinstance(value, list | tuple) and len(value) == 1:
        return _map_or_marks(value[0])
    return read_map(value) if _is_picture(value) else _marks(value)


MARKS = Kind.of(
    _marks, form="X,Y|L,T,R,B|MASK", repeats=True, picture=True, remote_text=COORDINATES
)
MAP_OR_MARKS = Kind.of(
    _map_or_marks, form="L,T,R,B|MAP", repeats=True, picture=True, remote_text=COORDINATES
)


def draw(name: str, marks: Iterable[Mark], photo: Size, size: Size) -> Bools:
    """Return bool at ``size``: everything that ``marks`` touch on a photo of size ``photo``."""
    canvas, scale = np.zeros(size[::-1], np.uint8), np.divide(size, photo)
    for mark in marks:
        if isinstance(mark, np.ndarray):
            if size_of(mark) != photo:
                raise OptionError(
                    f"{name}: the mask is {_text(size_of(mark))}, the photo {_text(photo)}"
                )
            if size != photo:  # Thickened first, so that a thin line survives the reduction.
                mark = cv2.dilate(mark.view(np.uint8), np.ones((math.ceil(1 / scale.min()),) * 2))
                mark = cv2.resize(mark, size, interpolation=cv2.INTER_NEAREST_EXACT)
            canvas |= mark
            continue
        points = np.reshape(mark, (-1, 2))
        low, high = points.min(axis=0), points.max(axis=0)
        if (low >= photo).any() or (high < isinstance(mark, Box)).any():
            raise OptionError(f"{name}: {described(mark)} is outside the {_text(photo)} photo")
        points = points.clip(0, photo) * scale
        if isinstance(mark, Box):
            (left, top), (right, bottom) = points[0].astype(int), np.ceil(points[1]).astype(int)
            canvas[top:bottom, left:right] = 1
        else:
            cv2.polylines(canvas, [points.astype(np.int32).repeat(2, axis=0)], False, 1)
    return canvas.view(bool)


def described(mark: Mark) -> str:
    """A mark as a message names it."""
    if isinstance(mark, np.ndarray):
        return "the mask"
    return ",".join(f"{value:g}" for value in mark[:8]) + ",…" * (len(mark) > 8)


def bounds(name: str, marks: Iterable[Mark], photo: Size) -> Box:
    """The smallest box around ``marks``; an empty one if they cover nothing."""
    left, top, width, height = cv2.boundingRect(draw(name, marks, photo, photo).view(np.uint8))
    return Box(left, top, left + width, top + height)


def scaled(name: str, marks: Iterable[Mark], photo: Size, size: Size) -> tuple[Mark, ...]:
    """The same marks on the photo at another ``size``."""

    def moved(mark: Mark) -> Mark:
        drawn = draw(name, [mark], photo, size)
        if isinstance(mark, np.ndarray):
            return drawn
        if isinstance(mark, Box):
            return bounds(name, [drawn], size)
        return _coordinates((np.reshape(mark, (-1, 2)) * size / photo).ravel().tolist())

    return tuple(map(moved, marks))


def fit_map(name: str, values: Map, photo: Size, size: Size) -> Map:
    """Resize a map of the photo to ``size``. It may have any resolution, but not another shape."""
    (width, height), (photo_width, photo_height) = size_of(values), photo
    if (
        abs(width * photo_height - height * photo_width)
        > photo_width + photo_height + width + height
    ):
        raise OptionError(f"{name}: a {width}x{height} map does not fit a {_text(photo)} photo")
    return resize(values, size)


def _text(size: Size) -> str:
    return f"{size[0]}x{size[1]}"
