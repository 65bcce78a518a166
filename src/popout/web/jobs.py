"""A client's options as an action: what it will cost, and doing it."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Mapping
from typing import NamedTuple

from popout._options import Option, assignments, choice, parsed
from popout.actions import Action, Carve, ResultSize, configure
from popout.actions.crop import least_kept
from popout.actions.maps import stage_names
from popout.actions.subjects import subjects
from popout.analysis import Analysis, AnalysisOptions, group_hints, marks
from popout.analysis.options import FALLBACK
from popout.delivery import encoding
from popout.detectors import DEFAULT, Detector
from popout.errors import LimitError, OptionError
from popout.image.read import Source
from popout.video import encoding as frames
from popout.video.acting import Performance
from popout.video.footage import AnimationFootage, first_frame
from popout.video.opening import takes_every_frame
from popout.web.parameters import ServiceOptions, offered
from popout.web.photos import Photo
from popout.web.settings import Settings
from popout.web.uploads import Fields
from popout.web.workers import Checkpoint

_MAX_RESULTS, _MAX_FRAMES = 16, 500
_REGIONS = ("keep", "remove")
"""The options in the photo's pixels that an action reads after the analysis."""


class Output(NamedTuple):
    """The results' files by label, and what the headers tell of the analysis."""

    files: dict[str, bytes]
    confidence: float
    stages: list[str]
    kept: float | None = None
    fallback: bool = False


@dataclasses.dataclass(frozen=True)
class Job:
    """One request's action, with how to analyse and the service's own options."""

    action: Action
    analysis_options: AnalysisOptions
    options: ServiceOptions

    @property
    def several(self) -> bool:
        """Whether there may be more than one result."""
        return self.action.numbered or len(self.action.labels()) > 1

    def format(self, chosen: str | None, photo: Photo) -> str:
        """The results' extension: as chosen, or else as in the command."""
        return encoding.output_format(self.action, chosen, photo.source.suffix)

    def source(self, photo: Photo) -> Source:
        """What is acted on: the photo, or its preview."""
        return photo.preview(self.options.preview) if self.options.preview else photo.source

    def fitted_to(self, photo: Photo) -> Job:
        """This job with its regions moved from the photo's pixels to those of :meth:`source`."""
        full, reduced = photo.source.size, self.source(photo).size
        regions = {
            name: marks.scaled(name, drawn, full, reduced)
            for name in _REGIONS
            if reduced != full and (drawn := getattr(self.action, name, None))
        }
        return dataclasses.replace(self, action=self.action.replace(**regions)) if regions else self

    def result_sizes(self, photo: Photo) -> list[ResultSize]:
        """The size of each picture, as far as it is known before the analysis."""
        return self.action.result_sizes(self.source(photo).size)

    def check_limits(self, photo: Photo, settings: Settings) -> None:
        """Refuse what would take too much time or memory."""
        sizes = self.result_sizes(photo)
        if len(sizes) > _MAX_RESULTS:
            raise LimitError(f"size: over the limit of {_MAX_RESULTS} results in one request")
        self.action.check_sizes(self.source(photo).size, settings.max_pixels)
        self._check_output(photo, settings, 1)
        if (work := self.action.work(self.source(photo).size)) > settings.max_work:
            raise LimitError(
                f"size: carving {work:,} pixels is over the limit of {settings.max_work:,}"
            )

    def check_format(self, photo: Photo, format: str) -> None:
        """Refuse a result that ``format`` is sure not to hold."""
        encoding.check_format(self.action, format, self.source(photo).size)

    def check_frames(self, photo: Photo, format: str, settings: Settings) -> None:
        """Refuse an animation whose frames together are over the limits for one picture."""
        if not self._takes_every_frame(photo, format):
            return
        count = AnimationFootage(photo.source, settings.max_pixels).count or 0
        if count > _MAX_FRAMES:
            raise LimitError(
                f"{photo.source.name}: {count:,} frames are over the limit of {_MAX_FRAMES:,}"
            )
        self._check_output(photo, settings, count)

    def run(self, photo: Photo, format: str, settings: Settings, checkpoint: Checkpoint) -> Output:
        """Analyse, act and encode."""
        checkpoint()
        if self._takes_every_frame(photo, format):
            footage, options = AnimationFootage(photo.source), self.analysis_options
            done = Performance(footage, self.action, options, lambda *_: checkpoint())
            indices = range(len(self.action.labels()))
            files = [frames.encode(done, k, format, self.options.quality) for k in indices]
            return Output(dict(zip(self.action.labels(), files, strict=True)), done.confidence, [])
        if photo.source.animated and not self.options.preview:
            photo = Photo(first_frame(photo.source), photo.digest, 0)
        action, analysis = self.action, self._analyse(photo)
        if isinstance(action, Carve):
            action = dataclasses.replace(action, progress=lambda *_: checkpoint())
        labels = action.labels()
        if action.numbered:
            labels = [str(n + 1) for n in range(max(1, len(subjects(analysis))))]
            self._check_output(photo, settings, len(labels))
        checkpoint()
        results = action.results(analysis)
        files = [encoding.encode(result, format, self.options.quality) for result in results]
        return Output(
            dict(zip(labels, files, strict=True)),
            analysis.confidence,
            stage_names(analysis),
            least_kept(results),
            analysis.options.fell_back,
        )

    def _takes_every_frame(self, photo: Photo, format: str) -> bool:
        """A preview is of one frame, which is the one that hints are drawn on."""
        whole = not self.options.preview
        return whole and takes_every_frame(photo.source, self.action, format)

    def _check_output(self, photo: Photo, settings: Settings, frames: int) -> None:
        sizes = self.result_sizes(photo)
        total = frames * sum(min(w * h, settings.max_pixels) for (w, h), _ in sizes)
        if total > (limit := settings.max_output or 2 * settings.max_pixels):
            raise LimitError(
                f"size: {total:,} pixels in all is over the limit of {limit:,} for one request"
            )

    def _analyse(self, photo: Photo) -> Analysis:
        wanted, kept = self.analysis_options, self.options.remember or self.options.photo
        if kept and wanted.saliency is wanted.prior is None:
            analysis = self.action.analyse(
                photo.source, wanted, lambda now: photo.findings(now.detector)
            )
        else:
            analysis = self.action.analyse(photo.source, wanted)
        return analysis.with_source(self.source(photo)) if self.options.preview else analysis


