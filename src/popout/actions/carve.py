"""``carve``: seam carving with the saliency map as energy (section V of the MIL paper)."""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar, Literal

import cv2
import numpy as np

from popout import _options
from popout._options import choice, flag, number, option
from popout._types import Bools, Box, Bytes, Pixels, Sides, Size
from popout.actions.base import Action, ResultSize, check_size
from popout.actions.excerpts import best_lines, excerpt_size, worth_of_lines
from popout.actions.heads import heads
from popout.analysis import Analysis, marks
from popout.analysis.marks import MARKS, Mark
from popout.errors import OptionError
from popout.image.resample import resize, resize_finely, to_bytes
from popout.image.write import Picture

if TYPE_CHECKING:
    from popout.actions.carving import Carving

Progress = Callable[[int, int | None], None]
_MOST_TAKEN = 0.5
"""The share of a photo's width or height beyond which removing a thing ruins the rest."""
_CRUMBS = 0.005
"""The share of a picked thing and its margin that may stay, in corners that no seam reaches."""


class Carve(Action):
    """Change a photo's shape, or remove an object, by taking out or doubling dull seams."""

    bytes_per_pixel: ClassVar[int] = 26

    size: Sides | None = option(
        _options.sides,
        "the result's size; a side left out, as in 400x, stays; with remove, both do by default",
        default=None,
    )
    keep: tuple[Mark, ...] = option(MARKS, "a region that no seam may cross", default=())
    remove: tuple[Mark, ...] = option(
        MARKS, "a thing to carve away, or a mask of a region", default=()
    )
    energy: str = option(
        choice("forward", "backward"),
        "count the edges that a seam makes, or those that it crosses",
        default="forward",
    )
    detail: float = option(
        number(0, 1000), "how much edges count beside saliency; the paper has 0", default=1.0
    )
    scale: bool = option(
        flag, "when both sides change, resize first and carve the rest", default=True
    )
    seams: bool = option(flag, "show the seams on the photo, in place of the result", default=False)
    progress: Progress | None = dataclasses.field(default=None, compare=False)
    """Called with the seams done, and the seams in all if that is known."""

    def __post_init__(self) -> None:
        if not self.size and not self.remove:
            raise OptionError("size: give a size such as 400x300, or a thing to remove")

    @property
    def gives(self) -> Literal["photo"]:
        return "photo"

    def result_sizes(self, photo: Size | None) -> list[ResultSize]:
        if photo:
            start, target = self._sizes(photo)
            return [ResultSize(excerpt_size(start, target) if self.seams else target)]
        width, height = self.size or (None, None)
        return [ResultSize((width, height))] if width and height and not self.seams else []

    def work(self, photo: Size) -> int:
        start, target = self._sizes(photo)
        start = excerpt_size(start, target)
        seams = abs(start[0] - target[0]) + abs(start[1] - target[1])
        if self.remove:
            region = marks.bounds("remove", self.remove, photo)
            if all(isinstance(mark, Box | np.ndarray) for mark in self.remove):
                seams += 2 * int(max(np.divide(region.size, photo) * start))
            else:  # A point may stand for a thing of any size.
                seams += 2 * int(_MOST_TAKEN * max(start))
        return seams * max(start[0], target[0]) * max(start[1], target[1])

    def _sizes(self, photo: Size) -> tuple[Size, Size]:
        """The size to carve from, and the size to carve to."""
        width, height = self.size or photo
        target = width or photo[0], height or photo[1]
        if not self.scale or target[0] == photo[0] or target[1] == photo[1]:
            return photo, target
        factor = max(target[0] / photo[0], target[1] / photo[1])
        return (round(photo[0] * factor), round(photo[1] * factor)), target

    def results(self, analysis: Analysis) -> list[Picture]:
        pixels, carving = self.carve(analysis)
        shown = self.show(pixels, carving.touched()) if self.seams else carving.pixels
        return [analysis.picture(shown)]

    @staticmethod
    def show(pixels: Pixels, seams: Bools) -> Pixels:
        """A copy of ``pixels`` with ``seams`` in red."""
        shown = pixels.copy()
        shown[seams] = (255, 0, 0, 255)[: shown.shape[2]]
        return shown

    def carve(self, analysis: Analysis, repeatable: bool = False) -> tuple[Pixels, Carving]:
        """The pixels that carving starts from, and the finished carving."""
        from popout.actions.carving import Carving

        whole, target = self._sizes(analysis.size)
        start = whole if repeatable else excerpt_size(whole, target)
        largest = max(start[0], target[0]), max(start[1], target[1])
        check_size("size", largest, analysis.options.max_pixels)
        pixels, saliency, codes = (
            self._layers(analysis, start)
            if start == whole
            else self._excerpt(analysis, whole, start)
        )
        done, total = itertools.count(1), int(np.abs(np.subtract(start, target)).sum())
        report = self.progress or (lambda *_: None)
        begin = functools.partial(
            Carving,
            pixels,
            saliency,
            codes,
            forward=self.energy == "forward",
            detail=self.detail,
            tick=lambda: report(next(done), None if self.remove else total),
            trace=self.seams,
            repeatable=repeatable,
        )
        carving = self._removed(begin, start, target) if self.remove else begin()
        for turned, length in zip((False, True), target, strict=True):
            if self.remove or length != start[turned]:
                carving.turn(turned)
                carving.set_width(length)
        carving.turn(False)
        return pixels, carving

    def _layers(self, analysis: Analysis, size: Size) -> tuple[Pixels, Bytes, Bytes]:
        """The photo, its map and its marks, at this size."""
        pixels = analysis.source.pixels(size[0] / analysis.size[0])
        if size != analysis.size:
            pixels = resize_finely(pixels, size)
        return pixels, resize(to_bytes(analysis.finest_map), size), self._marks(analysis, size)

    def _excerpt(self, analysis: Analysis, whole: Size, part: Size) -> tuple[Pixels, Bytes, Bytes]:
        """:meth:`_layers` at the size ``whole``, less the dullest lines, which leaves ``part``."""
        from popout.actions.carving import HEAD, KEEP, REMOVE

        size, axis = min(whole, analysis.size), int(part[0] == whole[0])
        layers, count = self._layers(analysis, size), -(-size[axis] * part[axis] // whole[axis])
        kept, removed = ((layers[2] == code).any(axis=axis) for code in (KEEP, REMOVE))
        head = (layers[2] >= HEAD).any(axis=axis)
        if kept.sum() > count:
            raise OptionError(f"keep: it is too {('wide', 'tall')[axis]} for the result's size")
        worth, subject = worth_of_lines(
            analysis.working, analysis.finest_map, self.detail, axis, size[axis]
        )
        lines = best_lines(worth + 510 * head, subject | head, kept, removed, count)
        pixels, saliency, codes = (layer.take(lines, axis=1 - axis) for layer in layers)
        codes = cv2.resize(codes, part, interpolation=cv2.INTER_NEAREST_EXACT)
        return resize_finely(pixels, part), resize(saliency, part), codes

    def _removed(self, begin: Callable[[], Carving], start: Size, target: Size) -> Carving:
        """A carving without what is marked, by the first way that harms nothing else."""
        carving, exact = begin(), all(isinstance(mark, np.ndarray) for mark in self.remove)
        region = carving.to_remove()
        spans = np.array([region.sum(axis=1).max(), region.sum(axis=0).max()])
        # Seams go the way in which the fewest are needed, beyond those that resizing takes.
        beyond = spans - np.subtract(start, target).clip(min=0)
        ways = [way for way in beyond.argsort() if exact or beyond[way] <= _MOST_TAKEN * start[way]]
        if not ways:
            raise OptionError(
                "remove: the thing is over half as wide and as tall as the photo,"
                " so seams cannot take it without ruining the rest"
            )
        for way in ways:
            carving.turn(bool(way))
            carving.remove_marked()
            left = carving.to_remove().sum() / max(1, region.sum())
            if left and (exact or left < 0.1):  # Finishing more than that across would tear it.
                carving.turn(not way)
                carving.remove_marked()
            if carving.to_remove().sum() <= (0 if exact else _CRUMBS * region.sum()):
                return carving
            carving = begin()
        raise OptionError(
            "remove: no seam can take all of it without cutting through another subject"
            f"{' or what is to be kept' * bool(self.keep)}; exclude a subject that may be cut"
        )

    def _marks(self, analysis: Analysis, size: Size) -> Bytes:
        from popout.actions.carving import HEAD, KEEP, OTHER, REMOVE
        from popout.actions.removal import removal

        codes, photo = np.zeros(size[::-1], np.uint8), analysis.size
        for head in heads(analysis):
            if head.certainty >= 0.5:
                edges = (np.divide(head.whole, photo * 2) * (size * 2)).clip(0, size * 2)
                codes[Box(*map(round, edges.tolist())).window] = HEAD
        found = removal(analysis, self.remove, size) if self.remove else None
        if found:
            codes[found.protected] = OTHER
        if self.keep:
            codes[marks.draw("keep", self.keep, photo, size)] = KEEP
        if found:
            codes[found.unwanted] = REMOVE
        return codes
