"""The record of each output, which says what it was made from.

A record is one JSON object with the fields of :class:`Record`. Format version 1 lacks ``action``,
``input``, ``relative_input``, ``kept`` and ``numbered``.

It is kept in one of three ways. A hidden file beside the output travels with a folder, so batches
use that. A lone output holds its record in an extended attribute or, where there are none, has it
in the user's state folder; if that cannot be written either, it too gets the hidden file.
"""

from __future__ import annotations

import contextlib
import dataclasses
import json
import os
import posixpath
import sys
from pathlib import Path

from popout.delivery.failures import MissingError
from popout.delivery.places import STANDARD_STREAM, bare, identity, is_url, public
from popout.delivery.stores import digest, store
from popout.errors import StorageError

FORMAT_VERSION = 2

_ATTRIBUTE = "user.popout"


@dataclasses.dataclass(frozen=True)
class Origin:
    """What a result is made from. The last four let a finished result be recognised."""

    action: str
    input: str
    """The full place of the photo, clip or data set; ``-`` for a stream."""
    job: str = ""
    """The fingerprint of the action, its options and Popout's version."""
    input_token: str = ""
    """Changes whenever the input is touched, and costs no reading."""
    input_digest: str = ""
    numbered: int = 0
    """How many files were made together, if only the work tells that."""


@dataclasses.dataclass(frozen=True)
class Record:
    """How one output came to be. Most fields are its :class:`Origin`'s."""

    job: str
    input_token: str
    input_digest: str
    confidence: float | None
    size: int
    digest: str
    replaced: str = ""
    """The digest of the file that was there before. A record is written before its output, so
    whenever a run is cut short, the file in place is known to be ours, and to be fresh or not."""
    action: str = ""
    input: str = ""
    relative_input: str = ""
    """The input as seen from the output's folder, which holds when both are moved together."""
    kept: float | None = None
    """The share of the subject in the poorest of the photo's crops."""
    numbered: int = 0
    format: int = FORMAT_VERSION

    def encode(self) -> bytes:
        """The record as it is stored."""
        return json.dumps(vars(self)).encode()

    def is_from(self, origin: Origin, output: str) -> bool:
        """Whether ``origin`` has the input that this record of ``output`` names, or had."""
        same_content = bool(origin.input_digest) and origin.input_digest == self.input_digest
        if not self.input or STANDARD_STREAM in (self.input, origin.input):
            return same_content
        if self.input == public(origin.input):
            return True
        if not is_url(self.input) and identity(self.input) == identity(origin.input):
            return True
        # Any one sign of a move may be chance, such as another folder's 1.jpg. Two are not.
        same_way = self.relative_input == relative(origin.input, output)
        return same_content + same_way + is_gone(self.input) >= 2

    def input_places(self, output: str) -> tuple[str, str]:
        """Where the input was, and where it is if it was moved along with ``output``."""
        if is_url(self.relative_input):
            return self.input, self.relative_input
        scheme, mark, path = bare(output).rpartition("://")
        moved = posixpath.normpath(posixpath.join(posixpath.dirname(path), self.relative_input))
        return self.input, scheme + mark + moved


def is_gone(place: str) -> bool:
    """Whether a local file no longer exists. No store is asked merely because a record names it."""
    return not is_url(place) and not os.path.exists(place)  # noqa: PTH110


def relative(input: str, output: str) -> str:
    """The way from an output's folder to its input or, between two stores, the input's place."""
    first, second = (bare(place).rpartition("://") for place in (input, output))
    if first[0] != second[0] or input == STANDARD_STREAM:
        return bare(input)
    return posixpath.relpath(f"/{first[2]}", posixpath.dirname(f"/{second[2]}"))


def hidden_file(output: str) -> str:
    """The place beside ``output`` for its record."""
    folder, _, name = output.rpartition("/")
    encoded = os.fsencode(name)
    return f"{folder}/.{name if len(encoded) < 240 else digest(encoded)}.popout"


def read(output: str) -> Record | None:
    """The record of ``output``. A damaged or newer one proves nothing, so it counts as none."""
    with contextlib.suppress(ValueError, TypeError):
        if stored := _stored(output):
            found = Record(**json.loads(stored))
            texts = (found.action, found.input, found.relative_input)
            sound = isinstance(found.numbered, int) and all(isinstance(t, str) for t in texts)
            if found.format <= FORMAT_VERSION and sound:
                return found
    return None


def write(output: str, record: Record, holder: Path | None = None) -> str | None:
    """Store the record of ``output``, and return the file made for it, if any.

    ``holder`` is the local file that is or will become the output. With it, nothing is put
    beside the output unless it must be.
    """
    beside = hidden_file(output)
    if holder is not None and not is_url(output) and is_gone(beside):
        if sys.platform == "linux":
            with contextlib.suppress(OSError):
                os.setxattr(holder, _ATTRIBUTE, record.encode())
                return None
        with contextlib.suppress(StorageError):
            store(kept := _state_file(output)).write(kept, record.encode())
            return kept
    store(beside).write(beside, record.encode())
    return beside


def _stored(output: str) -> bytes | None:
    if is_url(output):
        with contextlib.suppress(MissingError):
            return store(output).read(hidden_file(output))
        return None
    if found := _contents(hidden_file(output)):
        return found
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            return os.getxattr(output, _ATTRIBUTE)
    return None if is_gone(_state_folder()) else _contents(_state_file(output))


def _contents(path: str) -> bytes | None:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123  Called for every photo.
            return file.read()
    except OSError:
        return None


def _state_folder() -> str:
    import platformdirs

    return f"{platformdirs.user_state_dir('popout', appauthor=False)}/records"


def _state_file(output: str) -> str:
    return f"{_state_folder()}/{digest(os.fsencode(os.path.realpath(output)))}"
