"""Ranking Saliency, Fig. 8: the relevances in the affinity matrix"""

from __future__ import annotations

import numpy as np

import popout
from experiments.map_functions import analysed
from experiments.study_run import StudyRun
from popout._types import Floats
from popout.detectors.ranking import Scene
from popout.evaluation import Sample, plots
from popout.image.resample import resize, size_of, stretch

PAIRS = ("object–object", "background–background", "object–background")


def statistics(sample: Sample) -> Floats | None:
    """(low or mid level, mean or variance, pair of classes); None without two nodes of each."""
    analysis, scene = _scene(sample)
    mask = resize(sample.mask().astype(np.float32), size_of(analysis.working))
    inside = scene.superpixels.means(mask[analysis.content.window]) > 0.5
    if min(inside.sum(), (~inside).sum()) < 2:
        return None
    count = len(inside)
    distinct = ~np.eye(count, dtype=bool)
    classes = ((inside, inside), (~inside, ~inside), (inside, ~inside))
    second_stage = scene.relevance(scene.ranker, scene.against_border())
    found = []
    for ranker in (scene.ranker, scene.ranker_on(second_stage)):
        affinity = ranker.rank(np.eye(scene.graph.count, count, -scene.graph.first))[-count:]
        blocks = [affinity[np.outer(*pair) & distinct] for pair in classes]
        found.append([[block.mean() for block in blocks], [block.var() for block in blocks]])
    return np.array(found)


def row_sums(sample: Sample) -> Floats:
    """Fig. 8b: the map when every superpixel is a query."""
    analysis, scene = _scene(sample)
    found = np.zeros(analysis.working.shape[:2], np.float32)
    scores = scene.relevance(scene.ranker, np.ones(scene.superpixels.count))
    found[analysis.content.window] = scene.superpixels.paint(scores)
    return stretch(resize(found, analysis.size))


def _scene(sample: Sample) -> tuple[popout.Analysis, Scene]:
    method = popout.detector("ranking")
    analysis = analysed(sample, method)
    return analysis, Scene(method, analysis.findings.working.part(analysis.content))


def run(study: StudyRun) -> None:
    found = np.array([values for values in study.each(statistics) if values is not None])
    if not len(found):
        raise popout.DataError("no photo has two superpixels of object and two of background")
    (low, low_variance), (mid, mid_variance) = found.transpose(1, 2, 3, 0)
    margins = {f"object–object over {PAIRS[k]}": low[0] / low[k] for k in (1, 2)}
    gains = {
        f"mid over low level, against {PAIRS[k]}": mid[0] / mid[k] * low[k] / low[0] for k in (1, 2)
    }
    calmer = {
        f"low over mid level, {PAIRS[k]}": low_variance[k] / mid_variance[k] for k in range(3)
    }
    groups = {"Mean relevance": margins, "Its margin": gains, "Its variance": calmer}

    study.write(
        f"{len(found)} of {len(study.dataset)} photos. The paper expects each ratio above 1."
    )
    rows = [
        [f"{title}: {name}", f"{np.median(ratios):.2f}", f"{np.mean(ratios > 1):.0%}"]
        for title, group in groups.items()
        for name, ratios in group.items()
    ]
    study.table([["ratio", "median", "photos above 1"], *rows])
    study.show(study.compare(["ranking"], {"row sums of A": row_sums}))
    for axes, (title, group) in zip(plots.panels(3, size=(4.2, 3.4)), groups.items(), strict=True):
        for name, ratios in group.items():
            axes.semilogy(np.linspace(0, 100, len(ratios)), np.sort(ratios), label=name)
        axes.axhline(1, color="black", lw=0.8)
        axes.set(title=title, xlabel="Photos, in order (%)", ylabel="Ratio")
        axes.set(ylim=(0.1, 100))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.legend(fontsize=8, loc="upper left", frameon=False)
    study.plot(axes)
