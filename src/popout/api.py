"""The functions of ``popout``. Their keyword options are those that each action declares."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Sequence
from typing import Any, Concatenate, ParamSpec, TypeVar

import cv2
import numpy as np

from popout._types import Array, Box, Map, Pixels
from popout.actions import Carve, Crop, Cutout
from popout.actions.mask import mask as find_mask
from popout.actions.subjects import Subject
from popout.actions.subjects import subjects as find_subjects
from popout.analysis import Analysis, Image, Request
from popout.errors import ImageError, OptionError
from popout.image import pixels, profiles
from popout.image.read import read
from popout.image.write import Picture

_Keywords = ParamSpec("_Keywords")
_Request = TypeVar("_Request", bound=Request)
_Value = TypeVar("_Value")


def _with_options(
    declared: Callable[_Keywords, _Request],
) -> Callable[
    [Callable[[_Request, Analysis], _Value]], Callable[Concatenate[Image, _Keywords], _Value]
]:
    """Turn ``body(request, analysis)`` into ``function(image, **options)``, documented."""
    kind: Any = declared

    def build(body: Callable[[_Request, Analysis], _Value]) -> Any:
        def function(image: Image, **options: Any) -> _Value:
            request = kind(**options)
            return body(request, request.analyse(image))

        first = inspect.Parameter("image", inspect.Parameter.POSITIONAL_OR_KEYWORD)
        keywords = inspect.signature(kind).parameters.values()
        vars(function)["__signature__"] = inspect.Signature([first, *keywords])
        function.__name__ = function.__qualname__ = body.__name__
        lines = [f"{option.name}\n    {option.help}" for option in kind.options()]
        source = "image\n    a path, bytes, a file, a Pillow image, an RGB array or an Analysis"
        function.__doc__ = "\n".join([f"{body.__doc__}\n\nParameters\n----------", source, *lines])
        return function

    return build


@_with_options(Request)
def analyse(_: Request, analysis: Analysis) -> Analysis:
    """Return an :class:`Analysis`, which any number of actions and hints can reuse."""
    return analysis


@_with_options(Request)
def saliency(_: Request, analysis: Analysis) -> Map:
    """Return how much each pixel stands out: float32 (H, W) in 0..1, at the photo's full size."""
    return analysis.saliency


@_with_options(Request)
def subjects(_: Request, analysis: Analysis) -> list[Subject]:
    """Return each separate object, best first; none when nothing stands out."""
    return find_subjects(analysis)


@_with_options(Request)
def mask(_: Request, analysis: Analysis) -> Array:
    """Return bool (H, W): true on the subject."""
    return find_mask(analysis)


@_with_options(Cutout)
def cutout(action: Cutout, analysis: Analysis) -> Pixels:
    """Return the subject as uint8 sRGB (H, W, 4), with straight alpha."""
    rgb = _only(action.results(analysis)).srgb()
    return rgb if rgb.shape[2] == 4 else cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA)


@_with_options(Crop)
def crop_box(action: Crop, analysis: Analysis) -> Box:
    """Return the box (left, top, right, bottom) that :func:`crop` would take."""
    return _only(action.boxes(analysis))


@_with_options(Crop)
def crop(action: Crop, analysis: Analysis) -> Pixels:
    """Return uint8 sRGB of exactly ``size``, or of the shape ``aspect``, around the subject."""
    if action.box_only:
        raise OptionError("box_only: call crop_box")
    return _only(action.results(analysis)).srgb()


@_with_options(Carve)
def carve(action: Carve, analysis: Analysis) -> Pixels:
    """Return uint8 sRGB of exactly ``size``, by seam carving. ``progress(done, total)`` reports."""
    return _only(action.results(analysis)).srgb()


def _only(results: Sequence[Any]) -> Any:
    if len(results) > 1:
        raise OptionError(
            "size: give one size or aspect a call; pass an Analysis to share the work"
        )
    return results[0]


def save(
    result: Array,
    path: str | os.PathLike[str],
    *,
    source: Image | None = None,
    quality: int | None = None,
) -> None:
    """Write a map, a mask or an sRGB picture atomically, in the format that ``path`` names.

    With ``source``, the photo or its analysis, the file gets that photo's colour profile, author
    and copyright.
    """
    try:
        converted = pixels.from_array(np.asarray(result))
    except ValueError as error:
        raise ImageError(f"result: {error}") from None
    grey = np.ndim(result) == 2
    picture = Picture(converted[..., 0] if grey else converted)
    if source is not None:
        photo = source.source if isinstance(source, Analysis) else read(source)
        kept = (
            photo.profile
            if photo.profile and profiles.is_writable(photo.profile) and not grey
            else None
        )
        picture = Picture(profiles.from_srgb(picture.pixels, kept), kept, photo.credit)
    picture.save(path, quality)
