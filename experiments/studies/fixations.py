"""Ranking Saliency, Table 2: predicting fixations"""

import numpy as np

from experiments.study_run import StudyRun
from popout._types import Floats, Pixels
from popout.evaluation import tables


def centre(rgb: Pixels) -> Floats:
    """A Gaussian that ignores the photo, with σ a quarter of each side: the mark to beat."""
    profile = np.exp(-0.5 * np.linspace(-2, 2, 64) ** 2)
    return np.outer(profile, profile)


def run(study: StudyRun) -> None:
    methods = ["ranking", "mr", "rc", "sr", "itti", "gbvs", centre]
    results = study.compare(methods, dataset=study.fixations)
    study.show(results, tables.shown(results, None))
