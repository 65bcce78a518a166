"""Collecting a job's outcomes, and writing them as one page that needs no other file."""

from __future__ import annotations

import base64
import json
import math
import os
import tempfile
from importlib import resources
from pathlib import Path
from typing import Any

from popout.batch.outcome import Outcome
from popout.delivery import Destination
from popout.delivery.failures import reporting
from popout.delivery.places import STANDARD_STREAM, is_url, public
from popout.errors import printable

_ROWS = "<!-- rows -->"


class Sheet:
    """Rows wait in a temporary file, so that memory stays flat however many photos there are."""

    def __init__(self, destination: Destination, action: str, doubt: float) -> None:
        self._destination = destination
        self._job = {"action": action, "doubt": doubt}
        self._index: list[tuple[float, int, int]] = []
        with reporting(public(destination.place), "written"):
            self._rows = tempfile.TemporaryFile()  # noqa: SIM115

    def add(self, outcome: Outcome) -> None:
        """Keep one photo's row."""
        pictures = [base64.b64encode(picture).decode() for picture in outcome.thumbnails]
        row = _element("row", _facts(outcome)) + _element("pictures", pictures)
        rank = -math.inf if outcome.status == "failed" else outcome.confidence or 0
        with reporting(public(self._destination.place), "written"):
            self._index.append((rank, self._rows.tell(), self._rows.write(row)))

    def write(self) -> None:
        """Write the sheet whole: the failures, then the rest by rising confidence."""
        head, tail = _page().encode().split(_ROWS.encode())
        with self._destination.writing() as path, path.open("wb") as file:
            file.write(head + _element("job", self._job))
            for _, start, length in sorted(self._index):
                self._rows.seek(start)
                file.write(self._rows.read(length))
            file.write(tail)

    def close(self) -> None:
        """Drop the rows."""
        self._rows.close()


def _facts(outcome: Outcome) -> dict[str, Any]:
    return {
        "name": printable(outcome.input),
        "line": _line(outcome.input),
        "error": outcome.error and printable(outcome.error.removeprefix(f"{outcome.input}: ")),
        "confidence": outcome.confidence,
        "kept": outcome.kept,
        "fallback": outcome.fallback,
        "notes": outcome.notes,
        "links": [_link(place) for place in (outcome.input, *outcome.outputs)],
    }


def _line(place: str) -> str | None:
    """A line for ``--files-from``, with a character for each byte. None if no line can name it."""
    if place == STANDARD_STREAM or "\n" in place or "\r" in place:
        return None
    line = place if place == place.strip() else f'"{place}"'
    return os.fsencode(line).decode("latin-1")


def _link(place: str) -> str | None:
    return None if is_url(place) or not Path(place).is_absolute() else Path(place).as_uri()


def _element(kind: str, value: object) -> bytes:
    """JSON for the page's script. With no ``<`` in it, no name can end the element."""
    text = json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json" class="{kind}">{text}</script>\n'.encode()


def _page() -> str:
    files = resources.files(__package__)
    page = (files / "sheet.html").read_text("utf-8")
    for name in ("sheet.css", "sheet.js"):
        page = page.replace(f"/* {name} */", (files / name).read_text("utf-8"))
    return page
