"""What every detector takes and returns."""

from __future__ import annotations

import contextlib
import dataclasses
import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

from popout._options import Options
from popout._threads import one_blas_thread
from popout._types import Bools, Box, Floats, Map, Pixels, Size
from popout.errors import OptionError

if TYPE_CHECKING:
    from popout.detectors.picking import Picker
    from popout.detectors.superpixel_graph import Superpixels
    from popout.inference import Backbone
    from popout.regions import Regions

WORKING_AREA = 160_000
"""The papers' photos, at most 400 a side, are left whole."""
_RIM = 0.015
"""How far into a wanted thing its edge may turn out to lie, against the root of its area."""


@dataclasses.dataclass(frozen=True, eq=False)
class Detection:
    """A detector's findings, at the size of the picture that it was given."""

    map: Map
    stages: Mapping[str, Callable[[], Map]] = dataclasses.field(default_factory=dict)
    """The steps before ``map``, in order. Each is painted only when someone asks.

    An analysis is pickled with them, so use ``functools.partial`` and no lambda.
    """
    regions: Regions | None = None
    probability: bool = False
    """Whether ``map`` is a probability, rather than a ranking stretched to 0..1."""
    features: Floats | None = None
    """Unit vectors (C, h, w) at any resolution, alike where the picture shows the same thing."""
    superpixels: Superpixels | None = None
    """In place of ``regions``, from a method that had no need to divide the whole picture."""
    settled: bool = False
    """Whether ``map`` rests on more than this picture, so that no second look may change it."""


class Look(NamedTuple):
    """A close-up of a subject, as maps of one size."""

    map: Map
    solid: Map
    """1 where it is surely opaque, whatever its colour: white print is no hole."""

    @classmethod
    def of(cls, saliency: Map) -> Look:
        """A map with nothing known of what is solid, but that its sure core is."""
        return cls(saliency, _core(saliency > 0.99, 5))

    @classmethod
    def firm(cls, saliency: Map) -> Look:
        """A map of what someone asked for, which may be small, or much like its background.

        Its doubt is about which parts belong. Left in the map, that would pass for fur.
        """
        odds = (saliency / (1.001 - saliency)) ** 3 * math.e
        sure = odds > 1.5
        return cls(odds / (1 + odds), _core(sure, min(5, math.ceil(_RIM * math.sqrt(sure.sum())))))


def _core(sure: Bools, rim: int) -> Map:
    from popout.image.shapes import shrunk

    return shrunk(sure, rim).astype("f4")


class Detector(Options):
    """A configured method. Its parameters are fields declared with ``option``."""

    strips_frames: ClassVar[bool] = False
    """Whether it must not see a photo's frame, because it takes the border for background."""
    uses_blas: ClassVar[bool] = True
    """Whether it multiplies matrices. Finding BLAS, to hold it to one thread, slows start-up."""

    @property
    def backbones(self) -> tuple[Backbone, ...]:
        """The downloads that it needs: by default, those of its fields that are models."""
        from popout.inference import Model

        models = (value for value in vars(self).values() if isinstance(value, Model))
        return tuple(dict.fromkeys(model.backbone for model in models if model.backbone))

    @property
    def memory(self) -> int:
        """The bytes that a worker takes with it, if that should limit their number; else 0."""
        return 0

    @property
    def working_area(self) -> int:
        """The most pixels in the working copy that it wants."""
        return WORKING_AREA

    def at_work(self) -> contextlib.AbstractContextManager[None]:
        """The context to call it in, so that its results repeat."""
        return one_blas_thread if self.uses_blas else contextlib.nullcontext()

    def detect(self, rgb: Pixels) -> Detection:
        """Analyse a working copy: read-only uint8 sRGB (H, W, 3) that is not one flat colour."""
        raise NotImplementedError

    def detect_with(self, rgb: Pixels, prior: Map) -> Detection:
        """Like :meth:`detect`, with outside knowledge of the subject added to the queries."""
        raise OptionError("prior: only the methods guided, ranking and mr take one")

    def refine(self, rgb: Pixels, saliency: Map) -> Detection:
        """Improve another method's map of ``rgb`` by ranking."""
        raise OptionError("refine: only the methods guided, ranking and mr refine a map")

    def look_closer(self, rgb: Pixels, saliency: Map) -> Look | None:
        """A second look at a close-up of the subject that ``saliency`` shows there, if it has one.

        Only a matte asks for it, and only if the map is a probability.
        """
        return None

    def on_device(self, device: str) -> Self:
        """This method with its network, if it has one, on ``device``."""
        return self

    def picker(self, photo: Callable[[int], Pixels], size: Size) -> Picker | None:
        """What finds the thing under a hint, with answers of this ``size``; None for ranking.

        ``photo`` gives what :meth:`detect` saw, with up to as many pixels as it is asked for.
        """
        return None

    def content(self, rgb: Pixels) -> Box:
        """The part of the working copy to analyse. The rest scores 0."""
        from popout.image import frames

        return frames.inside_frame(rgb) if self.strips_frames else frames.inside_bars(rgb)
