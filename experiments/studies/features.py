"""Ranking Saliency, Fig. 14: other features on the nodes"""

import popout
from experiments.study_run import StudyRun
from popout.evaluation import plots

CHOICES = ("lab", "lbp", "hog", "drfi", "lab,lbp", "lab,hog", "lab,drfi")


def run(study: StudyRun) -> None:
    results = study.compare(
        {names: popout.detector("ranking", features=names) for names in CHOICES}
    )
    study.show(results)
    (axes,) = plots.panels()
    plots.precision_recall(axes, results)
    study.plot(axes)
