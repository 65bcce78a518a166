"""A sample's fixations, whether they came as a table, a picture of points or a density."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from popout._types import Floats, Map, Size
from popout.datasets.dataset import Sample
from popout.datasets.truth import filter_fixations
from popout.errors import DataError, PopoutError
from popout.image.read import read, read_map
from popout.image.resample import size_of

_POOL = 200_000
"""The most fixations that stand for the other photos in shuffled AUC."""


class Gaze(NamedTuple):
    """Where people looked in one photo: points (N, 2), a density, or both."""

    size: Size
    points: Floats | None
    density: Map | None


def read_gaze(sample: Sample, filtered: bool = False) -> Gaze:
    """Read a sample's fixations. ``filtered`` drops the strays among its points."""
    points, density, sizes = sample.points, None, set()
    for path in sample.fixation_files:
        values = read_map(path)
        sizes.add(size_of(values))
        if not values.any():
            raise DataError(f"{path}: it shows no fixation")
        # A blur leaves more half-bright pixels than bright ones; points leave none, even in JPEG.
        faint, bright = (np.count_nonzero(values > values.max() * share) for share in (0.25, 0.75))
        if faint < 1.5 * bright:
            points = np.argwhere(values > values.max() / 2)[:, ::-1].astype(float)
        else:
            density = values
    if len(sizes) > 1:
        raise DataError("{} and {} differ in size".format(*sample.fixation_files))
    if filtered and points is not None:
        points = filter_fixations(points)
    return Gaze(sizes.pop() if sizes else read(sample.photo).size, points, density)


class FixationPool:
    """A data set's fixations, as shares of each photo's size: the negatives of shuffled AUC."""

    def __init__(self, samples: Iterable[Sample], filtered: bool) -> None:
        self._numbers: dict[str, int] = {}
        found = [np.empty((0, 3))]
        for number, sample in enumerate(samples):
            self._numbers[sample.name] = number
            with contextlib.suppress(PopoutError):  # Scoring that photo reports it.
                size, points, _ = read_gaze(sample, filtered)
                if points is not None:
                    found.append(np.insert((points + 0.5) / size, 2, number, axis=1))
        every = np.vstack(found)
        self._points = every[:: 1 + len(every) // _POOL].copy()

    def others(self, sample: Sample, size: Size) -> Floats:
        """The fixations on every other photo, moved to a photo of ``size``."""
        return self._points[self._points[:, 2] != self._numbers[sample.name], :2] * size - 0.5
