"""The work on one photo: skip it if it is done, else read, analyse and write."""

from __future__ import annotations

import dataclasses
import functools
import json
import os
from typing import Any, Literal, NamedTuple

import popout
from popout import runner
from popout.actions import Action
from popout.batch.records import Output, Record, digest, fingerprint
from popout.batch.stores import is_url, same_file, store
from popout.errors import StorageError
from popout.image.read import Source

STANDARD_STREAM = "-"


class Task(NamedTuple):
    """One photo, and where its results go; nowhere if they are to be returned."""

    input: str
    outputs: tuple[str, ...]
    format: str | None
    """None leaves it to the action and the photo's content."""
    refusal: str = ""
    """Why it cannot be done, if that is known beforehand."""
    data: bytes | None = None
    """The photo itself, if it came from standard input."""


@dataclasses.dataclass(frozen=True)
class Outcome:
    """What became of one photo."""

    input: str
    status: Literal["done", "skipped", "failed", "planned"]
    outputs: tuple[str, ...] = ()
    confidence: float | None = None
    """0..1; the lower it is, the more the result deserves a look."""
    error: str | None = None
    notes: tuple[str, ...] = ()
    results: tuple[bytes, ...] = ()
    """The encoded results, if the job has no output."""

    def as_json(self) -> str:
        """One line of the log, in its format version 1."""
        fields = {name: value for name, value in vars(self).items() if name != "results"}
        return json.dumps({"format": 1, **fields})


@dataclasses.dataclass(frozen=True)
class Worker:
    """Everything that is the same for all of a job's photos. Call it on a :class:`Task`."""

    action: Action
    quality: int | None
    overwrite: bool
    dry_run: bool

    @functools.cached_property
    def key(self) -> str:
        """Changes with anything, other than the photo, that changes the results."""
        return fingerprint((popout.__version__, self.action, self.quality))

    def shortcut(self, task: Task) -> Outcome | None:
        """Settle a local photo that needs no work, without a trip to a worker."""
        if task.refusal:
            return Outcome(task.input, "failed", error=task.refusal)
        if (
            not task.outputs
            or task.data is not None
            or is_url(task.input)
            or is_url(task.outputs[0])
        ):
            return None
        try:
            outputs = [Output(place) for place in task.outputs]
            return self._unchanged(task, outputs, "input_token", self._token(task))
        except StorageError:
            return None  # The worker meets the same error, and reports it.

    def __call__(self, task: Task) -> Outcome:
        outputs, token = [Output(place) for place in task.outputs], self._token(task)
        if skipped := self._unchanged(task, outputs, "input_token", token):
            return skipped
        for output in outputs:
            if output.exists and task.data is None and same_file(task.input, output.place):
                raise StorageError(f"its output {output.place} is an input")
        data = store(task.input).read(task.input) if task.data is None else task.data
        content = digest(data)
        if skipped := self._unchanged(task, outputs, "input_digest", content):
            for output in outputs:  # Only touched or copied; the next run need not read it.
                if output.record and not self.dry_run:
                    output.note(dataclasses.replace(output.record, input_token=token))
            return skipped
        if self.dry_run:
            for output in outputs:
                output.claim(self.overwrite)
            return Outcome(task.input, "planned", task.outputs)

        source = Source(data, name=task.input, max_pixels=self.action.max_pixels, admit=self._admit)
        analysis = self.action.analyse(source)
        results = self.action.encoded(
            analysis, task.format or self.action.output_format(None, source.suffix), self.quality
        )
        record = Record(self.key, token, content, round(analysis.confidence, 4))
        outputs = [Output(place) for place in task.outputs]  # As they are now.
        replaced = [o.claim(self.overwrite, r) for o, r in zip(outputs, results, strict=False)]
        for output, result, old in zip(outputs, results, replaced, strict=False):
            output.write(result, record, old)

        notes = ["nothing stands out"] if analysis.empty else []
        if source.frames > 1:
            notes.append(f"only the primary one of its {source.frames} frames was used")
        returned = () if outputs else tuple(results)
        return Outcome(
            task.input, "done", task.outputs, record.confidence, None, tuple(notes), returned
        )

    def _admit(self, pixels: int) -> None:
        runner.reserve(pixels * self.action.bytes_per_pixel)

    def _token(self, task: Task) -> str:
        """Taken before the photo is read, so that a change during the work shows next time."""
        entry = store(task.input).entry(task.input) if task.data is None and task.outputs else None
        return digest(os.fsencode(f"{task.input}\0{entry.token}")) if entry and entry.token else ""

    def _unchanged(
        self, task: Task, outputs: list[Output], field: str, value: str
    ) -> Outcome | None:
        records: list[Any] = [output.record for output in outputs]
        same = (
            value and records and all(getattr(record, field, None) == value for record in records)
        )
        if same and all(output.is_current(self.key) for output in outputs):
            return Outcome(task.input, "skipped", task.outputs, records[0].confidence)
        return None
