"""A data set: photos paired with their masks, boxes or fixations."""

from __future__ import annotations

import dataclasses
import logging
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from popout._options import choice, number, parsed
from popout._types import Array, Box
from popout.errors import DataError
from popout.evaluation import layouts
from popout.evaluation.annotations import Annotations, NoHeaderError, read_annotations
from popout.evaluation.layouts import Files, Layout
from popout.evaluation.truth import consensus, read_mask
from popout.image.read import read

Location = str | os.PathLike[str]


@dataclasses.dataclass(frozen=True, eq=False)
class Sample:
    """One photo and its ground truth. No pixels are read until they are asked for."""

    name: str
    """The photo's path within its folder, without the extension where that is unambiguous."""
    file_name: str
    """The same with the extension."""
    photo_file: Path | None = None
    mask_file: Path | None = None
    boxes: tuple[tuple[Box, ...], ...] = ()
    """Each person's boxes, as they were drawn."""
    points: Array | None = None
    """Fixations (N, 2) as x, y."""
    fixation_files: tuple[Path, ...] = ()
    """Pictures of the fixations: points, a density, or one of each."""

    @property
    def photo(self) -> Path:
        """The photo's path. A set of bare masks has none, and can only score ready maps."""
        if self.photo_file is None:
            raise DataError(f"{self.name}: the data set has ground truth but no photos")
        return self.photo_file

    def mask(self) -> Array:
        """bool (H, W): the mask, or the pixels that more than half of the people boxed."""
        if self.mask_file is not None:
            return read_mask(self.mask_file)
        if not self.boxes:
            raise DataError(f"{self.name}: it has fixations, but no mask or boxes")
        width, height = size = read(self.photo).size
        for box in (box for person in self.boxes for box in person):
            if box.left >= width or box.top >= height or min(box.right, box.bottom) <= 0:
                raise DataError(f"{self.photo}: {box} lies outside its {width}x{height} pixels")
        return consensus(self.boxes, size)


@dataclasses.dataclass(frozen=True, eq=False)
class Dataset:
    """Samples in order of name. It can be iterated, indexed and measured with ``len``."""

    name: str
    kind: str
    """``"masks"``, ``"boxes"`` or ``"fixations"``."""
    samples: tuple[Sample, ...]
    left_out: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """The photos without ground truth, and why."""
    table: Path | None = None
    """The file that the boxes or fixations came from."""

    def __len__(self) -> int:
        return len(self.samples)

    def __iter__(self) -> Iterator[Sample]:
        return iter(self.samples)

    def __getitem__(self, index: Any) -> Any:
        return self.samples[index]

    def subset(self, count: int | None) -> Dataset:
        """At most ``count`` samples, evenly spread over the set. None keeps them all."""
        if count is None or (count := parsed("count", number(1, whole=True), count)) >= len(self):
            return self
        chosen = tuple(self.samples[k * len(self) // count] for k in range(count))
        return dataclasses.replace(self, samples=chosen)

    def files(self) -> Iterator[Path]:
        """Every file that the samples read."""
        every = (p for s in self for p in (s.photo_file, s.mask_file, *s.fixation_files))
        return filter(None, (self.table, *every))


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
        ``"masks"``, ``"boxes"`` or ``"fixations"``. By default the first of these that is there.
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
    kind, table, marks = _choose(root, layout, kind, strict=truth is not None)
    series = layout.masks if kind == "masks" else []
    if kind == "fixations" and table is None:
        series = [part for files in layout.fixations for part in layouts.by_ending(files)]
    known = layout.photos or (series[0] if series else {})
    if not known:
        raise DataError(f"{root}: no photos were found")

    fields, spare = _from_files(known, series, kind) if series else _from_table(known, marks)
    if spare:
        logging.getLogger("popout").info(f"{root}: ground truth without a photo: {listing(spare)}")
    names = layouts.short_names(known)
    missing = [name for name in known if name not in fields]
    if missing and (not keep_going or not fields):
        advice = "; the option keep-going leaves them out" if fields else ""
        raise DataError(f"{root}: photos without ground truth: {listing(missing)}{advice}")
    samples = (Sample(names[n], n, layout.photos.get(n), **fields[n]) for n in known if n in fields)
    left_out = {names[name]: f"{known[name]}: it has no ground truth" for name in missing}
    return Dataset(root.resolve().name, kind, tuple(samples), left_out, table)


def listing(names: list[str]) -> str:
    """The first few names, and how many more there are."""
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def _layout(
    root: Path, photos: Location | None, truth: Location | None, kind: str | None
) -> Layout:
    def located(given: Location) -> Path:
        return root / given if (root / given).exists() else Path(given)

    truth_path = None if truth is None else located(truth)
    found = layouts.survey(root, photos is not None, truth_path)
    if photos is not None:
        found = found._replace(photos=layouts.pictures(located(photos)))
    if truth_path is None:
        return found
    if not truth_path.is_dir():
        every = {**found.photos, **(found.masks[0] if found.masks and not found.photos else {})}
        return Layout(every, [], [], [truth_path])
    files = layouts.pictures(truth_path)
    taken = set(files.values())
    others = {name: path for name, path in found.photos.items() if path not in taken}
    gaze = kind == "fixations" or (kind is None and layouts.role(truth_path) == "fixations")
    return Layout(others, [] if gaze else [files], [files] if gaze else [], [])


def _choose(
    root: Path, layout: Layout, kind: str | None, strict: bool
) -> tuple[str, Path | None, Annotations]:
    """The kind of ground truth to use, and its table if it comes from one."""
    nothing = Annotations({}, {})
    if layout.masks and kind in (None, "masks"):
        return "masks", None, nothing
    tables, hint = {}, ""
    for path in layout.tables:
        try:
            tables[path] = read_annotations(path)
        except NoHeaderError as error:  # A data set's folder may hold other tables too.
            if strict:
                raise
            hint = f" ({error})"
    for wanted, field in (("boxes", "boxes"), ("fixations", "points")):
        paths = [path for path, marks in tables.items() if getattr(marks, field)]
        if paths and kind in (None, wanted):
            if len(paths) > 1:
                raise DataError(
                    f"{paths[0]} and {paths[1]} both hold {wanted}; name one with the option truth"
                )
            return wanted, paths[0], tables[paths[0]]
    if layout.fixations and kind in (None, "fixations"):
        return "fixations", None, nothing
    raise DataError(f"{root}: no {kind or 'masks, boxes or fixations'} were found{hint}")


_Fields = tuple[dict[str, dict[str, Any]], list[str]]
"""Each photo's ground truth as fields of its sample, and the names that fit no photo."""


def _from_files(photos: Files, series: list[Files], kind: str) -> _Fields:
    paired = [layouts.pair_files(photos, files) for files in series]
    used = {path for files in paired for path in files.values()}
    spare = [name for files in series for name, path in files.items() if path not in used]
    if kind == "masks":
        return {name: {"mask_file": path} for name, path in paired[0].items()}, spare
    whole = (name for name in photos if all(name in files for files in paired))
    return {name: {"fixation_files": tuple(p[name] for p in paired)} for name in whole}, spare


def _from_table(photos: Files, marks: Annotations) -> _Fields:
    written = marks.boxes or marks.points
    paired = layouts.pair(photos, written, files=False)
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
