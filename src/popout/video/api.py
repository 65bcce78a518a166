"""The functions of ``popout.video``.

Each takes the path of a clip or an animation, and the options of the function of the same name in
``popout``. It yields what that function returns, for one frame after another.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from popout import api
from popout._files import replacing
from popout._types import Bools, Box, Map, Pixels
from popout.actions import configure
from popout.actions.carve import Progress
from popout.analysis import Analysis
from popout.delivery import refuse_clashes
from popout.delivery.encoding import output_format
from popout.errors import ImageError, OptionError
from popout.image.formats import checked_quality
from popout.image.read import Source
from popout.video import encoding, opening
from popout.video.acting import Cut, Performance, picture
from popout.video.formats import names_clip

PathLike: TypeAlias = str | os.PathLike[str]


class AnalysedFrame(NamedTuple):
    """A frame's seconds from the first, and its steady analysis, which any action takes."""

    time: float
    analysis: Analysis


def analyse(clip: PathLike, **options: Any) -> Iterator[AnalysedFrame]:
    """Yield each frame's time and analysis. Hints are in the pixels of the first frame."""
    frames = _performance("map", clip, options).analyses()
    return (AnalysedFrame(frame.time, analysis) for frame, analysis in frames)


def saliency(clip: PathLike, **options: Any) -> Iterator[Map]:
    """Yield each frame's map: float32 (H, W) in 0..1."""
    return (frame.analysis.saliency for frame in analyse(clip, **options))


def mask(clip: PathLike, **options: Any) -> Iterator[Bools]:
    """Yield each frame's mask: bool (H, W)."""
    return (api.mask(frame.analysis) for frame in analyse(clip, **options))


def alpha(clip: PathLike, **options: Any) -> Iterator[Map]:
    """Yield each frame's matte: float32 (H, W) in 0..1."""
    return (api.alpha(frame.analysis) for frame in analyse(clip, **options))


def cutout(clip: PathLike, **options: Any) -> Iterator[Pixels]:
    """Yield each frame's cut-out: RGBA, or RGB on an opaque background. All have one size."""
    return _pixels(_performance("cutout", clip, options))


def crop(clip: PathLike, **options: Any) -> Iterator[Pixels]:
    """Yield each frame's crop. The whole clip is looked at before the first."""
    return _pixels(_performance("crop", clip, options))


def crop_box(clip: PathLike, **options: Any) -> Iterator[Box]:
    """Yield the box that :func:`crop` cuts from each frame."""
    results = _performance("crop", clip, options).results()
    return (result.box for _, result in results if isinstance(result, Cut))


def save(
    action: str,
    clip: PathLike,
    output: PathLike,
    *,
    quality: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> None:
    """Write an action's result with the clip's timing and sound, whole or not at all.

    Parameters
    ----------
    action
        ``"map"``, ``"mask"``, ``"cutout"``, ``"crop"``, ``"carve"`` or ``"subjects"``.
    output
        Its extension names a clip's format or an animation's, or JSON for data.
    quality
        1 to 100, for the lossy formats.
    progress
        Called with the frames read so far, and those to read in all if that is known.
    """
    refuse_clashes([output], [clip])
    done, quality = _performance(action, clip, options, progress), checked_quality(quality)
    format = Path(output).suffix[1:].lower()
    if done.action.gives == "data" or not names_clip(format):
        format = output_format(done.action, format or "none", "")
    if not opening.takes_every_frame(done.footage, done.action, format):
        raise OptionError(f"format: this result as {format} would hold only one frame")
    with replacing(output) as partial:
        encoding.write(done, 0, format, quality, partial)


def _performance(
    name: str, clip: PathLike, options: dict[str, Any], progress: Progress | None = None
) -> Performance:
    shared, action = configure(name, **{k: v for k, v in options.items() if v is not None})
    if len(action.labels()) > 1:
        raise OptionError("size: give one size or aspect; popout.batch.Job takes several")
    opened = opening.open_file(Path(clip), os.fsdecode(clip), shared.max_pixels)
    if isinstance(opened, Source) and not opened.animated:
        raise ImageError(f"{opened.name}: a still picture, not a clip or an animation")
    return Performance(opening.every_frame(opened), action, shared, progress)


def _pixels(done: Performance) -> Iterator[Pixels]:
    return (picture(frame, result).srgb() for frame, result in done.results())
