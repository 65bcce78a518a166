"""The work on one photo: skip it if it is done, else check its outputs, work and write."""

from __future__ import annotations

import dataclasses
import io
import os
from typing import NamedTuple

from PIL import Image

from popout.batch.operation import Operation
from popout.batch.outcome import Outcome
from popout.delivery import Destination, Origin, refuse_clashes
from popout.delivery.places import STANDARD_STREAM, is_url, public
from popout.delivery.stores import digest, store
from popout.errors import StorageError


class Task(NamedTuple):
    """One photo, and where its results go; nowhere if they are to be returned."""

    input: str
    outputs: tuple[str, ...]
    format: str | None
    """None leaves it to the action and the photo's content."""
    refusal: str = ""
    """Why it cannot be done, if that is known beforehand."""
    data: bytes | None = None
    """The photo itself, if it came through a pipe."""
    in_batch: bool = True
    """False if the photo is all that the job was given."""
    name: str = ""
    """Its path below the deepest folder that holds all the inputs."""
    ready_map: str | None = None
    """The place of its own map, if the job has a folder of them."""
    format_named: bool = True
    """False if ``format`` only follows the extension of the input."""


@dataclasses.dataclass(frozen=True)
class Worker:
    """Everything that is the same for all of a job's photos. Call it on a :class:`Task`."""

    operation: Operation
    overwrite: bool
    dry_run: bool

    def shortcut(self, task: Task) -> Outcome | None:
        """Settle a local photo that needs no work, without a trip to a worker."""
        if task.refusal:
            return Outcome(public(task.input), "failed", error=task.refusal)
        if not task.outputs or task.ready_map or is_url(task.input) or is_url(task.outputs[0]):
            return None
        try:
            return self._skip(task, self._destinations(task, None))
        except StorageError:
            return None  # The worker meets the same error, and reports it.

    def __call__(self, task: Task) -> Outcome:
        if others := [*self.operation.option_files, *filter(None, [task.ready_map])]:
            refuse_clashes(task.outputs, others)
        map_file = store(task.ready_map).read(task.ready_map) if task.ready_map else None
        destinations, name = self._destinations(task, map_file), public(task.input)
        if skipped := self._skip(task, destinations):
            return skipped
        data = store(task.input).read(task.input) if task.data is None else task.data
        content = digest(data)
        for destination in destinations:
            destination.origin = dataclasses.replace(destination.origin, input_digest=content)
        if skipped := self._skip(task, destinations):
            return skipped
        for destination in destinations:
            destination.check()
        outputs = tuple(map(public, task.outputs))
        if self.dry_run:
            return Outcome(name, "planned", outputs)

        ready_map = None
        if task.ready_map and map_file is not None:
            ready_map = self.operation.open_map(map_file, public(task.ready_map))
        files, confidence, notes, kept = self.operation.perform(
            data, name, task.format, ready_map, format_named=task.format_named
        )
        if not destinations:
            return Outcome(
                name, "done", (), confidence, notes=notes, results=tuple(files), kept=kept
            )
        for destination, file in zip(destinations, files, strict=True):
            if not self.overwrite and destination.record and not destination.record.action:
                _refuse_another_kind(destination, file)
        for destination, file in zip(destinations, files, strict=True):
            destination.write(file, confidence, kept)
        return Outcome(name, "done", outputs, confidence, notes=notes, kept=kept)

    def _destinations(self, task: Task, map_file: bytes | None) -> list[Destination]:
        if not task.outputs:
            return []
        place, token = STANDARD_STREAM if task.data is not None else task.input, ""
        # Taken before the photo is read, so that a change during the work shows next time.
        if task.data is None and (info := store(place).info(place)) and info.stamp:
            token = digest(os.fsencode(f"{public(place)}\0{info.stamp}"))
        job = self.operation.fingerprint
        job = job if map_file is None else digest(job.encode() + map_file)
        origin = Origin(self.operation.name, place, job, token)
        return [
            Destination(output, origin, overwrite=self.overwrite, in_batch=task.in_batch)
            for output in task.outputs
        ]

    def _skip(self, task: Task, destinations: list[Destination]) -> Outcome | None:
        if not destinations or not all(each.is_current() for each in destinations):
            return None
        if not self.dry_run:
            for destination in destinations:
                destination.refresh_record()
        record, outputs = destinations[0].record, tuple(map(public, task.outputs))
        confidence, kept = (record.confidence, record.kept) if record else (None, None)
        return Outcome(public(task.input), "skipped", outputs, confidence, kept=kept)


def _refuse_another_kind(destination: Destination, coming: bytes) -> None:
    """A version 1 record names no action, so the file itself must tell a mask from a map."""
    present = store(destination.place).read(destination.place)
    if (old := _kind(present)) != (new := _kind(coming)):
        raise StorageError(
            f"{public(destination.place)}: holds {old} from an earlier release, not {new};"
            " use --overwrite to replace it"
        )


def _kind(file: bytes) -> str:
    if file.startswith(b"{"):
        return "crop boxes" if b'"crops"' in file else "a list of subjects"
    with Image.open(io.BytesIO(file)) as picture:
        if picture.mode in ("1", "L"):
            return "a grey picture" if any(picture.convert("L").histogram()[1:255]) else "a mask"
        return "a picture with alpha" if picture.has_transparency_data else "a colour picture"
