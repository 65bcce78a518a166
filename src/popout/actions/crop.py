"""``crop``: a size or a shape, around the subject."""

from __future__ import annotations

import dataclasses
import math
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from popout import _options
from popout._options import flag, numbers, option, several
from popout._types import Box, Pixels, Size
from popout.actions import framing
from popout.actions.base import Action, Data, ResultSize
from popout.analysis import Analysis, marks
from popout.analysis.marks import MARKS, Mark
from popout.errors import OptionError
from popout.image.resample import resize_finely
from popout.image.write import Picture

Shape = tuple[float, float]
_Term = Annotated[float, Field(gt=1e-9, lt=1e9)]
_ASPECT = numbers(
    Annotated[tuple[_Term, ...], Field(min_length=1, max_length=2)],
    "a ratio such as 16:9 or 1.5",
    "W:H",
    lambda terms: (*terms, 1.0)[:2],
)


@dataclasses.dataclass(frozen=True)
class CropBox:
    """One crop's size, and the part of the photo that it shows."""

    size: Size
    box: Box


@dataclasses.dataclass(frozen=True)
class CropBoxes(Data):
    """A photo's size, and its crops."""

    size: Size
    crops: list[CropBox]


class Crop(Action):
    """Crop to a size or an aspect ratio, keeping the subject."""

    size: tuple[Size, ...] = option(
        several(_options.size), "the result's size in pixels", default=()
    )
    aspect: tuple[Shape, ...] = option(
        several(_ASPECT), "a shape to crop to, without resizing", default=()
    )
    zoom: bool = option(
        flag, "close in on the subject, short of enlarging the photo", default=False
    )
    keep: tuple[Mark, ...] = option(MARKS, "a region that must stay in the crop", default=())
    box_only: bool = option(flag, "give the box as JSON, in place of the picture", default=False)

    def __post_init__(self) -> None:
        if not self.size and not self.aspect:
            raise OptionError("size: give a size such as 400x300, or an aspect such as 16:9")

    @property
    def gives(self) -> Literal["photo", "data"]:
        return "data" if self.box_only else "photo"

    def _targets(self) -> dict[str, tuple[Shape, Size | None]]:
        """Each crop's label, with its shape and, if it is resized, its size."""
        return {f"{w}x{h}": ((w, h), (w, h)) for w, h in self.size} | {
            f"{w:g}-{h:g}": ((w, h), None) for w, h in self.aspect
        }

    def labels(self) -> list[str]:
        names = list(self._targets())
        return names if len(names) > 1 and not self.box_only else [""]

    def result_sizes(self, photo: Size | None) -> list[ResultSize]:
        found = []
        for shape, size in () if self.box_only else self._targets().values():
            if size:
                found.append(ResultSize(size))
            elif photo:
                found.append(ResultSize(framing.scaled_within(photo, shape), exact=not self.zoom))
        return found

    def boxes(self, analysis: Analysis) -> list[CropBox]:
        """Each crop's box: the sizes, then the aspects."""
        keep = marks.bounds("keep", self.keep, analysis.size) if self.keep else None
        found = []
        for shape, size in self._targets().values():
            box = framing.best_box(analysis, shape, keep, (size or (1, 1)) if self.zoom else None)
            found.append(CropBox(size or box.size, box))
        return found

    def pictures(self, analysis: Analysis) -> list[Picture]:
        """Each crop, in the order of :meth:`boxes`."""
        self.check_sizes(analysis.size, analysis.options.max_pixels)
        return [analysis.picture(_cut(analysis, c.box, c.size)) for c in self.boxes(analysis)]

    def results(self, analysis: Analysis) -> list[Picture] | list[CropBoxes]:
        if self.box_only:
            return [CropBoxes(analysis.size, self.boxes(analysis))]
        return self.pictures(analysis)


def _cut(analysis: Analysis, box: Box, size: Size) -> Pixels:
    """Decode no more finely than ``size`` needs."""
    pixels = analysis.source.pixels(max(size[0] / box.size[0], size[1] / box.size[1]))
    scale = np.divide(pixels.shape[1::-1], analysis.size)
    left, top, right, bottom = np.multiply(box, np.tile(scale, 2)).tolist()
    whole = Box(int(left), int(top), math.ceil(right), math.ceil(bottom))
    part = pixels[whole.window]
    right, bottom = min(right - whole.left, part.shape[1]), min(bottom - whole.top, len(part))
    return resize_finely(part, size, (left - whole.left, top - whole.top, right, bottom))
