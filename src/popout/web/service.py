"""From an upload to a response, through the same actions as the command."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import quote

from fastapi import Response

from popout._options import (
    Option,
    Options,
    assignments,
    choice,
    flag,
    number,
    option,
    parsed,
    several,
)
from popout.actions import Action
from popout.actions.maps import stage_names
from popout.analysis import Analysis
from popout.detectors import DEFAULT, Detector, detector, methods
from popout.errors import LimitError, OptionError
from popout.image import formats
from popout.image.read import Source
from popout.web.memory import Memory, Photo
from popout.web.settings import Settings
from popout.web.uploads import Upload

_RESULTS = 16


class Delivery(Options):
    """The options that every endpoint has beside its action's."""

    set: Sequence[str] = option(
        several(str),
        "change a parameter of the method",
        default=(),
        form="PARAMETER=VALUE",
        repeats=True,
    )
    format: str | None = option(
        choice(*formats.WRITABLE, "json"),
        "the result's format, by default as in the command",
        default=None,
    )
    quality: int | None = option(
        number(1, 100, whole=True), "for JPEG, WebP and AVIF", default=None
    )
    remember: bool = option(
        flag, "keep the photo in memory; Popout-Photo gives its key", default=False
    )
    photo: str | None = option(str, "a remembered photo's key, in place of a body", default=None)
    preview: int | None = option(
        number(16, 1024, whole=True), "act on a copy with at most this long a side", default=None
    )


def endpoint_options(kind: type[Action]) -> list[Option]:
    """What a client may set. The pixel limit is the service's own."""
    return [o for o in (*kind.options(), *Delivery.options()) if o.name != "max_pixels"]


class Service:
    """Holds the models and the remembered photos. Its method may run in several threads."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._memory = settings, Memory(settings.cache)
        self.detectors: dict[str, Detector] = {name: detector(name) for name in methods()}
        for path in map(Path, settings.model):
            if path.name in self.detectors:
                raise OptionError(f"model: there is already a method named {path.name}")
            self.detectors[path.name] = detector(path)

    def respond(self, kind: type[Action], upload: Upload) -> Response:
        """Do one request's work."""
        options = self._options(kind, upload)
        delivery = Delivery(
            **{o.name: options.pop(o.name) for o in Delivery.options() if o.name in options}
        )
        method = self._method(options.pop("method", DEFAULT), delivery)
        action = kind(**options, max_pixels=self._settings.max_pixels)
        photo = self._photo(upload, delivery)
        source = photo.reduced(delivery.preview) if delivery.preview else photo.source
        format = action.output_format(delivery.format, photo.source.suffix)
        if (work := action.work(source.size)) > self._settings.max_work:
            raise LimitError(
                f"size: carving {work:,} pixels is over the limit of {self._settings.max_work:,}"
            )
        if len(action.labels()) > _RESULTS:
            raise LimitError(f"size: over the limit of {_RESULTS} results in one request")
        if (delivery.remember or delivery.photo) and action.saliency is action.prior is None:
            analysis = action.analyse(photo.analysis(method))
        else:
            analysis = action.replace(method=method).analyse(photo.source)
        if source is not photo.source:
            analysis = analysis.on(source)

        name = PureWindowsPath(photo.source.name).stem
        results = action.encoded(analysis, format, delivery.quality)
        if len(results) > 1:
            names = (f"{label}.{format}" for label in action.labels())
            results, format = [_zipped(dict(zip(names, results, strict=True)))], "zip"
        headers = _headers(analysis, photo, delivery)
        headers["Content-Disposition"] = f"inline; filename*=UTF-8''{quote(name, safe='')}.{format}"
        image = formats.WRITABLE.get(format)
        media_type = f"image/{image.lower()}" if image else f"application/{format}"
        return Response(results[0], media_type=media_type, headers=headers)

    def _options(self, kind: type[Action], upload: Upload) -> dict[str, Any]:
        declared, options = {o.name: o for o in endpoint_options(kind)}, dict[str, Any]()
        for name, values in upload.values.items():
            if name not in declared:
                raise OptionError(f"{name}: not an option; choose from {', '.join(declared)}")
            if len(values) > 1 and not declared[name].repeats:
                raise OptionError(f"{name}: given more than once")
            given = [self._read(v, name) if isinstance(v, bytes) else v for v in values]
            options[name] = given if len(given) > 1 else given[0]
        return options

    def _method(self, name: str, delivery: Delivery) -> Detector:
        parameters = assignments(delivery.set)
        if "threads" in parameters:
            raise OptionError("set: the service chooses its own threads")
        return detector(
            self.detectors[parsed("method", choice(*self.detectors), name)], **parameters
        )

    def _photo(self, upload: Upload, delivery: Delivery) -> Photo:
        if delivery.photo and not upload.photo:
            return self._memory.get(delivery.photo)
        if not upload.photo:
            raise OptionError("send a photo, as the body or as a file in a form")
        photo = Photo(self._read(upload.photo, upload.name), len(upload.photo))
        if delivery.remember:
            self._memory.add(photo)
        return photo

    def _read(self, data: bytes, name: str) -> Source:
        return Source(data, name=name, max_pixels=self._settings.max_pixels)


def _headers(analysis: Analysis, photo: Photo, delivery: Delivery) -> dict[str, str]:
    return {
        "Cache-Control": "no-store",
        "Popout-Size": "{}x{}".format(*photo.source.size),
        "Popout-Confidence": f"{analysis.confidence:.4f}",
        "Popout-Stages": ",".join(stage_names(analysis)),
        **({"Popout-Photo": photo.key} if delivery.remember else {}),
    }


def _zipped(files: dict[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return file.getvalue()
