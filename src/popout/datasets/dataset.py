"""A data set: photos paired with their masks, boxes or fixations."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import overload

import numpy as np

from popout._options import number, parsed
from popout._types import Bools, Box, Floats, Map
from popout.datasets.truth import consensus, read_alpha, read_mask
from popout.errors import DataError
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
    points: Floats | None = None
    """Fixations (N, 2) as x, y."""
    fixation_files: tuple[Path, ...] = ()
    """Pictures of the fixations: points, a density, or one of each."""

    @property
    def photo(self) -> Path:
        """The photo's path. A set of bare masks has none, and can only score ready maps."""
        if self.photo_file is None:
            raise DataError(f"{self.name}: the data set has ground truth but no photos")
        return self.photo_file

    def mask(self) -> Bools:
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

    def alpha(self) -> Map:
        """float32 (H, W) in 0..1: the ground truth as a matte, with its soft pixels kept."""
        if self.mask_file is None:
            return self.mask().astype(np.float32)
        return read_alpha(self.mask_file)


@dataclasses.dataclass(frozen=True, eq=False)
class Dataset:
    """Samples in order of name. It can be iterated, indexed and measured with ``len``."""

    name: str
    kind: str
    """``"masks"``, ``"boxes"`` or ``"fixations"``."""
    samples: tuple[Sample, ...]
    left_out: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """The photos without ground truth, and why."""
    tables: tuple[Path, ...] = ()
    """The files that the boxes or fixations came from."""
    folder: Path | None = None

    def __len__(self) -> int:
        return len(self.samples)

    def __iter__(self) -> Iterator[Sample]:
        return iter(self.samples)

    @overload
    def __getitem__(self, index: int) -> Sample: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Sample, ...]: ...
    def __getitem__(self, index: int | slice) -> Sample | tuple[Sample, ...]:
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
        return filter(None, (*self.tables, *every))


def listing(names: list[str]) -> str:
    """The first few names, and how many more there are."""
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
