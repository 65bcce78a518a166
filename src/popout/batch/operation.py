"""All that a batch knows about actions: from a photo's bytes to the bytes of its results."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

import popout
from popout import runner
from popout.actions import configure
from popout.actions.crop import least_kept
from popout.analysis import AnalysisOptions
from popout.batch.fingerprints import fingerprint
from popout.delivery import encoding
from popout.delivery.places import locate
from popout.delivery.stores import store
from popout.detectors import needs
from popout.errors import ImageError
from popout.image.formats import checked_quality, holds_frames
from popout.image.read import Source
from popout.inference import provider
from popout.video import opening
from popout.video.footage import Footage
from popout.video.formats import names_clip, usual_format

if TYPE_CHECKING:
    from popout.video.acting import Performance

NOTHING = "nothing stands out"
_FRAME_BYTES = 150
"""Roughly the peak memory for each pixel of a frame, most of it the encoder's."""


class Encoded(NamedTuple):
    """One photo's results."""

    files: list[bytes]
    """One for each of the operation's labels, or any number if they are numbered."""
    confidence: float
    notes: tuple[str, ...]
    kept: float | None = None
    """The share of the subject in the poorest crop."""
    fallback: bool = False


class Operation:
    """An action with its options, checked.

    Attributes
    ----------
    labels
        What tells a photo's several results apart in their names; one empty label if it has one.
    numbered
        Whether results 2, 3 and so on may follow the first, as many as the photo calls for.
    gives_several
        Whether a photo may have more than one result.
    gives_json
        Whether the results are data, and not pictures.
    keeps_format
        Whether the results take the photo's format unless one is chosen.
    is_for_one_photo
        Whether an option, such as a ready map, fits only one photo.
    maps_folder
        Where each photo's ready map is, if ``saliency`` names a folder.
    option_files
        The files that options name, such as a background. No output may replace them.
    """

    def __init__(self, name: str, options: Mapping[str, Any], quality: int | None) -> None:
        self.name, self.quality = name, checked_quality(quality)
        self._progress = options.get("progress")
        if name != "carve":  # Which reports its seams too.
            options = {key: value for key, value in options.items() if key != "progress"}
        self.maps_folder = _folder(options.get("saliency"))
        if self.maps_folder:  # A stand-in, so that the other options are checked now.
            options = {**options, "saliency": np.zeros((1, 1), np.float32)}
        self._options, self._action = configure(name, **options)
        self.labels, self.numbered = self._action.labels(), self._action.numbered
        self.gives_several = self.numbered or len(self.labels) > 1
        self.gives_json = self._action.gives == "data"
        self.keeps_format = self._action.gives == "photo"
        self.is_for_one_photo = self._options.saliency is not None and not self.maps_folder
        declared = (*AnalysisOptions.options(), *self._action.options())
        named = ["method", "fallback", "hints", *(o.name for o in declared if o.kind.picture)]
        self.option_files = list(_files([options.get(name) for name in named]))

    @functools.cached_property
    def fingerprint(self) -> str:
        """Changes with anything, other than the photo and its map, that changes the results."""
        return fingerprint((popout.__version__, self._options, self._action, self.quality))

    @property
    def needs(self) -> runner.Needs:
        """The memory and downloads of the method and its fallback. A ready map needs neither."""
        options = self._options
        methods = [options.detector, *([options.fallback] if options.fallback else [])]
        return needs(*methods) if options.ready_map is None else needs()

    @property
    def doubt(self) -> float:
        """The confidence under which a photo is doubtful."""
        return self._options.doubt

    def check_device(self) -> None:
        """Refuse a device that this installation lacks."""
        if self._options.device:
            provider(self._options.device)

    def output_format(self, chosen: str | None, suffix: str) -> str:
        """The extension to write for a photo with this ``suffix``. Refuses an unfit choice."""
        if not self.gives_json and names_clip(chosen or suffix):
            return chosen or usual_format(self._action, suffix)
        return encoding.output_format(self._action, chosen, suffix)

    def open_map(self, data: bytes, name: str) -> Source:
        """One photo's ready map."""
        return Source(data, name=name, max_pixels=self._options.max_pixels, as_stored=True)

    def open(self, file: bytes | Path, name: str) -> Source | Footage:
        """A picture's bytes, or a local file that may be a clip."""
        limit, weight = self._options.max_pixels, self._action.bytes_per_pixel
        if isinstance(file, Path):
            return opening.open_file(file, name, limit)
        return Source(
            file, name=name, max_pixels=limit, admit=lambda pixels: runner.reserve(pixels * weight)
        )

    def format_for(self, opened: Source | Footage, format: str | None, named: bool) -> str:
        """The extension to write, once it is known to fit. None leaves it to the action and file.

        Unless the user ``named`` it, it must hold all the frames.
        """
        is_picture = isinstance(opened, Source)
        format = self.output_format(format, opened.suffix if isinstance(opened, Source) else ".mp4")
        still = isinstance(opened, Source) and not opened.animated
        if names_clip(format):
            if still:
                raise ImageError(f"{opened.name}: a still picture cannot be written as {format}")
            return format
        encoding.check_format(self._action, format, opened.size)
        if not (still or named or self.gives_json or holds_frames(format)):
            kind = "an animation" if is_picture else "a clip"
            raise ImageError(
                f"{opened.name}: {kind} named as {format}, which holds one frame; give a format"
            )
        return format

    def perform(self, opened: Source | Footage, format: str, ready_map: Source | None) -> Encoded:
        """Analyse, act and encode a photo, or the first of some frames."""
        source = opening.one_frame(opened)
        analysis = self._action.analyse(source, self._with_map(ready_map))
        results = self._action.results(analysis)
        files = [encoding.encode(made, format, self.quality) for made in results]
        notes = [NOTHING] if analysis.empty else []
        if source.frames > 1:
            notes.append(f"only the primary one of its {source.frames} frames was used")
        confidence, fallback = round(analysis.confidence, 4), analysis.options.fell_back
        return Encoded(files, confidence, tuple(notes), least_kept(results), fallback)

    def on_every_frame(
        self, opened: Source | Footage, format: str, ready_map: Source | None
    ) -> Performance | None:
        """The work on all the frames, not yet begun; None if the result takes only one."""
        if not opening.takes_every_frame(opened, self._action, format):
            return None
        from popout.video.acting import Performance

        footage = opening.every_frame(opened)
        runner.reserve(footage.size[0] * footage.size[1] * _FRAME_BYTES)
        return Performance(footage, self._action, self._with_map(ready_map), self._progress)

    def _with_map(self, ready_map: Source | None) -> AnalysisOptions:
        return self._options.replace(saliency=ready_map) if ready_map else self._options


def _folder(value: object) -> str | None:
    """The place of the folder that ``value`` names, if it does."""
    if not isinstance(value, str | os.PathLike):
        return None
    place = locate(value)
    info = store(place).info(place)
    return place if info and info.is_folder else None


def _files(value: object) -> Iterator[str]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from _files(item)
    elif isinstance(value, str | os.PathLike) and os.path.isfile(value):  # noqa: PTH113
        yield locate(value)
