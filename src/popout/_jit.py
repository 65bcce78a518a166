"""The decorators for compiled kernels.

Numba's cache misses changes in other files, so a kernel's compiled helpers stay in its file.
"""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.core import caching, event
from numba.core.runtime import rtsys

_Function = TypeVar("_Function", bound=Callable[..., object])


def kernel(function: _Function) -> _Function:
    """Compile on first use: serial, without the GIL, and cached on disk where that is writable."""
    return _compiled(function, allocates=True)


def lean_kernel(function: _Function) -> _Function:
    """A :func:`kernel` that makes no array and returns none. It compiles and loads sooner."""
    return _compiled(function, allocates=False)


def _compiled(function: _Function, allocates: bool) -> _Function:
    reorder = {"contract", "reassoc", "nsz", "arcp"}  # Lets sums vectorise; infinity still works.
    compiled = numba.njit(
        nogil=True, error_model="numpy", fastmath=reorder, no_cfunc_wrapper=True, _nrt=allocates
    )(function)
    # Or it would read the metadata of every installed package, in search of extensions.
    compiled._compilation_chain_init_hook = lambda: None
    with contextlib.suppress(RuntimeError):  # No folder is writable.
        compiled._cache = _Cache(function, allocates)  # What `enable_caching` does, with our class.
    return compiled


class _Cache(caching.FunctionCache):
    """Loads without readying the compiler, and heals where a crash has left a file damaged."""

    def __init__(self, function: Callable[..., object], allocates: bool) -> None:
        super().__init__(function)
        self._allocates = allocates

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            # Numba's own method first imports all that it can compile: a fifth of a short run.
            if self._allocates:
                rtsys.initialize(target_context)
            return self._load_overload(sig, target_context)
        except Exception:  # Unpickling can raise anything.
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(Exception):  # The kernel runs as well without a cache.
            super().save_overload(sig, data)


class _Announcer(event.Listener):
    """Explains the pause, once, when one of our kernels is not in the cache."""

    said = False

    def on_start(self, started: event.Event) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith("popout."):
            self.said = True
            logging.getLogger("popout").info("compiling for this machine; later runs start quickly")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
