"""Places: absolute paths with forward slashes, or fsspec URLs."""

from __future__ import annotations

import hashlib
import os
import re
from pathlib import Path
from typing import TypeAlias

Place: TypeAlias = str | os.PathLike[str]

STANDARD_STREAM = "-"

_URL = re.compile(r"[A-Za-z][\w+.:-]+://")
_LOGIN = re.compile(r"(?<=://)[^/?#\s:@]*:[^/?#\s]*@|(?:(?<=http://)|(?<=https://))[^/?#\s]*@")
_SIGNING = re.compile(
    r"x-(amz|goog|oss)-.*|signature|expires|policy|key-pair-id|awsaccesskeyid|googleaccessid"
    r"|(access_)?token|sig|s[eprtv]|spr|sk[a-z]+",
    re.IGNORECASE,
)
"""The parameters that change whenever a link to the same file is signed again."""


def is_url(place: str) -> bool:
    """Whether ``place`` is for fsspec."""
    return _URL.match(place) is not None


def is_web(place: str) -> bool:
    """Whether ``place`` is read by HTTP."""
    return place.startswith(("http://", "https://"))


def split_query(place: str) -> tuple[str, str]:
    """A place, and its query with the ``?``. Off the web, only ``?name=`` begins a query."""
    start = re.search(r"[?#]" if is_web(place) else r"\?\w+=", place) if is_url(place) else None
    return (place[: start.start()], place[start.start() :]) if start else (place, "")


def is_pattern(given: str) -> bool:
    """Whether ``given`` is a glob, supposing that no file has that very name."""
    path, query = split_query(given)
    return not query and re.search(r"\*" if is_web(given) else r"[*?[]", path) is not None


def locate(given: Place) -> str:
    """Return the full form of a place, with forward slashes and no final one."""
    place = os.fspath(given).removeprefix("file://")
    if is_url(place):
        return place if split_query(place)[1] else place.rstrip("/")
    return Path(os.path.abspath(place)).as_posix()  # noqa: PTH100  Links keep their own names.


def bare(place: str) -> str:
    """The place without a URL's password and query."""
    return _LOGIN.sub("", split_query(place)[0], 1) if is_url(place) else place


def public(place: str) -> str:
    """The place as it may be shown and stored: a query that selects the file becomes a digest."""
    parameters = split_query(place)[1].partition("#")[0][1:].split("&")
    selecting = sorted(p for p in parameters if p and not _SIGNING.fullmatch(p.partition("=")[0]))
    return bare(place) + (f"#{tag('&'.join(selecting))}" if selecting else "")


def without_secrets(message: str) -> str:
    """Another library's message, less the passwords and queries of the URLs in it."""
    return re.sub(r"\?[^\s'\"]+", "", _LOGIN.sub("", message))


def tag(text: str) -> str:
    """A short digest, to tell names apart."""
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:12]


def identity(place: str) -> str:
    """The same for two places that are one file, through links or by a difference of case."""
    if is_url(place):
        return public(place)
    try:
        found = os.stat(place)  # noqa: PTH116  Called for every photo of a job.
    except OSError:
        return os.path.realpath(place)
    return f"{found.st_dev}:{found.st_ino}" if found.st_ino else os.path.realpath(place)
