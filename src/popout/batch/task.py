"""The work on one photo: skip it if it is done, else check its outputs, work and write."""

from __future__ import annotations

import contextlib
import dataclasses
import io
import itertools
import os
import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PIL import Image

from popout._files import scratch_file
from popout.batch.earlier import are_neighbours
from popout.batch.operation import NOTHING, Encoded, Operation
from popout.batch.outcome import Outcome
from popout.delivery import Destination, Origin, refuse_clashes
from popout.delivery.places import STANDARD_STREAM, bare, is_url, public
from popout.delivery.stores import Local, digest, store
from popout.errors import StorageError
from popout.video.formats import HEAD, demuxer, names_clip

if TYPE_CHECKING:
    from popout.video.acting import Performance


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
        with contents(task) as file:
            content = Local().digest(str(file)) if isinstance(file, Path) else digest(file)
            for destination in destinations:
                destination.origin = dataclasses.replace(destination.origin, input_digest=content)
            if skipped := self._skip(task, destinations):
                return skipped
            for destination in destinations:
                destination.check()
            outputs = tuple(map(public, task.outputs))
            if self.dry_run:
                return Outcome(name, "planned", outputs)

            operation, ready_map = self.operation, None
            if task.ready_map and map_file is not None:
                ready_map = operation.open_map(map_file, public(task.ready_map))
            opened = operation.open(file, name)
            format = operation.format_for(opened, task.format, task.format_named)
            if performance := operation.on_every_frame(opened, format, ready_map):
                made = self._stream(performance, format, destinations)
            else:
                made = operation.perform(opened, format, ready_map)
                if operation.numbered and destinations:
                    destinations, made = self._numbered(task, destinations[0], made)
                    outputs = tuple(public(destination.place) for destination in destinations)
                made = self._deliver(made, destinations)
        files, confidence, notes, kept, fallback = made
        return Outcome(name, "done", outputs, confidence, None, notes, tuple(files), kept, fallback)

    def _numbered(
        self, task: Task, first: Destination, made: Encoded
    ) -> tuple[list[Destination], Encoded]:
        """A checked place for each of the files, and a note if an earlier run made more."""
        first.origin = dataclasses.replace(first.origin, numbered=len(made.files))
        *places, beyond = itertools.islice(_after(first.place), len(made.files))
        refuse_clashes(places, [task.input, *self.operation.option_files])
        # No plan knew these names, so beside the photos one may be that of another input.
        overwrite = self.overwrite and not (task.in_batch and are_neighbours(task.input, beyond))
        rest = [
            Destination(place, first.origin, overwrite=overwrite, in_batch=task.in_batch)
            for place in places
        ]
        for destination in rest:
            destination.check()
        if store(beyond).info(beyond):
            made = made._replace(notes=(*made.notes, f"{public(beyond)} is not from this run"))
        return [first, *rest], made

    def _deliver(self, made: Encoded, destinations: list[Destination]) -> Encoded:
        """Write a photo's results. Those that have no destination are returned."""
        if not destinations:
            return made
        for destination, file in zip(destinations, made.files, strict=True):
            if self._is_unnamed(destination):
                _refuse_another_kind(destination, file)
        # The first goes last, since it stands for the rest if they are numbered.
        for destination, file in zip(destinations[::-1], made.files[::-1], strict=True):
            destination.write(file, made.confidence, made.kept)
        return made._replace(files=[])

    def _stream(self, done: Performance, format: str, destinations: list[Destination]) -> Encoded:
        """Write the results of all frames as they are made; with no destination, return them."""
        from popout.video.encoding import write

        files, quality = [], self.operation.quality
        for which, destination in enumerate(destinations):
            with destination.writing(lambda: round(done.confidence, 4)) as path:
                write(done, which, format, quality, path)
                if self._is_unnamed(destination):
                    _refuse_another_kind(destination, path.read_bytes())
        for which in () if destinations else range(len(self.operation.labels)):
            with scratch_file(f".{format}") as path:
                write(done, which, format, quality, path)
                files.append(path.read_bytes())
        return Encoded(files, round(done.confidence, 4), (NOTHING,) if done.empty else ())

    def _is_unnamed(self, destination: Destination) -> bool:
        """Whether it would replace a result whose record names no action."""
        return bool(not self.overwrite and destination.record and not destination.record.action)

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
        first, record = destinations[0], destinations[0].record
        if self.operation.numbered and record:
            places = itertools.islice(_after(first.place), max(0, record.numbered - 1))
            rest = [Destination(place, first.origin, in_batch=task.in_batch) for place in places]
            if not record.numbered or not all(each.is_current() for each in rest):
                return None
            destinations = [first, *rest]
        if not self.dry_run:
            for destination in destinations:
                destination.refresh_record()
        outputs = tuple(public(destination.place) for destination in destinations)
        confidence, kept = (record.confidence, record.kept) if record else (None, None)
        return Outcome(public(task.input), "skipped", outputs, confidence, kept=kept)


def _after(first: str) -> Iterator[str]:
    """For ``a.1.png``: ``a.2.png``, ``a.3.png`` and so on."""
    start, suffix = posixpath.splitext(first)
    if not start.endswith(".1"):  # The output has no extension.
        start, suffix = first, ""
    return (f"{start.removesuffix('.1')}.{number}{suffix}" for number in itertools.count(2))


@contextlib.contextmanager
def contents(task: Task) -> Iterator[bytes | Path]:
    """A picture's bytes. A clip may be too large for memory, and comes as a local file."""
    files = store(task.input)
    if task.data is None and names_clip(posixpath.splitext(bare(task.input))[1]):
        with files.reading(task.input) as path:
            yield path
        return
    data = files.read(task.input) if task.data is None else task.data
    if not demuxer(data[:HEAD]):
        yield data
        return
    with scratch_file("") as path:  # It came through a pipe, or under another name.
        path.write_bytes(data)
        del data
        yield path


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
