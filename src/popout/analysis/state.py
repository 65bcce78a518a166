"""Everything known about one photo."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import cv2
import numpy as np

from popout._options import parsed
from popout._threads import lazy, one_blas_thread
from popout._types import Array, Box, Map, Pixels, Size
from popout.analysis import hints
from popout.analysis.hints import Hint, Mark
from popout.analysis.working import WorkingCopy
from popout.detectors import Detection
from popout.image.read import Source
from popout.image.resample import resize, size_of, to_bytes
from popout.image.write import Picture

if TYPE_CHECKING:
    from popout.detectors.steering import Query, Steering
    from popout.regions import Regions


class Analysis:
    """One photo and what stands out in it. Pass it to any action to reuse the work.

    Attributes
    ----------
    source
        The photo, with its profile and credit.
    working
        The reduced sRGB copy that was analysed.
    content
        The box of ``working`` inside any frame or bars.
    """

    def __init__(
        self,
        source: Source,
        working: WorkingCopy,
        content: Box,
        detection: Detection,
        given: Map | None = None,
    ) -> None:
        self.source, self.working, self.content = source, working.rgb, content
        self.working_copy, self.detection = working, detection
        self.given = given
        """The ready map, if that is what this analysis rests on."""
        self._unsteered: Analysis | None = None
        self._queries: tuple[Query, ...] = ()

    @property
    def size(self) -> Size:
        """The photo's (width, height), upright."""
        return self.source.size

    @property
    def regions(self) -> Regions | None:
        """The superpixels or segments of ``content``, for methods that have them."""
        return self.detection.regions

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
        return self.working_map if self.given is None else self.given

    @property
    def saliency(self) -> Map:
        """The map at the photo's full size, made anew each time."""
        best = self.finest_map
        full = best.copy() if size_of(best) == self.size else resize(best, self.size)
        if self.working_copy.opacity is not None:
            full[self.source.pixels()[..., 3] == 0] = 0
        return np.minimum(full, 1, out=full)

    @property
    def stages(self) -> dict[str, Map]:
        """Each step's map at the size of ``working``, in order. The last is ``"final"``."""
        earlier = {name: self._placed(paint()) for name, paint in self.detection.stages.items()}
        return {**earlier, "final": self.working_map}

    @lazy
    def threshold(self) -> float:
        """Where the subject begins: 0.5 for a probability, else the level by Otsu's rule."""
        if self.detection.probability:
            return 0.5
        levels = to_bytes(self.detection.map)
        upper = levels > cv2.threshold(levels, 0, 255, cv2.THRESH_OTSU)[0]
        if upper.all() or not upper.any():
            return 0.5
        # Otsu's level is midway between the classes' means, or anywhere in a gap that holds that.
        return float(levels[upper].mean() + levels[~upper].mean()) / 510

    @property
    def empty(self) -> bool:
        """Whether nothing stands out."""
        return not self.working_map.max() > self.threshold

    @lazy
    def confidence(self) -> float:
        """0..1: the mask's overlap with the map. Low when much is undecided; 0 with no subject."""
        inside = self.working_map > self.threshold
        shared = float(self.working_map[inside].sum())
        return shared / max(1.0, int(inside.sum()) + float(self.working_map.sum()) - shared)

    def picture(self, pixels: Pixels) -> Picture:
        """Attach the photo's profile and credit to pixels in its colour space."""
        return Picture(pixels, self.source.profile, self.source.credit)

    def steer(
        self, include: Iterable[Hint] | Hint = (), exclude: Iterable[Hint] | Hint = ()
    ) -> Analysis:
        """Return a new analysis, re-ranked with these hints added to any earlier ones.

        A point or a scribble stands for the thing that it touches. A box to include stands for
        the object in it; a box to exclude, for all that it covers. Later hints win, and within
        one call ``exclude`` wins.
        """
        queries = [
            self._query(name, mark)
            for name, given in (("include", include), ("exclude", exclude))
            for mark in parsed(name, hints.marks, given)
        ]
        if not queries:
            return self
        first, every = self._unsteered or self, (*self._queries, *queries)
        with one_blas_thread:
            detection = first._steering.steer(every)
        steered = Analysis(self.source, self.working_copy, self.content, detection)
        steered._unsteered, steered._queries = first, every
        vars(steered)["threshold"] = first.threshold
        return steered

    def on(self, source: Source) -> Analysis:
        """Return these findings for the same photo at another size, as for a preview."""
        moved = Analysis(source, self.working_copy, self.content, self.detection)
        vars(moved)["threshold"] = self.threshold
        return moved

    def _query(self, name: str, mark: Mark) -> Query:
        from popout.detectors.steering import Query

        drawn = hints.draw(name, [mark], self.size, size_of(self.working))[self.content.window]
        return Query(drawn, wanted=name == "include", boxed=isinstance(mark, Box))

    @lazy
    def _steering(self) -> Steering:
        from popout.detectors.steering import Steering

        return Steering(self.working[self.content.window], self.detection, self.threshold)

    def _placed(self, values: Array) -> Map:
        """Widen a map of ``content`` to the whole working copy, with 0 where it is transparent."""
        placed = np.zeros(self.working.shape[:2], np.float32)
        placed[self.content.window] = values
        if self.working_copy.opacity is not None:
            placed *= self.working_copy.opacity
        placed.flags.writeable = False
        return placed

    def __repr__(self) -> str:
        return f"<Analysis of {self.source.name}, {self.size[0]}x{self.size[1]}>"
