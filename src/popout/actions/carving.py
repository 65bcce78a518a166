"""A picture being carved, with everything that has to move along with its pixels."""

from __future__ import annotations

from collections.abc import Callable

import cv2
import numpy as np

from popout._types import Bools, Bytes, Pixels
from popout.actions.corridors import Corridors, cell_side
from popout.actions.seams import Seams, Taken, rebuild
from popout.errors import OptionError

KEEP, REMOVE, HEAD, OTHER = 1, 2, 3, 4
"""No seam crosses another subject while something is removed. After that it is like a head."""
_SALIENCY_WEIGHT = 2
"""A subject's pixel costs as much as the two hardest edges that a seam can make there."""
_HEAD_WEIGHT = 10
"""A head's pixel costs this many of the dearest others, so seams cross it last."""


class Carving:
    """Works on the width; :meth:`turn` swaps the axes.

    Parameters
    ----------
    saliency, marks
        uint8 (H, W): the map, and :data:`KEEP`, :data:`REMOVE`, :data:`HEAD`, :data:`OTHER` or 0.
    tick
        Called after each seam.
    trace
        Whether :meth:`touched` will be wanted.
    repeatable
        Whether :meth:`repeat` will be wanted.
    """

    def __init__(
        self,
        pixels: Pixels,
        saliency: Bytes,
        marks: Bytes,
        *,
        forward: bool,
        detail: float,
        tick: Callable[[], None],
        trace: bool,
        repeatable: bool = False,
    ) -> None:
        self.pixels, self._forward, self._detail, self._tick = pixels, forward, detail, tick
        self._turned, self._shape = False, marks.shape
        self._steps: list[tuple[bool, Bools, bool]] | None = [] if repeatable else None
        self._guides = cv2.merge([saliency, marks])
        if trace:  # Each pixel's first position travels with it, as four bytes.
            origins = np.arange(marks.size, dtype=np.int32).reshape(*marks.shape, 1)
            self._guides = np.dstack([self._guides, origins.view(np.uint8)])

    def turn(self, turned: bool) -> None:
        """Work on the height if ``turned``, else on the width."""
        if turned != self._turned:
            self.pixels, self._guides = (
                np.ascontiguousarray(array.swapaxes(0, 1)) for array in (self.pixels, self._guides)
            )
            self._turned = turned

    def to_remove(self) -> Bools:
        """bool: the pixels still to be removed."""
        return self._guides[..., 1] == REMOVE

    def remove_marked(self) -> None:
        """Take seams through the pixels to remove, for as long as one can be reached."""
        left, seams = int(np.count_nonzero(self.to_remove())), self._seams(negative=True)
        while left and len(seams) < self.pixels.shape[1] - 1 and (hits := seams.take()):
            left -= hits
            self._tick()
        self._rebuild(seams, double=False)

    def set_width(self, width: int) -> None:
        """Take out or double seams until the picture is this wide."""
        coarse = True
        while missing := width - self.pixels.shape[1]:
            count = -missing
            if missing > 0:  # In rounds, each doubling only a part of the background.
                dull = (self._guides[..., 0] < 128) & (self._guides[..., 1] < HEAD)
                free = int(np.count_nonzero(dull, axis=1).min())
                count = min(missing, max(free // 2, self.pixels.shape[1] // 8, 1))
            seams = self._seams(coarse=coarse)
            while len(seams) < count and seams.take() is not None:
                self._tick()
            if len(seams) < count and isinstance(seams, Corridors):
                coarse = False  # Single seams may still pass between what is to be kept.
            elif len(seams) < (count if missing < 0 else 1):
                side = "height" if self._turned else "width"
                raise OptionError(f"keep: it leaves too few seams to reach a {side} of {width}")
            self._rebuild(seams, double=missing > 0)

    def touched(self) -> Bools:
        """bool, at the first size: the pixels that were taken out or doubled."""
        origins = np.ascontiguousarray(self._guides[..., 2:]).view(np.int32).ravel()
        return np.bincount(origins, minlength=np.prod(self._shape)).reshape(self._shape) != 1

    def repeat(self, pixels: Pixels) -> Pixels:
        """Carve another picture of the first size along the same seams."""
        assert self._steps is not None
        for turned, taken, double in self._steps:
            pixels = rebuild(pixels.swapaxes(0, int(turned)), taken, double, blend=True)
            pixels = pixels.swapaxes(0, int(turned))
        return np.ascontiguousarray(pixels)

    def _seams(self, negative: bool = False, coarse: bool = False) -> Seams | Corridors:
        grey = cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY)
        saliency, marks = (cv2.extractChannel(self._guides, channel) for channel in (0, 1))
        if self.pixels.shape[2] == 4:
            grey = cv2.multiply(grey, np.ascontiguousarray(self.pixels[..., 3]), scale=1 / 255)
        energy = saliency * np.float32(_SALIENCY_WEIGHT)
        if not self._forward:
            for dx in (0, 1):
                energy += self._detail * np.abs(cv2.Sobel(grey, cv2.CV_32F, dx, 1 - dx, ksize=1))
        if marks.any():
            energy[marks == KEEP] = np.inf
            if negative:
                energy[marks == OTHER] = np.inf
            heads, dearest = marks == HEAD if negative else marks >= HEAD, 510 * (1 + self._detail)
            energy[heads] += _HEAD_WEIGHT * dearest
            detour = len(energy) + _HEAD_WEIGHT * np.count_nonzero(heads.any(axis=1))
            energy[marks == REMOVE] = -dearest * detour * negative  # Worth any detour.
        if coarse and (side := cell_side(energy.shape)) > 1:
            return Corridors(energy, grey, self._detail * self._forward, side)
        return Seams(energy, grey, self._detail * self._forward, negative)

    def _rebuild(self, seams: Taken, double: bool) -> None:
        taken = seams.pixels()
        if self._steps is not None:
            self._steps.append((self._turned, taken, double))
        self.pixels = rebuild(self.pixels, taken, double, blend=True)
        self._guides = rebuild(self._guides, taken, double)
