"""Scoring methods and ready maps on one data set, or on several."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from popout.datasets import Dataset, Location, Progress, load_datasets
from popout.delivery import Destination, claim
from popout.errors import DataError, OptionError
from popout.scoring.comparison import Comparison
from popout.scoring.contenders import Contender, Maps, Methods, contenders
from popout.scoring.results import Results
from popout.scoring.rules import Rules


def evaluate(
    dataset: Dataset | Location,
    methods: Methods = (),
    maps: Maps = (),
    *,
    save_maps: Location | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = lambda done, total: None,
    **rules: Any,
) -> Results:
    """Score methods and ready maps on the same photos, one photo at a time.

    Parameters
    ----------
    dataset
        From :func:`load_dataset`, or its folder.
    methods
        Names, trained models or detectors. A mapping gives them labels.
    maps
        Folders of maps named after the photos. In a mapping, a value may also be a function
        from a :class:`Sample` to its map.
    save_maps
        A folder for the maps that are made, as ``LABEL/PHOTO.png``.
    overwrite
        Let those maps replace other files. They never replace an input.
    jobs, scheduler
        Worker processes, by default one a core; or the address of a Dask scheduler.
    progress
        Called with the photos done and the photos in all.
    rules
        The options of :class:`Rules`, such as ``resize``, ``mattes`` and ``keep_going``.
    """
    (results,) = evaluate_all(
        [dataset],
        methods,
        maps,
        save_maps=save_maps,
        overwrite=overwrite,
        jobs=jobs,
        scheduler=scheduler,
        progress=progress,
        **rules,
    )
    return results


def evaluate_all(
    datasets: Iterable[Dataset | Location],
    methods: Methods = (),
    maps: Maps = (),
    *,
    save_maps: Location | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = lambda done, total: None,
    **rules: Any,
) -> list[Results]:
    """Like :func:`evaluate`, for several data sets. All are checked before any is scored.

    With more than one, each folder of maps, ready or saved, has a subfolder for each data set.
    """
    chosen, compared, datasets = Rules().replace(**rules), contenders(methods, maps), list(datasets)
    folders = [one for one in datasets if not isinstance(one, Dataset)]
    loaded = iter(load_datasets(folders, keep_going=chosen.keep_going))
    every = [one if isinstance(one, Dataset) else next(loaded) for one in datasets]
    planned = comparisons(every, compared, chosen, save_maps)
    _, saved = claim_outputs([one.folder or one.name for one in every], planned, overwrite)
    return run_all(planned, saved, jobs, scheduler, progress)


def comparisons(
    datasets: Sequence[Dataset],
    compared: Mapping[str, Contender],
    rules: Rules,
    save_maps: Location | None,
) -> list[Comparison]:
    """One for each data set. ``rules.mattes`` holds for those that have masks, if any has."""
    names = [dataset.name for dataset in datasets]
    for name in names:
        if names.count(name) > 1:
            raise OptionError(f"{name}: two data sets have this name")
    any_masks, found = any(dataset.kind == "masks" for dataset in datasets), []
    for dataset in datasets:
        # Photos of two data sets often share a name, so their maps must stay apart.
        inner = dataset.name if len(datasets) > 1 else ""
        own, saved = dict(compared), {}
        for label, contender in compared.items():
            if isinstance(contender, Path):
                own[label] = contender / inner
                if inner and not (contender / inner).is_dir():
                    raise DataError(
                        f"{contender}: with several data sets it needs a folder for each, and "
                        f"has none named {inner}"
                    )
            elif save_maps is not None:
                saved[label] = _map_folder(Path(save_maps), label) / inner
        plain = any_masks and dataset.kind != "masks"
        found.append(
            Comparison(dataset, own, rules.replace(mattes=False) if plain else rules, saved)
        )
    return found


def claim_outputs(
    sources: Sequence[Location],
    planned: Sequence[Comparison],
    overwrite: bool,
    files: Sequence[Location] = (),
    inputs: Iterable[Location] = (),
) -> tuple[list[Destination], dict[Path, Destination]]:
    """Check that ``files`` and the maps to be saved may be written, and return their places."""
    maps = [path for one in planned for path in one.outputs()]
    if not files and not maps:
        return [], {}
    first, *others = sorted(Path(source).resolve() for source in sources)
    claimed = claim(
        [*files, *maps],
        action=" ".join(["eval", *map(str, others)]),
        source=first,
        inputs=chain(inputs, *(one.inputs() for one in planned)),
        overwrite=overwrite,
    )
    return claimed[: len(files)], dict(zip(maps, claimed[len(files) :], strict=True))


def run_all(
    planned: Sequence[Comparison],
    maps: Mapping[Path, Destination],
    jobs: int | None,
    scheduler: str | None,
    progress: Progress,
) -> list[Results]:
    """Run each in turn, with one count of the photos over all of them."""
    total, before, found = sum(len(one.tasks) for one in planned), 0, []

    def report(done: int, _: int) -> None:
        progress(before + done, total)

    for one in planned:
        found.append(one.run(maps, jobs=jobs, scheduler=scheduler, progress=report))
        before += len(one.tasks)
    return found


def _map_folder(root: Path, label: str) -> Path:
    """Where a contender's maps are saved under ``root``."""
    return root / re.sub(r'^\.|[<>:"/\\|?*\0]', "_", label)
