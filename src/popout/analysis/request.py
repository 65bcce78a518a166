"""The options that say how a photo is to be analysed. Every action has them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from popout._options import Options, flag, number, option
from popout._threads import one_blas_thread
from popout._types import Box, Map
from popout.analysis import hints
from popout.analysis.hints import Hint
from popout.analysis.state import Analysis
from popout.analysis.working import AREA, WorkingCopy, working_copy
from popout.detectors import DEFAULT, Detection, Method, detector
from popout.errors import OptionError
from popout.image.formats import MAX_PIXELS
from popout.image.frames import is_flat
from popout.image.read import Readable, Source, read, read_map
from popout.image.resample import size_of

Image: TypeAlias = "Readable | Analysis"


class Request(Options):
    """Analyse a photo, and return an :class:`Analysis` for any number of actions to reuse."""

    method: Method | None = option(
        detector,
        f"a method's name or a trained model's path (default: {DEFAULT})",
        default=None,
        form="M",
    )
    saliency: Readable | None = option(
        read_map, "a ready map to use in place of a method", default=None, form="MAP", picture=True
    )
    refine: bool = option(flag, "improve the ready map by ranking, with the method", default=False)
    prior: Readable | Iterable[Hint] | None = option(
        hints.prior,
        "outside knowledge, such as face boxes, to add to the queries",
        default=None,
        repeats=True,
        picture=True,
    )
    include: Iterable[Hint] | Hint | None = option(
        hints.marks, "a part of the subject", default=None, repeats=True, picture=True
    )
    exclude: Iterable[Hint] | Hint | None = option(
        hints.marks, "not a part of the subject", default=None, repeats=True, picture=True
    )
    max_pixels: int = option(number(1, whole=True), "refuse larger pictures", default=MAX_PIXELS)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.refine and self.saliency is None:
            raise OptionError("refine: needs a ready map as saliency")
        if self.saliency is not None and self.prior is not None:
            raise OptionError("prior: cannot be combined with a ready map")

    def analyse(self, image: Image) -> Analysis:
        """Return the analysis of ``image``. An analysis is kept unless a method or map is given."""
        if not isinstance(image, Analysis):
            source = read(image, max_pixels=self.max_pixels)
            image = self._glance(source) or self._analyse(source, working_copy(source))
        elif any(given is not None for given in (self.method, self.saliency, self.prior)):
            image = self._analyse(image.source, image.working_copy)
        return image.steer(self.include, self.exclude)  # type: ignore[arg-type]

    def needs_only_a_glance(self, source: Source) -> bool:
        """Whether a rough map of this photo is all that the result can show."""
        return False

    def _glance(self, source: Source) -> Analysis | None:
        """A rough analysis, if that will do and it finds a subject."""
        plain = not (self.include or self.exclude) and self.saliency is self.prior is None
        if not (plain and self.needs_only_a_glance(source)):
            return None
        quick = detector(self.method or DEFAULT).glance()
        rough = quick and Request(method=quick)._analyse(source, working_copy(source, AREA // 3))
        return rough if rough and not rough.empty else None

    def _analyse(self, source: Source, working: WorkingCopy) -> Analysis:
        size = size_of(working.rgb)
        whole, known = Box(0, 0, *size), self._known(source, working)
        if known is not None and self.saliency is not None and not self.refine:
            given: Any = self.saliency
            return Analysis(source, working, whole, Detection(known, probability=True), given)

        method = detector(self.method or DEFAULT)
        if is_flat(working.rgb):
            return Analysis(source, working, whole, Detection(np.zeros(size[::-1], np.float32)))
        content = method.content(working.rgb)
        rgb = np.ascontiguousarray(working.rgb[content.window])
        rgb.flags.writeable = False
        with one_blas_thread:
            if known is None:
                detection = method.detect(rgb)
            else:
                use = method.refine if self.refine else method.detect_with
                detection = use(rgb, np.array(known[content.window]))
        return Analysis(source, working, content, detection)

    def _known(self, source: Source, working: WorkingCopy) -> Map | None:
        """The ready map or the prior, at the working size."""
        name = "prior" if self.saliency is None else "saliency"
        value, size = getattr(self, name), size_of(working.rgb)
        if isinstance(value, tuple):
            return hints.draw(name, value, source.size, size).astype(np.float32)
        return None if value is None else hints.fit_map(name, value, source.size, size)
