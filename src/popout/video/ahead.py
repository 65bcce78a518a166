"""Making a generator's next items on a second core, while the caller works on the last."""

from __future__ import annotations

import collections
import contextlib
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from popout._cores import thread_count

_Item = TypeVar("_Item")


def read_ahead(items: Generator[_Item, None, None], most: int) -> Iterator[_Item]:
    """``items``, of which at most so many wait. None is None. An error is raised in its turn."""
    if thread_count() < 2:
        yield from items
        return
    with contextlib.closing(items):
        reader = ThreadPoolExecutor(1, "popout-read-ahead")
        try:
            coming = collections.deque(reader.submit(next, items, None) for _ in range(most))
            while (item := coming.popleft().result()) is not None:
                coming.append(reader.submit(next, items, None))
                yield item
        finally:
            reader.shutdown(cancel_futures=True)
