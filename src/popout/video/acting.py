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
        if isinstance(action, Crop) and action.pads:
            if action.fit:
                raise OptionError("fit: only a still photo can be padded")
            action = action.replace(fit="crop")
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

    def results(self, which: int = 0) -> Iterator[tuple[Frame, Result]]:
        """Each frame with its result, for the action's label of this index."""
        action = self.action
        if isinstance(action, Crop):
            for frame, crops in zip(self._counted(), self._boxes(action), strict=True):
                yield frame, Cut(crops[which].box, crops[which].size)
        elif isinstance(action, Carve):
            yield from self._carved(action)
        elif isinstance(action, Cutout) and action.trims:
            subject = self._subject_bounds()
            for frame, analysis in self.analyses():
                yield frame, action.result(analysis, subject)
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

    def _counted(self, times: array.array[float] | None = None) -> Iterator[Frame]:
        total = self.footage.count and self.footage.count * self._passes
        for frame in self.footage:
            self._read += 1
            self._report(self._read, total and max(total, self._read))
            if times is not None:
                times.append(frame.time)
            yield frame

    @functools.cached_property
    def _survey(self) -> tuple[list[reframing.View], array.array[float]]:
        """A crop's first pass: its views, and every frame's time."""
        assert isinstance(self.action, Crop)
        times = array.array("d")
        tracked = self._tracked(self._counted(times), reframing.INTERVAL)
        return [reframing.view(self.action, *seen) for seen in tracked], times

    def _boxes(self, crop: Crop) -> Iterator[list[CropBox]]:
        (views, times), footage = self._survey, self.footage
        return reframing.boxes(crop, views, np.array(times), footage.size, footage.step)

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


def picture(frame: Frame, result: Result) -> Picture:
    """A result that is no data, as a picture."""
    assert not isinstance(result, Data)
    return frame.cropped(*result) if isinstance(result, Cut) else result
