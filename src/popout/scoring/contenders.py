"""What is compared: detectors, folders of ready maps, and functions that make a sample's map."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from popout._types import Bools, Numbers
from popout.datasets import Dataset, Location, Sample, layouts, listing, pairing
from popout.delivery import Destination
from popout.detectors import Detector, Method, detector
from popout.errors import DataError, OptionError

MapFunction = Callable[[Sample], "Numbers | Bools"]
Contender = Detector | Path | MapFunction
Methods: TypeAlias = "Method | Iterable[Method] | Mapping[str, Method]"
Maps = Location | Iterable[Location] | Mapping[str, Location | MapFunction]


class PhotoTask(NamedTuple):
    """One photo's work: its sample, and its file in each folder of maps."""

    sample: Sample
    map_files: dict[str, Path]
    save_to: dict[str, Destination]
    """Where the maps that are made go, by the contender's label."""

    @property
    def name(self) -> str:
        return self.sample.name


def by_label(sources: Any) -> dict[str, Any]:
    """Methods or folders by label: the last part of a path, or all of it where those clash."""
    if isinstance(sources, Mapping):
        return {str(name): item for name, item in sources.items()}
    single = isinstance(sources, str | os.PathLike) or not isinstance(sources, Iterable)
    items = [sources] if single else list(sources)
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


def contenders(methods: Methods, maps: Maps) -> dict[str, Contender]:
    """Everything to compare by its label, methods first."""
    found: dict[str, Any] = {name: detector(method) for name, method in by_label(methods).items()}
    for name, source in by_label(maps).items():
        found[f"{name} (maps)" if name in found else name] = (
            source if callable(source) else Path(source)
        )
    if not found:
        raise OptionError("method: expected at least one method or folder of maps")
    return found


def configured(methods: Methods, changes: Mapping[str, object]) -> dict[str, Detector]:
    """The methods by label. Each change goes to every method that has that parameter."""
    found = {label: detector(method) for label, method in by_label(methods).items()}
    for name, value in changes.items():
        having = [k for k, m in found.items() if any(o.name == name for o in m.options())]
        if not having:
            raise OptionError(f"set: none of the methods has a parameter {name}")
        found |= {label: found[label].replace(**{name: value}) for label in having}
    return found


def photo_tasks(
    dataset: Dataset, folders: Mapping[str, Path], keep_going: bool
) -> tuple[list[PhotoTask], dict[str, str]]:
    """The samples that have a map in every folder, and why each of the others has not."""
    photos, files = [sample.file_name for sample in dataset], {}
    left_out: dict[str, str] = {}
    for label, folder in folders.items():
        files[label] = pairing.pair_files(photos, layouts.pictures(folder))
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
        PhotoTask(s, {label: files[label][s.file_name] for label in files}, {}) for s in whole
    ], left_out


def parameters(contender: Contender) -> dict[str, Any]:
    """A detector's settings as plain values, for the record."""
    options = contender.options() if isinstance(contender, Detector) else []
    values = {option.name: getattr(contender, option.name) for option in options}
    plain = bool | int | float | str | None
    return {name: v if isinstance(v, plain) else str(v) for name, v in values.items()}
