"""A folder of ready maps, paired with a job's photos by name."""

from __future__ import annotations

import collections
import posixpath
from collections.abc import Iterator

from popout._folders import walk
from popout.batch.plan import Plan
from popout.batch.task import Task
from popout.delivery.places import public
from popout.delivery.stores import store
from popout.image import formats


class PairedTasks:
    """Tasks with their maps, which are named as ``popout map`` would name them in ``folder``."""

    def __init__(self, tasks: Plan | list[Task], folder: str) -> None:
        self._tasks, self._folder = tasks, folder
        self._by_stem: dict[str, list[str]] = collections.defaultdict(list)
        for name in walk(folder, children=store(folder).children):
            stem, suffix = posixpath.splitext(name)
            if suffix.lower() in formats.SUFFIXES:
                self._by_stem[stem].append(name)

    def __len__(self) -> int:
        return len(self._tasks)

    def __iter__(self) -> Iterator[Task]:
        return map(self._paired, self._tasks)

    def _paired(self, task: Task) -> Task:
        """``task`` with its map: for ``sub/a.jpg`` that is ``sub/a.jpg.png`` or ``sub/a.png``."""
        if task.refusal:
            return task
        stem = posixpath.splitext(task.name)[0]
        found = self._by_stem.get(task.name) or self._by_stem.get(stem, [])
        if len(found) == 1:
            return task._replace(ready_map=f"{self._folder}/{found[0]}")
        cause = f"several maps: {', '.join(sorted(found))}" if found else f"no map named {stem}"
        return task._replace(
            refusal=f"{public(task.input)}: saliency: {public(self._folder)} has {cause}"
        )
