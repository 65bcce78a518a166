"""Photos that clients asked the service to remember, so that a new hint needs no new upload."""

from __future__ import annotations

import collections
import functools
import secrets
import threading

from fastapi import HTTPException

from popout.analysis import Analysis, Request
from popout.detectors import Detector
from popout.image.read import Source
from popout.image.resample import resize

_ANALYSES = 6
"""For each photo."""
_OVERHEAD = 16_000_000
"""Bytes for a photo's analyses and preview, at most."""


class Photo:
    """A source with its latest analyses and preview."""

    def __init__(self, source: Source, file_size: int) -> None:
        self.source, self.key = source, secrets.token_urlsafe(16)
        self.size = file_size + 5 * source.size[0] * source.size[1] + _OVERHEAD
        # These close over the source alone, so a forgotten photo is freed at once.
        self.analysis = functools.lru_cache(_ANALYSES)(functools.partial(_analyse, source))
        self.reduced = functools.lru_cache(1)(functools.partial(_reduce, source))


def _analyse(source: Source, method: Detector) -> Analysis:
    return Request(method=method).analyse(source)


def _reduce(source: Source, longest: int) -> Source:
    scale = min(1, longest / max(source.size))
    width, height = (max(1, round(side * scale)) for side in source.size)
    reduced = Source(resize(source.pixels(scale), (width, height)), name=source.name)
    reduced.profile, reduced.credit = source.profile, source.credit
    return reduced


class Memory:
    """The photos used last, within ``limit`` bytes."""

    def __init__(self, limit: int) -> None:
        self._limit, self._lock = limit, threading.Lock()
        self._photos: collections.OrderedDict[str, Photo] = collections.OrderedDict()

    def add(self, photo: Photo) -> None:
        """Remember ``photo``, forgetting others to make room."""
        with self._lock:
            self._photos[photo.key] = photo
            while sum(kept.size for kept in self._photos.values()) > self._limit:
                self._photos.popitem(last=False)

    def get(self, key: str) -> Photo:
        """Return a remembered photo."""
        with self._lock:
            if key not in self._photos:
                raise HTTPException(410, "that photo is not remembered any more; send it again")
            self._photos.move_to_end(key)
            return self._photos[key]
