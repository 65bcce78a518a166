"""Local folders and fsspec URLs behind one interface. Places are absolute paths or full URLs."""

from __future__ import annotations

import contextlib
import errno
import glob
import os
import re
import secrets
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from popout._files import write_atomically
from popout.errors import PopoutError, StorageError, cause, require


class OutageError(StorageError):
    """The store is full or cannot be reached, so other photos will fail too."""


class Entry(NamedTuple):
    """What a store says about a place."""

    is_folder: bool
    size: int
    token: str
    """Changes whenever the file does; empty if the store cannot tell."""


def is_url(place: str) -> bool:
    """Whether ``place`` is for fsspec."""
    return re.match(r"[A-Za-z][\w+.:-]+://", place) is not None


def is_pattern(given: str) -> bool:
    """Whether ``given`` is a glob, supposing that no file has that very name."""
    return re.search(r"[*?[]", given) is not None


def locate(given: str | os.PathLike[str]) -> str:
    """Return the full form of a place, with forward slashes and no final one."""
    place = os.fspath(given).removeprefix("file://")
    if is_url(place):
        return place.rstrip("/")
    return Path(os.path.abspath(place)).as_posix()  # noqa: PTH100  Links keep their own names.


def store(place: str) -> Local | Remote:
    """The store that holds ``place``."""
    return Remote(place) if is_url(place) else Local()


def same_file(first: str, second: str) -> bool:
    """Whether two places are one file, through links or a file system that ignores case."""
    with contextlib.suppress(OSError):
        return first == second or Path(first).samefile(second)
    return False


@contextlib.contextmanager
def _named(place: str, verb: str) -> Iterator[None]:
    """Turn any store's errors into ours."""
    try:
        yield
    except Exception as error:
        if isinstance(error, PopoutError) and not isinstance(error, StorageError):
            raise
        root = error.__cause__ if isinstance(error, StorageError) else error
        full = getattr(root, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EROFS)
        lost = isinstance(root, ConnectionError | TimeoutError) or not isinstance(root, OSError)
        reason = "No such file" if isinstance(root, FileNotFoundError) else cause(root or error)
        raise (OutageError if full or lost else StorageError)(
            f"{place}: cannot be {verb}: {reason}"
        ) from error


class Local:
    """This machine's files."""

    def entry(self, place: str) -> Entry | None:
        """Describe ``place``, or return None if nothing is there."""
        with _named(place, "read"):
            try:
                found = os.stat(place)  # noqa: PTH116  A rerun does little else, so this counts.
            except (FileNotFoundError, NotADirectoryError):
                return None
        token = f"{found.st_size}:{found.st_mtime_ns}:{found.st_ctime_ns}"
        return Entry(stat.S_ISDIR(found.st_mode), found.st_size, token)

    def children(self, folder: str) -> Iterator[tuple[str, bool]]:
        """Each name in a folder, and whether it is a folder. Links to folders are not entered."""
        with _named(folder, "listed"), os.scandir(folder) as found:
            for item in found:
                yield item.name, item.is_dir(follow_symlinks=False)

    def matches(self, pattern: str) -> Iterator[str]:
        """The files that match a glob."""
        found = glob.iglob(pattern, recursive=True)  # noqa: PTH207
        return (place for place in found if not Path(place).is_dir())

    def real(self, place: str) -> str:
        """The place with links followed."""
        return os.path.realpath(place).replace(os.sep, "/")

    def read(self, place: str) -> bytes:
        """The whole file."""
        with _named(place, "read"), open(place, "rb", buffering=0) as file:  # noqa: PTH123
            return file.read()

    def write(self, place: str, data: bytes) -> None:
        """Write atomically."""
        with _named(place, "written"):
            write_atomically(place, data)

    def remove(self, place: str) -> None:
        """Delete a file."""
        with _named(place, "removed"):
            Path(place).unlink()


class Remote:
    """An fsspec file system, with the same methods as :class:`Local`."""

    def __init__(self, url: str) -> None:
        import fsspec

        if url.startswith("s3"):
            require("s3fs", "s3")
        self._protocol = url.partition("://")[0]
        try:
            self._files: Any = fsspec.filesystem(self._protocol, **self._settings(url))
        except (ImportError, ValueError) as error:
            raise StorageError(f"{url}: {cause(error)}") from error

    def _settings(self, url: str) -> dict[str, Any]:
        import fsspec

        given = fsspec.get_filesystem_class(self._protocol)._get_kwargs_from_urls(url)
        return given if url.startswith("http") else {**given, "use_listings_cache": False}

    def entry(self, place: str) -> Entry | None:
        with _named(place, "read"):
            try:
                found = self._files.info(place)
            except FileNotFoundError:
                return None
        marks = [found.get(key) for key in ("ETag", "etag", "generation", "mtime", "LastModified")]
        token = ":".join(map(str, (found["size"], *marks))) if any(marks) else ""
        return Entry(found["type"] == "directory", found["size"] or 0, token)

    def children(self, folder: str) -> Iterator[tuple[str, bool]]:
        with _named(folder, "listed"):
            own = self._files._strip_protocol(folder).rstrip("/")
            for item in self._files.ls(folder, detail=True):
                if (name := item["name"].rstrip("/")) != own:
                    yield name.rpartition("/")[2], item["type"] == "directory"

    def matches(self, pattern: str) -> Iterator[str]:
        start = pattern.removesuffix(self._files._strip_protocol(pattern))
        with _named(pattern, "listed"):
            found = self._files.glob(pattern, detail=True)
        return (start + name for name, item in found.items() if item["type"] != "directory")

    def real(self, place: str) -> str:
        return place

    def read(self, place: str) -> bytes:
        with _named(place, "read"):
            return self._files.cat_file(place)

    def write(self, place: str, data: bytes) -> None:
        with _named(place, "written"):
            if self._files.async_impl:  # Object stores show an object only when it is whole.
                self._files.pipe_file(place, data)
            else:
                folder = place.rpartition("/")[0]
                partial = f"{folder}/.popout-{secrets.token_hex(8)}.tmp"
                self._files.makedirs(folder, exist_ok=True)
                self._files.pipe_file(partial, data)
                self._files.mv(partial, place)

    def remove(self, place: str) -> None:
        with _named(place, "removed"):
            self._files.rm_file(place)
