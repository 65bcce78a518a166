"""What a job says about each photo."""

from __future__ import annotations

import dataclasses
import json
from typing import Literal

LOG_VERSION = 1


@dataclasses.dataclass(frozen=True)
class Outcome:
    """What became of one photo. Its URLs hold no password or query."""

    input: str
    status: Literal["done", "skipped", "failed", "planned"]
    outputs: tuple[str, ...] = ()
    confidence: float | None = None
    """0..1; the lower it is, the more the result deserves a look."""
    error: str | None = None
    notes: tuple[str, ...] = ()
    results: tuple[bytes, ...] = ()
    """The encoded results, if the job has no output."""
    kept: float | None = None
    """For a photo's crops, 0..1: the share of the subject in the poorest of them."""

    def as_json(self) -> str:
        """One line of the log."""
        fields = {name: value for name, value in vars(self).items() if name != "results"}
        return json.dumps({"format": LOG_VERSION, **fields})
