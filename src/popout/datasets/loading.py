"""From a folder to a data set: choosing its ground truth, and giving each photo its own."""

from __future__ import annotations

import dataclasses
import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from popout._options import choice, parsed
from popout._types import Box
from popout.datasets import layouts, pairing, published
from popout.datasets.annotations import Annotations, NotAnnotationsError, read_table
from popout.datasets.dataset import Dataset, Location, Sample, listing
from popout.datasets.layouts import Files, Layout
from popout.errors import DataError, OptionError


def load_dataset(
    folder: Location,
    *,
    photos: Location | None = None,
    truth: Location | None = None,
    kind: str | None = None,
    keep_going: bool = False,
) -> Dataset:
    """Find the photos and the ground truth in ``folder``.

    Parameters
    ----------
    photos, truth
        The folder of photos, and the folder or table of ground truth, where their names do not
        tell. They may be relative to ``folder``.
    kind
        ``"masks"``, ``"boxes"`` or ``"fixations"``. By default the first of these that is there,
        but fixations on every photo come before boxes on some.
    keep_going
        List photos without ground truth in ``left_out``, instead of raising :class:`DataError`.
    """
    root = Path(folder)
    if kind is not None:
        parsed("kind", choice(*layouts.KINDS), kind)
    layout = _layout(root, photos, truth, kind)
    if (
        truth is None
        and not layout.photos
        and len({path.parent for s in layout.masks for path in s.values()}) > 1
    ):
        raise DataError(
            f"{root}: cannot tell photos from masks; name their folders with the options photos "
            "and truth"
        )
    kind, marks = _choose(root, layout, kind, strict=truth is not None)
    series = layout.masks if kind == "masks" else []
    if kind == "fixations" and not marks.files:
        series = [part for files in layout.fixations for part in layouts.by_ending(files)]
    known = layout.photos or (series[0] if series else {})
    if not known:
        raise DataError(f"{root}: no photos were found")

    fields, spare = _from_files(known, series, kind) if series else _from_table(known, marks)
    if spare:
        logging.getLogger("popout").info(f"{root}: ground truth without a photo: {listing(spare)}")
    names = pairing.short_names(known)
    missing = [name for name in known if name not in fields]
    if missing and (not keep_going or not fields):
        advice = "; the option keep-going leaves them out" if fields else ""
        raise DataError(f"{root}: photos without ground truth: {listing(missing)}{advice}")
    samples = (Sample(names[n], n, layout.photos.get(n), **fields[n]) for n in known if n in fields)
    left_out = {names[name]: f"{known[name]}: it has no ground truth" for name in missing}
    return Dataset(root.resolve().name, kind, tuple(samples), left_out, marks.files, root)


def load_datasets(
    folders: Iterable[Location],
    *,
    photos: Location | None = None,
    truth: Location | None = None,
    kind: str | None = None,
    keep_going: bool = False,
) -> list[Dataset]:
    """:func:`load_dataset` for each folder. Those of one name become ``a/test`` and ``b/test``."""
    folders = list(folders)
    paths = [Path(folder).resolve().parts for folder in folders]
    found = []
    for folder, parts in zip(folders, paths, strict=True):
        if paths.count(parts) > 1:
            raise OptionError(f"{os.fspath(folder)}: given twice")
        for option, inner in (("photos", photos), ("truth", truth)):
            if (
                len(folders) > 1
                and inner
                and (Path(inner).anchor or not Path(folder, inner).exists())
            ):
                raise OptionError(
                    f"{option}: with several data sets it must be a name within each, and "
                    f"{os.fspath(folder)} has no {os.fspath(inner)}"
                )
        depth = 1
        while sum(other[-depth:] == parts[-depth:] for other in paths) > 1:
            depth += 1
        dataset = load_dataset(folder, photos=photos, truth=truth, kind=kind, keep_going=keep_going)
        found.append(dataclasses.replace(dataset, name="/".join(parts[1:][-depth:])))
    return found


