"""Finding a job's photos and naming their outputs. The list lives on disk, so it can be huge."""

from __future__ import annotations

import itertools
import logging
import os
import posixpath
import re
import sqlite3
from collections.abc import Iterable, Iterator

from popout.actions import Action
from popout.batch.records import record_place
from popout.batch.stores import OutageError, is_pattern, is_url, locate, store
from popout.batch.task import Task
from popout.errors import StorageError
from popout.image import formats


def labelled(action: Action, place: str) -> tuple[str, ...]:
    """The outputs of one photo: ``a.jpg``, or ``a.400x400.jpg`` and so on if there are several."""
    stem, suffix = posixpath.splitext(place)
    return tuple(f"{stem}.{label}{suffix}" if label else place for label in action.labels())


class Plan:
    """Every photo in ``inputs``, in sorted order, with distinct outputs under ``folder``.

    Outputs keep their photo's path below the deepest folder that holds all the inputs.
    """

    def __init__(
        self, action: Action, inputs: Iterable[str], folder: str | None, format: str | None
    ) -> None:
        self._action, self._folder, self._format = action, folder, format
        self._real_folder = store(folder).real(folder) if folder else None
        self._root: list[str] | None = None
        self._others = 0
        self._list = sqlite3.connect("", check_same_thread=False)
        self._list.execute(
            "CREATE TABLE photos (place BLOB PRIMARY KEY, real BLOB, refusal BLOB, name BLOB,"
            " long INTEGER DEFAULT 0)"
        )
        rows = (row for given in inputs for row in self._expand(given))
        self._list.executemany(
            "INSERT OR IGNORE INTO photos VALUES (?, ?, ?, ?, 0)",
            (
                tuple(map(os.fsencode, (place, real, refusal, self._name(place, False).casefold())))
                for place, real, refusal in rows
            ),
        )
        self._list.execute("CREATE INDEX by_real ON photos (real)")
        self._separate_names()
        if self._others:
            logging.getLogger("popout").info(
                "passed over %d files not named as pictures", self._others
            )

    def __len__(self) -> int:
        return self._list.execute("SELECT count(*) FROM photos").fetchone()[0]

    def __iter__(self) -> Iterator[Task]:
        for place, refusal, long in self._list.execute(
            "SELECT place, refusal, long FROM photos ORDER BY place"
        ):
            place, refusal, outputs = os.fsdecode(place), os.fsdecode(refusal), tuple[str, ...]()
            if self._folder is not None and not refusal:
                name = "/".join(_parts(self._name(place, long))[len(self._root or ()) :])
                outputs = labelled(self._action, f"{self._folder}/{name}")
                for output in labelled(self._action, f"{self._real_folder}/{name}"):
                    if self._list.execute(
                        "SELECT 1 FROM photos WHERE real = ?", [os.fsencode(output)]
                    ).fetchone():
                        refusal = f"{place}: its output {output} is an input"
            yield Task(
                place,
                outputs,
                self._action.output_format(self._format, posixpath.splitext(place)[1]),
                refusal,
            )

    def close(self) -> None:
        """Delete the list."""
        self._list.close()

    def _name(self, place: str, long: bool) -> str:
        """``a.jpg`` as ``a.png`` or, if ``long``, as ``a.jpg.png``."""
        stem, suffix = posixpath.splitext(place)
        new = "." + self._action.output_format(self._format, posixpath.splitext(place)[1])
        keeps_name = new == suffix and self._action.natural_format() is None
        return (place if long and not keeps_name else stem) + new

    def _separate_names(self) -> None:
        """Lengthen names that clash, ignoring case as many file systems do, until none do."""
        self._list.create_function(
            "long_name",
            1,
            lambda place: os.fsencode(self._name(os.fsdecode(place), True).casefold()),
        )
        lengthen = (
            "UPDATE photos SET long = 1, name = long_name(place) WHERE NOT long AND name IN"
            " (SELECT name FROM photos GROUP BY name HAVING count(*) > 1)"
        )
        while self._list.execute(lengthen).rowcount:
            pass

    def _expand(self, given: str) -> Iterator[tuple[str, str, str]]:
        """Yield each photo's place, its place with links followed, and why it fails if it must."""
        place = locate(given)
        files = store(place)
        pattern = is_pattern(given)
        # Asking a remote store about each of a million listed files would take hours.
        entry = None if is_url(place) and _is_picture(place) and not pattern else files.entry(place)
        if entry is not None and entry.is_folder:
            self._widen_root(place)
            yield from self._walk(place, files.real(place), files.real(place))
        elif entry is None and pattern:
            fixed, found = locate(os.path.dirname(re.split(r"[*?[]", given)[0])), False  # noqa: PTH120
            self._widen_root(fixed)
            for match in map(locate, files.matches(given)):
                found = True
                if self._is_wanted(match, real := files.real(match), files.real(fixed)):
                    yield match, real, ""
            if not found:
                yield place, place, f"{given}: no file matches"
        else:
            self._widen_root(place.rpartition("/")[0])
            yield place, files.real(place), ""

    def _walk(self, folder: str, real_folder: str, top: str) -> Iterator[tuple[str, str, str]]:
        files, below = store(folder), []
        try:
            for name, is_folder in files.children(folder):
                place, real = f"{folder}/{name}", f"{real_folder}/{name}"
                if is_folder:
                    if not name.startswith(".") and real != self._real_folder:
                        below.append((place, real))
                elif self._is_wanted(place, real, top):
                    linked = not is_url(place) and os.path.islink(place)  # noqa: PTH114
                    yield place, files.real(place) if linked else real, ""
        except OutageError:
            raise
        except StorageError as error:
            yield f"{folder}/", real_folder, str(error)
        for place, real in below:
            yield from self._walk(place, real, top)

    def _is_wanted(self, place: str, real: str, top: str) -> bool:
        """Whether a file found under the folder ``top`` is a photo, and not an earlier output."""
        if place.rpartition("/")[2].startswith("."):
            return False
        if self._real_folder == top:
            if store(place).entry(record_place(place)):
                return False
        elif f"{self._real_folder}".startswith(f"{top}/") and real.startswith(
            f"{self._real_folder}/"
        ):
            return False
        self._others += not _is_picture(place)
        return _is_picture(place)

    def _widen_root(self, folder: str) -> None:
        parts = _parts(folder)
        pairs = zip(parts if self._root is None else self._root, parts, strict=False)
        self._root = [part for part, _ in itertools.takewhile(lambda p: p[0] == p[1], pairs)]


def _is_picture(place: str) -> bool:
    return posixpath.splitext(place)[1].lower() in formats.SUFFIXES


def _parts(place: str) -> list[str]:
    """The names along a place. A store may list ``..`` as a name, which must not lead upwards."""
    parts = re.sub(r"^(\w+):", r"\1", place).split("/")
    return [part if part.strip(".") else "_" * len(part) for part in parts if part]
