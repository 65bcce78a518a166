"""``cutout``: the subject alone, or on a new background."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from popout import _options, matting
from popout._options import choice, flag, number, option
from popout._types import Box, Bytes, Map, Size
from popout.actions import placing, shadows
from popout.actions.backgrounds import BACKGROUND, Background, backdrop
from popout.actions.base import Action, ResultSize, check_size
from popout.actions.own_shadow import own_shadow
from popout.actions.placing import ALIGNMENT, ANCHORS, LENGTH, Length, Room
from popout.actions.shadows import Shadow
from popout.actions.subjects import apart
from popout.analysis import Analysis, AnalysisOptions, Finder, detect
from popout.errors import OptionError
from popout.image.read import Source
from popout.image.resample import size_of, to_bytes
from popout.image.write import Picture


class _Layout(NamedTuple):
    """The box of the photo that is used, the canvas, and where on the canvas that box goes."""

    subject: Box
    canvas: Size
    place: Box

    def on_canvas(self, box: Box) -> Box:
        """Where another box of the photo goes."""
        zoom = np.divide(self.place.size, self.subject.size)
        corners = (np.reshape(box, (2, 2)) - self.subject[:2]) * zoom + self.place[:2]
        return Box(*np.rint(corners).astype(int).ravel().tolist())


class Cutout(Action):
    """Remove the background, or replace it."""

    trim: bool = option(flag, "cut away the empty part around the subject", default=False)
    size: Size | None = option(
        _options.size, "put the subject on a canvas of this size, scaled to fit", default=None
    )
    margin: Length | None = option(
        LENGTH, "trim, leaving this much room around the subject", default=None
    )
    align: str = option(ALIGNMENT, "where on the canvas the subject goes", default="centre")
    baseline: Length | None = option(
        LENGTH, "stand the subject this far above the canvas's lower edge", default=None
    )
    background: Background | None = option(
        BACKGROUND, "what to put behind the subject (default: nothing)", default=None
    )
    shadow: str | None = option(
        choice("contact", "drop", "original"),
        "a shadow on the ground, one behind the subject, or the photo's own on a plain backdrop",
        default=None,
    )
    shadow_strength: float = option(number(0, 2), "how dark the shadow is", default=1.0)
    shadow_size: float = option(
        number(0.25, 4), "how far a contact or drop shadow spreads", default=1.0
    )
    each: bool = option(
        flag,
        "one file for each subject, numbered from the best",
        default=False,
    )

    def __post_init__(self) -> None:
        if not self.shadow and (self.shadow_strength, self.shadow_size) != (1, 1):
            raise OptionError("shadow: choose one for its strength or size to apply to")
        if not self.size:
            if self.baseline or self.align != "centre":
                name = "baseline" if self.baseline else "align"
                raise OptionError(f"{name}: needs a canvas; give a size such as 1000x1000")
            return
        if self.baseline and self.align.startswith("top"):
            raise OptionError(f"baseline: cannot be combined with the alignment {self.align}")
        canvas = "a canvas of {}x{}".format(*self.size)
        if 2 * (room := self._margin(min(self.size))) >= min(self.size):
            raise OptionError(f"margin: {room} pixels on each side leave no room on {canvas}")
        if min(self._free_area(self.size).size) < 1:
            name = "baseline" if self.baseline else "shadow"
            raise OptionError(f"{name}: leaves no room for the subject on {canvas}")

    @property
    def trims(self) -> bool:
        """Whether the result's layout depends on where the subject is."""
        return bool(self.trim or self.size or (self.margin and self.margin.amount))

    def result_sizes(self, photo: Size | None) -> list[ResultSize]:
        if self.size:
            return [ResultSize(self.size)]
        if not (photo and self.trims):
            return super().result_sizes(photo)
        return [ResultSize(self._room(photo).around(Box(0, 0, *photo)).size, exact=False)]

    def analyse(
        self, source: Source, options: AnalysisOptions, finder: Finder | None = None
    ) -> Analysis:
        return source.while_decoding(lambda: detect(source, options, finder))

    def results(self, analysis: Analysis) -> list[Picture]:
        each = [self.result(one) for one in apart(analysis)] if self.each else []
        return each or [self.result(analysis)]

    @property
    def numbered(self) -> bool:
        return self.each

    def result(self, analysis: Analysis, bounds: Box | None = None) -> Picture:
        """The cut-out. It is trimmed to ``bounds``, if given, in place of the subject's own."""
        own = own_shadow(analysis) if self.shadow == "original" else None
        subject, canvas, place = layout = self._layout(analysis, bounds, own)
        check_size("size" if self.size else "margin", canvas, analysis.options.max_pixels)
        cut = matting.cut_out(analysis.source.pixels(), analysis.matte)
        if not (self.trims or self.background or self.shadow):
            return analysis.picture(cut)
        front = Image.fromarray(cut[subject.window]).resize(place.size, Image.Resampling.LANCZOS)
        del cut
        if self.background is None:
            picture = Image.new("RGBA", canvas)
        else:
            picture = backdrop(self.background, analysis, canvas, subject, place)
        if self.shadow:
            _darken(picture, self._shade(analysis, layout, bounds, own))
        if picture.mode == "RGB":
            picture.paste(front, place[:2], front)
        elif self.background or self.shadow:
            picture.alpha_composite(front, place[:2])
        else:
            picture.paste(front, place[:2])
        return analysis.picture(np.asarray(picture))

    @property
    def _anchor(self) -> tuple[float, float]:
        across, down = ANCHORS[self.align]
        return across, 1 if self.baseline else down

    def _margin(self, whole: int) -> int:
        return self.margin.pixels(whole) if self.margin else 0

    def _shadow_unit(self, subject: Size) -> float:
        """On a canvas it does not depend on the subject, so that a row of products is lit alike."""
        if not self.size:
            return self.shadow_size * max(subject)
        return self.shadow_size * (min(self.size) - 2 * self._margin(min(self.size)))

    def _room(self, subject: Size) -> Room:
        """The margin, widened where a shadow needs more."""
        margin = Room(*[self._margin(min(self.size) if self.size else max(subject))] * 4)
        if not self.shadow:
            return margin
        return margin.at_least(shadows.reach(self.shadow, self._shadow_unit(subject)))

    def _free_area(self, canvas: Size) -> Box:
        room = self._room(canvas)
        if self.baseline:
            room = room._replace(bottom=self.baseline.pixels(canvas[1]))
        return placing.free_area(canvas, room, self._anchor)

    def _layout(self, analysis: Analysis, bounds: Box | None, own: Map | None) -> _Layout:
        whole = Box(0, 0, *analysis.size)
        if not self.trims:
            return _Layout(whole, analysis.size, whole)
        subject = bounds or _bounds(analysis.matte.alpha)
        subject = subject if min(subject.size) else whole
        overhang = Room() if bounds or own is None else _overhang(own, subject, analysis.size)
        if not self.size:
            room, (width, height) = self._room(subject.size).at_least(overhang), subject.size
            place = Box(room.left, room.top, room.left + width, room.top + height)
            return _Layout(subject, room.around(place).size, place)
        area = self._free_area(self.size)
        place = placing.fit(subject.size, overhang, area, self.size, self._anchor)
        if self._anchor[1] == 1 and not bounds:  # It stands on what is solid, not on a faint edge.
            solid = analysis.matte.alpha[subject.window].max(axis=1) > 127
            faint = round(solid[::-1].argmax() * place.size[1] / subject.size[1])
            down = min(faint, self.size[1] - place.bottom)
            place = place._replace(top=place.top + down, bottom=place.bottom + down)
        return _Layout(subject, self.size, place)

    def _shade(
        self, analysis: Analysis, layout: _Layout, bounds: Box | None, own: Map | None
    ) -> Bytes:
        """How much light each pixel of the canvas loses."""
        if own is None:
            box = bounds or _bounds(analysis.matte.alpha)
            box = box if min(box.size) else layout.subject
            alpha, unit = analysis.matte.alpha[box.window], self._shadow_unit(box.size)
            shadow = shadows.cast(str(self.shadow), alpha, layout.on_canvas(box), unit)
        else:
            own = shadows.faded_at_edges(own, 0.03 * min(own.shape)) if self.trims else own
            shadow = Shadow(own, layout.on_canvas(Box(0, 0, *analysis.size)))
        shade = _on_canvas(shadow._replace(darkness=shadow.darkness * self.shadow_strength), layout)
        if own is not None and self.trims:
            shade = shadows.faded_at_edges(shade, 0.02 * min(layout.canvas)).round()
        return shade.astype(np.uint8, copy=False)


