"""Logs in JSON Lines, which are added to and never replaced."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from popout._files import is_stream, open_to_append
from popout.delivery.failures import reporting
from popout.delivery.places import Place
from popout.errors import OptionError

_START = b'{"format":'


@contextlib.contextmanager
def open_log(path: Place) -> Iterator[Callable[[str], None]]:
    """Yield a function that adds one line, whose first key must be ``format``, to a log.

    A file that holds anything but such a log is refused.
    """
    path, pending = Path(path), b""
    with reporting(str(path), "written"):
        if not is_stream(path) and path.exists() and path.stat().st_size:
            with path.open("rb") as old:
                if old.read(len(_START)) != _START:
                    raise OptionError(f"log: {path} holds something other than a log")
                old.seek(-1, os.SEEK_END)
                pending = b"" if old.read() == b"\n" else b"\n"  # A run was cut mid-line.
        path.parent.mkdir(parents=True, exist_ok=True)
        file = open_to_append(path)

    def add(line: str) -> None:
        nonlocal pending
        with reporting(str(path), "written"):
            file.write(pending + line.encode() + b"\n")
            file.flush()
        pending = b""

    try:
        yield add
    finally:
        with contextlib.suppress(OSError):  # Each line was flushed, or its failure reported.
            file.close()
