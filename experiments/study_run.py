"""What a study works with: the data, a way to compare methods, and somewhere to put results."""

from __future__ import annotations

import argparse
import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from popout import evaluation
from popout._files import write_atomically
from popout.cli.console import progress
from popout.datasets import Dataset, Sample, map_photos
from popout.evaluation import Results, markup, plots, tables

_Value = TypeVar("_Value")

USUAL = ("max_f_of_means", "adaptive_f_of_means", "auc", "mae")
"""The measures of the ranking paper, as it computes them."""


class StudyRun:
    """One study's run. Its files are ``OUTPUT/STUDY.md``, ``.png`` and ``.json``."""

    def __init__(self, name: str, settings: argparse.Namespace) -> None:
        self.name, self.settings = name, settings
        self._workers = {"jobs": settings.jobs, "scheduler": settings.scheduler}
        self._text = ""

    @functools.cached_property
    def dataset(self) -> Dataset:
        """The photos with masks or boxes, cut to ``--limit``."""
        return evaluation.load_dataset(self.settings.dataset).subset(self.settings.limit)

    @functools.cached_property
    def fixations(self) -> Dataset:
        """The photos with fixations, cut to ``--limit``."""
        found = evaluation.load_dataset(self.settings.fixations, kind="fixations")
        return found.subset(self.settings.limit)

    def compare(
        self, methods: Any = (), maps: Any = (), *, dataset: Dataset | None = None, part: str = ""
    ) -> Results:
        """Run ``evaluate`` and save its results. ``part`` tells a study's comparisons apart.

        ``maps`` may hold functions from a sample to its map, for anything that is no detector.
        """
        with progress(self.name) as report:
            results = evaluation.evaluate(
                dataset or self.dataset, methods, maps, progress=report, **self._workers
            )
        results.save(self._file("json", part))
        return results

    def each(self, function: Callable[[Sample], _Value]) -> list[_Value]:
        """Apply ``function`` to every sample in the workers, and return its values in order."""
        with progress(self.name) as report:
            found, _ = map_photos(function, self.dataset.samples, progress=report, **self._workers)
        return list(found.values())

    def show(self, results: Results, measures: Sequence[str] = USUAL, leads: bool = True) -> None:
        """Write the figures, and each method's paired difference from the first."""
        self.write(tables.heading(results))
        self.table(tables.summary_rows(results, measures))
        if leads and len(results.methods) > 1:
            self.table(tables.lead_rows(results, measures, ranges=True))

    def gains(self, results: Results, pairs: Mapping[str, str]) -> None:
        """Write the paired difference of each key from its value, which is an earlier method."""
        self.table(tables.lead_rows(results, USUAL, True, pairs))

    def table(self, rows: Sequence[Sequence[object]]) -> None:
        """Write a header and its rows. Floats get three decimals."""
        cells = [[c if isinstance(c, str) else _figure(c) for c in row] for row in rows]
        self.write(markup.markdown(cells))

    def plot(self, axes: Any, part: str = "") -> None:
        """Save the figure that ``axes``, from ``plots.panels``, is on."""
        path = self._file("png", part)
        write_atomically(path, plots.encode(axes, "png", 80))
        self.write(f"![{self.name}]({path.name})")

    def write(self, paragraph: str) -> None:
        """Print Markdown, and add it to the study's page."""
        print(paragraph.strip(), end="\n\n", flush=True)
        self._text += f"{paragraph.strip()}\n\n"
        write_atomically(self._file("md"), self._text.encode())

    def _file(self, suffix: str, part: str = "") -> Path:
        return self.settings.output / f"{self.name}{'-' * bool(part)}{part}.{suffix}"


def _figure(value: object) -> str:
    return f"{value:.3f}" if isinstance(value, float) else str(value)
