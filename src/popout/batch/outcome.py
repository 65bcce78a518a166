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
    fallback: bool = False
    """Whether this run found it doubtful, and used the fallback method."""
    thumbnails: tuple[bytes, ...] = ()
    """If the job has a review sheet: the photo and each result as small WebP files, or empty."""

    def as_json(self) -> str:
        """One line of the log."""
        fields = vars(self).copy()
        del fields["results"], fields["thumbnails"]
        return json.dumps({"format": LOG_VERSION, **fields})
