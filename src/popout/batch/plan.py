"""Listing a job's photos and naming their outputs. The list lives on disk, so it can be huge."""

from __future__ import annotations

import logging
import os
import posixpath
import sqlite3
from collections.abc import Iterable, Iterator

from popout.batch.earlier import drop_earlier_results, stem
from popout.batch.operation import Operation
from popout.batch.search import Found, Search, parts
from popout.batch.task import Task
from popout.delivery.places import bare, identity, public, tag

_SHORT, _LONG, _DOUBLED, _TAGGED = range(4)
"""A name's forms, taken in turn until it is alone: ``a.png``; ``a.jpg.png``; ``a.jpg.jpg``, even
where the format is kept; and with a digest of the place, for URLs that differ in little else."""


def labelled(operation: Operation, place: str) -> tuple[str, ...]:
    """The outputs of one photo: ``a.jpg``, or ``a.400x400.jpg`` and so on if there are several."""
    start, suffix = posixpath.splitext(place)
    return tuple(f"{start}.{label}{suffix}" if label else place for label in operation.labels)


class Plan:
    """Every photo in ``inputs``, in sorted order, with distinct outputs under ``folder``.

    Outputs keep their photo's path below the deepest folder that holds all the inputs.
    """

    def __init__(
        self,
        operation: Operation,
        inputs: Iterable[str],
        folder: str | None,
        format: str | None,
        clips: bool = False,
    ) -> None:
        self._operation, self._folder, self._format = operation, folder, format
        self._list = sqlite3.connect("", check_same_thread=False)
        self._list.execute(
            "CREATE TABLE photos (key BLOB PRIMARY KEY, place BLOB, refusal BLOB,"
            " suspect_under BLOB, identity BLOB, name BLOB, folded BLOB, stem BLOB, form INTEGER)"
        )
        search = Search(folder, clips)
        self._list.executemany(
            "INSERT INTO photos VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0) ON CONFLICT (key) DO UPDATE"
            " SET suspect_under = min(suspect_under, excluded.suspect_under)",
            (self._row(found) for given in inputs for found in search.expand(given)),
        )
        self._depth = len(search.root or ())
        self._list.execute("CREATE INDEX by_identity ON photos (identity)")
        self._list.execute("CREATE INDEX by_stem ON photos (stem)")
        say = logging.getLogger("popout").info
        if results := drop_earlier_results(self._list, operation.name):
            say("passed over %d earlier results of these photos", results)
        if search.others:
            say("passed over %d files not named as pictures", search.others)
        self._separate_names()

    def __len__(self) -> int:
        return self._list.execute("SELECT count(*) FROM photos").fetchone()[0]

    def __iter__(self) -> Iterator[Task]:
        for row in self._list.execute("SELECT place, refusal, name FROM photos ORDER BY key"):
            place, refusal, name = map(os.fsdecode, row)
            outputs: tuple[str, ...] = ()
            if self._folder is not None and not refusal:
                below = name.split("/", self._depth)[-1]
                outputs = labelled(self._operation, f"{self._folder}/{below}")
                for output in filter(self._is_input, outputs):
                    refusal = f"{public(place)}: its output {public(output)} is an input"
            own_name = "/".join(parts(place)[self._depth :])
            format, named = self._output_format(place), bool(self._format)
            yield Task(place, outputs, format, refusal, name=own_name, format_named=named)

    def last_input(self) -> str | None:
        """The place of the photo that comes last, of those that may exist."""
        query = "SELECT place FROM photos WHERE refusal = x'' ORDER BY key DESC"
        return next((os.fsdecode(place) for (place,) in self._list.execute(query)), None)

    def close(self) -> None:
        """Delete the list."""
        self._list.close()

    def _row(self, found: Found) -> tuple[bytes, ...]:
        place, name = found.place, "" if found.refusal else self._name(found.place, _SHORT)
        file = "" if found.refusal else identity(place)
        texts = (public(place), *found, file, name, name.casefold())
        return (*map(os.fsencode, texts), stem(place))

    def _is_input(self, place: str) -> bool:
        query = "SELECT 1 FROM photos WHERE identity = ?"
        return bool(self._list.execute(query, [os.fsencode(identity(place))]).fetchone())

    def _output_format(self, place: str) -> str:
        return self._operation.output_format(self._format, posixpath.splitext(bare(place))[1])

    def _name(self, place: str, form: int) -> str:
        whole, new = "/".join(parts(place)), f".{self._output_format(place)}"
        start, suffix = posixpath.splitext(whole)
        if form == _SHORT or (form == _LONG and new == suffix and self._operation.keeps_format):
            return start + new
        return f"{whole}.{tag(public(place))}{new}" if form == _TAGGED else whole + new

    def _separate_names(self) -> None:
        """Lengthen names that clash until none do. At first case is ignored, as on many disks."""

        def name(place: bytes, form: int, fold: bool) -> bytes:
            found = self._name(os.fsdecode(place), form)
            return os.fsencode(found.casefold() if fold else found)

        self._list.create_function("name", 3, name)
        lengthen = (
            "UPDATE photos SET form = form + 1, name = name(place, form + 1, 0),"
            " folded = name(place, form + 1, 1) WHERE refusal = x'' AND form < ? AND {0} IN"
            " (SELECT {0} FROM photos GROUP BY {0} HAVING count(*) > 1)"
        )
        while (
            self._list.execute(lengthen.format("folded"), [_LONG]).rowcount
            or self._list.execute(lengthen.format("name"), [_TAGGED]).rowcount
        ):
            pass
