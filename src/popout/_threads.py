"""Process-wide settings that Popout changes only while it works, safely across threads."""

from __future__ import annotations

import functools
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, Generic, TypeVar, overload

_Value = TypeVar("_Value")


class SharedSetting:
    """A context that the first thread to enter applies and the last one to leave undoes."""

    def __init__(self, apply: Callable[[], AbstractContextManager[object]]) -> None:
        self._apply, self._undo = apply, ExitStack()
        self._lock = threading.Lock()
        self._users: list[int] = []
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forget_other_threads)

    def _forget_other_threads(self) -> None:
        self._lock = threading.Lock()
        self._users = [user for user in self._users if user == threading.get_ident()]
        if not self._users:
            self._undo.close()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._undo.enter_context(self._apply())
            self._users.append(threading.get_ident())

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users.remove(threading.get_ident())
            if not self._users:
                self._undo.close()


@functools.cache
def _blas() -> list[Any]:
    import scipy.linalg  # noqa: F401  The controller sees only libraries that are loaded.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers


def _set_blas_threads(counts: list[int]) -> None:
    for library, count in zip(_blas(), counts, strict=True):
        library.set_num_threads(count)
        # From threadpoolctl 3.8, no other thread could undo this until we gave up control.
        getattr(library, "clear_controlling_thread", lambda: None)()


@contextmanager
def _limit_blas() -> Iterator[None]:
    before = [library.num_threads for library in _blas()]
    _set_blas_threads([1] * len(before))
    try:
        yield
    finally:
        _set_blas_threads(before)


one_blas_thread = SharedSetting(_limit_blas)
"""Our matrices are too small to gain from threads, and one thread always rounds the same way."""


class lazy(Generic[_Value]):
    """``functools.cached_property`` without the lock that Python 3.11 shares among instances."""

    def __init__(self, compute: Callable[[Any], _Value]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    @overload
    def __get__(self, instance: None, owner: type) -> lazy[_Value]: ...
    @overload
    def __get__(self, instance: object, owner: type) -> _Value: ...
    def __get__(self, instance: object, owner: type) -> object:
        if instance is None:
            return self
        return vars(instance).setdefault(self._compute.__name__, self._compute(instance))
