"""Ranking Saliency, Figs. 12 and 13: against the classic methods"""

from experiments.lab import Lab
from experiments.makers import BASELINES
from popout.evaluation import plots


def run(lab: Lab) -> None:
    results = lab.compare(["ranking", "mr", *BASELINES])
    lab.show(results)
    curves, bars = plots.panels(2, size=(5.4, 3.8))
    plots.precision_recall(curves, results)
    plots.bars(bars, results, ["adaptive_precision", "adaptive_recall", "adaptive_f_of_means"])
    lab.plot(curves)
