"""Decoded photos, and the cache of those that clients asked the service to remember."""

from __future__ import annotations

import functools
import secrets
import threading

from cachetools import LRUCache
from fastapi import HTTPException

from popout.analysis import AnalysisOptions
from popout.analysis.findings import Findings, find
from popout.detectors import Detector
from popout.image.read import Source
from popout.image.resample import resize

_FINDINGS_PER_PHOTO = 6
_OVERHEAD_BYTES = 40_000_000
"""For a photo's findings, its preview and SAM's encoding of it, at most."""


class Photo:
    """A source with its latest findings and preview. ``digest`` changes when its file does."""

    def __init__(self, source: Source, digest: str, file_size: int) -> None:
        self.source, self.digest, self.key = source, digest, secrets.token_urlsafe(16)
        self.memory = file_size + 5 * source.size[0] * source.size[1] + _OVERHEAD_BYTES
        # These close over the source alone, so a forgotten photo is freed at once.
        self.findings = functools.lru_cache(_FINDINGS_PER_PHOTO)(functools.partial(_find, source))
        self.preview = functools.lru_cache(1)(functools.partial(_reduce, source))


def _find(source: Source, method: Detector) -> Findings:
    return find(source, AnalysisOptions(method=method))


def _reduce(source: Source, longest: int) -> Source:
    scale = min(1, longest / max(source.size))
    width, height = (max(1, round(side * scale)) for side in source.size)
    reduced = Source(resize(source.pixels(scale), (width, height)), name=source.name)
    reduced.profile, reduced.credit = source.profile, source.credit
    return reduced


class PhotoCache:
    """The photos used last, within ``max_bytes``, so that a new hint needs no new upload."""

    def __init__(self, max_bytes: int) -> None:
        self._photos: LRUCache[str, Photo] = LRUCache(max_bytes, lambda photo: photo.memory)
        self._lock = threading.Lock()

    def add(self, photo: Photo) -> None:
        """Remember ``photo``, forgetting others to make room, unless it could never fit."""
        if photo.memory <= self._photos.maxsize:
            with self._lock:
                self._photos[photo.key] = photo

    def get(self, key: str) -> Photo:
        """Return a remembered photo."""
        with self._lock:
            photo = self._photos.get(key)
        if photo is None:
            raise HTTPException(410, "that photo is not remembered any more; send it again")
        return photo
