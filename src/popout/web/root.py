"""The folder whose photos GET requests may name."""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import IO

from fastapi import HTTPException

from popout.errors import OptionError


class RootFolder:
    """Opens the regular files under one folder, and nothing else."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        if not os.fspath(folder) or not Path(folder).is_dir():
            raise OptionError(f"root: {os.fspath(folder)!r} is not a folder")
        self._folder = Path(folder).absolute()

    @contextlib.contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        """Open a file. One that is missing, hidden, special or outside gives the same 404."""
        try:
            descriptor = self._descriptor(PurePath(name))
        except (OSError, ValueError, RuntimeError):  # The last is a loop of links, before 3.13.
            raise HTTPException(404, "there is no such photo") from None
        with os.fdopen(descriptor, "rb") as file:
            yield file

    def _descriptor(self, name: PurePath) -> int:
        # Before the disk is asked: on Windows, resolving a share's name would contact it.
        if name.anchor or any(part.startswith(".") for part in name.parts):
            raise FileNotFoundError
        folder = self._folder.resolve(strict=True)
        inside = (folder / name).resolve(strict=True).relative_to(folder)
        if not stat.S_ISREG((folder / inside).stat().st_mode):
            raise FileNotFoundError
        return _open_without_links(folder, inside)


def _open_without_links(folder: Path, inside: Path) -> int:
    """Open one step at a time, so that a link put there since the check is not followed."""
    if os.open not in os.supports_dir_fd:
        return os.open(folder / inside, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    descriptor = os.open(folder, os.O_RDONLY)
    for part in inside.parts:
        parent = descriptor
        try:
            descriptor = os.open(part, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
        finally:
            os.close(parent)
    return descriptor
