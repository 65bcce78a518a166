"""The one decorator for compiled kernels.

Numba's cache misses changes in other files, so a kernel's compiled helpers stay in its file.
"""

from __future__ import annotations

import contextlib
import functools
import logging
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numba
from numba.core import event

_Function = TypeVar("_Function", bound=Callable[..., object])


def kernel(function: _Function) -> _Function:
    """Compile on first use: serial, without the GIL, and cached on disk where that is writable."""
    reorder = {"contract", "reassoc", "nsz", "arcp"}  # Lets sums vectorise; infinity still works.
    compiler = functools.partial(
        numba.njit, function, nogil=True, error_model="numpy", fastmath=reorder
    )
    try:
        compiled = compiler(cache=True)
    except RuntimeError:  # No folder is writable.
        return compiler()
    _drop_empty_files(compiled.stats.cache_path)
    return compiled


@functools.cache
def _drop_empty_files(cache: str) -> None:
    """A power cut can leave them, and Numba would then fail on them in every run."""
    for file in Path(cache).glob("*.nb[ic]"):
        with contextlib.suppress(OSError):
            if not file.stat().st_size:
                file.unlink()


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
