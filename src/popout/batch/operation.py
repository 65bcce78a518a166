"""All that a batch knows about actions: from a photo's bytes to the bytes of its results."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

import popout
from popout import runner
from popout._options import choice, number, parsed
from popout.actions import ACTIONS
from popout.batch.fingerprints import fingerprint
from popout.image.read import Source


class Encoded(NamedTuple):
    """One photo's results."""

    files: list[bytes]
    """One for each of the operation's labels."""
    confidence: float
    notes: tuple[str, ...]


class Operation:
    """An action with its options, checked.

    Attributes
    ----------
    labels
        What tells a photo's several results apart in their names; one empty label if it has one.
    gives_json
        Whether the results are data, and not pictures.
    keeps_format
        Whether the results take the photo's format unless one is chosen.
    is_for_one_photo
        Whether an option, such as a ready map, fits only one photo.
    """

    def __init__(self, name: str, options: Mapping[str, Any], quality: int | None) -> None:
        self.name: str = parsed("action", choice(*ACTIONS), name)
        self._action = action = ACTIONS[self.name](**options)
        if quality is not None:
            quality = parsed("quality", number(1, 100, whole=True), quality)
        self._quality = quality
        self.labels = action.labels()
        self.gives_json = action.natural_format() == "json"
        self.keeps_format = action.natural_format() is None
        self.is_for_one_photo = action.saliency is not None

    @functools.cached_property
    def fingerprint(self) -> str:
        """Changes with anything, other than the photo, that changes the results."""
        return fingerprint((popout.__version__, self._action, self._quality))

    def output_format(self, chosen: str | None, suffix: str) -> str:
        """The extension to write for a photo with this ``suffix``. Refuses an unfit choice."""
        return self._action.output_format(chosen, suffix)

    def perform(self, data: bytes, name: str, format: str | None) -> Encoded:
        """Read, analyse, act and encode. No ``format`` leaves it to the action and the photo."""
        action = self._action
        source = Source(
            data,
            name=name,
            max_pixels=action.max_pixels,
            admit=lambda pixels: runner.reserve(pixels * action.bytes_per_pixel),
        )
        analysis = action.analyse(source)
        files = action.encoded(analysis, self.output_format(format, source.suffix), self._quality)
        notes = ["nothing stands out"] if analysis.empty else []
        if source.frames > 1:
            notes.append(f"only the primary one of its {source.frames} frames was used")
        return Encoded(files, round(analysis.confidence, 4), tuple(notes))
