"""The functions of ``popout``.

Each takes a photo or an :class:`Analysis`, the options of its action, and those of
:func:`analyse`. Signatures are written out for editors and type checkers; a test keeps them in
step with the declared options, which is where each value is checked.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, Any, Literal, TypeAlias, TypeVar

import cv2
import numpy as np

from popout._files import write_atomically
from popout._types import Array, Bools, Box, Map, Pixels, Sides, Size
from popout.actions import Action, Carve, Crop, Cutout
from popout.actions.carve import Progress
from popout.actions.mask import mask as find_mask
from popout.actions.subjects import Subject, faces_of
from popout.actions.subjects import subjects as find_subjects
from popout.analysis import Analysis, AnalysisOptions, HintLike, ImageLike, Marks, analysing
from popout.detectors import Method
from popout.detectors.faces import Face
from popout.errors import ImageError, OptionError
from popout.image import pixels, profiles
from popout.image.read import Readable, read
from popout.image.resample import from_bytes
from popout.image.write import Picture

Aspect: TypeAlias = str | float | tuple[float, float]
Device: TypeAlias = Literal["cpu", "cuda", "coreml", "directml", "openvino"]
_Action = TypeVar("_Action", bound=Action)


def analyse(
    image: ImageLike,
    *,
    method: Method | None = None,
    fallback: Method | None = None,
    fallback_below: float | None = None,
    saliency: Readable | None = None,
    refine: bool | None = None,
    prior: Readable | Marks | None = None,
    select: Marks | None = None,
    include: Marks | None = None,
    exclude: Marks | None = None,
    hints: Iterable[HintLike] | None = None,
    device: Device | None = None,
    max_pixels: int | None = None,
) -> Analysis:
    """Return an :class:`Analysis`, which any number of actions and hints can reuse.

    Parameters
    ----------
    image
        A path, bytes, a binary file, a Pillow image or an RGB array. Or an analysis, which keeps
        its hints and every option that is not given again.
    method
        A name, a trained model's path, a detector or a function; ``guided`` by default.
    fallback, fallback_below
        A second method, for a photo whose confidence is under this. Give either: the other is
        ``guided-large``, or 0.95.
    saliency, refine
        A ready map in place of a method, and whether to rank it first. One of the photo's own
        size is taken as its matte.
    prior
        Boxes or a map, such as a face detector's, to add to the queries.
    select
        Points, boxes, scribbles or masks on the things that are the subject, and nothing else.
    include, exclude
        The same on what to add to the subject, or to take from it.
    hints
        The same in an order of your own, as pairs such as ``("exclude", box)``. Later ones win.
    device
        Where networks run; the CPU by default.
    max_pixels
        Refuse a larger photo or result; 300 million by default.
    """
    return _analysis(locals())


def saliency(
    image: ImageLike,
    *,
    method: Method | None = None,
    fallback: Method | None = None,
    fallback_below: float | None = None,
    saliency: Readable | None = None,
    refine: bool | None = None,
    prior: Readable | Marks | None = None,
    select: Marks | None = None,
    include: Marks | None = None,
    exclude: Marks | None = None,
    hints: Iterable[HintLike] | None = None,
    device: Device | None = None,
    max_pixels: int | None = None,
) -> Map:
    """Return how much each pixel stands out: float32 (H, W) in 0..1, at the photo's full size."""
    return _analysis(locals()).saliency


def subjects(
    image: ImageLike,
    *,
    method: Method | None = None,
    fallback: Method | None = None,
    fallback_below: float | None = None,
    saliency: Readable | None = None,
    refine: bool | None = None,
    prior: Readable | Marks | None = None,
    select: Marks | None = None,
    include: Marks | None = None,
    exclude: Marks | None = None,
    hints: Iterable[HintLike] | None = None,
    device: Device | None = None,
    max_pixels: int | None = None,
) -> list[Subject]:
    """Return each separate object, best first; none when nothing stands out."""
    return find_subjects(_analysis(locals()))


def faces(image: ImageLike, *, max_pixels: int | None = None) -> list[Face]:
    """Return each face's box and score, largest first. It recognises no one."""
    if isinstance(image, Analysis):
        return faces_of(image.source)
    limit = AnalysisOptions() if max_pixels is None else AnalysisOptions(max_pixels=max_pixels)
    return faces_of(read(image, max_pixels=limit.max_pixels))


def mask(
    image: ImageLike,
    *,
    method: Method | None = None,
    fallback: Method | None = None,
    fallback_below: float | None = None,
    saliency: Readable | None = None,
    refine: bool | None = None,
    prior: Readable | Marks | None = None,
    select: Marks | None = None,
    include: Marks | None = None,
    exclude: Marks | None = None,
    hints: Iterable[HintLike] | None = None,
    device: Device | None = None,
    max_pixels: int | None = None,
) -> Bools:
    """Return bool (H, W): true where the cut-out is over half opaque."""
    return find_mask(_analysis(locals()))


