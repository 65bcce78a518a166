"""An action on every frame of some footage, with one layout for them all."""

from __future__ import annotations

import array
import dataclasses
import functools
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from popout._types import Box, Size
from popout.actions import Action, Carve, Crop, Cutout, Data
from popout.actions.backgrounds import Background
from popout.actions.base import check_size
from popout.actions.canvas import render
from popout.actions.carve import Progress
from popout.actions.crop import CropBox, CropBoxes
from popout.analysis import Analysis, AnalysisOptions, detect
from popout.errors import OptionError
from popout.image.resample import resize_finely, size_of
from popout.image.write import Picture
from popout.video import reframing
from popout.video.footage import Footage, Frame, like
from popout.video.looks import Look
from popout.video.tracking import track


class Cut(NamedTuple):
    """A crop that is not cut out yet, since a clip's writer can do that faster."""

    box: Box
    size: Size
    on_canvas: bool = False
    """Whether ``background`` may show, around the frame or through it."""
    background: Background | None = None


Result = Picture | Cut | Data


class Performance:
    """An action on some footage. ``progress`` gets the frames read, and those to read in all."""

    def __init__(
        self,
        footage: Footage,
        action: Action,
        options: AnalysisOptions,
        progress: Progress | None = None,
    ) -> None:
        if action.numbered:
            raise OptionError("each: only a still photo can be taken apart")
        action.check_sizes(footage.size, options.max_pixels)
        self.footage, self.action, self._options = footage, action, options
        self._report, self._read = progress or (lambda *_: None), 0
        self._confidences, self.empty = array.array("f"), True
        surveys = isinstance(action, Crop | Carve) or (isinstance(action, Cutout) and action.trims)
        self._passes = surveys + (len(action.labels()) if action.gives != "data" else not surveys)

    @property
    def confidence(self) -> float:
        """The mean over the frames that were analysed so far."""
        return float(np.mean(self._confidences))

    def results(self, which: int = 0, even: bool = False) -> Iterator[tuple[Frame, Result]]:
        """Each frame with its result, for the action's label of this index.

        With ``even``, a size that is ours to choose has even sides, as players want of a clip.
        """
        action = self.action
        if isinstance(action, Crop):
            canvas = action.pads or action.background is not None, action.background
            for crops, frame in zip(self._boxes(action, even), self._counted(), strict=True):
                check_size("aspect", crops[which].size, self._options.max_pixels)
                yield frame, Cut(crops[which].box, crops[which].size, *canvas)
        elif isinstance(action, Carve):
            yield from self._carved(action)
        elif isinstance(action, Cutout) and action.trims:
            subject = self._subject_bounds()
            for frame, analysis in self.analyses():
                cut = action.result(analysis, subject)
                yield frame, _evened(cut) if even and not action.size else cut
        else:
            for frame, analysis in self.analyses():
                yield frame, action.results(analysis)[which]

    def data(self) -> Iterator[tuple[float, Data]]:
        """Each frame's time with its result, for an action that gives data."""
        if isinstance(self.action, Crop):
            for time, crops in zip(self._survey[1], self._boxes(self.action), strict=True):
                yield time, CropBoxes(self.footage.size, crops)
        else:
            for frame, result in self.results():
                assert isinstance(result, Data)
                yield frame.time, result

    def analyses(self) -> Iterator[tuple[Frame, Analysis]]:
        """Each frame with its analysis. Tracking reads ahead, on a pass of its own."""
        tracked = self._tracked(iter(self.footage))
        for (_, small), frame in zip(tracked, self._counted(), strict=True):
            yield frame, Analysis(frame.whole(), small.options, small.findings)

    def _tracked(
        self, frames: Iterator[Frame], interval: float = 0
    ) -> Iterator[tuple[Look, Analysis]]:
        for look, analysis in track(frames, self.footage.size, self._options, interval):
            self._confidences.append(analysis.confidence)
            self.empty &= analysis.empty
            yield look, analysis

    def _counted(self) -> Iterator[Frame]:
        for frame in self.footage:
            self._advance(1)
            yield frame

    def _advance(self, frames: int) -> None:
        total = self.footage.count and self.footage.count * self._passes
        for _ in range(frames):
            self._read += 1
            self._report(self._read, total and max(total, self._read))

    @functools.cached_property
    def _survey(self) -> tuple[list[reframing.View], array.array[float]]:
        """A crop's first pass: its views, and every frame's time."""
        assert isinstance(self.action, Crop)
        views, times = list[reframing.View](), array.array("d")

        def timed() -> Iterator[Frame]:
            for frame in self.footage.rough():
                times.append(frame.time)
                yield frame

        for look, analysis in self._tracked(timed(), reframing.INTERVAL):
            self._advance(look.number - views[-1].number if views else 1)
            views.append(reframing.view(self.action, look, analysis))
        return views, times

    def _boxes(self, crop: Crop, even: bool = False) -> Iterator[list[CropBox]]:
        (views, times), footage = self._survey, self.footage
        step = 2 if even else footage.step
        return reframing.boxes(crop, views, np.array(times), footage.size, step)

    def _subject_bounds(self) -> Box:
        """The box around all that the subject ever covers."""
        covered = np.zeros(self.footage.size[::-1], np.uint8)
        for _, analysis in self.analyses():
            covered |= analysis.matte.alpha
        left, top, width, height = cv2.boundingRect(covered)
        return Box(left, top, left + width, top + height)

    def _carved(self, carve: Carve) -> Iterator[tuple[Frame, Picture]]:
        """Find the seams on the mean frame, around all that ever stands out."""
        total, most, count = np.zeros((*self.footage.size[::-1], 3), np.float32), None, 0
        for _, analysis in self.analyses():
            total, count = total + analysis.source.pixels()[..., :3], count + 1
            most = analysis.finest_map if most is None else np.maximum(most, analysis.finest_map)
        mean = like(analysis.source, np.rint(total / count).astype(np.uint8))
        options = AnalysisOptions(saliency=most, max_pixels=self._options.max_pixels)
        quiet = dataclasses.replace(carve, progress=lambda *_: self._report(self._read, None))
        pixels, carving = quiet.carve(detect(mean, options), repeatable=True)
        start, touched = size_of(pixels), carving.touched() if carve.seams else None
        for frame in self._counted():
            source = frame.whole()
            pixels = (
                source.pixels() if source.size == start else resize_finely(source.pixels(), start)
            )
            pixels = carving.repeat(pixels) if touched is None else carve.show(pixels, touched)
            yield frame, Picture(pixels, source.profile, source.credit)


def _evened(cut: Picture) -> Picture:
    width, height = size_of(cut.pixels)
    pixels = cv2.copyMakeBorder(cut.pixels, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
    return dataclasses.replace(cut, pixels=pixels)


def picture(frame: Frame, result: Result) -> Picture:
    """A result that is no data, as a picture."""
    assert not isinstance(result, Data)
    if not isinstance(result, Cut):
        return result
    if not result.on_canvas:
        return frame.cropped(result.box, result.size)
    source = frame.whole()
    blank = detect(source, AnalysisOptions(saliency=np.zeros(source.size[::-1], np.float32)))
    return blank.picture(render(blank, result.box, result.size, result.background))
