"""What a job's function needs of the machines that run it."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable
from pathlib import Path

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@dataclasses.dataclass(frozen=True)
class Needs:
    """The default needs nothing."""

    memory: int = 0
    """The bytes that each worker takes, if that is enough to limit their number."""
    prepare: Callable[[], object] | None = None
    """Called once before any worker gets an item: here, or on a cluster. Its error ends the job."""


def how_many_fit(memory: int) -> int:
    """How many tasks of this many bytes each can run at once here. At least one."""
    import psutil

    free = psutil.virtual_memory().available
    for limit in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):  # Absent, or "max".
            free = min(free, int(Path(limit).read_bytes()))
    return max(1, int(0.9 * free) // memory)