def alpha(
    image: ImageLike,
    *,
    method: Method | None = None,
    fallback: Method | None = None,
    fallback_below: float | None = None,
    saliency: Readable | None = None,
    refine: bool | None = None,
    prior: Readable | Marks | None = None,
    select: Marks | None = None,
    include: Marks | None = None,
    exclude: Marks | None = None,
    hints: Iterable[HintLike] | None = None,
    device: Device | None = None,
    max_pixels: int | None = None,
) -> Map:
    """Return the cut-out's matte: float32 (H, W) in 0..1."""
    return from_bytes(_analysis(locals()).matte.alpha)


def cutout(
    image: ImageLike,
    *,
    trim: bool = False,
    size: Size | None = None,
    margin: int | str | None = None,
    align: str = "centre",
    baseline: int | str | None = None,
    background: Sequence[int] | Readable | None = None,
    shadow: Literal["contact", "drop", "original"] | None = None,
    shadow_strength: float = 1.0,
    shadow_size: float = 1.0,
    method: Method | None = None,
    fallback: Method | None = None,
    fallback_below: float | None = None,
    saliency: Readable | None = None,
    refine: bool | None = None,
    prior: Readable | Marks | None = None,
    select: Marks | None = None,
    include: Marks | None = None,
    exclude: Marks | None = None,
    hints: Iterable[HintLike] | None = None,
    device: Device | None = None,
    max_pixels: int | None = None,
) -> Pixels:
    """Return the subject as uint8 sRGB (H, W, 4), with straight alpha.

    Parameters
    ----------
    trim
        Cut away the empty part around the subject.
    size
        Put the subject on a canvas of this size, scaled to fit.
    margin
        Trim, leaving this room around the subject: pixels, or text such as ``"5%"``.
    align, baseline
        Where on the canvas the subject goes, such as ``"bottom"`` or ``"top-left"``; and how far
        above the canvas's lower edge it stands, written as a margin is.
    background
        A colour, which may have alpha; ``"blur"``; or a picture.
    shadow
        One on the ground, one behind the subject, or the photo's own on a plain backdrop.
    shadow_strength, shadow_size
        How dark it is, from 0 to 2; and how far a drawn one spreads, from 0.25 to 4.
    """
    action, analysis = _prepared(Cutout, locals())
    rgb = action.results(analysis)[0].srgb()
    return rgb if rgb.shape[2] == 4 else cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA)


def crop(
    image: ImageLike,
    *,
    size: Sides | None = None,
    aspect: Aspect | None = None,
    zoom: bool = False,
    avatar: bool = False,
    fit: Literal["crop", "pad"] | None = None,
    background: Sequence[int] | Readable | None = None,
    keep: Marks | None = None,
    method: Method | None = None,
    fallback: Method | None = None,
    fallback_below: float | None = None,
    saliency: Readable | None = None,
    refine: bool | None = None,
    prior: Readable | Marks | None = None,
    select: Marks | None = None,
    include: Marks | None = None,
    exclude: Marks | None = None,
    hints: Iterable[HintLike] | None = None,
    device: Device | None = None,
    max_pixels: int | None = None,
) -> Pixels:
    """Return a crop around the subject, as uint8 sRGB.

    Given a photo and no method, it goes by ``quick`` where that leaves no doubt about the box,
    and else by ``guided``.

    Parameters
    ----------
    size, aspect
        The result's exact size; or its shape, such as ``"16:9"``, without resizing. In a size
        such as ``(400, None)``, the aspect or else the photo's shape gives the other side.
    zoom
        Close in on the subject, short of enlarging the photo.
    avatar
        Frame the main face's head and shoulders, alike in every photo.
    fit, background
        Cut what does not fit the shape, or pad the canvas: with a blur by default, or with a
        colour or a picture. Only an avatar is padded unasked.
    keep
        Regions that must stay in the crop.
    """
    action, analysis = _prepared(Crop, locals())
    return action.pictures(analysis)[0].srgb()


