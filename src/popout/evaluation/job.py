"""A whole run of ``popout eval``: checking it, scoring, and writing its files."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from popout._options import choice, listed, number, parsed
from popout.datasets import Location, Progress, load_datasets
from popout.detectors import DEFAULT
from popout.errors import OptionError, require
from popout.evaluation import running, tables
from popout.evaluation.report import report_page
from popout.scoring.comparison import Comparison
from popout.scoring.contenders import configured, contenders
from popout.scoring.measures.catalogue import MATTES, MEASURES, columns, measures_of
from popout.scoring.results import Results, load_results, to_json
from popout.scoring.rules import Rules

_Render = Callable[[Sequence[Results]], str]


class Job:
    """Takes the command's options, and checks all of them and every output before any work.

    ``sources`` are data sets' folders, or saved results. ``parameters`` are those of ``--set``,
    and ``rules`` the options of :class:`Rules`.
    """

    def __init__(
        self,
        sources: Sequence[Location],
        *,
        methods: Sequence[str] = (),
        parameters: Mapping[str, object] | None = None,
        maps: Sequence[Location] = (),
        photos: Location | None = None,
        truth: Location | None = None,
        kind: str | None = None,
        limit: int | str | None = None,
        measures: Iterable[str] | None = None,
        json: Location | None = None,
        report: Location | None = None,
        table_files: Sequence[Location] = (),
        scores: Location | None = None,
        save_maps: Location | None = None,
        overwrite: bool = False,
        **rules: Any,
    ) -> None:
        self.measures: tuple[str, ...] = parsed(
            "measures", listed(choice(*MEASURES)), measures or ()
        )
        files = self._files(json, scores, table_files, report)
        self._saved: list[Results] = []
        self._planned: list[Comparison] = []
        if not sources:
            raise OptionError("dataset: expected at least one")
        if saved := [path for path in sources if Path(path).suffix.lower() == ".json"]:
            if methods or maps or save_maps or len(saved) < len(sources):
                raise OptionError(f"{saved[0]}: saved results take no methods, maps or data sets")
            self._saved = [results for path in saved for results in load_results(path)]
            tables.check_distinct(self._saved)
            tables.shown(self._saved, self.measures)
        else:
            chosen = Rules().replace(**rules)
            count = None if limit is None else parsed("limit", number(1, whole=True), limit)
            detectors = configured(methods or ([] if maps else [DEFAULT]), parameters or {})
            datasets = load_datasets(
                sources, photos=photos, truth=truth, kind=kind, keep_going=chosen.keep_going
            )
            columns([name for one in datasets for name in measures_of(one.kind)], self.measures)
            if MATTES.keys() & self.measures:
                chosen = chosen.replace(mattes=True)
            subsets = [dataset.subset(count) for dataset in datasets]
            self._planned = running.comparisons(
                subsets, contenders(detectors, maps), chosen, save_maps
            )
        inputs: list[Location] = [*sources, *(model for model in methods if Path(model).is_file())]
        if not saved:
            inputs += (path for dataset in datasets for path in dataset.files())
        claimed, self._maps = running.claim_outputs(
            sources, self._planned, overwrite, [path for path, _ in files], inputs
        )
        self._outputs = [(place, render) for place, (_, render) in zip(claimed, files, strict=True)]

    def score(
        self,
        *,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Progress = lambda done, total: None,
    ) -> list[Results]:
        """Return each data set's results, and save the maps if that was asked for."""
        return self._saved or running.run_all(self._planned, self._maps, jobs, scheduler, progress)

    def save(self, results: Sequence[Results]) -> None:
        """Write the files. The JSON goes first, since the others can be made from it."""
        for destination, render in self._outputs:
            destination.write(render(results).encode())

    def _files(
        self,
        json: Location | None,
        scores: Location | None,
        table_files: Sequence[Location],
        report: Location | None,
    ) -> list[tuple[Location, _Render]]:
        if report:
            require("matplotlib", "report")
            require("jinja2", "report")
        table = functools.partial(tables.table, measures=self.measures)
        files: list[tuple[Location | None, _Render]] = [
            (json, to_json),
            (scores, tables.scores_table),
            *((p, functools.partial(table, format=tables.table_format(p))) for p in table_files),
            (report, functools.partial(report_page, measures=self.measures)),
        ]
        return [(path, render) for path, render in files if path]


def notices(results: Sequence[Results]) -> list[str]:
    """The lines that a reader of the table must also see."""
    return [
        f"{one.dataset}: {line}" if len(results) > 1 else line
        for one in results
        for line in (*one.left_out.values(), *one.notes())
    ]
