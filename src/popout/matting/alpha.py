"""Making a matte: the outline on a reduced copy of the subject, then detail up to full size."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from popout._cores import together
from popout._types import Box, Bytes, Floats, Map, Pixels, Size
from popout.image.frames import border_colour
from popout.image.resample import fit_area, resize, size_of, to_bytes
from popout.image.shapes import grown, shrunk
from popout.matting.gaps import with_gaps_cleared, without_smudges
from popout.matting.refining import add_detail, find_outline
from popout.matting.surroundings import surroundings
from popout.matting.wisps import with_wisps

OUTLINE_AREA = 400_000
"""The most pixels in the copy that the outline is found on."""
_PLAIN = 0.6
"""The share of the border that is one colour, if the backdrop is plain."""
_UNMIXED = 40
"""Levels from its colour. What is this far off all around has none of it showing through."""
_OUTWARD, _INWARD = 15, 9
"""How far the outline may lie from the map's, before a backdrop that is not."""
_LONGEST_STEP = 3.2
"""The most that one pass of detail enlarges by."""


class Matte(NamedTuple):
    """How much of each pixel is the subject."""

    alpha: Bytes
    """Read-only (H, W) at the photo's size."""
    box: Box
    """All else is clear."""
    near: Floats | None = None
    """The ``surroundings`` within ``box``, if making the matte found them anyway."""


def matte(
    photo: Pixels,
    box: Box,
    part: Pixels,
    reduced: Pixels,
    rough: Map,
    solid: Map,
    allowed: Map | None,
    is_person: Callable[[], bool],
    device: str = "cpu",
) -> Matte:
    """Fit a ``rough`` map of the photo's ``box`` to the edges there.

    ``part`` is that box in RGB, and ``reduced`` the same at up to ``OUTLINE_AREA``. Threads and
    holes that the map lacks may be found, but no hole where ``solid`` is 1 and no thread where
    ``allowed`` is 0. The maps may have any size. ``is_person`` is asked only if there is a gap.
    """
    whole = np.zeros(photo.shape[:2], np.uint8)

    def make_ready() -> list[Pixels]:
        whole[box.window] = 0  # The first touch of new memory is slow.
        return [resize(part, size) for size in _steps(size_of(reduced), box.size)]

    rough, solid = (resize(values, size_of(reduced)) for values in (rough, solid))
    outlined, views = together(
        lambda: _outline(reduced, rough, solid, is_person, device), make_ready
    )
    alpha, near = outlined
    if allowed is not None:
        alpha = cv2.min(alpha, to_bytes(resize(allowed, size_of(alpha))))
    for view in views:
        alpha = add_detail(view, alpha, near, device)
    whole[box.window] = alpha
    return Matte(_within(photo, whole), box, near)


def supplied_matte(photo: Pixels, alpha: Map) -> Matte:
    """Take a map of the photo's size as its matte."""
    return Matte(_within(photo, to_bytes(alpha)), Box(0, 0, *size_of(photo)))


def empty_matte(photo: Pixels) -> Matte:
    """The matte of a photo in which nothing stands out."""
    return Matte(_within(photo, np.zeros(photo.shape[:2], np.uint8)), Box(0, 0, 1, 1))


def _outline(
    rgb: Pixels, rough: Map, solid: Map, is_person: Callable[[], bool], device: str
) -> tuple[Bytes, Floats]:
    """The alpha at the maps' size, and its ``surroundings``."""
    alpha, (backdrop, share) = find_outline(rgb, rough, device), border_colour(rgb)
    if share < _PLAIN:
        alpha = without_smudges(cv2.max(_confined(alpha, rough), to_bytes(solid)))
        return alpha, surroundings(rgb, alpha)
    off = cv2.transform(cv2.absdiff(rgb, np.append(backdrop, 0.0)), np.full((1, 3), 1 / 3))
    alpha[(cv2.dilate(off, np.ones((3, 3))) <= 2) & (rough < 0.3)] = 0  # No haze on the backdrop.
    alpha[(cv2.erode(off, np.ones((5, 5))) > _UNMIXED) & (rough > 0.9)] = 255
    alpha = without_smudges(with_gaps_cleared(alpha, off, rough, solid, is_person))
    # A thread is partly backdrop even where it is called opaque, so the body's colour counts more.
    near = surroundings(rgb, cv2.max(cv2.erode(alpha, np.ones((3, 3))), alpha // 2))
    return with_wisps(rgb, alpha, near, backdrop, off), near


def _confined(alpha: Bytes, rough: Map) -> Bytes:
    """Where the map is sure far and wide, a fine line is texture, and no thread or hole."""
    return np.where(shrunk(rough > 0.98, _INWARD), 255, alpha * grown(rough > 0.1, _OUTWARD))


def _steps(first: Size, last: Size) -> list[Size]:
    """Sizes that lead to ``last`` by equal factors; none if ``first`` is that already."""
    factor = max(last[0] / first[0], last[1] / first[1])
    count = math.ceil(math.log(factor, _LONGEST_STEP))
    return [
        fit_area(last, round(last[0] * last[1] / factor ** (2 * left / count)))
        for left in reversed(range(count))
    ]


def _within(photo: Pixels, alpha: Bytes) -> Bytes:
    """``alpha``, read-only and no more opaque than the photo is."""
    if photo.shape[2] == 4:
        np.minimum(alpha, photo[..., 3], out=alpha)
    alpha.flags.writeable = False
    return alpha
