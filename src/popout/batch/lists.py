"""Lists of inputs in text files."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator

from popout.delivery.places import STANDARD_STREAM, Place
from popout.errors import OptionError, cause


def read_list(path: Place) -> Iterator[str]:
    """Yield the inputs in a UTF-8 file, one on each line. ``-`` is standard input."""
    piped = path == STANDARD_STREAM
    file = sys.stdin.fileno() if piped else path
    try:
        with open(file, encoding="utf-8-sig", errors="surrogateescape", closefd=not piped) as lines:
            for number, line in enumerate(map(str.strip, lines), 1):
                if line[:1] == line[-1:] == '"':  # As Windows copies paths.
                    line = line[1:-1]
                if not _is_readable(line):
                    raise OptionError(
                        f"files-from: {path}: line {number} is not UTF-8; save the list as UTF-8"
                    )
                if line:
                    yield line
    except OSError as error:
        raise OptionError(f"files-from: {path}: {cause(error)}") from error


def _is_readable(line: str) -> bool:
    """Bytes that are not UTF-8 pass only as the very name of a file, as ``find`` may list one."""
    try:
        return b"\0" not in line.encode()
    except UnicodeEncodeError:
        return os.path.lexists(line)
