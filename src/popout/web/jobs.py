"""A client's options as an action: what it will cost, and doing it."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any, NamedTuple

from popout._options import assignments, choice, parsed
from popout._types import Size
from popout.actions import ACTIONS, Action, Carve, Crop
from popout.actions.maps import stage_names
from popout.analysis import hints
from popout.detectors import DEFAULT, Detector, detector
from popout.errors import LimitError, OptionError
from popout.image import formats
from popout.image.read import ClientText, Source
from popout.web.parameters import Parameter, ServiceOptions
from popout.web.photos import Photo
from popout.web.settings import Settings
from popout.web.uploads import Fields
from popout.web.workers import Checkpoint

_MAX_RESULTS = 16
_REGIONS = ("keep", "remove")
"""The options in the photo's pixels that an action reads after the analysis."""


class Output(NamedTuple):
    """The results' files by label, and what the headers tell of the analysis."""

    files: dict[str, bytes]
    confidence: float
    stages: list[str]


@dataclasses.dataclass(frozen=True)
class Job:
    """One request's action, with its method and the service's own options."""

    action: Action
    method: Detector
    options: ServiceOptions

    @property
    def several(self) -> bool:
        """Whether there is more than one result."""
        return len(self.action.labels()) > 1

    def format(self, chosen: str | None, photo: Photo) -> str:
        """The results' extension: as chosen, or else as in the command."""
        return self.action.output_format(chosen, photo.source.suffix)

    def source(self, photo: Photo) -> Source:
        """What is acted on: the photo, or its preview."""
        return photo.preview(self.options.preview) if self.options.preview else photo.source

    def fitted_to(self, photo: Photo) -> Job:
        """This job with its regions moved from the photo's pixels to those of :meth:`source`."""
        full, reduced = photo.source.size, self.source(photo).size
        regions = {
            name: hints.draw(name, marks, full, reduced)
            for name in _REGIONS
            if reduced != full and (marks := getattr(self.action, name, None))
        }
        return dataclasses.replace(self, action=self.action.replace(**regions)) if regions else self

    def result_sizes(self, photo: Photo) -> list[Size]:
        """The size of each picture, as far as it is known before the analysis."""
        action: Any = self.action
        width, height = self.source(photo).size
        if action.natural_format() == "json":
            return []
        if not isinstance(self.action, Crop):
            return [getattr(action, "size", None) or (width, height)]
        largest = [
            (min(width, round(height * across / down)), min(height, round(width * down / across)))
            for across, down in set(action.aspect)
        ]
        return [*dict.fromkeys(action.size), *largest]

    def check_limits(self, photo: Photo, settings: Settings) -> None:
        """Refuse what would take too much time or memory."""
        sizes = self.result_sizes(photo)
        if len(sizes) > _MAX_RESULTS:
            raise LimitError(f"size: over the limit of {_MAX_RESULTS} results in one request")
        for size in sizes:
            self.action.check_size(size)
        total = sum(width * height for width, height in sizes)
        if total > (limit := settings.max_output or 2 * settings.max_pixels):
            raise LimitError(
                f"size: {total:,} pixels in all is over the limit of {limit:,} for one request"
            )
        if (work := self.action.work(self.source(photo).size)) > settings.max_work:
            raise LimitError(
                f"size: carving {work:,} pixels is over the limit of {settings.max_work:,}"
            )

    def check_format(self, photo: Photo, format: str) -> None:
        """Refuse a size that was asked for and that ``format`` cannot hold."""
        if getattr(self.action, "size", None):
            for size in self.result_sizes(photo):
                formats.check_size(format, size)

    def run(self, photo: Photo, format: str, checkpoint: Checkpoint) -> Output:
        """Analyse, act and encode."""
        action = self.action
        checkpoint()
        if (
            self.options.remember or self.options.photo
        ) and action.saliency is action.prior is None:
            analysis = action.analyse(photo.analysis(self.method))
        else:
            analysis = action.replace(method=self.method).analyse(photo.source)
        if self.options.preview:
            analysis = analysis.on(self.source(photo))
        if isinstance(action, Carve):
            action = dataclasses.replace(action, progress=lambda *_: checkpoint())
        checkpoint()
        files = action.encoded(analysis, format, self.options.quality)
        return Output(
            dict(zip(action.labels(), files, strict=True)),
            analysis.confidence,
            stage_names(analysis),
        )


def parse_job(
    action: str,
    fields: Fields,
    allowed: Mapping[str, Parameter],
    detectors: Mapping[str, Detector],
    max_pixels: int,
) -> Job:
    """Check and parse what a client sent. None of its text is ever opened as a path."""
    options: dict[str, Any] = {}
    for name, sent in fields.items():
        if name not in allowed:
            raise OptionError(f"{name}: not an option; choose from {', '.join(allowed)}")
        if len(sent) > 1 and not allowed[name].repeats:
            raise OptionError(f"{name}: given more than once")
        values = [
            ClientText(v) if isinstance(v, str) else Source(v, name=name, max_pixels=max_pixels)
            for v in sent
        ]
        options[name] = values if len(values) > 1 else values[0]
    own = ServiceOptions(
        **{o.name: options.pop(o.name) for o in ServiceOptions.options() if o.name in options}
    )
    changes = assignments(own.set)
    if "threads" in changes:
        raise OptionError("set: the service chooses its own threads")
    method = detectors[parsed("method", choice(*detectors), options.pop("method", DEFAULT))]
    return Job(ACTIONS[action](**options, max_pixels=max_pixels), detector(method, **changes), own)
