"""Telling earlier results, found in a folder that is searched, from photos.

What Popout made of another of the job's photos is no photo itself, or results would multiply with
each run. What it made of a photo from elsewhere was put there to be worked on.
"""

from __future__ import annotations

import contextlib
import functools
import os
import posixpath
import sqlite3
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from popout.delivery import records
from popout.delivery.places import identity, is_url
from popout.delivery.records import Record
from popout.delivery.stores import store
from popout.errors import StorageError

_GIVE_PHOTOS = ("crop", "carve")
_GIVE_NO_PHOTOS = ("map", "mask")


def drop_earlier_results(photos: sqlite3.Connection, action: str) -> int:
    """Delete earlier results from a plan's table of ``photos``, and return their number."""
    photos.execute("CREATE TABLE results (row INTEGER PRIMARY KEY)")
    digest = functools.lru_cache(maxsize=2**16)(_digest)
    for row, place, top, record in _recorded(photos):
        if record.action:
            is_result = _is_result(photos, place, top, record, action)
        else:  # Version 1 names no input, but a result shares its stem with its photo.
            query = "SELECT place FROM photos WHERE stem = ? AND rowid != ? AND refusal = x''"
            others = (os.fsdecode(p) for (p,) in photos.execute(query, [stem(place), row]))
            is_result = any(
                (are_neighbours(other, place) and not records.read(other))
                or digest(other) == record.input_digest
                for other in others
            )
        if is_result:
            photos.execute("INSERT INTO results VALUES (?)", [row])
    return photos.execute("DELETE FROM photos WHERE rowid IN results").rowcount


def stem(place: str) -> bytes:
    """A file's name up to its first dot."""
    return os.fsencode(place.rpartition("/")[2].partition(".")[0])


def _is_result(
    photos: sqlite3.Connection, place: str, top: str, record: Record, action: str
) -> bool:
    sources = record.input_places(place)
    for source in sources:
        file = os.fsencode(identity(source))
        if photos.execute("SELECT 1 FROM photos WHERE identity = ?", [file]).fetchone():
            # A crop that the user keeps among the originals is one more photo to other actions.
            return not (
                record.action in _GIVE_PHOTOS
                and record.action != action
                and are_neighbours(source, place)
                and not records.read(source)
            )
    was_here = any(s.startswith(f"{top}/") for s in sources) and all(map(records.is_gone, sources))
    return was_here and record.action in (action, *_GIVE_NO_PHOTOS)


def _recorded(photos: sqlite3.Connection) -> Iterator[tuple[int, str, str, Record]]:
    """The suspects that have a record. A remote store is asked for many at once."""
    rows = photos.execute(
        "SELECT rowid, place, suspect_under FROM photos WHERE suspect_under > x''"
    )
    with ThreadPoolExecutor(32) as threads:
        while chunk := rows.fetchmany(512):
            places = [os.fsdecode(place) for _, place, _ in chunk]
            found = (threads.map if any(map(is_url, places)) else map)(records.read, places)
            for (row, _, top), place, record in zip(chunk, places, found, strict=True):
                if record:
                    yield row, place, os.fsdecode(top), record


def are_neighbours(first: str, second: str) -> bool:
    """Whether two places are in one folder."""
    return posixpath.dirname(first) == posixpath.dirname(second)


def _digest(place: str) -> str | None:
    with contextlib.suppress(StorageError):
        return store(place).digest(place)
    return None
