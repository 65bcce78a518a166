"""The functions of ``popout``. Their keyword options are those that each action declares."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from popout._types import Array, Map
from popout.analysis import Analysis, Image, Request
from popout.errors import ImageError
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
            kind.check_names(options)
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
