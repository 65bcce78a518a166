"""``cutout``: the subject alone, or on a new background."""

from __future__ import annotations

import contextlib
from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageOps

from popout import _options
from popout._options import flag, number, option, written
from popout._types import Box, Pixels, Size
from popout.actions.base import Action, Result
from popout.analysis import Analysis
from popout.image import profiles
from popout.image.read import Source, read
from popout.image.resample import size_of

Colour = tuple[int, int, int]


class Margin(NamedTuple):
    """An amount in pixels, or in percent."""

    amount: float
    percent: bool

    def pixels(self, whole: int) -> int:
        """The amount in pixels, where 100% is ``whole``."""
        return round(self.amount * whole / 100 if self.percent else self.amount)


@written("N|N%")
def _margin(value: Any) -> Margin:
    if isinstance(value, Margin):
        return value
    percent = isinstance(value, str) and value.endswith("%")
    try:
        return Margin(number(0, whole=not percent)(value[:-1] if percent else value), percent)
    except ValueError:
        raise ValueError("whole pixels, or a percentage such as 5%") from None


@written("COLOUR|blur|PICTURE")
def _background(value: Any) -> Colour | str | Source:
    if isinstance(value, str):
        with contextlib.suppress(ValueError):
            return "blur" if value == "blur" else _background(ImageColor.getrgb(value)[:3])
        if "." not in value:
            raise ValueError("a colour such as white or #ffeedd, blur, or a picture")
    if isinstance(value, tuple | list):
        if len(value) != 3:
            raise ValueError("red, green and blue")
        return tuple(map(number(0, 255, whole=True), value))
    return read(value)


class Cutout(Action):
    """Remove the background, or replace it."""

    trim: bool = option(flag, "cut away the empty part around the subject", default=False)
    size: Size | str | None = option(
        _options.size, "centre the subject on a canvas of this size, scaled to fit", default=None
    )
    margin: Any = option(_margin, "trim, leaving this much room around the subject", default=None)
    background: Any = option(
        _background, "what to put behind the subject (default: nothing)", default=None, picture=True
    )

    @property
    def _trims(self) -> bool:
        return bool(self.trim or self.size or (self.margin and self.margin.amount))

    def results(self, analysis: Analysis) -> list[Result]:
        from popout.actions.matting import matte

        cut = matte(analysis)
        if not (self._trims or self.background):
            return [analysis.picture(cut)]
        subject, canvas, place = self._layout(cut)
        self.check_size(canvas)
        front = Image.fromarray(cut[subject.window]).resize(place.size, Image.Resampling.LANCZOS)
        del cut
        if self.background is None:
            picture = Image.new("RGBA", canvas)
            picture.paste(front, place[:2])
        else:
            picture = self._backdrop(analysis, canvas, subject, place)
            picture.paste(front, place[:2], front)
        return [analysis.picture(np.asarray(picture))]

    def _layout(self, cut: Pixels) -> tuple[Box, Size, Box]:
        """The part of ``cut`` to use, the canvas, and where on the canvas that part goes."""
        subject, margin = Box(0, 0, *size_of(cut)), self.margin or Margin(0, False)
        if self._trims:
            left, top, width, height = cv2.boundingRect(np.ascontiguousarray(cut[..., 3]))
            subject = Box(left, top, left + width, top + height) if width else subject
        if self.size:
            canvas = np.array(self.size)
            room = np.maximum(canvas - 2 * margin.pixels(min(canvas.tolist())), 1)
            fitted = (
                np.rint(min(room / subject.size) * np.array(subject.size)).astype(int).clip(min=1)
            )
        else:
            fitted, room = np.array(subject.size), margin.pixels(max(subject.size))
            self.check_size((subject.size[0] + 2 * room, subject.size[1] + 2 * room))
            canvas = fitted + 2 * room
        corner = (canvas - fitted) // 2
        return subject, tuple(canvas.tolist()), Box(*corner.tolist(), *(corner + fitted).tolist())

    def _backdrop(self, analysis: Analysis, canvas: Size, subject: Box, place: Box) -> Image.Image:
        """The background as RGB in the photo's colour space."""
        background, profile = self.background, analysis.source.profile
        if isinstance(background, tuple):
            colour = profiles.from_srgb(np.array([[background]], np.uint8), profile)
            return Image.new("RGB", canvas, tuple(colour.ravel().tolist()))
        if isinstance(background, Source):
            pixels = background.pixels(max(np.divide(canvas, background.size)))
            fitted = ImageOps.fit(Image.fromarray(pixels), canvas, Image.Resampling.LANCZOS)
            flat = Image.new("RGB", canvas, "white")
            flat.paste(fitted, mask=fitted if fitted.mode == "RGBA" else None)
            if background.profile == profile:
                return flat
            return Image.fromarray(
                profiles.from_srgb(profiles.to_srgb(np.asarray(flat), background.profile), profile)
            )
        blurred = _blurred_background(analysis)
        zoom = np.divide(place.size, subject.size)
        scale = zoom * analysis.size / size_of(blurred)
        shift = np.array(place[:2]) - zoom * subject[:2] + (scale - 1) / 2
        matrix = np.column_stack([np.diag(scale), shift])
        return Image.fromarray(
            cv2.warpAffine(blurred, matrix, canvas, borderMode=cv2.BORDER_REFLECT)
        )


def _blurred_background(analysis: Analysis) -> Pixels:
    """Blur the background alone, so that the subject does not glow into it."""
    colours = profiles.from_srgb(analysis.working, analysis.source.profile)
    subject = cv2.dilate(
        (analysis.working_map > analysis.threshold).view(np.uint8), np.ones((5, 5))
    )
    weight = (1.001 - subject).astype(np.float32)[..., None]
    sigma = 0.02 * np.sqrt(weight.size)
    sums = cv2.GaussianBlur(np.concatenate([colours * weight, weight], axis=2), (0, 0), sigma)
    return np.rint(sums[..., :3] / sums[..., 3:]).astype(np.uint8)
