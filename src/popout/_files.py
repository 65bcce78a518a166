"""Writing a local file so that it is either whole or absent."""

from __future__ import annotations

import contextlib
import os
import secrets
from pathlib import Path

from popout.errors import StorageError, cause


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Write ``data`` beside ``path`` under a hidden name, then rename it. Makes missing folders."""
    path = Path(path)
    partial = path.parent / f".popout-{secrets.token_hex(8)}.tmp"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(data)
        partial.replace(path)
    except BaseException as error:
        with contextlib.suppress(OSError):
            partial.unlink()
        if isinstance(error, OSError):
            raise StorageError(f"{path}: cannot be written: {cause(error)}") from error
        raise
