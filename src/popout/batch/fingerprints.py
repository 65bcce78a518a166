"""Telling whether a job's options have changed."""

from __future__ import annotations

import contextlib
import dataclasses
import inspect
import pickle
from typing import Any

import numpy as np

from popout.delivery.stores import digest
from popout.image.read import Source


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
