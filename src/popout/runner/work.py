"""What runs inside a worker."""

from __future__ import annotations

import contextvars
from collections.abc import Callable, Sequence
from typing import Any

from popout.errors import PopoutError, cause

Reply = tuple[Any, Exception | None]

_room: contextvars.ContextVar[int | None] = contextvars.ContextVar("room", default=None)


class WorkerLostError(PopoutError):
    """An item ended the process that worked on it, twice."""


class NeedsRoomError(PopoutError):
    """An item needs more than a worker's share of memory, and must wait for its turn."""


def reserve(size: int) -> None:
    """Call before using ``size`` bytes. Items that need much are started again, one at a time."""
    room = _room.get()
    if room is not None and size > room:
        raise NeedsRoomError


def work(function: Callable[[Any], Any], items: Sequence[Any], room: int | None) -> list[Reply]:
    """Apply ``function`` to each item, so that one's error does not touch the others."""
    token = _room.set(room)
    replies: list[Reply] = []
    for item in items:
        try:
            replies.append((function(item), None))
        except PopoutError as error:
            replies.append((None, error))
        except Exception as error:  # Other libraries' errors may not survive pickling.
            replies.append((None, PopoutError(f"{type(error).__name__}: {cause(error)}")))
    _room.reset(token)
    return replies
