"""MIL saliency, Figs. 6 and 7: the four learners against the classic methods"""

from experiments.bagged import MEASURES, METHODS
from experiments.map_functions import BASELINES
from experiments.study_run import StudyRun
from popout.evaluation import plots


def run(study: StudyRun) -> None:
    results = study.compare([*METHODS, *BASELINES])
    study.show(results, MEASURES)
    axes = plots.panels(2, size=(5.4, 3.8))
    plots.precision_recall(axes[0], results)
    plots.bars(axes[1], results, ["adaptive_precision", "adaptive_recall", MEASURES[1]])
    study.plot(axes[0])
