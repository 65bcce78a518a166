"""Telling a file that fails alone from a store that fails for all."""

from __future__ import annotations

import contextlib
import errno
from collections.abc import Iterator

from popout.delivery.places import public, without_secrets
from popout.errors import PopoutError, StorageError, cause


class OutageError(StorageError):
    """The store is full, is down or no longer knows us, so other files will fail too."""


class MissingError(StorageError):
    """There is no such file."""


_ACCOUNT_FAULTS = frozenset(
    {
        "400",  # All that the reply to a HEAD, which has no body, says of an expired token.
        "AccountProblem",
        "AllAccessDisabled",
        "ExpiredToken",
        "InvalidAccessKeyId",
        "InvalidToken",
        "RequestTimeTooSkewed",
        "RequestTimeout",
        "SignatureDoesNotMatch",
        "TokenRefreshRequired",
    }
)


@contextlib.contextmanager
def reporting(place: str, verb: str) -> Iterator[None]:
    """Turn any store's errors into ours, which say that ``place`` cannot be ``verb``."""
    try:
        yield
    except Exception as error:
        root = error.__cause__ if type(error) is StorageError else error
        if root is None or isinstance(root, PopoutError):
            raise
        kind, reason = _diagnose(root, verb)
        raise kind(f"{public(place)}: cannot be {verb}: {without_secrets(reason)}") from error


def _diagnose(error: BaseException, verb: str) -> tuple[type[StorageError], str]:
    inner = error.__cause__
    if isinstance(error, FileNotFoundError) and inner and not hasattr(inner, "response"):
        return _diagnose(inner, verb)  # fsspec's HTTP `info` calls every failure a missing file.
    if isinstance(status := getattr(error, "status", None), int):  # aiohttp
        kind = OutageError if _is_busy(status) else MissingError if status == 404 else StorageError
        return kind, f"HTTP {status} {getattr(error, 'message', '')}".strip()
    if isinstance(reply := getattr(inner, "response", None), dict):  # botocore, under s3fs
        code = reply.get("Error", {}).get("Code")
        status = reply.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
        shut_out = verb == "written" and status in (403, 404)
        if code in _ACCOUNT_FAULTS or _is_busy(status) or shut_out:
            return OutageError, f"{cause(error)} ({code})"
    if isinstance(error, FileNotFoundError):
        return MissingError, "No such file" if verb == "read" else "No such file or folder"
    full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EROFS)
    lost = isinstance(error, ConnectionError | TimeoutError) or hasattr(error, "os_error")
    unknown = not isinstance(error, OSError | ValueError)
    return OutageError if full or lost or unknown else StorageError, cause(error)


def _is_busy(status: int) -> bool:
    return status >= 500 or status in (408, 429)
