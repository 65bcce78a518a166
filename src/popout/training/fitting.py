"""Step 6 of Algorithm 1: from examples to a detector."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from popout._types import Floats
from popout.detectors.mil import MultipleInstance
from popout.detectors.mil.model import Model
from popout.errors import DataError, require
from popout.mil.bags import Bags
from popout.training.examples import Example, ExampleMaker

if TYPE_CHECKING:
    from popout.mil import Learner


def fit(learner: Learner, examples: Sequence[Example], maker: ExampleMaker) -> MultipleInstance:
    """Fit ``learner`` to examples that ``maker`` made, and calibrate its scores."""
    labelled = [pair for example in examples for pair in example.labelled()]
    labels = [label for _, label in labelled]
    if all(labels) or not any(labels):
        missing = "background" if any(labels) else "object away from the border"
        raise DataError(f"the photos have no {missing} to learn from")
    concept = learner.fit([bag for bag, _ in labelled], labels).concept_
    scores = [e.segments.best(concept.scores(e.segments.instances)) for e in examples]
    model = Model(maker.cues, concept, _calibration(np.concatenate(scores), examples))
    # The detector holds the very numbers that its file will.
    model = Model.from_lists(model.to_lists())
    return MultipleInstance(model=model, **dataclasses.asdict(maker.bag_maker))


def _calibration(scores: Floats, examples: Sequence[Example]) -> Floats:
    """Platt's scaling: a logistic curve from a segment's score to its marked share."""
    sizes = np.concatenate([example.segments.sizes for example in examples])
    marked = np.concatenate([example.marked for example in examples])
    shares = Bags(marked[:, None].astype(float), sizes).means()[:, 0]
    curve = (
        require("sklearn.linear_model", "train")
        .LogisticRegression()
        .fit(
            np.tile(scores, 2)[:, None],
            np.repeat([1, 0], len(scores)),
            sample_weight=np.concatenate([sizes * shares, sizes * (1 - shares)]),
        )
    )
    return np.append(curve.coef_, curve.intercept_)
