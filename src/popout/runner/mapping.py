"""Feeding a pool: few items in flight, results in order, and a second try for lost items."""

from __future__ import annotations

import collections
import contextlib
import dataclasses
import itertools
import queue
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, Generic, Protocol, TypeVar

from popout._options import number, parsed
from popout.runner.needs import Needs
from popout.runner.pools import DaskPool, LocalPool, Pool
from popout.runner.work import NeedsRoomError, Reply, WorkerLostError, work

Item = TypeVar("Item")
Value = TypeVar("Value")
_Held = TypeVar("_Held", covariant=True)

_LOOKAHEAD = 32
"""How far, in chunks for each worker, the others may run ahead of a slow item."""


class _Sized(Protocol[_Held]):
    def __iter__(self) -> Iterator[_Held]: ...
    def __len__(self) -> int: ...


@dataclasses.dataclass(frozen=True)
class Attempt(Generic[Item, Value]):
    """What became of one item: its value, or else its error."""

    item: Item
    value: Value | None
    error: Exception | None

    def result(self) -> Value:
        """Return the value, or raise the error."""
        if self.error is not None:
            raise self.error
        return self.value  # type: ignore[return-value]


def run(
    function: Callable[[Item], Value],
    items: Iterable[Item],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    needs: Needs | None = None,
    shortcut: Callable[[Item], Value | None] = lambda _: None,
) -> Generator[Attempt[Item, Value]]:
    """Yield an attempt for each item, lazily and in order.

    Parameters
    ----------
    function
        Sent to the workers by cloudpickle. An error that it raises fails only that item.
    jobs
        Worker processes; by default one for each core that this process may use, as far as
        memory goes. With ``scheduler``, the tasks in flight. A single item is done in this process.
    scheduler
        The address of a Dask scheduler.
    needs
        The memory that a worker takes, and what must be done before the first one starts.
    shortcut
        Runs here first. If it returns a value, the item needs no worker.
    """
    if jobs is not None:
        jobs = parsed("jobs", number(1, whole=True), jobs)
    rest = iter(items)
    head = list(itertools.islice(rest, 2))
    if len(head) < 2 and scheduler is None:
        for item in head:
            value = shortcut(item)
            reply: Reply = work(function, head, None)[0] if value is None else (value, None)
            yield Attempt(item, *reply)
        return
    needs = needs or Needs()
    pool: Pool = (
        DaskPool(function, scheduler, jobs)
        if scheduler
        else LocalPool(function, jobs, needs.memory)
    )
    with contextlib.closing(pool):
        yield from _Feeder(pool, itertools.chain(head, rest), shortcut, needs.prepare)


def each(
    function: Callable[[Item], Value],
    items: _Sized[Item],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    needs: Needs | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    on_error: Callable[[Item, Exception], None] | None = None,
) -> Generator[tuple[Item, Value]]:
    """Yield each item with its value, as :func:`run` finds them.

    Parameters
    ----------
    progress
        Called with the items done and the items in all.
    on_error
        Takes an item that failed, which is then left out. By default its error is raised.
    """
    attempts = run(function, items, jobs=jobs, scheduler=scheduler, needs=needs)
    with contextlib.closing(attempts):
        for done, attempt in enumerate(attempts, 1):
            if attempt.error is not None and on_error is not None:
                on_error(attempt.item, attempt.error)
            else:
                yield attempt.item, attempt.result()
            progress(done, len(items))


@dataclasses.dataclass
class _Ticket:
    item: Any
    reply: Reply | None = None
    deaths: int = 0


class _Feeder:
    def __init__(
        self,
        pool: Pool,
        items: Iterator[Any],
        shortcut: Callable[[Any], Any],
        prepare: Callable[[], object] | None,
    ) -> None:
        self._pool, self._items, self._shortcut = pool, items, shortcut
        self._prepare = prepare
        self._unreported: collections.deque[_Ticket] = collections.deque()
        self._flying: dict[Any, list[_Ticket]] = {}
        self._finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        # Items that need much memory, or were there when a worker died, go one at a time.
        self._lane: collections.deque[_Ticket] = collections.deque()
        self._in_lane: Any = None

    def __iter__(self) -> Iterator[Attempt[Any, Any]]:
        self._fill()
        while self._unreported:
            if self._unreported[0].reply is None:
                with contextlib.suppress(queue.Empty):  # The timeout lets Ctrl-C in on Windows.
                    self._collect(self._finished.get(timeout=0.5))
                self._fill()
                continue
            ticket = self._unreported.popleft()
            yield Attempt(ticket.item, *ticket.reply)  # type: ignore[misc]
            if not self._unreported or not self._flying:
                self._fill()

    def _fill(self) -> None:
        capacity, size = self._pool.capacity(), self._pool.chunk
        if self._lane and self._in_lane is None and len(self._flying) < capacity:
            self._in_lane = self._submit([self._lane.popleft()], alone=True)
        while len(self._flying) < capacity:
            chunk: list[_Ticket] = []
            room = _LOOKAHEAD * capacity * size - len(self._unreported)
            for item in itertools.islice(self._items, max(0, room)):
                value = self._shortcut(item)
                self._unreported.append(_Ticket(item, None if value is None else (value, None)))
                if value is None:
                    chunk.append(self._unreported[-1])
                    if len(chunk) == size:
                        break
            if not chunk:
                return
            self._submit(chunk, alone=False)

    def _submit(self, chunk: list[_Ticket], alone: bool) -> Any:
        if self._prepare:  # Only now, since a job with nothing left to do needs nothing.
            self._pool.call(self._prepare)
            self._prepare = None
        future = self._pool.submit([ticket.item for ticket in chunk], alone)
        self._flying[future] = chunk
        future.add_done_callback(self._finished.put)
        return future

    def _collect(self, future: Any) -> None:
        chunk, replies = self._flying.pop(future), self._pool.collect(future)
        if future is self._in_lane:
            self._in_lane = None
        for index, ticket in enumerate(chunk):
            ticket.deaths += replies is None
            if ticket.deaths > 1:
                ticket.reply = None, WorkerLostError("its worker died twice, perhaps out of memory")
            elif replies is None or isinstance(replies[index][1], NeedsRoomError):
                self._lane.append(ticket)
            else:
                ticket.reply = replies[index]
