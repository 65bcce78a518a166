"""Training from end to end: set photos aside, describe the rest, fit, and score."""

from __future__ import annotations

import dataclasses
import functools
import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from popout import delivery
from popout.datasets import Dataset, Location, Progress, load_dataset, map_photos
from popout.detectors import DEFAULT, Detector, adapted, detector, mil, needs
from popout.detectors.mil.bags import BagMaker, Cues
from popout.errors import DataError
from popout.scoring.comparison import Comparison
from popout.scoring.results import Results
from popout.scoring.rules import Rules
from popout.training.examples import ExampleMaker
from popout.training.fitting import fit
from popout.training.freezing import freeze, networks_of
from popout.training.options import Training
from popout.training.perceptron import fit_head
from popout.training.pixels import PixelSampler, pixels_per_view

if TYPE_CHECKING:
    from popout.mil import Learner

_Describe: TypeAlias = Callable[..., tuple[dict[str, Any], dict[str, str]]]
"""``map_photos``, with the photos to learn from already given."""
_Fitted: TypeAlias = tuple[adapted.Adapted | mil.MultipleInstance, list[str], dict[str, str]]
"""The detector, the photos that it learned from, and why any others were left out."""

_log = logging.getLogger("popout")


@dataclasses.dataclass(frozen=True, eq=False)
class Trained:
    """What training gives."""

    detector: adapted.Adapted | mil.MultipleInstance
    """Pass it as ``method=``."""
    photos: list[str] = dataclasses.field(repr=False)
    """The names of the photos that it learned from."""
    results: Results | None
    """The scores of ``"trained"``, the default and the method it came from, on those set aside."""
    left_out: dict[str, str]
    """The photos that could not be used, and why."""
    dataset: Dataset = dataclasses.field(repr=False)

    def save(self, path: Location) -> None:
        """Write the model file, unless that would replace a file of the data set."""
        delivery.refuse_clashes([path], self.dataset.files())
        if isinstance(self.detector, adapted.Adapted):
            adapted.save(self.detector, path)
        else:
            mil.save(self.detector, path)

    def verdict(self) -> str:
        """Whether the new model beats the best of the others, in plain words."""
        if self.results is None:
            return "No photos were set aside, so nothing says whether the new model is any good."
        errors = {name: 1 - found.summary["iou"] for name, found in self.results.methods.items()}
        own = errors.pop("trained")
        rival = min(errors, key=errors.__getitem__)
        figures = f"its error (1 - IoU) is {own:.3f}, against {errors[rival]:.3f}"
        if own > errors[rival] - 0.005:
            return f"The new model is no better than {rival}: {figures}. Keep using {rival}."
        lead = self.results.methods["trained"].leads[rival]["iou"]
        if len(self.results.photos) < 5 or lead[0] <= 0:
            return f"Too few photos to tell whether the new model beats {rival}: {figures}."
        return f"The new model is better than {rival}: {figures}."


def train(
    dataset: Dataset | Location,
    *,
    cues: Cues | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = lambda done, total: None,
    **settings: Any,
) -> Trained:
    """Adapt a network method to photos with masks or cut-outs, or fit a MIL learner.

    Parameters
    ----------
    dataset
        A folder, or what ``popout.datasets.load_dataset`` made of one.
    cues
        For a learner: textons and a boundary model, in place of the shipped ones.
    jobs, scheduler
        Worker processes, by default one a core; or the address of a Dask scheduler.
    progress
        Called with the photos done and the photos in all.
    settings
        ``method``, or ``learner`` (a name, or a learner of ``popout.mil``); ``limit``,
        ``set_aside``, ``seed`` and ``keep_going``: see :class:`Training`. Also any parameter of
        the method ``mil``, such as ``mu``, and of the learner, such as ``C``. Such a parameter, or
        having only boxes, chooses the learner ``emdd`` if none is named.
    """
    names = settings.keys() & {declared.name for declared in Training.options()}
    training = Training(**{name: settings.pop(name) for name in names})
    wants_learner = training.learner is not None or settings or cues
    configured = training.configured(settings) if wants_learner else None
    if not isinstance(dataset, Dataset):
        dataset = load_dataset(dataset, keep_going=training.keep_going)
    taught, aside = training.split(dataset)
    if dataset.kind == "boxes" and not configured:
        if training.method is not None:
            raise DataError(f"{dataset.name}: it has boxes, but adapting a method needs masks")
        configured = training.configured({})
    total = len(taught) + len(aside)
    describe = functools.partial(
        map_photos,
        photos=taught.samples,
        keep_going=training.keep_going,
        jobs=jobs,
        scheduler=scheduler,
        progress=lambda done, _: progress(done, total),
    )

    if configured:
        base, (trained, photos, left_out) = "mil", _learn(*configured, cues, describe)
    else:
        base = training.method or DEFAULT
        trained, photos, left_out = _adapt(detector(base), len(taught), training.seed, describe)
    results = None
    if len(aside):
        label = Path(base).name if isinstance(base, str | os.PathLike) else "base"
        contenders = {DEFAULT: detector(DEFAULT), label: detector(base)}
        rules = Rules(keep_going=training.keep_going)
        results = Comparison(aside, {**contenders, "trained": trained}, rules).run(
            jobs=jobs,
            scheduler=scheduler,
            progress=lambda done, _: progress(len(taught) + done, total),
        )
        left_out |= results.left_out
    return Trained(trained, photos, results, {**dataset.left_out, **left_out}, dataset)


def _adapt(method: Detector, count: int, seed: int, describe: _Describe) -> _Fitted:
    networks = tuple(map(freeze, networks_of(method)))
    wanted = dataclasses.replace(needs(method), prepare=None)  # Freezing has fetched them.
    pixels, left_out = describe(PixelSampler(networks, pixels_per_view(count), seed), needs=wanted)
    _log.info(f"fitting a head to {len(pixels)} photos")
    head = fit_head(list(pixels.values()), seed)
    return adapted.Adapted(networks=networks, head=head), list(pixels), left_out


def _learn(
    learner: Learner, bag_maker: BagMaker, cues: Cues | None, describe: _Describe
) -> _Fitted:
    maker = ExampleMaker(bag_maker, cues or mil.em_dd().model.cues)
    # In studio shots all the background touches the border, so those segments must teach too.
    for border in (False, True):
        examples, left_out = describe(dataclasses.replace(maker, border=border))
        informative = sum(not all(label for _, label in e.labelled()) for e in examples.values())
        if informative >= len(examples) / 10:
            break
    _log.info(f"fitting {type(learner).__name__} to {len(examples)} photos")
    return fit(learner, list(examples.values()), maker), list(examples), left_out
