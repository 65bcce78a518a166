"""The outcome of a comparison, and its JSON file."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from popout._files import write_atomically
from popout._types import Pixels
from popout.errors import DataError, cause
from popout.evaluation.datasets import Location, listing
from popout.evaluation.tally import Interval

FORMAT, VERSION = "popout-results", 1


@dataclasses.dataclass(frozen=True)
class MethodResult:
    """One method's figures, each by the name of its measure."""

    summary: dict[str, float]
    intervals: dict[str, Interval]
    """95% bootstrap intervals."""
    leads: dict[str, dict[str, Interval]]
    """For each method before this one, paired 95% intervals of this one minus that one."""
    curves: dict[str, list[float]]
    """The mean curves, at levels 0..255. Fixations have none."""
    scores: dict[str, list[float]]
    """Each photo's scores, in the order of ``Results.photos``."""
    parameters: dict[str, Any]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Results:
    """Several methods' figures on the same photos."""

    dataset: str
    kind: str
    release: str
    """The version of Popout that measured them."""
    rules: dict[str, Any]
    left_out: dict[str, str]
    """The photos that no method was scored on, and why."""
    empty_masks: list[str]
    full_masks: list[str]
    photos: list[str] = dataclasses.field(repr=False)
    methods: dict[str, MethodResult] = dataclasses.field(repr=False)
    pictures: Callable[[str], list[tuple[str, Pixels]]] | None = dataclasses.field(
        default=None, compare=False, repr=False
    )
    """Makes a photo's maps again, for the report. It is not saved."""

    def notes(self) -> list[str]:
        """What a reader of the figures must know about the photos behind them."""
        lists = {
            "left out of every mean": list(self.left_out),
            "with an all-black mask": self.empty_masks,
            "with an all-white mask": self.full_masks,
        }
        return [
            f"{len(names)} photo{'s' * (len(names) > 1)} {what}: {listing(names)}"
            for what, names in lists.items()
            if names
        ]

    def save(self, path: Location) -> None:
        """Write JSON that :meth:`load` reads."""
        fields = {name: value for name, value in vars(self).items() if name != "pictures"}
        text = json.dumps({"format": FORMAT, "version": VERSION, **fields}, default=vars)
        write_atomically(path, f"{text}\n".encode())

    @classmethod
    def load(cls, path: Location) -> Results:
        """Read what :meth:`save` wrote."""
        try:
            fields = json.loads(Path(path).read_bytes())
            if not isinstance(fields, dict) or fields.pop("format", None) != FORMAT:
                raise ValueError("not a file of Popout's results")
            if (version := fields.pop("version", None)) != VERSION:
                raise ValueError(f"its format is version {version}; this release reads {VERSION}")
            methods = {name: MethodResult(**m) for name, m in fields.pop("methods").items()}
            if not methods:
                raise KeyError("methods")
            return cls(methods=methods, **fields)
        except (OSError, ValueError) as error:
            raise DataError(f"{path}: {cause(error)}") from error
        except (KeyError, TypeError, AttributeError) as error:
            raise DataError(f"{path}: the results are damaged: {cause(error)}") from error
