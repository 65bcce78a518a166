"""The options of training, and what follows from them."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Any

import numpy as np

from popout import mil
from popout._options import Options, choice, flag, number, option
from popout.datasets import Dataset
from popout.detectors import DEFAULT, detector
from popout.detectors.mil.bags import BagMaker
from popout.errors import DataError, OptionError, require
from popout.training.freezing import networks_of

if TYPE_CHECKING:
    from popout.mil import Learner

LEARNERS = {"emdd": "EMDD", "apr": "APR", "bag-svm": "BagSVM", "inst-svm": "InstSVM"}


def _learner(value: Any) -> Any:
    return value if hasattr(value, "instance_scores") else choice(*LEARNERS)(value)


def _adaptable(value: Any) -> Any:
    networks_of(detector(value))
    return value


class Training(Options):
    """The options of training, for Python and the command alike."""

    method: Any = option(
        _adaptable, f"the network method to adapt (default: {DEFAULT})", default=None, form="METHOD"
    )
    learner: Any = option(
        _learner,
        "fit this multiple-instance learner instead",
        default=None,
        form="|".join(LEARNERS),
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
        if self.method is not None:
            raise OptionError("method: cannot be combined with a learner or a learner's parameters")
        if isinstance(self.learner, str | None):
            learner = getattr(mil, LEARNERS[self.learner or "emdd"])()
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
