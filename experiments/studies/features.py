"""Ranking Saliency, Fig. 14: other features on the nodes"""

import popout
from experiments.lab import Lab
from popout.evaluation import plots

CHOICES = ("lab", "lbp", "hog", "drfi", "lab,lbp", "lab,hog", "lab,drfi")


def run(lab: Lab) -> None:
    results = lab.compare({names: popout.detector("ranking", features=names) for names in CHOICES})
    lab.show(results)
    (axes,) = plots.panels()
    plots.precision_recall(axes, results)
    lab.plot(axes)
