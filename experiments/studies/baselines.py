"""Ranking Saliency, Figs. 12 and 13: against the classic methods"""

import popout
from experiments.lab import Lab
from experiments.makers import BASELINES
from popout.evaluation import plots


def run(lab: Lab) -> None:
    methods = {name: popout.detector(name) for name in ("ranking", "mr", *BASELINES)}
    results = lab.compare(methods | {"rc (2011)": methods["rc"].replace(priors=False)})
    lab.show(results)
    curves, bars = plots.panels(2, size=(5.4, 3.8))
    plots.precision_recall(curves, results)
    plots.bars(bars, results, ["adaptive_precision", "adaptive_recall", "adaptive_f_of_means"])
    lab.plot(curves)
