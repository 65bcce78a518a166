"""``crop``: a size or a shape, around the subject."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from popout import _options
from popout._options import flag, numbers, option, several
from popout._types import Box, Pixels, Size
from popout.actions import framing
from popout.actions.base import Action, Result
from popout.analysis import Analysis, Hint, hints
from popout.errors import OptionError
from popout.image.read import Source
from popout.image.resample import resize_finely

_THUMBNAIL = 400


def _aspect(value: Any) -> tuple[float, float]:
    expected = "a ratio such as 16:9 or 1.5"
    width, height, *_ = (*numbers(value, expected, [1, 2]), 1.0)
    if not 1e-9 < min(width, height) <= max(width, height) < 1e9:
        raise ValueError(expected)
    return width, height


class Crop(Action):
    """Crop to a size or an aspect ratio, keeping the subject."""

    size: Size | str | Sequence[Size | str] = option(
        several(_options.size), "the result's size in pixels", default=(), repeats=True
    )
    aspect: Any = option(
        several(_aspect),
        "a shape to crop to, without resizing",
        default=(),
        form="W:H",
        repeats=True,
    )
    zoom: bool = option(
        flag, "close in on the subject, short of enlarging the photo", default=False
    )
    keep: Iterable[Hint] | Hint | None = option(
        hints.marks, "a region that must stay in the crop", default=None, repeats=True, picture=True
    )
    box_only: bool = option(flag, "give the box as JSON, in place of the picture", default=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.size and not self.aspect:
            raise OptionError("size: give a size such as 400x300, or an aspect such as 16:9")

    def _targets(self) -> dict[str, tuple[Any, Size | None]]:
        """Each crop's label, with its shape and, if it is resized, its size."""
        sizes: Any = self.size
        return {f"{w}x{h}": ((w, h), (w, h)) for w, h in sizes} | {
            f"{w:g}-{h:g}": ((w, h), None) for w, h in self.aspect
        }

    def labels(self) -> list[str]:
        names = list(self._targets())
        return names if len(names) > 1 and not self.box_only else [""]

    def natural_format(self) -> str | None:
        return "json" if self.box_only else None

    def needs_only_a_glance(self, source: Source) -> bool:
        sizes: Any = self.size
        thumbnails = not self.aspect and max(map(max, sizes)) <= _THUMBNAIL
        return thumbnails and not self.zoom and min(source.size) >= 4 * _THUMBNAIL

    def boxes(self, analysis: Analysis) -> list[Box]:
        """The box of each crop: the sizes, then the aspects."""
        marks: Any = self.keep
        keep = hints.bounds("keep", marks, analysis.size) if marks else None
        return [
            framing.best_box(analysis, shape, keep, (size or (1, 1)) if self.zoom else None)
            for shape, size in self._targets().values()
        ]

    def results(self, analysis: Analysis) -> list[Result]:
        boxes, sizes = self.boxes(analysis), [size for _, size in self._targets().values()]
        crops = [(box, size or box.size) for box, size in zip(boxes, sizes, strict=True)]
        if self.box_only:
            return [{"size": analysis.size, "crops": [{"size": s, "box": b} for b, s in crops]}]
        return [analysis.picture(self._cut(analysis, box, size)) for box, size in crops]

    def _cut(self, analysis: Analysis, box: Box, size: Size) -> Pixels:
        """Decode no more finely than ``size`` needs."""
        self.check_size(size)
        pixels = analysis.source.pixels(max(size[0] / box.size[0], size[1] / box.size[1]))
        scale = np.divide(pixels.shape[1::-1], analysis.size)
        left, top, right, bottom = np.multiply(box, np.tile(scale, 2)).tolist()
        whole = Box(int(left), int(top), math.ceil(right), math.ceil(bottom))
        part = pixels[whole.window]
        right, bottom = min(right - whole.left, part.shape[1]), min(bottom - whole.top, len(part))
        return resize_finely(part, size, (left - whole.left, top - whole.top, right, bottom))
