"""The hidden record beside each output, which says what it was made from.

A record is written before its output, and lists the digests of the new file and of the one that
it replaces. So whenever a run is cut short, the file in place is known to be ours, and known to
be fresh or not. Format version 1 is one JSON object with the fields of :class:`Record`.
"""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
import inspect
import json
import os
import pickle
from typing import Any

import numpy as np

from popout.batch.stores import Entry, Local, store
from popout.errors import StorageError
from popout.image.read import Source

FORMAT_VERSION = 1


@dataclasses.dataclass(frozen=True)
class Record:
    """How one output came to be."""

    job: str
    """The fingerprint of the action, its options and Popout's version."""
    input_token: str
    input_digest: str
    confidence: float
    size: int = 0
    digest: str = ""
    replaced: str = ""
    """The digest of the file that was there before, if any."""
    format: int = FORMAT_VERSION


def digest(data: bytes) -> str:
    """SHA-256, in hexadecimal."""
    return hashlib.sha256(data).hexdigest()


def fingerprint(value: Any) -> str:
    """A digest of options by their contents, the same in every process."""
    if isinstance(value, str | int | float | None):
        parts = [repr(value)]
    elif isinstance(value, bytes):
        parts = [digest(value)]
    elif isinstance(value, np.ndarray):
        parts = [str(value.shape), str(value.dtype), digest(value.tobytes())]
    elif isinstance(value, Source):
        parts = [fingerprint(value.pixels()), fingerprint(value.profile)]
    elif isinstance(value, tuple | list):
        parts = [fingerprint(item) for item in value]
    elif isinstance(value, dict):
        parts = [fingerprint(item) for item in sorted(value.items())]
    elif dataclasses.is_dataclass(value):
        fields = (field.name for field in dataclasses.fields(value) if field.compare)
        parts = [fingerprint((name, getattr(value, name))) for name in fields]
    elif callable(value):
        import cloudpickle

        parts = [digest(cloudpickle.dumps(value))]
        with contextlib.suppress(OSError, TypeError):  # An importable function pickles by name.
            parts.append(inspect.getsource(value))
    else:
        parts = [digest(pickle.dumps(value))]
    return digest("\0".join([type(value).__name__, *parts]).encode(errors="backslashreplace"))


def record_place(output: str) -> str:
    """Where the record of ``output`` is kept."""
    folder, _, name = output.rpartition("/")
    encoded = os.fsencode(name)
    return f"{folder}/.{name if len(encoded) < 240 else digest(encoded)}.popout"


class Output:
    """A place for a result, with what is there now."""

    def __init__(self, place: str) -> None:
        self.place, self._store = place, store(place)
        self._entry: Entry | None = self._store.entry(place)
        self.record: Record | None = None
        self.exists = self._entry is not None
        if self._entry is not None:
            if self._entry.is_folder:
                raise StorageError(f"{place}: is a folder")
            # A missing, damaged or newer record proves nothing, so the file is left alone.
            with contextlib.suppress(ValueError, TypeError):
                if self._store.entry(record_place(place)):
                    found = Record(**json.loads(self._store.read(record_place(place))))
                    self.record = found if found.format <= FORMAT_VERSION else None

    def is_current(self, job: str) -> bool:
        """Whether the file is the one that its record promises, from this job."""
        record, entry = self.record, self._entry
        if record is None or entry is None or (record.job, record.size) != (job, entry.size):
            return False
        certain = not record.replaced and not isinstance(self._store, Local)  # Spares a download.
        return certain or digest(self._store.read(self.place)) == record.digest

    def claim(self, overwrite: bool, coming: bytes | None = None) -> str:
        """Return the digest of the file in place, or refuse if it holds someone else's work."""
        if self._entry is None or not self._entry.size:
            return ""
        present = digest(self._store.read(self.place))
        ours = [self.record.digest, self.record.replaced] if self.record else []
        if not (overwrite or present in ours or (coming and present == digest(coming))):
            raise StorageError(
                f"{self.place}: Popout did not write this file, or it was changed since;"
                " use --overwrite to replace it"
            )
        return present

    def write(self, data: bytes, record: Record, replaced: str) -> None:
        """Write the record, then the file."""
        self.note(
            dataclasses.replace(record, size=len(data), digest=digest(data), replaced=replaced)
        )
        try:
            self._store.write(self.place, data)
        except StorageError:
            if self._entry is None:
                with contextlib.suppress(StorageError):
                    self._store.remove(record_place(self.place))
            raise

    def note(self, record: Record) -> None:
        """Write the record alone."""
        self._store.write(record_place(self.place), json.dumps(vars(record)).encode())
