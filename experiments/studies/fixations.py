"""Ranking Saliency, Table 2 and section 5.4: predicting fixations, also with faces as a prior"""

import numpy as np

import popout
from experiments.map_functions import analysed
from experiments.study_run import StudyRun
from popout._types import Floats, Pixels
from popout.evaluation import Sample, tables
from popout.scoring.contenders import MapFunction


def centre(rgb: Pixels) -> Floats:
    """A Gaussian that ignores the photo, with σ a quarter of each side: the mark to beat."""
    profile = np.exp(-0.5 * np.linspace(-2, 2, 64) ** 2)
    return np.outer(profile, profile)


def with_faces(method: str) -> MapFunction:
    """A method's map with the detected faces among its queries."""

    def make(sample: Sample) -> Floats:
        plain = analysed(sample, popout.detector(method))
        boxes = [face.box for face in popout.faces(plain)]
        return popout.saliency(plain, prior=boxes or None)

    return make


def run(study: StudyRun) -> None:
    methods = ["ranking", "mr", "rc", "sr", "itti", "gbvs", centre]
    results = study.compare(methods, dataset=study.fixations)
    study.show(results, tables.shown(results, None))

    pairs = {f"{method} with faces": method for method in ("ranking", "mr", "guided")}
    maps = {name: with_faces(method) for name, method in pairs.items()}
    results = study.compare(list(pairs.values()), maps, dataset=study.fixations, part="faces")
    measures = tables.shown(results, None)
    study.show(results, measures, leads=False)
    study.table(tables.lead_rows(results, measures, True, pairs))
