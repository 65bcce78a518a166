"""A model as a value that can be compared, hashed and sent to a worker."""

from __future__ import annotations

import dataclasses
import functools
import hashlib
import os
from pathlib import Path

from popout.errors import ModelError, cause
from popout.inference.session import Session


@dataclasses.dataclass(frozen=True)
class Model:
    """An ONNX model. Two are equal if their ``key`` is."""

    key: str
    """The digest of its bytes, or else its path."""
    source: bytes | Path = dataclasses.field(repr=False, compare=False)
    name: str = dataclasses.field(compare=False)
    """What errors call it."""

    @classmethod
    def of(cls, data: bytes, name: str = "model") -> Model:
        """A model from its bytes."""
        if not data:
            raise ModelError(f"{name}: not a usable model: the file is empty")
        return cls(hashlib.sha256(data).hexdigest(), data, name)

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Model:
        """A user's file, held by content so that workers need no copy of it."""
        try:
            return cls.of(Path(path).read_bytes(), os.fspath(path))
        except OSError as error:
            raise ModelError(f"{path}: not a usable model: {cause(error)}") from error

    @classmethod
    def at(cls, path: str | os.PathLike[str]) -> Model:
        """A file that never changes, opened when it is first run. Its weights may lie beside it."""
        return cls(os.fspath(path), Path(path), os.fspath(path))

    def session(self, device: str = "cpu", threads: int = 1) -> Session:
        """Return the model ready to run. Each process loads it once for a device."""
        # A forked child inherits neither threads nor a device, so it then needs its own session.
        inheritable = device == "cpu" and threads == 1
        return _session(self, device, threads, 0 if inheritable else os.getpid())


@functools.lru_cache(maxsize=12)
def _session(model: Model, device: str, threads: int, process: int) -> Session:
    return Session(model.source, model.name, device, threads)
