"""Ranking Saliency, Fig. 10: the design options"""

import popout
from experiments.map_functions import stage
from experiments.study_run import StudyRun
from popout.evaluation import plots

PANELS = {
    "Laplacian": {"normalised": {"normalised": True}},
    "Graph": {
        "no two-hop links": {"two_hop": False},
        "no closed loop": {"closed_loop": False},
        "neither": {"two_hop": False, "closed_loop": False},
    },
    "Diagonal": {"diagonal kept": {"zero_diagonal": False}},
    "Weight between layers": {f"γ = {gamma}": {"gamma": gamma} for gamma in (0.01, 0.5, 1, 5)},
}


def run(study: StudyRun) -> None:
    changes = {"default": {}} | {k: v for panel in PANELS.values() for k, v in panel.items()}
    results = study.compare({k: popout.detector("ranking", **v) for k, v in changes.items()})
    study.show(results)
    first = {
        "sides apart, product": stage("background"),
        "sides together": stage("background", separate_sides=False),
        **{f"sides apart, {op}": stage("background", operator=op) for op in ("sum", "min", "max")},
    }
    sides = study.compare(maps=first, part="sides")
    study.write("The first stage alone:")
    study.show(sides)

    *axes, last, unused = plots.panels(3, 2, (3.8, 3.2))
    for one, (title, panel) in zip(axes, PANELS.items(), strict=True):
        plots.precision_recall(one, results, ["default", *panel])
        one.set_title(title)
    plots.precision_recall(last, sides)
    last.set_title("Border queries, first stage")
    unused.remove()
    study.plot(last)
