"""A whole run of ``popout train``: checking it, training, and writing the model."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from popout import delivery
from popout.datasets import Location, Progress, load_dataset
from popout.training.options import Training
from popout.training.procedure import Trained, train


def train_to_file(
    folder: Location,
    output: Location,
    *,
    parameters: Mapping[str, Any] | None = None,
    photos: Location | None = None,
    truth: Location | None = None,
    kind: str | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = lambda done, total: None,
    **options: Any,
) -> Trained:
    """:func:`train` on ``folder``, and write the model. Options and output are checked first.

    ``options`` are those of :class:`Training`; ``parameters``, those of `mil` and a learner.
    """
    training, settings = Training().replace(**options), {**options, **(parameters or {})}
    if parameters or training.learner is not None:
        training.configured(dict(parameters or {}))
    dataset = load_dataset(
        folder, photos=photos, truth=truth, kind=kind, keep_going=training.keep_going
    )
    (model,) = delivery.claim(
        [output], action="train", source=folder, inputs=dataset.files(), overwrite=overwrite
    )
    trained = train(dataset, jobs=jobs, scheduler=scheduler, progress=progress, **settings)
    with model.writing() as path:
        trained.save(path)
    return trained
