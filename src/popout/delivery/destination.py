"""The one rule for every file that a command writes.

An output may be new or empty, a pipe or a device, or what the same action made of the same input,
unedited since. Anything else needs ``overwrite``, and an input is never an output.
"""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from popout._files import is_stream
from popout.delivery import records
from popout.delivery.places import STANDARD_STREAM, Place, identity, is_url, locate, public
from popout.delivery.records import Origin, Record
from popout.delivery.stores import FileInfo, Local, digest, store
from popout.errors import OptionError, StorageError


def claim(
    outputs: Iterable[Place],
    *,
    action: str,
    source: Place,
    inputs: Iterable[Place] = (),
    overwrite: bool = False,
) -> list[Destination]:
    """Check, before the work, that each output may be written. Nothing is made yet.

    Parameters
    ----------
    outputs
        Paths or fsspec URLs.
    action, source
        The command, and the photo, clip or data set that it works on. A later run with the same
        two may replace these outputs.
    inputs
        Any other files that the work reads.
    overwrite
        Also replace other files.

    Raises
    ------
    OptionError
        If an output is an input, a folder or another output.
    StorageError
        If it holds something else, or cannot be written.
    """
    places = [locate(output) for output in outputs]
    refuse_clashes(places, [source, *inputs])
    origin = Origin(action, STANDARD_STREAM if source == STANDARD_STREAM else locate(source))
    destinations = [Destination(place, origin, overwrite=overwrite) for place in places]
    for destination in destinations:
        destination.check()
    return destinations


def refuse_clashes(outputs: Iterable[Place], inputs: Iterable[Place]) -> None:
    """Raise :class:`OptionError` if an output is an input, a folder, or another output."""
    places = [place for place in map(locate, outputs) if not is_stream(place)]
    taken = {identity(locate(given)): "an input" for given in (inputs if places else ())}
    for place in places:
        file = identity(place)
        if clash := "a folder" if not is_url(place) and Path(place).is_dir() else taken.get(file):
            raise OptionError(f"{public(place)}: cannot be an output, because it is {clash}")
        taken[file] = "another output"


class Destination:
    """A place for one result. It can be sent to a worker.

    With ``in_batch``, its record goes into a hidden file beside it.
    """

    def __init__(
        self, place: str, origin: Origin, *, overwrite: bool = False, in_batch: bool = False
    ) -> None:
        self.place, self.origin = place, origin
        self._overwrite, self._in_batch = overwrite, in_batch
        self._info: FileInfo | None = None
        self._digest = ""
        self.record: Record | None = None
        """The record of the file that is there now."""
        self._look()

    def is_current(self) -> bool:
        """Whether the file in place is already what ``origin`` would give."""
        record, info, origin = self.record, self._info, self.origin
        if record is None or info is None or (record.job, record.size) != (origin.job, info.size):
            return False
        if origin.input_digest:
            same_input = origin.input_digest == record.input_digest
        else:
            same_input = bool(origin.input_token) and origin.input_token == record.input_token
        certain = is_url(self.place) and not record.replaced  # Spares a download.
        return same_input and (certain or self._present() == record.digest)

    def refresh_record(self) -> None:
        """Bring a current file's record up to date, if its input was touched or moved."""
        old = self.record
        if old is None or (old.action and old.input_token == self.origin.input_token):
            return
        self.origin = dataclasses.replace(
            self.origin, input_digest=old.input_digest, numbered=old.numbered
        )
        if old.is_from(self.origin, self.place):
            with contextlib.suppress(StorageError):  # A finished job may have been made read-only.
                record = self._record(old.size, old.digest, old.confidence, old.kept)
                self._keep(record, Path(self.place))

    def check(self) -> None:
        """Raise :class:`StorageError` unless the rule lets the result go here, and it can."""
        self._check_rule()
        if not self._is_stream():
            store(self.place).check_writable(self.place)

    def write(
        self, data: bytes, confidence: float | None = None, kept: float | None = None
    ) -> None:
        """Write the result whole, or leave what was there."""
        files = store(self.place)
        if self._is_stream():
            files.write(self.place, data)
        elif self._in_batch or is_url(self.place):
            with contextlib.ExitStack() as undo:
                self._announce(len(data), digest(data), confidence, kept, None, undo)
                files.write(self.place, data)
                undo.pop_all()
        else:
            with self.writing(confidence, kept) as partial:
                partial.write_bytes(data)

    @contextlib.contextmanager
    def writing(
        self, confidence: float | Callable[[], float] | None = None, kept: float | None = None
    ) -> Iterator[Path]:
        """Yield a temporary file with the same extension, delivered if the block succeeds.

        A ``confidence`` that is known only afterwards may be given as a function.
        """
        with contextlib.ExitStack() as undo:
            with store(self.place).writing(self.place) as partial:
                yield partial
                if not self._is_stream():
                    made = Local().digest(str(partial))
                    confidence = confidence() if callable(confidence) else confidence
                    self._announce(partial.stat().st_size, made, confidence, kept, partial, undo)
            undo.pop_all()

    def _announce(
        self,
        size: int,
        made: str,
        confidence: float | None,
        kept: float | None,
        holder: Path | None,
        undo: contextlib.ExitStack,
    ) -> None:
        """Write the record of a coming file, unless another has taken the place meanwhile."""
        self._look()
        self._check_rule()
        record = self._record(size, made, confidence, kept)
        record = dataclasses.replace(record, replaced=self._present())
        if (written := self._keep(record, holder)) and self._info is None:
            undo.callback(_discard, written)

    def _record(self, size: int, made: str, confidence: float | None, kept: float | None) -> Record:
        fields: dict[str, Any] = vars(self.origin) | {"input": public(self.origin.input)}
        way = records.relative(self.origin.input, self.place)
        return Record(
            **fields, confidence=confidence, kept=kept, size=size, digest=made, relative_input=way
        )

    def _keep(self, record: Record, holder: Path | None) -> str | None:
        return records.write(self.place, record, None if self._in_batch else holder)

    def _look(self) -> None:
        info = store(self.place).info(self.place)
        if info is not None and info.is_folder:
            raise StorageError(f"{public(self.place)}: is a folder")
        if info != self._info or not (info and info.stamp):
            self._info, self._digest = info, ""
            self.record = records.read(self.place) if info and info.size else None

    def _is_stream(self) -> bool:
        return self._info is not None and self._info.is_stream

    def _present(self) -> str:
        """The digest of the file in place; empty if there is nothing to lose."""
        if not self._digest and self._info and self._info.size:
            self._digest = store(self.place).digest(self.place)
        return self._digest

    def _check_rule(self) -> None:
        if not self._overwrite and (objection := self._objection()):
            raise StorageError(f"{public(self.place)}: {objection}; use --overwrite to replace it")

    def _objection(self) -> str | None:
        record, origin = self.record, self.origin
        if not (self._info and self._info.size):
            return None
        if record is None or self._present() not in (record.digest, record.replaced):
            return "Popout did not write this file, or it was changed since"
        if record.action in ("", origin.action) and record.is_from(origin, self.place):
            return None
        wanted = f"`{origin.action}` of {_spoken(public(origin.input))}"
        if not record.action:
            return f"holds an earlier release's result for a different picture, not {wanted}"
        return f"holds `{record.action}` of {_spoken(record.input)}, not {wanted}"


def _spoken(input: str) -> str:
    return "a piped input" if input == STANDARD_STREAM else input


def _discard(place: str) -> None:
    with contextlib.suppress(StorageError):
        store(place).remove(place)
