"""MIL, section V: seam carving to 75% width, by the share of the subject removed"""

import numpy as np

import popout
from experiments.study_run import StudyRun
from popout.evaluation import Sample
from workbench.carving import share_removed

METHODS = ("mil", "hc", "ranking", "guided")


def run(study: StudyRun) -> None:
    def shares(sample: Sample) -> list[list[float]]:
        photo, truth = popout.analyse(sample.photo, method="mr").pixels, sample.mask()
        return [[share_removed(photo, truth, method=m, detail=d) for d in (0, 1)] for m in METHODS]

    means = np.mean(study.each(shares), axis=0)
    rows = [
        [method, *(f"{share:.1%}" for share in row)]
        for method, row in zip(METHODS, means, strict=True)
    ]
    study.table([["Energy", "The map alone, as in the paper", "With forward energy"], *rows])
