"""One model, loaded on one device."""

from __future__ import annotations

import contextlib
import ctypes
import os
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from popout._types import Array
from popout.errors import MissingExtraError, ModelError, cause
from popout.inference.catalogue import FILE
from popout.inference.devices import provider, runtime

_NUMPY_NAMES = {"float": "float32", "double": "float64"}
_LARGE_RUN = 10**9
"""About the bytes that one run of a backbone takes, beside its weights."""
_open: weakref.WeakSet[Any] = weakref.WeakSet()


def _never_close_inherited() -> None:
    """Closing a session waits for its threads, and a forked child has none of them.

    No container will do, because Python empties those as it exits.
    """
    for session in _open:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_never_close_inherited)


class Tensor(NamedTuple):
    """What a model declares of an input or an output."""

    shape: tuple[int | None, ...]
    """None for an axis of any length."""
    dtype: str
    """NumPy's name."""


class Session:
    """Runs a model. It may be called from several threads.

    Attributes
    ----------
    inputs, outputs
        Each :class:`Tensor` by name, in the model's order.
    metadata
        The model's own keys and values.
    """

    def __init__(
        self,
        source: bytes | Path,
        name: str,
        device: str,
        threads: int,
        weights: Path | None = None,
    ) -> None:
        self._name, wanted, onnxruntime = name, provider(device), runtime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # DirectML allows neither memory patterns nor two runs at once.
        options.enable_mem_pattern = device != "directml"
        if weights and not hasattr(options, "add_external_initializers_from_files_in_memory"):
            raise MissingExtraError(f"{name} needs onnxruntime 1.24 or later")
        self._turn = _turns(device, large=weights is not None)
        with self._blaming_the_model():
            if weights:  # ONNX Runtime copies what it needs, so the mapping ends with this call.
                mapped = np.memmap(weights, mode="r")
                options.add_external_initializers_from_files_in_memory(
                    [FILE], [mapped], [len(mapped)]
                )
            self._session = onnxruntime.InferenceSession(source, options, providers=[wanted])
        _open.add(self._session)
        if wanted not in self._session.get_providers():  # It would use the CPU without a word.
            raise MissingExtraError(
                f"device: {device} cannot start; its driver or libraries are missing"
            )
        self._session.disable_fallback()
        self.inputs = _tensors(self._session.get_inputs())
        self.outputs = _tensors(self._session.get_outputs())
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def run(
        self, inputs: Mapping[str, Array], outputs: Sequence[str] | None = None
    ) -> dict[str, Array]:
        """Return these ``outputs``, or all, by name. The first axis of each array is the batch.

        Inputs are converted to the types that the model declares. A model whose batch is fixed
        at one is run once for each item.
        """
        names = list(outputs or self.outputs)
        with self._blaming_the_model(), self._turn:
            feed = {key: np.asarray(inputs[key], t.dtype) for key, t in self.inputs.items()}
            count = max((len(array) for array in feed.values() if array.ndim), default=1)
            if count == 1 or any(t.shape[:1] != (1,) for t in self.inputs.values()):
                return dict(zip(names, self._session.run(names, feed), strict=True))
            items = [
                self._session.run(names, {key: array[k : k + 1] for key, array in feed.items()})
                for k in range(count)
            ]
        return dict(zip(names, map(np.concatenate, zip(*items, strict=True)), strict=True))

    @contextlib.contextmanager
    def _blaming_the_model(self) -> Iterator[None]:
        try:
            yield
        except MemoryError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no base class.
            raise ModelError(f"{self._name}: not a usable model: {cause(error)[:300]}") from error


def _turns(device: str, large: bool) -> contextlib.AbstractContextManager[object]:
    """What limits the threads that run a model at once, as in a service or a Dask worker."""
    if device == "directml":
        return threading.Lock()
    if not large:
        return contextlib.nullcontext()
    from popout.runner import how_many_fit

    return threading.Semaphore(how_many_fit(_LARGE_RUN))


def _tensors(declared: Sequence[Any]) -> dict[str, Tensor]:
    def tensor(argument: Any) -> Tensor:
        element = argument.type.removeprefix("tensor(").removesuffix(")")
        shape = tuple(length if isinstance(length, int) else None for length in argument.shape)
        return Tensor(shape, _NUMPY_NAMES.get(element, element))

    return {argument.name: tensor(argument) for argument in declared}
