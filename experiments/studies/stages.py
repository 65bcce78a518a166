"""Ranking Saliency, Fig. 11 and Table 1: each stage, and the 2013 method"""

from experiments.map_functions import stage
from experiments.study_run import StudyRun
from popout.evaluation import plots


def run(study: StudyRun) -> None:
    stages = {"stage 1": "background", "stage 2": "foreground", "stage 3": "final"}
    results = study.compare(["mr"], {label: stage(name) for label, name in stages.items()})
    study.show(results)
    study.write("Each stage against the one before it:")
    study.gains(results, {"stage 2": "stage 1", "stage 3": "stage 2"})
    old, new = (results.methods[label].summary for label in ("mr", "stage 3"))
    auc, mae = new["auc"] / old["auc"] - 1, new["mae"] / old["mae"] - 1
    study.write(f"From `mr` to `ranking`, AUC changes by {auc:+.1%} and MAE by {mae:+.1%}.")
    curves, roc = plots.panels(2)
    plots.precision_recall(curves, results)
    plots.roc(roc, results)
    study.plot(curves)
