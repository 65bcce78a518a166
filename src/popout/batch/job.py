"""A whole job: its plan, fed to the runner."""

from __future__ import annotations

import contextlib
import itertools
import os
import posixpath
import sys
from collections.abc import Generator, Iterable
from typing import Any

from popout import runner
from popout._options import choice, number, parsed
from popout.actions import ACTIONS
from popout.batch.plan import Plan, labelled
from popout.batch.stores import OutageError, is_pattern, locate, store
from popout.batch.task import STANDARD_STREAM, Outcome, Task, Worker
from popout.errors import OptionError, StorageError
from popout.image import formats

Place = str | os.PathLike[str]

_OUTAGES = 3
"""So many photos in a row that meet a full or unreachable store end the job."""


class Job:
    """One action over many photos: a lazy iterator of each photo's :class:`Outcome`, in order.

    Parameters
    ----------
    action
        ``"map"``, ``"mask"``, ``"cutout"``, ``"crop"``, ``"carve"`` or ``"subjects"``.
    inputs
        Files, folders, globs or fsspec URLs.
    output
        A folder or, for one photo, a file. Without it, each outcome holds its encoded results.
    format, quality
        The extension to write, and 1 to 100 for the lossy formats.
    overwrite
        Also replace files that Popout did not write.
    dry_run
        Only say what would be done.
    jobs, scheduler
        The number of worker processes, or the address of a Dask scheduler.
    options
        The action's own, as for its function.

    Attributes
    ----------
    total
        The number of photos, once the first outcome is out.
    """

    def __init__(
        self,
        action: str,
        inputs: Place | Iterable[Place],
        output: Place | None = None,
        *,
        format: str | None = None,
        quality: int | None = None,
        overwrite: bool = False,
        dry_run: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
        **options: Any,
    ) -> None:
        self.action = ACTIONS[parsed("action", choice(*ACTIONS), action)](**options)
        if quality is not None:
            quality = parsed("quality", number(1, 100, whole=True), quality)
        self._worker = Worker(self.action, quality, overwrite, dry_run)
        places: Any = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
        self._inputs = map(os.fspath, places)
        self._output = None if output is None else os.fspath(output)
        self._format = format and format.lower().lstrip(".")
        self._jobs, self._scheduler = jobs, scheduler
        self.action.output_format(self._format, "")
        self.total: int | None = None
        self._outcomes = self._run()

    def __iter__(self) -> Job:
        return self

    def __next__(self) -> Outcome:
        return next(self._outcomes)

    def close(self) -> None:
        """Stop the workers. What is written stays, and a later run goes on from there."""
        self._outcomes.close()

    def _run(self) -> Generator[Outcome]:
        worker, outages = self._worker, 0
        with contextlib.ExitStack() as stack:
            tasks = self._tasks(stack)
            self.total = len(tasks)
            if self.total > 1 and self.action.saliency is not None:
                raise OptionError("saliency: a ready map belongs to one photo")
            if self._output is not None:
                _ = worker.key  # Computed here, once, so that all workers agree on it.
            replies = runner.run(
                worker, tasks, jobs=self._jobs, scheduler=self._scheduler, shortcut=worker.shortcut
            )
            for reply in stack.enter_context(contextlib.closing(replies)):
                place, error = reply.item.input, str(reply.error)
                named = error if error.startswith(f"{place}: ") else f"{place}: {error}"
                yield reply.value or Outcome(place, "failed", error=named)
                outages = outages + 1 if isinstance(reply.error, OutageError) else 0
                if outages == _OUTAGES:
                    raise StorageError(f"stopped, and can be run again to go on: {error}")

    def _tasks(self, stack: contextlib.ExitStack) -> Plan | list[Task]:
        action, output = self.action, self._output
        first = list(itertools.islice(self._inputs, 2))
        suffix = posixpath.splitext(output or "")[1][1:].lower()
        entry = store(output).entry(locate(output)) if output else None
        to_folder = entry.is_folder if entry else not suffix and (output or "/")[-1] in "/\\"
        if first == [STANDARD_STREAM] or (len(first) == 1 and _is_one_file(first[0])):
            if not to_folder and (suffix or entry or self._format) and output:
                return [self._single(first[0], locate(output), suffix)]
            if first == [STANDARD_STREAM]:
                if output:
                    raise OptionError("output: with standard input, name a file such as out.png")
                return [self._single(STANDARD_STREAM, None, "")]
        elif output and not to_folder and (entry or suffix in formats.WRITABLE):
            raise OptionError(f"output: several photos need a folder, but {output} names a file")
        folder = locate(output) if output else None
        plan = Plan(action, itertools.chain(first, self._inputs), folder, self._format)
        return stack.enter_context(contextlib.closing(plan))

    def _single(self, given: str, output: str | None, suffix: str) -> Task:
        action, piped = self.action, given == STANDARD_STREAM
        place = given if piped else locate(given)
        kinds = {formats.WRITABLE.get(name) for name in (suffix, self._format or "")} - {None}
        if len(kinds) > 1:
            raise OptionError(f"format: {self._format} does not match the name {output}")
        format = self._format or suffix or None
        action.output_format(format, "")
        outputs = labelled(action, output) if output else ()
        return Task(place, outputs, format, data=sys.stdin.buffer.read() if piped else None)


def _is_one_file(given: str) -> bool:
    entry = store(given).entry(locate(given))
    return not entry.is_folder if entry else not is_pattern(given)
