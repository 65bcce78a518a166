"""``crop``: a size or a shape, around the subject."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from popout import _options
from popout._options import choice, flag, numbers, option, several
from popout._options.kinds import LONGEST_SIDE
from popout._types import Box, Sides, Size
from popout.actions import avatars, framing, glance
from popout.actions.backgrounds import BACKGROUND, Background
from popout.actions.base import Action, Data, ResultSize, check_size
from popout.actions.canvas import render
from popout.actions.framing import Shape
from popout.analysis import Analysis, AnalysisOptions, Finder, marks
from popout.analysis.marks import MARKS, Mark
from popout.errors import OptionError
from popout.image.read import Source
from popout.image.write import Picture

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
    """A padded crop's reaches outside the photo."""
    kept: float
    """0..1: the share of the subject that is inside."""


@dataclasses.dataclass(frozen=True)
class CropBoxes(Data):
    """A photo's size, and its crops."""

    size: Size
    crops: list[CropBox]

    @property
    def kept(self) -> float:
        """The least share of the subject that one of them holds."""
        return min(crop.kept for crop in self.crops)


@dataclasses.dataclass(frozen=True, eq=False)
class Cropped(Picture):
    """A crop, with the share of the subject that it holds."""

    kept: float = 1.0


def least_kept(results: Sequence[Picture | Data]) -> float | None:
    """The share of the subject in the poorest of an action's results; None if they are no crops."""
    return min((r.kept for r in results if isinstance(r, Cropped | CropBoxes)), default=None)


class Crop(Action):
    """Crop to a size or an aspect ratio, keeping the subject and whole heads."""

    size: tuple[Sides, ...] = option(
        several(_options.sides),
        "the result's size; in 400x or x300, the aspect or the photo gives the other side",
        default=(),
    )
    aspect: tuple[Shape, ...] = option(
        several(_ASPECT), "a shape to crop to, without resizing", default=()
    )
    zoom: bool = option(
        flag, "close in on the subject, short of enlarging the photo", default=False
    )
    avatar: bool = option(
        flag, "frame the main face's head and shoulders, alike in every photo", default=False
    )
    fit: str | None = option(
        choice("crop", "pad"),
        "cut what does not fit, or widen the canvas (default: crop; for an avatar, pad)",
        default=None,
    )
    background: Background | None = option(
        BACKGROUND, "what to pad with (default: blur, or nothing if transparent)", default=None
    )
    keep: tuple[Mark, ...] = option(MARKS, "a region that must stay in the crop", default=())
    box_only: bool = option(flag, "give the box as JSON, in place of the picture", default=False)

    def __post_init__(self) -> None:
        if not self.size and not self.aspect and not self.avatar:
            raise OptionError("size: give a size such as 400x300, or an aspect such as 16:9")
        if self.avatar and self.keep:
            raise OptionError("keep: cannot be combined with avatar, which fixes the frame")
        self.targets(None)

    @property
    def gives(self) -> Literal["photo", "data"]:
        return "data" if self.box_only else "photo"

    @property
    def pads(self) -> bool:
        """Whether a box may reach outside the photo."""
        return self.fit == "pad" or (self.avatar and self.fit is None)

    def targets(self, photo: Size | None) -> dict[str, tuple[Shape, Size | None]]:
        """Each crop's label, with its shape and, if it is resized, its size.

        A lone side goes with each aspect, or else with the photo's shape. Until ``photo`` is
        known, that gives no size.
        """
        found: dict[str, tuple[Shape, Size | None]] = {}
        square = ((1.0, 1.0),) if self.avatar else ()
        shapes = self.aspect or (() if self.size else square)
        for width, height in self.size:
            if width and height:
                found[f"{width}x{height}"] = (width, height), (width, height)
                continue
            shapes = ()
            for shape in self.aspect or square:
                size = _completed(width, height, shape)
                found[f"{size[0]}x{size[1]}"] = size, size
            if not (self.aspect or square):
                whole = _completed(width, height, photo) if photo else None
                found[f"{width or ''}x{height or ''}"] = photo or (1, 1), whole
        return found | {f"{w:g}-{h:g}": ((w, h), None) for w, h in shapes}

    def labels(self) -> list[str]:
        names = list(self.targets(None))
        return names if len(names) > 1 and not self.box_only else [""]

    def result_sizes(self, photo: Size | None) -> list[ResultSize]:
        found = []
        for shape, size in () if self.box_only else self.targets(photo).values():
            if size:
                found.append(ResultSize(size))
            elif photo and self.pads:
                most = [max(photo) / avatars.FACE_HEIGHT] * 2 if self.avatar else photo
                found.append(ResultSize(framing.covering(most, shape), exact=False))
            elif photo:
                exact = not (self.zoom or self.avatar)
                found.append(ResultSize(framing.scaled_within(photo, shape), exact))
        return found

    def analyse(
        self, source: Source, options: AnalysisOptions, finder: Finder | None = None
    ) -> Analysis:
        """Begin with a glance, unless the options say how to look or the outline sizes the box."""
        told = options.method, options.fallback, options.saliency, options.prior
        if any(each is not None for each in told) or options.hints or self._follows_outline:
            return super().analyse(source, options, finder)
        shapes = [shape for shape, _ in self.targets(source.size).values()]
        return glance.analyse(source, options, shapes, finder)

    @property
    def _follows_outline(self) -> bool:
        return self.zoom or self.avatar or self.pads

    def boxes(self, analysis: Analysis) -> list[CropBox]:
        """Each crop's box: the sizes, then the aspects."""
        keep = marks.bounds("keep", self.keep, analysis.size) if self.keep else None
        face, found = avatars.main_face(analysis) if self.avatar else None, []
        for shape, size in self.targets(analysis.size).values():
            seen = glance.for_shape(analysis, shape)
            if face:
                box = avatars.avatar_box(face, analysis.size, shape, self.pads)
            else:
                zoom_to = (size or (1, 1)) if self.zoom or self.avatar else None
                box = framing.best_box(seen, shape, keep, zoom_to, self.fit == "pad")
            found.append(CropBox(size or box.size, box, framing.kept(seen, box)))
        return found

    def pictures(self, analysis: Analysis) -> list[Cropped]:
        """Each crop, in the order of :meth:`boxes`."""
        self.check_sizes(analysis.size, analysis.options.max_pixels)
        profile, credit, crops = (
            analysis.source.profile,
            analysis.source.credit,
            self.boxes(analysis),
        )
        for crop in crops:
            check_size("aspect", crop.size, analysis.options.max_pixels)
        return [
            Cropped(render(analysis, c.box, c.size, self.background), profile, credit, c.kept)
            for c in crops
        ]

    def results(self, analysis: Analysis) -> list[Cropped] | list[CropBoxes]:
        if self.box_only:
            return [CropBoxes(analysis.size, self.boxes(analysis))]
        return self.pictures(analysis)


def _completed(width: int | None, height: int | None, shape: Shape) -> Size:
    """The size of this ``shape`` that has the one side that is given."""
    scale = width / shape[0] if width else (height or 1) / shape[1]
    size = width or max(1, round(scale * shape[0])), height or max(1, round(scale * shape[1]))
    if max(size) > LONGEST_SIDE:
        raise OptionError(f"size: {size[0]}x{size[1]} has a side of over {LONGEST_SIDE:,} pixels")
    return size
