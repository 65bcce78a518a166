"""How many threads one photo may use, and sharing its work among them."""

from __future__ import annotations

import contextlib
import contextvars
import operator
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_Other = TypeVar("_Other")

_MOST = 8
"""More would only wait for memory, and for Python's lock."""
_HOME = os.getpid()
"""In a child forked from here, a new thread can wait for ever for a lock of OpenCV's."""
_alone = contextvars.ContextVar("alone", default=False)


def thread_count() -> int:
    """The threads that this call may use: one a core, but one in a worker or a forked child.

    ``OMP_NUM_THREADS`` and ``cv2.setNumThreads`` lower it.
    """
    if _alone.get() or os.getpid() != _HOME:
        return 1
    import cv2  # It knows of a container's quota, and of the process's affinity.

    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cv2.getNumThreads(), _MOST, int(asked) if asked.isdecimal() else _MOST))


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """Keep the calls within to their own thread, because others have the remaining cores."""
    token = _alone.set(True)
    try:
        yield
    finally:
        _alone.reset(token)


def map_threads(function: Callable[[_Item], _Result], items: Iterable[_Item]) -> list[_Result]:
    """``list(map(function, items))``, shared between this thread and any others that it may use.

    As there, the error of the earliest item that fails is raised. No thread outlives the call, so
    a fork finds none missing. Each item gets :func:`one_thread`.
    """
    items = list(items)
    count = min(len(items), thread_count())
    if count < 2:
        return list(map(function, items))
    waiting, results, errors = list(enumerate(items))[::-1], {}, dict[int, BaseException]()

    @one_thread()
    def work() -> None:
        while not errors:
            try:
                index, item = waiting.pop()
            except IndexError:
                return
            try:
                results[index] = function(item)
            except BaseException as error:
                errors[index] = error

    others = []
    try:
        with contextlib.suppress(RuntimeError):  # The system allows no more threads.
            for _ in range(count - 1):
                thread = threading.Thread(target=contextvars.copy_context().run, args=[work])
                thread.start()
                others.append(thread)
        work()
    finally:
        waiting.clear()
        for thread in others:
            thread.join()
    if errors:
        try:
            raise errors[min(errors)]
        finally:
            errors.clear()  # Its traceback holds this frame, which would keep the photo in memory.
    return [results[index] for index in range(len(items))]


def together(first: Callable[[], _Result], second: Callable[[], _Other]) -> tuple[_Result, _Other]:
    """``(first(), second())``, at the same time if a core is idle."""
    jobs: list[Callable[[], Any]] = [first, second]
    one, other = map_threads(operator.call, jobs)
    return one, other


def bands(height: int, width: int, pixels: int = 250_000) -> list[slice]:
    """The rows of a picture, in runs of about this many ``pixels``: few enough to stay cached."""
    rows = max(1, pixels // max(1, width))
    return [slice(top, min(top + rows, height)) for top in range(0, height, rows)]
