"""The options that say how a photo is analysed."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import PlainValidator

from popout._options import Kind, Options, flag, number, option
from popout._types import Map
from popout.analysis.hints import HINT_KINDS, Hint, parse_hints
from popout.analysis.marks import MAP_OR_MARKS, MARKS, Mark
from popout.detectors import DEFAULT, Detector, detector
from popout.detectors.network import DEVICE
from popout.errors import OptionError
from popout.image.formats import MAX_PIXELS
from popout.image.read import read_map

FALLBACK, DOUBT = "guided-large", 0.95
"""Unless told otherwise: the method that doubtful photos go on to, and the line for doubt."""


def _fallback(method: Any) -> Detector:
    try:
        return detector(method)
    except OptionError as error:
        raise OptionError(f"fallback: {str(error).removeprefix('method: ')}") from error


_METHOD = Kind.of(detector, form="METHOD")
_MAP = Kind.of(read_map, form="MAP", picture=True)
_LIMIT = Kind.of(number(1, whole=True), remote_text=None)


class AnalysisOptions(Options):
    """How the subject is found. Every action takes these beside its own."""

    method: Detector | None = option(
        _METHOD, f"a method's name or a trained model's path (default: {DEFAULT})", default=None
    )
    fallback: Detector | None = option(
        _fallback,
        f"a second method for doubtful photos, such as {FALLBACK}",
        default=None,
        form="METHOD",
    )
    fallback_below: float | None = option(
        number(0, 1),
        f"the confidence under which a photo goes on to the fallback, or else to {FALLBACK}"
        f" (default with a fallback: {DOUBT})",
        default=None,
    )
    saliency: Map | None = option(
        _MAP, "a ready map or matte in place of a method; for a batch, a folder", default=None
    )
    refine: bool = option(flag, "improve the ready map by ranking, with the method", default=False)
    prior: Map | tuple[Mark, ...] | None = option(
        MAP_OR_MARKS, "outside knowledge, such as face boxes, to add to the queries", default=None
    )
    select: tuple[Mark, ...] = option(
        MARKS, "a thing that is the subject, in place of what stands out", default=()
    )
    include: tuple[Mark, ...] = option(MARKS, "a part of the subject", default=())
    exclude: tuple[Mark, ...] = option(MARKS, "not a part of the subject", default=())
    hints: Annotated[tuple[Hint, ...], PlainValidator(parse_hints)] = ()
    """Those of every kind, in order. The options above are moved to its end."""
    device: str | None = option(DEVICE, "where networks run (default: cpu)", default=None)
    max_pixels: int = option(_LIMIT, "refuse larger pictures and results", default=MAX_PIXELS)

    def __post_init__(self) -> None:
        if self.refine and self.saliency is None:
            raise OptionError("refine: needs a ready map as saliency")
        if self.saliency is not None and self.prior is not None:
            raise OptionError("prior: cannot be combined with a ready map")
        if self.ready_map is not None and (self.fallback or self.fallback_below is not None):
            raise OptionError("fallback: cannot be combined with a ready map")
        if self.fallback is None and self.fallback_below is not None:
            vars(self)["fallback"] = _fallback(FALLBACK)
        by_keyword = (Hint(kind, mark) for kind in HINT_KINDS for mark in getattr(self, kind))
        vars(self).update(dict.fromkeys(HINT_KINDS, ()), hints=(*self.hints, *by_keyword))

    @property
    def detector(self) -> Detector:
        """The method, or the default one, on the device."""
        method = self.method or detector(DEFAULT)
        return method.on_device(self.device) if self.device else method

    @property
    def doubt(self) -> float:
        """The confidence under which a photo is doubtful."""
        return DOUBT if self.fallback_below is None else self.fallback_below

    @property
    def fell_back(self) -> bool:
        """Whether the fallback has become the method."""
        return self.fallback is not None and self.method is self.fallback

    @property
    def ready_map(self) -> Map | None:
        """The map that is used as it was given, with no method."""
        return None if self.refine else self.saliency

    def followed_by(self, **changes: Any) -> AnalysisOptions:
        """These options with ``changes``. Hints add up, and what a change rules out is dropped."""
        dropped: dict[str, Any] = {}
        if "saliency" in changes:
            dropped = {"prior": None, "refine": False, "fallback": None, "fallback_below": None}
        elif "prior" in changes or ("method" in changes and not changes.get("refine", self.refine)):
            dropped = {"saliency": None, "refine": False}
        changed = AnalysisOptions(**vars(self) | {"hints": ()} | dropped | changes)
        vars(changed)["hints"] = self.hints + changed.hints
        return changed