def crop_box(
    image: ImageLike,
    *,
    size: Sides | None = None,
    aspect: Aspect | None = None,
    zoom: bool = False,
    avatar: bool = False,
    fit: Literal["crop", "pad"] | None = None,
    background: Sequence[int] | Readable | None = None,
    keep: Marks | None = None,
    method: Method | None = None,
    fallback: Method | None = None,
    fallback_below: float | None = None,
    saliency: Readable | None = None,
    refine: bool | None = None,
    prior: Readable | Marks | None = None,
    select: Marks | None = None,
    include: Marks | None = None,
    exclude: Marks | None = None,
    hints: Iterable[HintLike] | None = None,
    device: Device | None = None,
    max_pixels: int | None = None,
) -> Box:
    """Return the box (left, top, right, bottom) that :func:`crop` would take.

    That of a padded crop reaches outside the photo.
    """
    action, analysis = _prepared(Crop, locals())
    return action.boxes(analysis)[0].box


def carve(
    image: ImageLike,
    *,
    size: Sides | None = None,
    keep: Marks | None = None,
    remove: Marks | None = None,
    energy: Literal["forward", "backward"] = "forward",
    detail: float = 1.0,
    scale: bool = True,
    seams: bool = False,
    progress: Progress | None = None,
    method: Method | None = None,
    fallback: Method | None = None,
    fallback_below: float | None = None,
    saliency: Readable | None = None,
    refine: bool | None = None,
    prior: Readable | Marks | None = None,
    select: Marks | None = None,
    include: Marks | None = None,
    exclude: Marks | None = None,
    hints: Iterable[HintLike] | None = None,
    device: Device | None = None,
    max_pixels: int | None = None,
) -> Pixels:
    """Return uint8 sRGB of exactly ``size``, by seam carving.

    Parameters
    ----------
    size
        The result's size. A side that is None stays; with ``remove``, both do by default.
    keep, remove
        Regions that no seam may cross, and regions to carve away.
    energy, detail
        Count the edges that a seam makes or those that it crosses, and how much beside saliency.
    scale
        When both sides change, resize first and carve the rest.
    seams
        Show the seams on the photo, in place of the result.
    progress
        Called with the seams done, and the seams in all if that is known.
    """
    action, analysis = _prepared(Carve, locals())
    return action.results(analysis)[0].srgb()


def _analysis(arguments: dict[str, Any]) -> Analysis:
    """The analysis that a function's arguments ask for."""
    return analysing.analyse(arguments["image"], **_given(arguments))


def _given(arguments: dict[str, Any]) -> dict[str, Any]:
    """The analysis's options among a function's arguments. None leaves one as it is."""
    options = {name: arguments[name] for name in AnalysisOptions.names()}
    return {name: value for name, value in options.items() if value is not None}


def _prepared(kind: type[_Action], arguments: dict[str, Any]) -> tuple[_Action, Analysis]:
    """The action that a function's arguments ask for, checked first, and then the analysis."""
    action = kind(**{name: arguments[name] for name in kind.names() if name in arguments})
    if len(action.labels()) > 1:
        raise OptionError(
            "size: give one size or aspect a call; pass an Analysis to share the work"
        )
    if isinstance(arguments["image"], Analysis):
        return action, _analysis(arguments)
    options = AnalysisOptions(**_given(arguments))
    return action, action.analyse(read(arguments["image"], max_pixels=options.max_pixels), options)


def encode(
    result: Array, format: str, *, source: ImageLike | None = None, quality: int | None = None
) -> bytes:
    """Return a map, a mask or an sRGB picture as the bytes of a file, such as a ``"webp"``.

    With ``source``, the photo or its analysis, the file gets that photo's colour profile, author
    and copyright. ``quality`` runs from 1 to 100.
    """
    return _picture(result, source).encode(format, quality)


def save(
    result: Array,
    path: str | os.PathLike[str] | IO[bytes],
    *,
    format: str | None = None,
    source: ImageLike | None = None,
    quality: int | None = None,
) -> None:
    """Write what :func:`encode` gives to a path, atomically, or to an open binary file.

    Without ``format``, the extension of the path or of the file's name chooses it.
    """
    name = path if isinstance(path, str | os.PathLike) else getattr(path, "name", "")
    format = format or Path(str(name)).suffix
    if not format:
        raise OptionError("format: give one such as png, since no extension tells it")
    data = encode(result, format, source=source, quality=quality)
    if isinstance(path, str | os.PathLike):
        write_atomically(path, data)
    else:
        path.write(data)


def _picture(result: Array, source: ImageLike | None) -> Picture:
    try:
        converted = pixels.from_array(np.asarray(result), copy=False)
    except ValueError as error:
        raise ImageError(f"result: {error}") from None
    grey = np.ndim(result) == 2
    picture = Picture(converted[..., 0] if grey else converted)
    if source is None:
        return picture
    photo = source.source if isinstance(source, Analysis) else read(source)
    kept = (
        photo.profile
        if photo.profile and profiles.is_writable(photo.profile) and not grey
        else None
    )
    return Picture(profiles.from_srgb(picture.pixels, kept), kept, photo.credit)
