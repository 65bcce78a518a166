"""Local folders and fsspec URLs behind one interface."""

from __future__ import annotations

import contextlib
import glob
import hashlib
import mimetypes
import os
import posixpath
import re
import secrets
import stat
import tempfile
import urllib.parse
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from popout._files import is_stream, replacing, scratch_file, write_atomically
from popout._folders import local_children
from popout.delivery.failures import MissingError, reporting
from popout.delivery.places import is_url, is_web, public, split_query
from popout.errors import StorageError, cause, require

_MEDIA_TYPES = {".webp": "image/webp", ".avif": "image/avif", ".popout": "application/json"}
"""Those that Python's own table may lack."""


class FileInfo(NamedTuple):
    """What a store says about a place."""

    is_folder: bool
    size: int
    stamp: str
    """Changes whenever the file does; empty if the store cannot tell."""
    is_stream: bool = False
    """Whether it is a pipe or a device."""


def store(place: str) -> Local | Remote:
    """The store that holds ``place``."""
    return Remote(place) if is_url(place) else Local()


def digest(data: bytes) -> str:
    """SHA-256, in hexadecimal."""
    return hashlib.sha256(data).hexdigest()


class Local:
    """This machine's files."""

    def info(self, place: str) -> FileInfo | None:
        """Describe ``place``, or return None if nothing is there."""
        with reporting(place, "read"):
            try:
                found = os.stat(place)  # noqa: PTH116  A rerun does little else, so this counts.
            except (FileNotFoundError, NotADirectoryError):
                return None
        if is_stream(place, found.st_mode):
            return FileInfo(False, 0, "", is_stream=True)
        stamp = f"{found.st_size}:{found.st_mtime_ns}:{found.st_ctime_ns}"
        return FileInfo(stat.S_ISDIR(found.st_mode), found.st_size, stamp)

    def children(self, folder: str) -> Iterator[tuple[str, bool]]:
        """Each name in a folder, and whether it is a folder."""
        with reporting(folder, "listed"):
            yield from local_children(folder)

    def matches(self, pattern: str) -> Iterator[str]:
        """The files that match a glob, other than pipes and devices."""
        found = glob.iglob(pattern, recursive=True)  # noqa: PTH207
        return (place for place in found if not (Path(place).is_dir() or is_stream(place)))

    def real(self, place: str) -> str:
        """The place with links followed."""
        return os.path.realpath(place).replace(os.sep, "/")

    def read(self, place: str) -> bytes:
        """The whole file."""
        with reporting(place, "read"), open(place, "rb", buffering=0) as file:  # noqa: PTH123
            return file.read()

    @contextlib.contextmanager
    def reading(self, place: str) -> Iterator[Path]:
        """Yield a local file with the contents of ``place``, however large."""
        yield Path(place)

    def digest(self, place: str) -> str:
        """The :func:`digest` of a file of any size."""
        with reporting(place, "read"), open(place, "rb", buffering=0) as file:  # noqa: PTH123
            found = hashlib.sha256()
            while block := file.read(2**16):
                found.update(block)
        return found.hexdigest()

    def check_writable(self, place: str) -> None:
        """Raise the error that making this file would, and leave nothing behind."""
        with reporting(place, "written"):
            nearest = next(folder for folder in Path(self.real(place)).parents if folder.exists())
            tempfile.TemporaryFile(dir=nearest, prefix=".popout-").close()

    def write(self, place: str, data: bytes) -> None:
        """Write atomically."""
        with reporting(place, "written"):
            write_atomically(place, data)

    @contextlib.contextmanager
    def writing(self, place: str) -> Iterator[Path]:
        """Yield a local file, which becomes ``place`` if the block succeeds."""
        try:
            with replacing(place) as partial:
                yield partial
        except StorageError:
            with reporting(place, "written"):
                raise

    def remove(self, place: str) -> None:
        """Delete a file."""
        with reporting(place, "removed"):
            Path(place).unlink()


