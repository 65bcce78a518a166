"""``cutout``: the subject alone, or on a new background."""

from __future__ import annotations

from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image

from popout import _options, matting
from popout._options import Kind, flag, number, option
from popout._options.kinds import ANY_TEXT, LONGEST_SIDE
from popout._types import Box, Size
from popout.actions.backgrounds import BACKGROUND, Background, backdrop
from popout.actions.base import Action, ResultSize, check_size
from popout.analysis import Analysis
from popout.errors import OptionError
from popout.image.write import Picture

_WIDEST = {True: 10_000, False: LONGEST_SIDE // 4}
"""The largest margin, in percent and in pixels."""


class Margin(NamedTuple):
    """An amount in pixels, or in percent."""

    amount: float
    percent: bool

    def pixels(self, whole: int) -> int:
        """The amount in pixels, where 100% is ``whole``."""
        return round(self.amount * whole / 100 if self.percent else self.amount)


def _margin(value: Any) -> Margin:
    if isinstance(value, Margin):
        return value
    percent = isinstance(value, str) and value.endswith("%")
    amount = number(0, _WIDEST[percent], whole=not percent)
    try:
        return Margin(amount(value[:-1] if percent else value), percent)
    except ValueError:
        raise ValueError(
            f"whole pixels up to {_WIDEST[False]:,}, or a percentage such as 5%"
            f" up to {_WIDEST[True]:,}%"
        ) from None


class Cutout(Action):
    """Remove the background, or replace it."""

    trim: bool = option(flag, "cut away the empty part around the subject", default=False)
    size: Size | None = option(
        _options.size, "centre the subject on a canvas of this size, scaled to fit", default=None
    )
    margin: Margin | None = option(
        Kind.of(_margin, form="N|N%", remote_text=ANY_TEXT),
        "trim, leaving this much room around the subject",
        default=None,
    )
    background: Background | None = option(
        BACKGROUND, "what to put behind the subject (default: nothing)", default=None
    )

    def __post_init__(self) -> None:
        if self.size and 2 * (room := self._room(min(self.size))) >= min(self.size):
            raise OptionError(
                f"margin: {room} pixels on each side leave no room on a canvas of"
                f" {self.size[0]}x{self.size[1]}"
            )

    @property
    def trims(self) -> bool:
        """Whether the result's layout depends on where the subject is."""
        return bool(self.trim or self.size or (self.margin and self.margin.amount))

    def result_sizes(self, photo: Size | None) -> list[ResultSize]:
        if self.size:
            return [ResultSize(self.size)]
        return [ResultSize(self._with_margin(photo), exact=not self.trims)] if photo else []

    def results(self, analysis: Analysis) -> list[Picture]:
        return [self.result(analysis)]

    def result(self, analysis: Analysis, bounds: Box | None = None) -> Picture:
        """The cut-out. It is trimmed to ``bounds``, if given, in place of the subject's own."""
        subject, canvas, place = self._layout(analysis, bounds)
        check_size("size" if self.size else "margin", canvas, analysis.options.max_pixels)
        cut = matting.cut_out(analysis.source.pixels(), analysis.matte)
        if not (self.trims or self.background):
            return analysis.picture(cut)
        front = Image.fromarray(cut[subject.window]).resize(place.size, Image.Resampling.LANCZOS)
        del cut
        if self.background is None:
            picture = Image.new("RGBA", canvas)
            picture.paste(front, place[:2])
        else:
            picture = backdrop(self.background, analysis, canvas, subject, place)
            if picture.mode == "RGBA":
                picture.alpha_composite(front, place[:2])
            else:
                picture.paste(front, place[:2], front)
        return analysis.picture(np.asarray(picture))

    def _room(self, whole: int) -> int:
        return self.margin.pixels(whole) if self.margin else 0

    def _with_margin(self, subject: Size) -> Size:
        room = self._room(max(subject))
        return subject[0] + 2 * room, subject[1] + 2 * room

    def _layout(self, analysis: Analysis, bounds: Box | None) -> tuple[Box, Size, Box]:
        """The part of the photo to use, the canvas, and where on the canvas that part goes."""
        subject = Box(0, 0, *analysis.size)
        if self.trims:
            left, top, width, height = cv2.boundingRect(analysis.matte.alpha)
            bounds = bounds or Box(left, top, left + width, top + height)
            subject = bounds if min(bounds.size) else subject
        canvas, fitted = self.size or self._with_margin(subject.size), np.array(subject.size)
        if self.size:
            room = np.subtract(canvas, 2 * self._room(min(canvas)))
            fitted = np.rint(min(room / fitted) * fitted).astype(int).clip(min=1)
        corner = (canvas - fitted) // 2
        return subject, canvas, Box(*corner.tolist(), *(corner + fitted).tolist())
