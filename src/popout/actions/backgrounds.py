"""What goes behind a cut-out."""

from __future__ import annotations

import contextlib
import re
from typing import Annotated, Any, Literal, TypeAlias

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageOps
from pydantic import Field

from popout._options import Kind, numbers
from popout._types import Box, Pixels, Size
from popout.analysis import Analysis
from popout.image import profiles
from popout.image.read import Source, read
from popout.image.resample import size_of

Colour: TypeAlias = tuple[int, int, int, int]
"""sRGB and alpha."""
Background: TypeAlias = Colour | Literal["blur"] | Source

_LEVELS = numbers(
    Annotated[tuple[Annotated[int, Field(ge=0, le=255)], ...], Field(min_length=3, max_length=4)],
    "red, green, blue and perhaps alpha, each from 0 to 255",
    "",
    lambda levels: (*levels, 255)[:4],
)
_NO_FILE = r"(?is)[^.]*|(rgba?|hs[lvb])\([\d.,%\s]*\)"
"""Text like this is a word or a colour. Any other is the name of a file."""


def _background(value: Any) -> Background:
    if isinstance(value, str) and re.fullmatch(_NO_FILE, value):
        with contextlib.suppress(ValueError):
            return "blur" if value == "blur" else _LEVELS(ImageColor.getrgb(value))
        raise ValueError("a colour such as white, #ffeedd or #ffeedd80, blur, or a picture")
    return _LEVELS(value) if isinstance(value, tuple | list) else read(value)


BACKGROUND = Kind.of(_background, form="COLOUR|blur|PICTURE", picture=True, remote_text=_NO_FILE)


def backdrop(
    background: Background, analysis: Analysis, canvas: Size, subject: Box, place: Box
) -> Image.Image:
    """The canvas in the photo's colour space: RGB, or RGBA for a colour that is not opaque.

    ``subject`` is the box of the photo that will be put at ``place``.
    """
    profile = analysis.source.profile
    if isinstance(background, tuple):
        colour = profiles.from_srgb(np.array([[background[:3]]], np.uint8), profile)
        mode = "RGB" if background[3] == 255 else "RGBA"
        return Image.new(mode, canvas, (*colour.ravel().tolist(), background[3]))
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
    blurred = _blurred(analysis)
    zoom = np.divide(place.size, subject.size)
    scale = zoom * analysis.size / size_of(blurred)
    shift = np.array(place[:2]) - zoom * subject[:2] + (scale - 1) / 2
    matrix = np.column_stack([np.diag(scale), shift])
    return Image.fromarray(cv2.warpAffine(blurred, matrix, canvas, borderMode=cv2.BORDER_REFLECT))


def _blurred(analysis: Analysis) -> Pixels:
    """Blur the background alone, so that the subject does not glow into it."""
    colours = profiles.from_srgb(analysis.working, analysis.source.profile)
    subject = cv2.dilate(analysis.segmentation.inside.view(np.uint8), np.ones((5, 5)))
    weight = (1.001 - subject).astype(np.float32)[..., None]
    sigma = 0.02 * np.sqrt(weight.size)
    sums = cv2.GaussianBlur(np.concatenate([colours * weight, weight], axis=2), (0, 0), sigma)
    return np.rint(sums[..., :3] / sums[..., 3:]).astype(np.uint8)
