"""A bounded queue of work on threads, which gives up the work of clients that have gone."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeAlias

import loky
from fastapi import HTTPException, Request, Response
from starlette.requests import ClientDisconnect

from popout._cores import one_thread

Checkpoint: TypeAlias = Callable[[], None]
"""Called between the steps of some work. It raises once the client has gone."""


class WorkQueue:
    """At most ``limit`` requests, waiting or at work."""

    def __init__(self, limit: int) -> None:
        self._limit, self._unfinished = limit, set[Future[Response]]()
        # The kernels release the GIL. Spare threads let quick requests pass slow ones.
        self._threads = ThreadPoolExecutor(loky.cpu_count() + 2, "popout")

    @property
    def length(self) -> int:
        """The requests waiting or at work, with any whose work is still being given up."""
        return len(self._unfinished)

    @property
    def full(self) -> bool:
        """Whether another request would be refused."""
        return self.length >= self._limit

    def check_room(self) -> None:
        """Answer 503 if the queue is full."""
        if self.full:
            detail = f"the queue is at its limit of {self._limit} requests"
            raise HTTPException(503, detail, {"Retry-After": "1"})

    async def run(self, request: Request, work: Callable[[Checkpoint], Response]) -> Response:
        """Do ``work`` on a thread. Whatever is unread of the request's body is discarded."""
        self.check_room()
        abandoned = threading.Event()

        def checkpoint() -> None:
            if abandoned.is_set():
                raise ClientDisconnect

        future = self._threads.submit(one_thread()(work), checkpoint)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        result, gone = asyncio.wrap_future(future), asyncio.create_task(_disconnection(request))
        either: list[asyncio.Future[Any]] = [result, gone]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if not result.done():
                raise ClientDisconnect
            return result.result()
        finally:
            abandoned.set()
            gone.cancel()
            result.cancel()  # Work that has not begun never will.
            # An error's traceback holds this frame: a cycle would keep the photo in memory.
            del result, future, either


async def _disconnection(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