def parse_job(
    action: str,
    fields: Fields,
    with_body: bool,
    detectors: Mapping[str, Detector],
    settings: Settings,
) -> Job:
    """Check and parse what a client sent. None of its text is ever opened as a path."""
    allowed, max_pixels = offered(action, with_body=with_body), settings.max_pixels
    sent = group_hints((name, _admit(name, value, allowed, max_pixels)) for name, value in fields)
    options: dict[str, object] = {"hints": sent.pop("hints", ())}
    for name, values in sent.items():
        if len(values) > 1 and not allowed[name].kind.repeats:
            raise OptionError(f"{name}: given more than once")
        options[name] = values if len(values) > 1 else values[0]
    own = ServiceOptions(**{n: options.pop(n) for n in ServiceOptions.names() if n in options})

    method = detectors[parsed("method", choice(*detectors), own.method or DEFAULT)]
    if changes := assignments(own.set):
        parameters = {o.name: o for o in method.options() if o.kind.remote_text}
        method = method.replace(**{n: _admit(n, v, parameters, 0) for n, v in changes.items()})
    if own.fallback or "fallback_below" in options:
        options["fallback"] = detectors[
            parsed("fallback", choice(*detectors), own.fallback or FALLBACK)
        ]
    if own.method or changes:
        options["method"] = method
    elif settings.device != "cpu":  # The action chooses the method, as it does in the library.
        options["device"] = settings.device
    shared, configured = configure(action, **options, max_pixels=max_pixels)
    return Job(configured, shared, own)


def _admit(
    name: str, value: str | bytes, allowed: Mapping[str, Option], max_pixels: int
) -> str | Source:
    """Let through an uploaded picture, or text that the option's kind allows from a client."""
    if name not in allowed:
        choices = f"choose from {', '.join(allowed)}" if allowed else "there is none"
        raise OptionError(f"{name}: not an option that the service offers; {choices}")
    if isinstance(value, bytes):
        return Source(value, name=name, max_pixels=max_pixels)
    pattern = allowed[name].kind.remote_text
    if not (pattern and re.fullmatch(pattern, value)):
        raise OptionError(f"{name}: {value[:80]!r} cannot be used here; pictures must be uploaded")
    return value
