"""Finding a backbone's file on this machine, and fetching it if it is not there.

A file gets its final name only once its digest is right, so a failed download leaves nothing
that a later run could mistake for it.
"""

from __future__ import annotations

import contextlib
import contextvars
import functools
import hashlib
import logging
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from popout.errors import DownloadError, MissingExtraError, ModelError, cause, require
from popout.inference import hub
from popout.inference.catalogue import FILE, Backbone

FOLDER_VARIABLE = "POPOUT_MODELS"

_may_download = contextvars.ContextVar("may_download", default=True)


@contextlib.contextmanager
def no_downloads() -> Iterator[None]:
    """Within this, in this thread, a missing backbone is an error."""
    token = _may_download.set(False)
    try:
        yield
    finally:
        _may_download.reset(token)


def locate(backbone: Backbone, folder: str | None = None) -> Path | None:
    """Return a sound copy, if there is one, without using the network.

    ``folder``, or else ``POPOUT_MODELS``, is the only place searched if it is given.
    """
    try:
        places = [_place(backbone, folder)]
    except MissingExtraError:
        return None
    if not _named(folder):
        places.append(hub.shared_copy(backbone))
    return next((place for place in places if _is_sound(place, backbone)), None)


def fetch(backbone: Backbone, folder: str | None = None) -> Path:
    """Return a sound copy, downloading it if need be. Of several callers, only one downloads."""
    if found := locate(backbone, folder):
        return found
    if not _may_download.get():
        raise DownloadError(f"{backbone.name} is not here; get it with: popout models --fetch")
    target = _place(backbone, folder)
    # A user's own folder may hold other weights by this name. The second look is for a file
    # that another process has just brought.
    if _named(folder) and os.path.lexists(target) and not _is_sound(target, backbone):
        raise ModelError(
            f"{target}: unreadable, damaged or not the weights of {backbone.repository};"
            " remove it, and they are fetched again"
        )
    require("huggingface_hub", "large")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with require("filelock", "large").FileLock(target.with_name(".lock")):
            if not _is_sound(target, backbone):
                _download(backbone, target)
    except Exception as error:  # The client's errors share no base class.
        raise DownloadError(
            f"{backbone.repository} cannot be fetched into {target.parent}: {cause(error)[:300]}."
            f" To work offline, see: popout models --help"
        ) from error
    return target


def _named(folder: str | None) -> str | None:
    return folder or os.environ.get(FOLDER_VARIABLE)


def _place(backbone: Backbone, folder: str | None) -> Path:
    named = _named(folder)
    return (Path(named).expanduser() if named else hub.own_folder()) / backbone.name / FILE


def _download(backbone: Backbone, target: Path) -> None:
    scratch = target.with_name(".partial")
    shutil.rmtree(scratch, ignore_errors=True)  # What a killed process left.
    if shutil.disk_usage(target.parent).free < backbone.size:
        raise OSError(f"the disk has no room for its {backbone.megabytes}")
    logging.getLogger(__name__).info(
        "fetching %s (%s, %s)", backbone.repository, backbone.megabytes, backbone.licence
    )
    try:
        file = hub.download(backbone, scratch)
        if _digest(file) != backbone.sha256:
            raise OSError("what arrived is damaged or is another file: its SHA-256 is wrong")
        file.replace(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    _remember(_identity(target, backbone))


def _is_sound(path: Path, backbone: Backbone) -> bool:
    try:
        if path.stat().st_size != backbone.size:
            return False
        return _matches(path, backbone.sha256, _identity(path, backbone))
    except OSError:
        return False


def _identity(path: Path, backbone: Backbone) -> str:
    """Changes whenever the file is written to or replaced."""
    info = path.stat()
    facts = backbone.sha256, path.resolve(), info.st_ino, info.st_mtime_ns, info.st_ctime_ns
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


@functools.lru_cache(maxsize=32)
def _matches(path: Path, sha256: str, identity: str) -> bool:
    """Hashing takes up to seconds, so a file that passed is noted, for other processes too."""
    if os.path.exists(_note(identity)):  # noqa: PTH110
        return True
    if sound := _digest(path) == sha256:
        _remember(identity)
    return sound


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _note(identity: str) -> Path:
    import platformdirs

    return Path(platformdirs.user_cache_dir("popout"), "checked", identity)


def _remember(identity: str) -> None:
    with contextlib.suppress(OSError):  # With a read-only home, each process checks for itself.
        _note(identity).parent.mkdir(parents=True, exist_ok=True)
        _note(identity).touch()