def _layout(
    root: Path, photos: Location | None, truth: Location | None, kind: str | None
) -> Layout:
    def located(path: Location) -> Path:
        return root / path if (root / path).exists() else Path(path)

    truth_path = None if truth is None else located(truth)
    found = layouts.survey(root, photos is not None, truth_path)
    if photos is not None:
        found = found._replace(photos=layouts.pictures(located(photos)))
    if truth_path is None:
        return found
    if not truth_path.is_dir() or published.find(truth_path):
        every = {**found.photos, **(found.masks[0] if found.masks and not found.photos else {})}
        return Layout(every, [], [], [truth_path])
    files = layouts.pictures(truth_path)
    taken = set(files.values())
    others = {name: path for name, path in found.photos.items() if path not in taken}
    gaze = kind == "fixations" or (kind is None and layouts.role(truth_path) == "fixations")
    return Layout(others, [] if gaze else [files], [files] if gaze else [], [])


def _choose(root: Path, layout: Layout, kind: str | None, strict: bool) -> tuple[str, Annotations]:
    """The kind of ground truth to use, and its boxes or points if it comes from tables."""
    if layout.masks and kind in (None, "masks"):
        return "masks", Annotations({}, {})
    hint = ""
    # A table in the folder itself comes before the published files that it may be made from.
    for candidates in (layout.tables, layout.other_folders):
        tables = {}
        for path in candidates:
            try:
                tables[path] = published.read(path) or read_table(path)
            except NotAnnotationsError as error:  # A data set's folder may hold other files too.
                if strict:
                    raise
                hint = hint if path.is_dir() else f" ({error})"
        holding = {
            "boxes": [path for path, marks in tables.items() if marks.boxes],
            "fixations": [path for path, marks in tables.items() if marks.points],
        }
        order = list(holding)
        if all(holding.values()):  # Boxes on a few photos, as of faces, do not hide the fixations.
            whole = {k: any(_covers(tables[p], layout.photos) for p in holding[k]) for k in order}
            order.sort(key=lambda k: not whole[k])
        for wanted in order:
            paths = holding[wanted]
            if paths and kind in (None, wanted):
                if len(paths) > 1:
                    raise DataError(
                        f"{paths[0]} and {paths[1]} both hold {wanted}; name one with the option "
                        "truth"
                    )
                return wanted, tables[paths[0]]
    if layout.fixations and kind in (None, "fixations"):
        return "fixations", Annotations({}, {})
    raise DataError(f"{root}: no {kind or 'masks, boxes or fixations'} were found{hint}")


def _covers(marks: Annotations, photos: Files) -> bool:
    return len(pairing.pair(photos, marks.boxes or marks.points, files=False)) == len(photos)


_Fields = tuple[dict[str, dict[str, Any]], list[str]]
"""Each photo's ground truth as fields of its sample, and the names that fit no photo."""


def _from_files(photos: Files, series: list[Files], kind: str) -> _Fields:
    paired = [pairing.pair_files(photos, files) for files in series]
    used = {path for files in paired for path in files.values()}
    spare = [name for files in series for name, path in files.items() if path not in used]
    if kind == "masks":
        return {name: {"mask_file": path} for name, path in paired[0].items()}, spare
    whole = (name for name in photos if all(name in files for files in paired))
    return {name: {"fixation_files": tuple(p[name] for p in paired)} for name in whole}, spare


def _from_table(photos: Files, marks: Annotations) -> _Fields:
    written = marks.boxes or marks.points
    paired = pairing.pair(photos, written, files=False)
    fields: dict[str, dict[str, Any]] = {}
    for photo, names in paired.items():
        if marks.points:
            fields[photo] = {"points": np.vstack([marks.points[name] for name in names])}
            continue
        people: dict[str, tuple[Box, ...]] = {}
        for person, boxes in (item for name in names for item in marks.boxes[name].items()):
            people[person] = (*people.get(person, ()), *boxes)
        fields[photo] = {"boxes": tuple(people.values())}
    used = {name for names in paired.values() for name in names}
    return fields, [name for name in written if name not in used]
