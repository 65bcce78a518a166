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
from popout._files import is_stream
from popout.batch.operation import Operation
from popout.batch.outcome import Outcome
from popout.batch.plan import Plan, labelled
from popout.batch.ready_maps import PairedTasks
from popout.batch.review import Illustrating, Sheet
from popout.batch.task import Task, Worker
from popout.delivery import claim, refuse_clashes
from popout.delivery.failures import OutageError
from popout.delivery.places import STANDARD_STREAM, Place, bare, is_pattern, is_web, locate, public
from popout.delivery.stores import store
from popout.errors import OptionError, StorageError
from popout.image import formats
from popout.video.formats import MUXERS

_KINDS = formats.WRITABLE | MUXERS
"""The format that each extension stands for."""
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
    clips
        Also take the clips in folders. A clip that is named is always taken.
    overwrite
        Also replace files that are not this action's results for these photos.
    dry_run
        Only say what would be done.
    review
        An HTML file for a sheet of every photo and its results, written when the job ends.
    jobs, scheduler
        The number of worker processes, or the address of a Dask scheduler.
    options
        The action's own, as for its function. ``saliency`` may be a folder with each photo's map.
        ``progress`` is called with the frames or seams done and in all, in the process at work.

    Attributes
    ----------
    total
        The number of photos, once the first outcome is out.
    operation
        The action with its options, and what kind of results it gives.
    """

    def __init__(
        self,
        action: str,
        inputs: Place | Iterable[Place],
        output: Place | None = None,
        *,
        format: str | None = None,
        quality: int | None = None,
        clips: bool = False,
        overwrite: bool = False,
        dry_run: bool = False,
        review: Place | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        **options: Any,
    ) -> None:
        self.operation = Operation(action, options, quality)
        self._worker = Worker(self.operation, overwrite, dry_run)
        places: Any = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
        self._inputs = map(os.fspath, places)
        self._output = None if output is None else os.fspath(output)
        self._format = format and format.lower().lstrip(".")
        self._clips, self._jobs, self._scheduler = clips, jobs, scheduler
        self.operation.output_format(self._format, "")
        if not scheduler:  # A cluster's workers may have a device that this machine lacks.
            self.operation.check_device()
        self._review, self._overwrite = review, overwrite
        if review is not None and not bare(os.fspath(review)).lower().endswith((".html", ".htm")):
            raise OptionError(f"review: expected a file named .html, got {public(locate(review))}")
        if review is not None and dry_run:
            raise OptionError("review: a dry run has no results to show")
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
            if self.total > 1 and self.operation.is_for_one_photo:
                raise OptionError("saliency: for several photos, give a folder of maps")
            folder = self.operation.maps_folder
            paired = PairedTasks(tasks, folder) if folder else tasks
            if self._output is not None:
                _ = self.operation.fingerprint  # Computed here, once, so that all workers agree.
            sheet = self._sheet(tasks, stack)
            attempts = runner.run(
                Illustrating(worker, self.total) if sheet else worker,
                paired,
                jobs=self._jobs,
                scheduler=self._scheduler,
                needs=None if worker.dry_run else self.operation.needs,
                shortcut=(lambda _: None) if sheet else worker.shortcut,
            )
            for attempt in stack.enter_context(contextlib.closing(attempts)):
                name, error = public(attempt.item.input), str(attempt.error)
                of_input = error.startswith(f"{name}: ")
                outcome = attempt.value or Outcome(
                    name, "failed", error=error if of_input else f"{name}: {error}"
                )
                if sheet:
                    sheet.add(outcome)
                yield outcome
                outages = outages + 1 if isinstance(attempt.error, OutageError) else 0
                if outages == _OUTAGES:
                    # A few inputs that always fail must not bar the way to the rest for good.
                    if not (of_input and isinstance(tasks, Plan) and _answers(tasks.last_input())):
                        raise StorageError(f"stopped, and can be run again to go on: {error}")
                    outages = 0
            if sheet:
                sheet.write()

    def _sheet(self, tasks: Iterable[Task], stack: contextlib.ExitStack) -> Sheet | None:
        """The review sheet. It replaces only that of the same action into the same output."""
        first = next(iter(tasks), None) if self._review is not None else None
        if self._review is None or first is None:
            return None
        (destination,) = claim(
            [self._review],
            action=f"{self.operation.name} --review",
            source=self._output or first.input,
            inputs=[first.input, *self.operation.option_files],
            overwrite=self._overwrite,
        )
        sheet = Sheet(destination, self.operation.name, self.operation.doubt)
        return stack.enter_context(contextlib.closing(sheet))

    def _tasks(self, stack: contextlib.ExitStack) -> Plan | list[Task]:
        output, first = self._output, list(itertools.islice(self._inputs, 2))
        folder = locate(output) if output else None
        suffix = posixpath.splitext(output or "")[1][1:].lower()
        info = store(folder).info(folder) if folder else None
        to_folder = info.is_folder if info else not suffix and (output or "/")[-1] in "/\\"
        alone = len(first) == 1 and _is_one_file(first[0])
        if alone:
            if folder and not to_folder and (suffix or info or self._format):
                return [self._single(first[0], folder, suffix)]
            if _is_piped(first[0]):
                if output:
                    raise OptionError("output: with a piped photo, name a file such as out.png")
                return [self._single(first[0], None, "")]
        elif folder and not to_folder and (info or suffix in _KINDS):
            raise OptionError(
                f"output: several photos need a folder, but {public(folder)} names a file"
            )
        inputs = itertools.chain(first, self._inputs)
        plan = Plan(self.operation, inputs, folder, self._format, self._clips)
        stack.enter_context(contextlib.closing(plan))
        return [task._replace(in_batch=False) for task in plan] if alone else plan

    def _single(self, given: str, output: str | None, suffix: str) -> Task:
        place = given if given == STANDARD_STREAM else locate(given)
        if output and is_stream(output):
            if self.operation.gives_several:
                raise OptionError(f"output: {output} holds only one picture")
            self._scheduler = None  # Only this process holds the other end.
            suffix = suffix if suffix in _KINDS else ""
        kinds = {_KINDS.get(name) for name in (suffix, self._format or "")} - {None}
        if len(kinds) > 1:
            raise OptionError(f"format: {self._format} does not match the output's .{suffix}")
        format = self._format or suffix or None
        self.operation.output_format(format, "")
        outputs = labelled(self.operation, output) if output else ()
        task = Task(place, outputs, format, in_batch=False, name=posixpath.basename(bare(place)))
        try:
            refuse_clashes(outputs, [place])
        except OptionError as error:
            return task._replace(refusal=str(error))
        if place == STANDARD_STREAM:
            return task._replace(data=sys.stdin.buffer.read())
        return task._replace(data=store(place).read(place)) if _is_piped(place) else task


def _is_piped(given: str) -> bool:
    return given == STANDARD_STREAM or is_stream(given)


def _is_one_file(given: str) -> bool:
    if given == STANDARD_STREAM:
        return True
    info = None if is_web(given) else store(given).info(locate(given))
    return not info.is_folder if info else not is_pattern(given)


def _answers(place: str | None) -> bool:
    """Whether the store of a photo is up, whatever it says of that photo."""
    try:
        return place is not None and store(place).read(place) is not None
    except StorageError as error:
        return not isinstance(error, OutageError)
