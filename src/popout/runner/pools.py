"""Where the work goes: worker processes on this machine, or a Dask cluster."""

from __future__ import annotations

import concurrent.futures
import gc
import logging
import operator
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from popout._cores import one_thread
from popout.errors import PopoutError, StorageError, cause, require
from popout.runner.needs import how_many_fit
from popout.runner.work import Reply, work

_SHARE = 2**30
"""The memory that an item may use while all workers are busy."""
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)


class Pool(Protocol):
    """Runs chunks of items. Its futures have ``add_done_callback``."""

    chunk: int

    def capacity(self) -> int:
        """How many chunks to keep in flight."""

    def call(self, function: Callable[[], object]) -> None:
        """Run something once on a machine that has workers, and wait for it."""

    def submit(self, items: Sequence[Any], alone: bool) -> Any:
        """Start a chunk. One that is ``alone`` has no memory limit."""

    def collect(self, future: Any) -> list[Reply] | None:
        """Return a finished chunk's replies, or None if its worker died."""

    def close(self) -> None:
        """Stop, abandoning what is in flight."""


def _start_worker(parent: int, level: int) -> None:
    gc.disable()  # Until the first task has done its imports.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides how to stop.
    logging.basicConfig(format="%(name)s: %(message)s")
    logging.getLogger("popout").setLevel(level)
    warnings.filterwarnings("ignore", module=r"PIL\.")

    def leave_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=leave_with_parent, daemon=True).start()


_function: Callable[[Any], Any] | None = None


def _work_locally(pickled: bytes, items: Sequence[Any], room: int | None) -> list[Reply]:
    """A worker's first task brings the function, so that failing to load it is a plain error."""
    global _function
    _function = _function or pickle.loads(pickled)
    replies = work(_function, items, room)
    gc.enable()
    return replies


class LocalPool:
    """One executor for each worker, so that a worker's death takes no other item with it."""

    chunk = 1

    def __init__(self, function: Callable[[Any], Any], jobs: int | None, memory: int) -> None:
        import cloudpickle
        import loky

        self._loky, self._pickled = loky, cloudpickle.dumps(function)
        self._jobs = jobs or loky.cpu_count()
        if memory and not jobs:
            self._jobs = min(self._jobs, how_many_fit(memory))
        self._idle: list[Any] = []
        self._busy: dict[Any, Any] = {}

    def capacity(self) -> int:
        return self._jobs

    def call(self, function: Callable[[], object]) -> None:
        function()

    def submit(self, items: Sequence[Any], alone: bool) -> Any:
        room = None if alone or self._jobs == 1 else _SHARE
        while True:
            executor, pickled = (
                (self._idle.pop(), b"") if self._idle else (self._new_executor(), self._pickled)
            )
            try:
                future = executor.submit(_work_locally, pickled, items, room)
            except concurrent.futures.BrokenExecutor:  # Its worker was killed while idle.
                continue
            self._busy[future] = executor
            return future

    def _new_executor(self) -> Any:
        arguments = (os.getpid(), logging.getLogger("popout").getEffectiveLevel())
        return self._loky.ProcessPoolExecutor(
            1, initializer=_start_worker, initargs=arguments, env=_ONE_THREAD
        )

    def collect(self, future: Any) -> list[Reply] | None:
        executor = self._busy.pop(future)
        if isinstance(future.exception(), concurrent.futures.BrokenExecutor):
            return None
        self._idle.append(executor)
        if error := future.exception():
            raise PopoutError(f"the workers cannot run this job: {cause(error)}") from error
        return future.result()

    def close(self) -> None:
        concurrent.futures.wait(self._busy, timeout=1)  # Lets files in progress be finished.
        for executor in (*self._idle, *self._busy.values()):
            executor.shutdown(kill_workers=True)


@one_thread()
def _work_on_cluster(function: Callable[[Any], Any], items: Sequence[Any]) -> list[Reply]:
    if "cv2" in sys.modules:
        sys.modules["cv2"].setNumThreads(1)
    return work(function, items, None)


class DaskPool:
    """An existing cluster. Items travel in chunks, which hides the scheduler's cost per task."""

    chunk = 8

    def __init__(self, function: Callable[[Any], Any], address: str, jobs: int | None) -> None:
        self._dask = require("distributed", "dask")
        self._address, self._jobs = address, jobs
        self._threads, self._counted = 0, -float("inf")
        try:
            self._client = self._dask.Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise self._unreachable(error) from error
        # It may hold a model, so it is sent once. As a task's result, it outlives any worker.
        self._function = self._client.submit(operator.getitem, _Opaque([function]), 0, pure=False)

    def _unreachable(self, error: BaseException) -> StorageError:
        return StorageError(f"{self._address}: the scheduler cannot be reached: {cause(error)}")

    def capacity(self) -> int:
        if time.monotonic() > self._counted + 5:  # Clusters grow and shrink.
            try:
                self._threads = sum(self._client.nthreads().values())
            except Exception as error:
                raise self._unreachable(error) from error
            self._counted = time.monotonic()
        return self._jobs or 2 * max(1, self._threads)

    def call(self, function: Callable[[], object]) -> None:
        once = self._client.submit(work, lambda _: function(), _Opaque([None]), None, pure=False)
        for _, error in self.collect(once) or ():
            if error:
                raise error

    def submit(self, items: Sequence[Any], alone: bool) -> Any:
        return self._client.submit(_work_on_cluster, self._function, _Opaque(items), pure=False)

    def collect(self, future: Any) -> list[Reply] | None:
        try:
            return future.result()
        except self._dask.KilledWorker:
            return None
        except concurrent.futures.CancelledError as error:
            raise self._unreachable(error) from error
        except Exception as error:
            raise PopoutError(f"the workers cannot run this job: {cause(error)}") from error

    def close(self) -> None:
        self._client.close()


class _Opaque(Sequence[Any]):
    """Keeps Dask from reading tuples among the items as tasks."""

    def __init__(self, items: Sequence[Any]) -> None:
        self._items = items

    def __getitem__(self, index: Any) -> Any:
        return self._items[index]

    def __len__(self) -> int:
        return len(self._items)
