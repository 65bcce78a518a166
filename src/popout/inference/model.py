"""A model as a value that can be compared, hashed and sent to a worker."""

from __future__ import annotations

import dataclasses
import functools
import hashlib
import os
import threading
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from popout.errors import ModelError, cause
from popout.inference.catalogue import Backbone
from popout.inference.session import Session
from popout.inference.weights import fetch


class _Resource(NamedTuple):
    package: str
    file: str


@dataclasses.dataclass(frozen=True)
class Model:
    """An ONNX model. Two are equal if their ``key`` and ``backbone`` are."""

    key: str
    """The digest of its bytes, or else its path."""
    source: bytes | Path | _Resource = dataclasses.field(repr=False, compare=False)
    name: str = dataclasses.field(compare=False)
    """What errors call it."""
    backbone: Backbone | None = None
    """The file that the graph's external data points into. It is fetched when first needed."""

    @classmethod
    def of(cls, data: bytes, name: str = "model", backbone: Backbone | None = None) -> Model:
        """A model from its bytes."""
        if not data:
            raise ModelError(f"{name}: not a usable model: the file is empty")
        return cls(hashlib.sha256(data).hexdigest(), data, name, backbone)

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

    @classmethod
    def shipped(cls, package: str, file: str, backbone: Backbone | None = None) -> Model:
        """A file in a package, which each worker finds in its own installation."""
        return cls(f"{package}/{file}", _Resource(package, file), file, backbone)

    def graph(self) -> bytes:
        """The ONNX file's bytes, which do not include the backbone."""
        if isinstance(self.source, _Resource):
            return resources.files(self.source.package).joinpath(self.source.file).read_bytes()
        return self.source.read_bytes() if isinstance(self.source, Path) else self.source

    def session(self, device: str = "cpu", threads: int = 1) -> Session:
        """Return the model ready to run. Each process loads it once for a device."""
        if self.backbone:  # Threads that start together must not each load a large model.
            with _loading.setdefault(os.getpid(), threading.Lock()):
                return _session(self, device, threads, os.getpid())
        # A forked child inherits neither threads nor a device, so it then needs its own session.
        inheritable = device == "cpu" and threads == 1
        return _session(self, device, threads, 0 if inheritable else os.getpid())


_loading: dict[int, threading.Lock] = {}
"""By process, since a child may be forked while its parent's is held."""


@functools.lru_cache(maxsize=12)
def _session(model: Model, device: str, threads: int, process: int) -> Session:
    source = model.source if isinstance(model.source, Path) else model.graph()
    weights = fetch(model.backbone) if model.backbone else None
    return Session(source, model.name, device, threads, weights)
