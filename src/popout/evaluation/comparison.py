"""Running several methods over a data set."""

from __future__ import annotations

import contextlib
import dataclasses
import os
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import popout
from popout import runner
from popout._types import Pixels
from popout.errors import DataError, OptionError
from popout.evaluation import layouts
from popout.evaluation.contenders import Entry, Maps, Methods, contenders, entries, parameters
from popout.evaluation.datasets import Dataset, Location, load_dataset
from popout.evaluation.gaze import Crowd
from popout.evaluation.judge import Judge, Rules
from popout.evaluation.results import MethodResult, Results
from popout.evaluation.tally import Tally, interval


def evaluate(
    dataset: Dataset | Location,
    methods: Methods = (),
    maps: Maps = (),
    *,
    save_maps: Location | None = None,
    outputs: Iterable[Location] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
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
    outputs
        Files that the caller will write. They are refused now if they would replace an input.
    jobs, scheduler
        Worker processes, by default one a core; or the address of a Dask scheduler.
    progress
        Called with the photos done and the photos in all.
    rules
        The options of :class:`Rules`, such as ``resize`` and ``keep_going``.
    """
    chosen, compared = Rules().replace(**rules), contenders(methods, maps)
    if not isinstance(dataset, Dataset):
        dataset = load_dataset(dataset, keep_going=chosen.keep_going)
    folders = {label: source for label, source in compared.items() if isinstance(source, Path)}
    work, left_out = entries(dataset, folders, chosen.keep_going)
    crowd = Crowd(dataset, chosen.filter_fixations) if dataset.kind == "fixations" else None
    judge = Judge(compared, chosen, crowd, None if save_maps is None else Path(save_maps))
    made = [label for label in compared if label not in folders and save_maps is not None]
    protect(
        chain(dataset.files(), *(layouts.pictures(folder).values() for folder in folders.values())),
        [*outputs, *(judge.saved_as(label, entry.sample) for label in made for entry in work)],
    )

    tallies, scored = {label: Tally() for label in compared}, {}
    with contextlib.closing(runner.run(judge, work, jobs=jobs, scheduler=scheduler)) as outcomes:
        for done, outcome in enumerate(outcomes, 1):
            sample = outcome.item.sample
            if outcome.error is None:
                scored[sample.name] = outcome.item
                for tally, measured in zip(tallies.values(), outcome.result(), strict=True):
                    tally.record(measured)
            else:
                left_out[sample.name] = _reason(outcome.item, outcome.error)
                if not chosen.keep_going:
                    raise DataError(left_out[sample.name]) from outcome.error
            progress(done, len(work))
    if not scored:
        raise DataError(f"no photo could be scored: {next(iter(left_out.values()), dataset.name)}")

    def pictures(name: str) -> list[tuple[str, Pixels]]:
        return judge.pictures(scored[name])

    first = next(iter(tallies.values())).photos
    sizes = {n: p.counts[:, 0] for n, p in zip(scored, first, strict=True) if p.counts is not None}
    return Results(
        dataset=dataset.name,
        kind=dataset.kind,
        photos=list(scored),
        methods=_summarise(tallies, {label: parameters(c) for label, c in compared.items()}),
        left_out={**dataset.left_out, **left_out},
        empty_masks=[name for name, (_, inside) in sizes.items() if not inside],
        full_masks=[name for name, (outside, _) in sizes.items() if not outside],
        rules=dataclasses.asdict(chosen),
        release=popout.__version__,
        pictures=pictures,
    )


def protect(inputs: Iterable[Location], outputs: Iterable[Location]) -> None:
    """Raise :class:`OptionError` if an output is an input, a folder, or another output."""
    if not (outputs := list(outputs)):
        return
    taken = dict.fromkeys(map(_identity, inputs), "an input")
    for path in outputs:
        identity = _identity(path)
        if clash := "a folder" if Path(path).is_dir() else taken.get(identity):
            raise OptionError(f"{path}: cannot be an output, because it is {clash}")
        taken[identity] = "another output"


def _identity(path: Location) -> object:
    try:
        found = Path(path).stat()
    except OSError:
        return os.path.realpath(path)
    return found.st_dev, found.st_ino


def _reason(entry: Entry, error: Exception) -> str:
    """The error's line, which names the photo if it did not already."""
    name = entry.sample.name
    return str(error) if Path(name).name in str(error).partition(": ")[0] else f"{name}: {error}"


def _summarise(tallies: dict[str, Tally], settings: dict[str, Any]) -> dict[str, MethodResult]:
    draws: dict[str, dict[str, Any]] = {}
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
