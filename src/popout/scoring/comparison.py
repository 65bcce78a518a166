"""Running several methods over a data set."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import popout
from popout._types import Floats
from popout.datasets import Dataset, Progress, layouts, map_photos
from popout.datasets.gaze import FixationPool
from popout.delivery import Destination
from popout.detectors import Detector, needs
from popout.errors import OptionError
from popout.scoring.contenders import Contender, PhotoTask, parameters, photo_tasks
from popout.scoring.photo import PhotoScorer
from popout.scoring.results import MethodResult, Results
from popout.scoring.rules import Rules
from popout.scoring.tally import Tally, interval


class Comparison:
    """Contenders on one data set. Making it finds and checks the files; :meth:`run` scores.

    ``map_folders`` says, by label, where maps are to be saved.
    """

    def __init__(
        self,
        dataset: Dataset,
        contenders: Mapping[str, Contender],
        rules: Rules,
        map_folders: Mapping[str, Path] | None = None,
    ) -> None:
        if rules.mattes and dataset.kind != "masks":
            raise OptionError(f"mattes: {dataset.name} has {dataset.kind}, which are no mattes")
        self.dataset, self.contenders, self.rules = dataset, contenders, rules
        self._map_folders = map_folders or {}
        self._ready = {label: c for label, c in contenders.items() if isinstance(c, Path)}
        self.tasks, self._without_maps = photo_tasks(dataset, self._ready, rules.keep_going)

    def inputs(self) -> Iterator[Path]:
        """The data set's files, and every ready map."""
        yield from self.dataset.files()
        for folder in self._ready.values():
            yield from layouts.pictures(folder).values()

    def outputs(self) -> Iterator[Path]:
        """The maps that will be saved."""
        for folder in self._map_folders.values():
            yield from (_map_path(folder, task) for task in self.tasks)

    def run(
        self,
        destinations: Mapping[Path, Destination] | None = None,
        *,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Progress = lambda done, total: None,
    ) -> Results:
        """Score every photo, and sum up. ``destinations`` are the claims on :meth:`outputs`."""
        dataset, rules = self.dataset, self.rules
        pool = (
            FixationPool(dataset, rules.filter_fixations) if dataset.kind == "fixations" else None
        )
        scorer = PhotoScorer(self.contenders, rules, pool)
        tasks = {task.name: self._saving(task, destinations or {}) for task in self.tasks}
        scored, failed = map_photos(
            scorer,
            list(tasks.values()),
            keep_going=rules.keep_going,
            jobs=jobs,
            scheduler=scheduler,
            needs=needs(*(c for c in self.contenders.values() if isinstance(c, Detector))),
            progress=progress,
        )
        tallies = {label: Tally() for label in self.contenders}
        for photo in scored.values():
            for tally, scores in zip(tallies.values(), photo, strict=True):
                tally.record(scores)
        sizes = {
            n: first.counts[:, 0] for n, (first, *_) in scored.items() if first.counts is not None
        }
        return Results(
            dataset=dataset.name,
            kind=dataset.kind,
            photos=list(scored),
            methods=_summarise(tallies, {k: parameters(c) for k, c in self.contenders.items()}),
            left_out={**dataset.left_out, **self._without_maps, **failed},
            empty_masks=[name for name, (_, inside) in sizes.items() if not inside],
            full_masks=[name for name, (outside, _) in sizes.items() if not outside],
            rules=dataclasses.asdict(rules),
            release=popout.__version__,
            pictures=lambda name: scorer.pictures(tasks[name]),
        )

    def _saving(self, task: PhotoTask, destinations: Mapping[Path, Destination]) -> PhotoTask:
        folders = self._map_folders.items()
        return task._replace(save_to={k: destinations[_map_path(f, task)] for k, f in folders})


def _map_path(folder: Path, task: PhotoTask) -> Path:
    return folder / f"{task.name}.png"


def _summarise(tallies: dict[str, Tally], settings: dict[str, Any]) -> dict[str, MethodResult]:
    draws: dict[str, dict[str, Floats]] = {}
    found = {}
    for label, tally in tallies.items():
        own = tally.resampled()
        found[label] = MethodResult(
            summary=tally.summary(),
            intervals={name: interval(values) for name, values in own.items()},
            leads={
                other: {name: interval(own[name] - theirs[name]) for name in own}
                for other, theirs in draws.items()
            },
            curves={name: values.tolist() for name, values in tally.curves().items()},
            scores=tally.scores(),
            parameters=settings[label],
        )
        draws[label] = own
    return found
