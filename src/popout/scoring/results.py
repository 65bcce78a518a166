"""The outcome of a comparison, and its JSON file."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from popout._files import write_atomically
from popout._types import Pixels
from popout.datasets import Location, listing
from popout.errors import DataError, cause
from popout.scoring.tally import Interval

FORMAT = "popout-results"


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
        save_results(self, path)

    @classmethod
    def load(cls, path: Location) -> Results:
        """Read what :meth:`save` wrote."""
        first, *others = load_results(path)
        if others:
            raise DataError(f"{path}: it holds several data sets; read it with load_results")
        return first


def as_list(results: Results | Sequence[Results]) -> list[Results]:
    """The results of one data set or of several."""
    found = [results] if isinstance(results, Results) else list(results)
    if not found:
        raise DataError("results: there are none")
    return found


def to_json(results: Results | Sequence[Results]) -> str:
    """One data set is version 1 of the format. Version 2 lists several under ``datasets``."""
    each = [{k: v for k, v in vars(one).items() if k != "pictures"} for one in as_list(results)]
    body = {"version": 1, **each[0]} if len(each) == 1 else {"version": 2, "datasets": each}
    return json.dumps({"format": FORMAT, **body}, default=vars) + "\n"


def save_results(results: Results | Sequence[Results], path: Location) -> None:
    """Write JSON that :func:`load_results` reads."""
    write_atomically(path, to_json(results).encode())


def load_results(path: Location) -> list[Results]:
    """Read each data set's results from JSON of any version."""
    try:
        fields = json.loads(Path(path).read_bytes())
        if not isinstance(fields, dict) or fields.pop("format", None) != FORMAT:
            raise ValueError("not a file of Popout's results")
        if (version := fields.pop("version", None)) not in (1, 2):
            raise ValueError(f"its format is version {version}; this release reads 1 and 2")
        return as_list([_parsed(one) for one in ([fields] if version == 1 else fields["datasets"])])
    except (OSError, ValueError) as error:
        raise DataError(f"{path}: {cause(error)}") from error
    except (KeyError, TypeError, AttributeError) as error:
        raise DataError(f"{path}: the results are damaged: {cause(error)}") from error


def _parsed(fields: dict[str, Any]) -> Results:
    methods = {name: MethodResult(**method) for name, method in fields.pop("methods").items()}
    if not methods:
        raise KeyError("methods")
    return Results(methods=methods, **fields)
