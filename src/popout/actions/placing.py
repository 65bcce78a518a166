"""Where a cut-out goes on its canvas."""

from __future__ import annotations

from typing import Any, NamedTuple

from popout._options import Kind, choice, number
from popout._options.kinds import ANY_TEXT, LONGEST_SIDE
from popout._types import Box, Size

_WIDEST = {True: 10_000, False: LONGEST_SIDE // 4}
"""The largest length, in percent and in pixels."""

ANCHORS = {
    "centre": (0.5, 0.5),
    "bottom": (0.5, 1),
    "top": (0.5, 0),
    "left": (0, 0.5),
    "right": (1, 0.5),
    "bottom-left": (0, 1),
    "bottom-right": (1, 1),
    "top-left": (0, 0),
    "top-right": (1, 0),
}
"""The point of the subject's box that each alignment fixes, as shares of its width and height."""


class Length(NamedTuple):
    """An amount in pixels, or in percent."""

    amount: float
    percent: bool

    def pixels(self, whole: int) -> int:
        """The amount in pixels, where 100% is ``whole``."""
        return round(self.amount * whole / 100 if self.percent else self.amount)


class Room(NamedTuple):
    """Pixels beyond each side of a box."""

    left: int = 0
    top: int = 0
    right: int = 0
    bottom: int = 0

    def at_least(self, other: Room) -> Room:
        """The larger of the two on each side."""
        return Room(*map(max, self, other))

    def around(self, box: Box) -> Box:
        """``box`` with this room added."""
        return Box(
            box.left - self.left,
            box.top - self.top,
            box.right + self.right,
            box.bottom + self.bottom,
        )


def _length(value: Any) -> Length:
    if isinstance(value, Length):
        return value
    percent = isinstance(value, str) and value.endswith("%")
    amount = number(0, _WIDEST[percent], whole=not percent)
    try:
        return Length(amount(value[:-1] if percent else value), percent)
    except ValueError:
        raise ValueError(
            f"whole pixels up to {_WIDEST[False]:,}, or a percentage such as 5%"
            f" up to {_WIDEST[True]:,}%"
        ) from None


LENGTH = Kind.of(_length, form="N|N%", remote_text=ANY_TEXT)
ALIGNMENT = Kind.of(
    lambda word: choice(*ANCHORS)("centre" if word == "center" else word),
    form="|".join(ANCHORS),
    remote_text=ANY_TEXT,
)


def free_area(canvas: Size, room: Room, anchor: tuple[float, float]) -> Box:
    """The part of the canvas that the subject may fill. Where that is centred, so is this."""
    left, top, right, bottom = room
    if anchor[0] == 0.5:
        left = right = max(left, right)
    if anchor[1] == 0.5:
        top = bottom = max(top, bottom)
    return Box(left, top, canvas[0] - right, canvas[1] - bottom)


def fit(subject: Size, overhang: Room, area: Box, canvas: Size, anchor: tuple[float, float]) -> Box:
    """The largest box of the subject's shape in ``area``, at ``anchor``.

    ``overhang``, in the subject's pixels, stays on the canvas too, but for a side that is aligned.
    """
    scales = []
    for axis, share in enumerate(anchor):
        fixed = area[axis] + share * area.size[axis]
        before, after = share * subject[axis], (1 - share) * subject[axis]
        scales.append(area.size[axis] / subject[axis])
        if before:
            scales.append(fixed / (before + overhang[axis]))
        if after:
            scales.append((canvas[axis] - fixed) / (after + overhang[axis + 2]))
    width, height = (max(1, round(min(scales) * side)) for side in subject)
    left = area.left + int(anchor[0] * (area.size[0] - width))
    top = area.top + int(anchor[1] * (area.size[1] - height))
    return Box(left, top, left + width, top + height)