class Remote:
    """An fsspec file system, with the same methods as :class:`Local`."""

    def __init__(self, url: str) -> None:
        import fsspec

        path, query = split_query(url)
        self._is_s3 = url.startswith(("s3://", "s3a://"))
        self._host = "/".join(path.split("/")[:3]) + "/"
        self._files: Any
        if self._is_s3:
            require("s3fs", "s3")
        if is_web(url):
            require("aiohttp", "http")
            # Left to itself, aiohttp quotes a URL anew, which spoils its signature.
            self._files, self._root = fsspec.filesystem("http", encoded=True), self._host
            return
        try:  # A made-up name shows how this store spells paths; a real one might hold "::".
            self._files, own = fsspec.url_to_fs(f"{self._host}x{query}", use_listings_cache=False)
        except (ImportError, ValueError) as error:
            raise StorageError(f"{public(url)}: {cause(error)}") from error
        self._root = own.removesuffix(query).removesuffix("x")

    def _path(self, place: str) -> str:
        """The place as the file system spells it."""
        if is_web(place):
            return urllib.parse.quote(os.fsencode(place), safe="%/:?#[]@!$&'()*+,;=")
        return self._root + place[len(self._host) :]

    def info(self, place: str) -> FileInfo | None:
        try:
            with reporting(place, "read"):
                found = self._files.info(self._path(place))
                # Some tools mark a folder with an empty object of its name.
                is_folder = found["type"] == "directory" or (
                    self._is_s3 and not found["size"] and self._files.isdir(self._path(place))
                )
        except MissingError:
            return None
        marks = [found.get(key) for key in ("ETag", "etag", "generation", "mtime", "LastModified")]
        stamp = ":".join(map(str, (found["size"], *marks))) if any(marks) else ""
        return FileInfo(is_folder, found["size"] or 0, stamp)

    def children(self, folder: str) -> Iterator[tuple[str, bool]]:
        own = self._path(folder).rstrip("/")
        with reporting(folder, "listed"):
            items = self._files.ls(own, detail=True)
            folders = {item["name"] for item in items if item["type"] == "directory"}
            for item in items:
                name, is_folder = item["name"].rstrip("/"), item["type"] == "directory"
                if name != own and (is_folder or name not in folders):
                    yield name.rpartition("/")[2], is_folder
            if f"{own}/" in folders:  # Keys with "//" lie in a folder that has no name to list.
                for key in self._files.find(own):
                    if key.startswith(f"{own}//") and not key.endswith("/"):
                        yield key[len(own) + 1 :], False

    def matches(self, pattern: str) -> Iterator[str]:
        from fsspec.utils import glob_translate

        path = self._path(pattern)
        with reporting(pattern, "listed"):
            if self._is_s3 and "/**/" in path:  # fsspec's "**" misses keys with "//".
                fits = re.compile(glob_translate(re.sub("//+", "/", path))).match
                keys = self._files.find(re.split(r"/[^/]*[*?[]", path)[0], detail=True)
                found = {key: item for key, item in keys.items() if fits(re.sub("//+", "/", key))}
            else:
                found = self._files.glob(path, detail=True)
        files = (name for name, item in found.items() if item["type"] != "directory")
        return (self._host + name.removeprefix(self._root) for name in files)

    def real(self, place: str) -> str:
        return place

    def read(self, place: str) -> bytes:
        with reporting(place, "read"):
            return self._files.cat_file(self._path(place))

    @contextlib.contextmanager
    def reading(self, place: str) -> Iterator[Path]:
        with scratch_file("") as copy:
            with reporting(place, "read"):
                self._files.get_file(self._path(place), str(copy))
            yield copy

    def digest(self, place: str) -> str:
        with self.reading(place) as copy:
            return Local().digest(str(copy))

    def check_writable(self, place: str) -> None:
        if is_web(place):
            raise StorageError(f"{public(place)}: cannot be written: HTTP is only for inputs")

    def write(self, place: str, data: bytes) -> None:
        with self._uploading(place) as (path, settings):
            self._files.pipe_file(path, data, **settings)

    @contextlib.contextmanager
    def writing(self, place: str) -> Iterator[Path]:
        with scratch_file(posixpath.splitext(place)[1]) as partial:
            yield partial
            with self._uploading(place) as (path, settings):
                self._files.put_file(str(partial), path, **settings)

    @contextlib.contextmanager
    def _uploading(self, place: str) -> Iterator[tuple[str, dict[str, str]]]:
        """Yield the path to upload to, and the settings for it."""
        path = self._path(place)
        with reporting(place, "written"):
            if self._files.async_impl:  # Object stores show an object only when it is whole.
                yield path, {"ContentType": _media_type(path)} if self._is_s3 else {}
            else:
                partial = re.sub(r"[^/]*$", f".popout-{secrets.token_hex(8)}.tmp", path, count=1)
                self._files.makedirs(posixpath.dirname(path), exist_ok=True)
                yield partial, {}
                self._files.mv(partial, path)

    def remove(self, place: str) -> None:
        with reporting(place, "removed"):
            self._files.rm_file(self._path(place))


def _media_type(path: str) -> str:
    suffix = posixpath.splitext(path)[1].lower()
    known = _MEDIA_TYPES.get(suffix) or mimetypes.guess_type(f"file{suffix}")[0]
    return known or "application/octet-stream"
