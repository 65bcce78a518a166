"""MIL saliency, Figs. 6 and 7: the four learners against the classic methods"""

from experiments.bagged import MEASURES, METHODS
from experiments.lab import Lab
from experiments.makers import BASELINES
from popout.evaluation import plots


def run(lab: Lab) -> None:
    results = lab.compare([*METHODS, *BASELINES])
    lab.show(results, MEASURES)
    axes = plots.panels(2, size=(5.4, 3.8))
    plots.precision_recall(axes[0], results)
    plots.bars(axes[1], results, ["adaptive_precision", "adaptive_recall", MEASURES[1]])
    lab.plot(axes[0])
