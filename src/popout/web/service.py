"""From a call to a response, through the same actions as the command."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from fastapi import Response
from fastapi.responses import JSONResponse

from popout.detectors import Detector, detector, usable_methods
from popout.errors import LimitError, OptionError
from popout.image.read import Source
from popout.inference import fetch, no_downloads
from popout.web import downloads, etags
from popout.web.jobs import Job, parse_job
from popout.web.photos import Photo, PhotoCache
from popout.web.root import RootFolder
from popout.web.settings import Settings
from popout.web.uploads import Fields, Upload
from popout.web.workers import Checkpoint


class Call(NamedTuple):
    """What a client asks of a photo: an action, its options, and two of the headers."""

    action: str
    fields: Fields
    accept: str
    if_none_match: str


class Service:
    """Holds the models and the remembered photos. Its methods may run in several threads."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._cache = settings, PhotoCache(settings.cache)
        self.detectors: dict[str, Detector] = {
            name: detector(name).on_device(settings.device) for name in usable_methods()
        }
        models = [Path(model) for model in settings.model]
        for path in models:
            if path.name in self.detectors:
                raise OptionError(f"model: there is already a method named {path.name}")
            self.detectors[path.name] = detector(path).on_device(settings.device)
            for backbone in self.detectors[path.name].backbones:
                fetch(backbone)
        self._software = etags.software_digest(models)

    def post(self, call: Call, upload: Upload | None, checkpoint: Checkpoint) -> Response:
        """Act on an uploaded photo, or on a remembered one."""
        job = self._job(call, with_body=True)
        if upload:
            digest = etags.digest(upload.data)
        elif job.options.photo:
            remembered = self._cache.get(job.options.photo)
            digest = remembered.digest
        else:
            raise OptionError("send a photo, as the body or as a file in a form")

        def load() -> Photo:
            return self._decode(upload, digest) if upload else remembered

        return self._respond(call, job, digest, load, "no-store", checkpoint)

    def get(self, call: Call, root: RootFolder, name: str, checkpoint: Checkpoint) -> Response:
        """Act on a photo under ``root``. For a 304 it is not even read."""
        job, limit = self._job(call, with_body=False), self._settings.max_body
        with root.open(name) as file:
            info = os.fstat(file.fileno())
            if info.st_size > limit:
                raise LimitError(f"{name}: the file is over the limit of {limit:,} bytes")
            # The change time tells of a replacement whose modification time was set back.
            digest = etags.digest(name, f"{info.st_size} {info.st_mtime_ns} {info.st_ctime_ns}")

            def load() -> Photo:
                return self._decode(Upload(file.read(info.st_size), name), digest)

            caching = f"public, max-age={self._settings.max_age}"
            return self._respond(call, job, digest, load, caching, checkpoint)

    def _job(self, call: Call, with_body: bool) -> Job:
        return parse_job(call.action, call.fields, with_body, self.detectors, self._settings)

    def _decode(self, upload: Upload, digest: str) -> Photo:
        source = Source(upload.data, name=upload.name, max_pixels=self._settings.max_pixels)
        return Photo(source, digest, len(upload.data))

    def _respond(
        self,
        call: Call,
        job: Job,
        photo_digest: str,
        load: Callable[[], Photo],
        caching: str,
        checkpoint: Checkpoint,
    ) -> Response:
        negotiated = job.options.format == "auto"
        headers = {"Cache-Control": caching, **({"Vary": "Accept"} if negotiated else {})}
        if not job.options.check:
            headers["ETag"] = tag = etags.entity_tag(
                self._software,
                photo_digest,
                call.action,
                etags.fields_digest(call.fields),
                call.accept if negotiated else "",
            )
            if etags.matches(tag, call.if_none_match) and not job.options.remember:
                return Response(status_code=304, headers=headers)

        photo = load()
        headers["Popout-Size"] = "{}x{}".format(*photo.source.size)
        job = job.fitted_to(photo)
        job.check_limits(photo, self._settings)
        format = job.format(None if negotiated else job.options.format, photo)
        if negotiated and not job.several:
            size = max((size for size, _ in job.result_sizes(photo)), default=photo.source.size)
            format = downloads.negotiate(call.accept, format, size, photo.source.animated)
        job.check_format(photo, format)
        job.check_frames(photo, format, self._settings)
        if job.options.remember:
            self._cache.add(photo)
            headers["Popout-Photo"] = photo.key
        sent_as = "zip" if job.several else format
        name = downloads.file_name(photo.source.name, call.action, call.fields, sent_as)
        if job.options.check:
            return JSONResponse({"name": name}, headers=headers)

        with no_downloads():
            files, confidence, stages, kept, fallback = job.run(
                photo, format, self._settings, checkpoint
            )
        headers["Popout-Confidence"] = f"{confidence:.4f}"
        if kept is not None:
            headers["Popout-Kept"] = f"{kept:.4f}"
        if fallback:
            headers["Popout-Fallback"] = "true"
        headers["Popout-Stages"] = ",".join(stages)
        headers["Content-Disposition"] = f"inline; filename*=UTF-8''{quote(name, safe='')}"
        body = downloads.zipped(files, format) if job.several else files.popitem()[1]
        return Response(body, media_type=downloads.media_type(sent_as), headers=headers)
