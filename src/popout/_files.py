"""Writing a local file so that it is either whole or as it was."""

from __future__ import annotations

import contextlib
import os
import re
import secrets
import shutil
import stat
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from popout.errors import PopoutError, StorageError, cause

_DESCRIPTOR = re.compile(r"/dev/std(in|out|err)|/(?:dev|proc/self)/fd/(\d+)")


def is_stream(path: str | os.PathLike[str], mode: int | None = None) -> bool:
    """Whether ``path`` is a pipe, a device or an open descriptor. Its ``mode`` spares a look."""
    if _DESCRIPTOR.fullmatch(os.fspath(path)):
        return True
    try:
        mode = Path(path).stat().st_mode if mode is None else mode
    except OSError:
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))


def open_to_append(path: str | os.PathLike[str]) -> BinaryIO:
    """Open a file or a stream. A descriptor is used itself, so that its position moves on."""
    if named := _DESCRIPTOR.fullmatch(os.fspath(path)):
        number = int(named[2]) if named[2] else ("in", "out", "err").index(named[1])
        return open(number, "wb", closefd=False)
    return Path(path).open("ab")


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Make ``data`` the contents of ``path``, as :func:`replacing` does."""
    if is_stream(path):
        with _naming(path), open_to_append(path) as stream:
            stream.write(data)
    else:
        with replacing(path) as partial:
            partial.write_bytes(data)


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a hidden file with the same extension, which becomes ``path`` if the block succeeds.

    Missing folders are made and links are followed. A file that is replaced keeps its mode, and
    its owner where that is allowed. A pipe or a device is written to, and stays what it is.
    """
    with _naming(path):
        if is_stream(path):
            with scratch_file(Path(path).suffix) as partial:
                yield partial
                with partial.open("rb") as source, open_to_append(path) as stream:
                    shutil.copyfileobj(source, stream)
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        old = target.stat() if target.exists() else None
        partial = target.with_name(f".popout-{secrets.token_hex(8)}.tmp{Path(path).suffix[:16]}")
        try:
            partial.touch(0o600 if old else 0o666, exist_ok=False)
            yield partial
            if old:
                _copy_permissions(old, partial)
            partial.replace(target)
        except BaseException:
            with contextlib.suppress(OSError):
                partial.unlink()
            raise


@contextlib.contextmanager
def scratch_file(suffix: str) -> Iterator[Path]:
    """Yield a private temporary path with this extension."""
    with tempfile.TemporaryDirectory(prefix="popout-") as folder:
        yield Path(folder, f"partial{suffix}")


def _copy_permissions(old: os.stat_result, path: Path) -> None:
    if os.name == "posix":
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with contextlib.suppress(OSError):
                os.chown(path, owner, group)
    with contextlib.suppress(OSError):  # FAT and some network shares have no modes.
        path.chmod(stat.S_IMODE(old.st_mode))


@contextlib.contextmanager
def _naming(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except PopoutError:
        raise
    except OSError as error:
        raise StorageError(f"{path}: cannot be written: {cause(error)}") from error
