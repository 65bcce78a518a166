"""What the service allows."""

from __future__ import annotations

import os

from popout._options import Options, number, option, several
from popout.detectors.network import DEVICE

_COUNT = number(1, whole=True)
_TEXTS = several(os.fspath)


class Settings(Options):
    """The service's limits, and whom it answers."""

    model: tuple[str, ...] = option(
        _TEXTS,
        "offer this trained model, under its file's name",
        default=(),
        form="MODEL",
    )
    allow_host: tuple[str, ...] = option(
        _TEXTS, "also answer to this host name", default=(), form="NAME"
    )
    allow_origin: tuple[str, ...] = option(
        _TEXTS, "let pages from this origin call it", default=(), form="URL"
    )
    root: str | None = option(
        os.fspath,
        "answer GET requests for actions on the photos under this folder",
        default=None,
        form="FOLDER",
    )
    device: str = option(DEVICE, "where networks run", default="cpu")
    max_age: int = option(
        number(0, whole=True), "seconds that a cache may keep the result of a GET", default=3600
    )
    max_body: int = option(_COUNT, "the most bytes in a request", default=50_000_000)
    max_pixels: int = option(_COUNT, "the most pixels in a picture or a result", default=64_000_000)
    max_output: int | None = option(
        _COUNT,
        "the most pixels in all of a request's results (default: twice --max-pixels)",
        default=None,
    )
    max_work: int = option(_COUNT, "the most seams times pixels in a carve", default=50_000_000_000)
    max_queue: int = option(_COUNT, "the most requests waiting or at work", default=32)
    cache: int = option(number(0, whole=True), "bytes for remembered photos", default=512_000_000)
