"""Training from end to end: set photos aside, describe the rest, fit, and score."""

from __future__ import annotations

import dataclasses
import logging
from typing import TYPE_CHECKING, Any

import numpy as np

from popout import delivery, mil
from popout._options import Options, choice, flag, number, option
from popout.datasets import Dataset, Location, Progress, load_dataset, map_photos
from popout.detectors.mil import MultipleInstance, em_dd, save
from popout.detectors.mil.bags import BagMaker, Cues
from popout.errors import DataError, OptionError, require
from popout.scoring.comparison import Comparison
from popout.scoring.results import Results
from popout.scoring.rules import Rules
from popout.training.examples import ExampleMaker
from popout.training.fitting import fit

if TYPE_CHECKING:
    from popout.mil import Learner

LEARNERS = {"emdd": "EMDD", "apr": "APR", "bag-svm": "BagSVM", "inst-svm": "InstSVM"}


def _learner(value: Any) -> Any:
    return value if hasattr(value, "instance_scores") else choice(*LEARNERS)(value)


class Training(Options):
    """The options of training, for Python and the command alike."""

    learner: Any = option(
        _learner, "what learns from the bags", default="emdd", form="|".join(LEARNERS)
    )
    limit: int | None = option(
        number(1, whole=True), "use only N photos, evenly spread", default=None
    )
    set_aside: float = option(
        number(0, 0.9), "the share of photos kept for the final score", default=0.2
    )
    seed: int = option(number(0, 2**32 - 1, whole=True), "fixes every random choice", default=0)
    keep_going: bool = option(
        flag, "leave out photos that cannot be used, and list them", default=False
    )

    def configured(self, parameters: dict[str, Any]) -> tuple[Learner, BagMaker]:
        """A new learner and the way to make bags, each with the parameters that it has."""
        if isinstance(self.learner, str):
            learner = getattr(mil, LEARNERS[self.learner])()
        else:
            learner = require("sklearn.base", "train").clone(self.learner)
        own = sorted(learner.get_params().keys() - {"random_state"})
        known = [declared.name for declared in BagMaker.options()] + own
        for name in sorted(parameters.keys() - known):
            raise OptionError(f"{name}: not a parameter; choose from {', '.join(known)}")
        if learner.random_state is None:
            learner.set_params(random_state=self.seed)
        learner.set_params(**{name: parameters[name] for name in parameters.keys() & own})
        learner.checked_params()
        return learner, BagMaker(**{name: parameters[name] for name in parameters.keys() - own})

    def split(self, dataset: Dataset) -> tuple[Dataset, Dataset]:
        """The photos to learn from, and those set aside: one at least of each, if any are."""
        if dataset.kind == "fixations":
            raise DataError(f"{dataset.name}: it has fixations, but training needs masks or boxes")
        dataset = dataset.subset(self.limit)
        count = max(1, min(round(self.set_aside * len(dataset)), len(dataset) - 1))
        aside = np.random.RandomState(self.seed).permutation(len(dataset)) < count
        if not self.set_aside:
            aside[:] = False
        elif len(dataset) < 2:
            raise DataError(f"{dataset.name}: one photo cannot be both learned from and set aside")
        first, second = (
            dataclasses.replace(
                dataset, samples=tuple(dataset[int(k)] for k in np.flatnonzero(part))
            )
            for part in (~aside, aside)
        )
        return first, second


@dataclasses.dataclass(frozen=True, eq=False)
class Trained:
    """What training gives."""

    detector: MultipleInstance
    """Pass it as ``method=``."""
    photos: list[str] = dataclasses.field(repr=False)
    """The names of the photos that it learned from."""
    results: Results | None
    """The scores of ``"trained"`` and of the shipped ``"mil"`` on the photos set aside."""
    left_out: dict[str, str]
    """The photos that could not be used, and why."""
    dataset: Dataset = dataclasses.field(repr=False)

    def save(self, path: Location) -> None:
        """Write the model file, unless that would replace a file of the data set."""
        delivery.refuse_clashes([path], self.dataset.files())
        save(self.detector, path)


def train(
    dataset: Dataset | Location,
    *,
    cues: Cues | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = lambda done, total: None,
    **settings: Any,
) -> Trained:
    """Train a detector on photos with masks or boxes.

    Parameters
    ----------
    dataset
        A folder, or what ``popout.datasets.load_dataset`` made of one.
    cues
        Textons and a boundary model, in place of the shipped ones.
    jobs, scheduler
        Worker processes, by default one a core; or the address of a Dask scheduler.
    progress
        Called with the photos done and the photos in all.
    settings
        ``learner`` (a name, or a learner of ``popout.mil``), ``limit``, ``set_aside``, ``seed``
        and ``keep_going``: see :class:`Training`. Also any parameter of the method ``mil``, such
        as ``mu``, and of the learner, such as ``C``.
    """
    names = settings.keys() & {declared.name for declared in Training.options()}
    training = Training(**{name: settings.pop(name) for name in names})
    learner, bag_maker = training.configured(settings)
    if not isinstance(dataset, Dataset):
        dataset = load_dataset(dataset, keep_going=training.keep_going)
    taught, aside = training.split(dataset)
    total = len(taught) + len(aside)

    maker = ExampleMaker(bag_maker, cues or em_dd().model.cues)
    # In studio shots all the background touches the border, so those segments must teach too.
    for border in (False, True):
        examples, left_out = map_photos(
            dataclasses.replace(maker, border=border),
            taught.samples,
            keep_going=training.keep_going,
            jobs=jobs,
            scheduler=scheduler,
            progress=lambda done, _: progress(done, total),
        )
        informative = sum(not all(label for _, label in e.labelled()) for e in examples.values())
        if informative >= len(examples) / 10:
            break
    logging.getLogger("popout").info(f"fitting {type(learner).__name__} to {len(examples)} photos")
    detector, results = fit(learner, list(examples.values()), maker), None
    if len(aside):
        rules = Rules(keep_going=training.keep_going)
        results = Comparison(aside, {"mil": em_dd(), "trained": detector}, rules).run(
            jobs=jobs,
            scheduler=scheduler,
            progress=lambda done, _: progress(len(taught) + done, total),
        )
        left_out |= results.left_out
    return Trained(detector, list(examples), results, {**dataset.left_out, **left_out}, dataset)
