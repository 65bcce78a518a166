"""What is compared: detectors, folders of ready maps, and functions that make a sample's map."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from popout._types import Array
from popout.detectors import Detector, Method, detector
from popout.errors import DataError, OptionError
from popout.evaluation import layouts
from popout.evaluation.datasets import Dataset, Location, Sample, listing

Maker = Callable[[Sample], Array]
Methods: TypeAlias = "Method | Iterable[Method] | Mapping[str, Method]"
Maps = Location | Iterable[Location] | Mapping[str, Location | Maker]


class Entry(NamedTuple):
    """One photo's work: its sample, and its file in each folder of maps."""

    sample: Sample
    files: dict[str, Path]


def named(given: Any) -> dict[str, Any]:
    """Methods or folders by label: the last part of a path, or all of it where those clash."""
    if isinstance(given, Mapping):
        return {str(name): item for name, item in given.items()}
    single = isinstance(given, str | os.PathLike) or not isinstance(given, Iterable)
    items = [given] if single else list(given)
    full = [
        os.fspath(item)
        if isinstance(item, str | os.PathLike)
        else getattr(item, "__name__", type(item).__name__.lower())
        for item in items
    ]
    short = [Path(name).name or name for name in full]
    labels = [a if short.count(a) == 1 else b for a, b in zip(short, full, strict=True)]
    for label in labels:
        if labels.count(label) > 1:
            raise OptionError(f"{label}: given twice")
    return dict(zip(labels, items, strict=True))


def contenders(methods: Methods, maps: Maps) -> dict[str, Detector | Path | Maker]:
    """Everything to compare by its label, methods first."""
    found: dict[str, Any] = {name: detector(method) for name, method in named(methods).items()}
    for name, source in named(maps).items():
        found[f"{name} (maps)" if name in found else name] = (
            source if callable(source) else Path(source)
        )
    if not found:
        raise OptionError("method: expected at least one method or folder of maps")
    return found


def entries(
    dataset: Dataset, folders: Mapping[str, Path], keep_going: bool
) -> tuple[list[Entry], dict[str, str]]:
    """The samples that have a map in every folder, and why each of the others has not."""
    photos, files = [sample.file_name for sample in dataset], {}
    left_out: dict[str, str] = {}
    for label, folder in folders.items():
        files[label] = layouts.pair_files(photos, layouts.pictures(folder))
        missing = [sample for sample in dataset if sample.file_name not in files[label]]
        if len(missing) == len(dataset):
            raise DataError(f"{folder}: no map is named after a photo, such as {photos[0]}")
        if missing and not keep_going:
            raise DataError(
                f"{folder}: no map for {listing([sample.file_name for sample in missing])}; "
                "the option keep-going leaves them out"
            )
        left_out |= {s.name: f"{folder}: no map for {s.file_name}" for s in missing}
    whole = (sample for sample in dataset if sample.name not in left_out)
    return [
        Entry(s, {label: files[label][s.file_name] for label in files}) for s in whole
    ], left_out


def parameters(contender: Detector | Path | Maker) -> dict[str, Any]:
    """A detector's settings as plain values, for the record."""
    options = contender.options() if isinstance(contender, Detector) else []
    values = {option.name: getattr(contender, option.name) for option in options}
    plain = bool | int | float | str | None
    return {name: v if isinstance(v, plain) else str(v) for name, v in values.items()}