def _bounds(alpha: Bytes) -> Box:
    left, top, width, height = cv2.boundingRect(alpha)
    return Box(left, top, left + width, top + height)


def _overhang(shadow: Map, subject: Box, photo: Size) -> Room:
    """How far the photo's own shadow lies beyond the subject."""
    box = _bounds((shadow > 0.02).view(np.uint8))
    if not min(box.size):
        return Room()
    beyond = (np.tile(np.divide(photo, size_of(shadow)), 2) * box - subject) * (-1, -1, 1, 1)
    return Room(*(max(0, math.ceil(side)) for side in beyond))


def _on_canvas(shadow: Shadow, layout: _Layout) -> Bytes:
    scale = np.divide(shadow.box.size, size_of(shadow.darkness))
    matrix = np.column_stack([np.diag(scale), shadow.box[:2] + (scale - 1) / 2])
    return cv2.warpAffine(to_bytes(shadow.darkness), matrix, layout.canvas)


def _darken(picture: Image.Image, shade: Bytes) -> None:
    """Lay black over ``picture``, with ``shade`` as its alpha."""
    if picture.mode == "RGB":
        picture.paste((0, 0, 0), mask=Image.fromarray(shade))
    else:
        black = Image.new("RGBA", picture.size)
        black.putalpha(Image.fromarray(shade))
        picture.alpha_composite(black)
