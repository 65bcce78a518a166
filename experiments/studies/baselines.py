"""Ranking Saliency, Figs. 12 and 13: against the classic methods"""

import popout
from experiments.map_functions import BASELINES
from experiments.study_run import StudyRun
from popout.evaluation import plots


def run(study: StudyRun) -> None:
    methods = {name: popout.detector(name) for name in ("ranking", "mr", *BASELINES)}
    results = study.compare(methods | {"rc (2011)": methods["rc"].replace(priors=False)})
    study.show(results)
    curves, bars = plots.panels(2, size=(5.4, 3.8))
    plots.precision_recall(curves, results)
    plots.bars(bars, results, ["adaptive_precision", "adaptive_recall", "adaptive_f_of_means"])
    study.plot(curves)
