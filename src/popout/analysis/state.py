"""Everything known about one photo."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

import cv2
import numpy as np

from popout import matting
from popout._threads import lazy
from popout._types import Box, Map, Pixels, Size
from popout.analysis.closeup import subject_matte
from popout.analysis.confidence import expected_overlap
from popout.analysis.findings import Findings
from popout.analysis.hints import Hint, HintLike
from popout.analysis.marks import Marks
from popout.analysis.options import AnalysisOptions
from popout.analysis.segmentation import Segmentation
from popout.analysis.working import working_copy
from popout.detectors.faces import QUICK, Face, find_faces
from popout.image.read import Source
from popout.image.resample import resize, size_of
from popout.image.write import Picture

if TYPE_CHECKING:
    from popout.regions import Regions


class Analysis:
    """One photo and what stands out in it. Pass it to any action to reuse the work.

    Attributes
    ----------
    source
        The photo, with its profile and credit.
    options
        How it was analysed. Later calls keep whichever they do not change.
    findings, detection
        What the method found, before the hints and after them.
    steered
        With hints: the things that they picked, and whether those alone are the subject.
    working
        The reduced sRGB copy that was analysed.
    content
        The box of ``working`` inside any frame or bars.
    analysed_size
        The size in whose pixels the hints and the prior are. Only a preview has another.
    """

    def __init__(self, source: Source, options: AnalysisOptions, findings: Findings) -> None:
        self.source, self.options, self.findings = source, options, findings
        self.working: Pixels = findings.working.rgb
        self.content, self.analysed_size = findings.content, source.size
        self.detection = findings.detection
        self._ready_map = options.ready_map
        self.steered = findings.steered(source, options) if options.hints else None
        if self.steered:
            stages = {**self.detection.stages, "before hints": self.detection.map.view}
            self.detection = replace(self.detection, map=self.steered.map, stages=stages)
            self._ready_map = None

    @property
    def size(self) -> Size:
        """The photo's (width, height), upright."""
        return self.source.size

    @property
    def hints(self) -> tuple[Hint, ...]:
        """All hints so far, in order."""
        return self.options.hints

    @property
    def regions(self) -> Regions | None:
        """The superpixels or segments of ``content``, for methods that have them."""
        superpixels = self.detection.superpixels
        return superpixels.graph.regions if superpixels else self.detection.regions

    @property
    def pixels(self) -> Pixels:
        """The photo at full size, as upright sRGB or sRGB with alpha."""
        return self.picture(self.source.pixels()).srgb()

    @lazy
    def working_map(self) -> Map:
        """The map at the size of ``working``."""
        return self._placed(self.detection.map)

    @property
    def finest_map(self) -> Map:
        """The ready map as it was given, or else ``working_map``."""
        return self.working_map if self._ready_map is None else self._ready_map

    @property
    def saliency(self) -> Map:
        """The map at the photo's full size, made anew each time."""
        best = self.finest_map
        full = resize(best, self.size)
        # Rounding can pass 1. The result is a copy, unless resizing has made one.
        full = cv2.threshold(full, 1, 1, cv2.THRESH_TRUNC, None if full is best else full)[1]
        if self.findings.working.opacity is not None:
            full[self.source.pixels()[..., 3] == 0] = 0
        return full

    @property
    def stages(self) -> dict[str, Map]:
        """Each step's map at the size of ``working``, in order. The last is ``"final"``."""
        earlier = {name: self.stage(name) for name in self.detection.stages}
        return {**earlier, "final": self.working_map}

    def stage(self, name: str) -> Map:
        """One of the :attr:`stages` before the last, without painting the others."""
        return self._placed(self.detection.stages[name]())

    @property
    def threshold(self) -> float:
        """Where the subject begins: 0.5 for a probability, else the level by Otsu's rule."""
        return self.findings.threshold

    @lazy
    def segmentation(self) -> Segmentation:
        """The subject and its separate pieces, at the size of ``working``."""
        saliency = self.working_map
        if self.steered:  # What was a speck beside the whole subject must not come back now.
            first = self.unsteered()
            specks = (saliency == first.working_map) & ~first.segmentation.inside
            for thing in self.steered.things:
                specks[self.content.window] &= ~thing.inside
            saliency = saliency * ~(specks & (saliency > self.threshold))
        return Segmentation(saliency, self.threshold, tidy=self._ready_map is None)

    @lazy
    def matte(self) -> matting.Matte:
        """The subject's alpha at full size. A ready map of that size is the matte itself."""
        if self._ready_map is not None and size_of(self._ready_map) == self.size:
            return matting.supplied_matte(self.source.pixels(), self._ready_map)
        return subject_matte(self)

    @lazy
    def faces(self) -> list[Face]:
        """The faces that crops go by: a quicker look than ``popout.faces``, with faint ones too."""
        rgb = self.working
        if math.prod(size_of(rgb)) < 0.9 * min(QUICK, math.prod(self.size)):  # Too small for them.
            rgb = working_copy(self.source, QUICK).rgb
        return find_faces(rgb, self.size)

    @property
    def empty(self) -> bool:
        """Whether nothing stands out."""
        return not self.working_map.max() > self.threshold

    @lazy
    def confidence(self) -> float:
        """0..1: the soft IoU to expect of the cut-out and the true matte; 0 with no subject."""
        if self.empty:
            return 0.0
        return expected_overlap(
            self.working, self.working_map, self.threshold, self.detection.probability
        )

    def steer(
        self,
        include: Marks = (),
        exclude: Marks = (),
        *,
        select: Marks = (),
        hints: Iterable[HintLike] = (),
    ) -> Analysis:
        """Return a new analysis, with these hints added to any earlier ones.

        What is selected is the subject, in place of what stands out. A point or a scribble stands
        for the thing that it touches, and a box for the object in it; but a box to exclude, for
        all that it covers. Later hints win. One call applies ``hints``, pairs such as
        ``("exclude", box)``, then ``select``, ``include`` and ``exclude``.
        """
        options = self.options.followed_by(
            hints=hints, select=select, include=include, exclude=exclude
        )
        if len(options.hints) == len(self.hints):
            return self
        return Analysis(self.source, options, self.findings)

    def unsteered(self) -> Analysis:
        """Return this analysis as it was before any hint."""
        if not self.hints:
            return self
        return Analysis(
            self.source, AnalysisOptions(**vars(self.options) | {"hints": ()}), self.findings
        )

    def with_source(self, source: Source) -> Analysis:
        """Return this analysis for the same photo at another size, to act on for a preview."""
        moved = copy.copy(self)
        vars(moved).pop("matte", None)
        vars(moved).pop("faces", None)
        moved.source = source
        if self._ready_map is not None and size_of(self._ready_map) == self.size:
            moved._ready_map = resize(self._ready_map, source.size)
        return moved

    def on_photo(self, box: Box) -> Box:
        """Scale a box of ``working`` to the photo."""
        (width, height), (small_width, small_height) = self.size, size_of(self.working)
        return Box(
            box.left * width // small_width,
            box.top * height // small_height,
            math.ceil(box.right * width / small_width),
            math.ceil(box.bottom * height / small_height),
        )

    def picture(self, pixels: Pixels) -> Picture:
        """Attach the photo's profile and credit to pixels in its colour space."""
        return Picture(pixels, self.source.profile, self.source.credit)

    def _placed(self, values: Map) -> Map:
        """Widen a map of ``content`` to the whole working copy, with 0 where it is transparent."""
        if values.shape == self.working.shape[:2]:
            placed = np.ascontiguousarray(values, np.float32).view()
        else:
            placed = np.zeros(self.working.shape[:2], np.float32)
            placed[self.content.window] = values
        if self.findings.working.opacity is not None:
            placed = placed * self.findings.working.opacity
        placed.flags.writeable = False
        return placed

    def __repr__(self) -> str:
        return f"<Analysis of {self.source.name}, {self.size[0]}x{self.size[1]}>"
