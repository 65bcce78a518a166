"""What the MIL paper's studies share: detectors trained anew with one thing changed."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Mapping

import numpy as np

from experiments.study_run import StudyRun
from popout._types import Floats, Pixels
from popout.datasets import map_photos
from popout.detectors.mil import MultipleInstance, em_dd
from popout.detectors.mil.bags import Bagged, BagMaker, Cues
from popout.evaluation import load_dataset, plots
from popout.mil.bags import Bags
from popout.scoring.measures.curves import f_measure
from popout.training import Training
from popout.training.examples import Example, ExampleMaker
from popout.training.fitting import fit
from popout.training.options import LEARNERS
from workbench.data import DATA

METHODS = ("mil", "mil-bag-svm", "mil-inst-svm", "mil-apr")
MEASURES = ("max_f_of_means", "adaptive_f_05_of_means", "auc", "mae")


class Projected(MultipleInstance):
    """A detector whose six features are multiplied by a matrix before they are scored."""

    projection: Floats

    def bagged(self, rgb: Pixels, cues: Cues) -> Bagged:
        parameters = {o.name: getattr(self, o.name) for o in self.options()}
        unused = {"mu": 0, "smoothing": 0}  # These act only on the scores.
        found = _bagged(rgb.tobytes(), rgb.shape, BagMaker(**parameters | unused))
        return found._replace(bags=_projected(found.bags, self.projection))


@functools.lru_cache(4)
def _bagged(pixels: bytes, shape: tuple[int, ...], bag_maker: BagMaker) -> Bagged:
    """Dozens of detectors see each photo in turn, and need segment it only once."""
    return bag_maker.bagged(np.frombuffer(pixels, np.uint8).reshape(shape), _cues())


def _projected(bags: Bags, projection: Floats) -> Bags:
    return Bags(bags.instances @ projection, bags.sizes)


@functools.cache
def _cues() -> Cues:
    return em_dd().model.cues


class TrainingBags:
    """The shipped models' 200 DUTS-TR photos as bags, under some parameters of ``mil``."""

    def __init__(self, study: StudyRun, **parameters: object) -> None:
        self.maker = ExampleMaker(BagMaker(**parameters), _cues())
        photos = load_dataset(DATA / "DUTS-TR").subset(200)
        workers = {"jobs": study.settings.jobs, "scheduler": study.settings.scheduler}
        self.examples: list[Example] = list(
            map_photos(self.maker, photos.samples, **workers)[0].values()
        )

    def detector(self, learner: str = "emdd", projection: Floats | None = None) -> Projected:
        """Train on all six features, or on their product with a 6×6 matrix."""
        matrix = np.eye(6) if projection is None else projection
        examples = [e._replace(segments=_projected(e.segments, matrix)) for e in self.examples]
        found = fit(Training(learner=learner).configured({})[0], examples, self.maker)
        parameters = dataclasses.asdict(self.maker.bag_maker)
        return Projected(model=found.model, projection=matrix, **parameters)


def compare(study: StudyRun, detectors: Mapping[str, MultipleInstance]) -> None:
    """Show each detector's figures and its precision–recall curve."""
    results = study.compare(detectors)
    study.show(results, MEASURES)
    (axes,) = plots.panels()
    plots.precision_recall(axes, results)
    study.plot(axes)


def compare_averaged(study: StudyRun, variants: Mapping[str, tuple[TrainingBags, Floats]]) -> None:
    """Train all four learners on each variant, and average their curves as the paper does."""
    results = study.compare(
        {
            f"{label}, {learner}": bags.detector(learner, projection)
            for label, (bags, projection) in variants.items()
            for learner in LEARNERS
        }
    )
    (axes,), rows = plots.panels(), [["max F", *LEARNERS, "mean curve"]]
    for label in variants:
        four = [results.methods[f"{label}, {learner}"] for learner in LEARNERS]
        precision, recall = (
            np.mean([one.curves[name] for one in four], axis=0) for name in ("precision", "recall")
        )
        each = [one.summary["max_f_of_means"] for one in four]
        rows.append([label, *each, float(f_measure(precision, recall).max())])
        axes.plot(recall, precision, label=label)
    study.write(f"{results.dataset}: {len(results.photos)} photos")
    study.table(rows)
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1))
    axes.legend(fontsize=8, loc="lower left")
    study.plot(axes)
