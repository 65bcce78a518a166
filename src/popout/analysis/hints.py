"""Points, boxes and masks that a user draws on a photo."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import cv2
import numpy as np
from PIL import Image

from popout._options import box, numbers, written
from popout._types import Array, Box, Map, Size
from popout.errors import OptionError
from popout.image.read import Source, read_map
from popout.image.resample import resize, size_of

Hint: TypeAlias = "Sequence[float] | Array | str | os.PathLike[str] | Image.Image"
"""A point (x, y), a box (left, top, right, bottom), or a mask as large as the photo."""

Mark: TypeAlias = "tuple[float, float] | Box | Array"
"""A parsed hint. Three or more points in a row make a :class:`Stroke`."""

_EXPECTED = "a point x,y, a box left,top,right,bottom, a stroke x,y,x,y,x,y,… or a mask"


class Stroke(tuple[float, ...]):
    """A scribble through three or more points, as x, y, x, y, …"""


def is_coordinates(text: str) -> bool:
    """Whether ``text`` is a row of numbers, and so not the name of a mask file."""
    return re.fullmatch(r"[-+\d.,\s]*", text) is not None


@written("X,Y|L,T,R,B|MASK")
def marks(value: Any) -> tuple[Mark, ...]:
    """Parse one hint or several."""
    if value is None:
        return ()
    if (
        isinstance(value, np.ndarray)
        and value.dtype != bool
        and value.shape[1:] in ((), (2,), (4,))
    ):
        value = value.tolist()  # Rows of coordinates.
    if isinstance(value, str | os.PathLike | bytes | np.ndarray | Image.Image | Source):
        named = isinstance(value, str) and is_coordinates(value)
        return (_coordinates(value) if named else read_map(value) > 0.5,)
    if not isinstance(value, Iterable):
        raise ValueError(_EXPECTED)
    items = list(value)
    if items and all(isinstance(item, int | float | np.number) for item in items):
        return (_coordinates(items),)
    return tuple(mark for item in items for mark in marks(item))


def _coordinates(value: Any) -> Mark:
    found = numbers(value, _EXPECTED)
    if len(found) % 2:
        raise ValueError(_EXPECTED)
    if len(found) == 2:
        return found[0], found[1]
    return box(found) if len(found) == 4 else Stroke(found)  # type: ignore[return-value]


def draw(name: str, hints: Iterable[Mark], photo: Size, size: Size) -> Array:
    """Return bool at ``size``: everything that ``hints`` touch on a photo of size ``photo``."""
    canvas, scale = np.zeros(size[::-1], np.uint8), np.divide(size, photo)
    for hint in hints:
        if isinstance(hint, np.ndarray):
            if size_of(hint) != photo:
                raise OptionError(
                    f"{name}: the mask is {_text(size_of(hint))}, the photo {_text(photo)}"
                )
            if size != photo:  # Thickened first, so that a thin line survives the reduction.
                hint = cv2.dilate(hint.view(np.uint8), np.ones((math.ceil(1 / scale.min()),) * 2))
                hint = cv2.resize(hint, size, interpolation=cv2.INTER_NEAREST_EXACT)
            canvas |= hint
            continue
        points = np.reshape(hint, (-1, 2))
        low, high = points.min(axis=0), points.max(axis=0)
        if (low >= photo).any() or (high < isinstance(hint, Box)).any():
            shown = ",".join(f"{value:g}" for value in hint)
            raise OptionError(f"{name}: {shown} is outside the {_text(photo)} photo")
        points = points.clip(0, photo) * scale
        if isinstance(hint, Box):
            (left, top), (right, bottom) = points[0].astype(int), np.ceil(points[1]).astype(int)
            canvas[top:bottom, left:right] = 1
        else:
            cv2.polylines(canvas, [points.astype(np.int32).repeat(2, axis=0)], False, 1)
    return canvas.view(bool)


def bounds(name: str, hints: Iterable[Mark], photo: Size) -> Box:
    """The smallest box around ``hints``; an empty one if they cover nothing."""
    left, top, width, height = cv2.boundingRect(draw(name, hints, photo, photo).view(np.uint8))
    return Box(left, top, left + width, top + height)


@written("L,T,R,B|MAP")
def prior(value: Any) -> Map | tuple[Mark, ...]:
    """Parse outside knowledge of the subject: a map, or hints."""
    if isinstance(value, list | tuple) and len(value) == 1:
        return prior(value[0])
    is_array = isinstance(value, np.ndarray) and value.shape[1:] not in ((), (2,), (4,))
    is_file = isinstance(value, os.PathLike | bytes | Image.Image | Source)
    if is_array or is_file or (isinstance(value, str) and not is_coordinates(value)):
        return read_map(value)
    return marks(value)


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
