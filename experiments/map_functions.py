"""Maps that no detector gives by itself, as functions of a sample."""

from __future__ import annotations

import functools

import popout
from popout.detectors import Detector
from popout.evaluation import Sample
from popout.image.resample import resize, to_bytes
from popout.scoring.contenders import MapFunction

BASELINES = ("ft", "lc", "hc", "rc", "sr", "itti", "gbvs")


@functools.lru_cache(maxsize=1)
def analysed(sample: Sample, method: Detector) -> popout.Analysis:
    """The latest analysis is kept, since a study often wants several things from it."""
    return popout.analyse(sample.photo, method=method)


def stage(name: str, **parameters: object) -> MapFunction:
    """One of ``ranking``'s stages: ``background``, ``foreground`` or ``final``."""
    method = popout.detector("ranking", **parameters)

    def make(sample):
        analysis = analysed(sample, method)
        return to_bytes(resize(analysis.stages[name], analysis.size))

    return make


def refined(method: str) -> MapFunction:
    """Another method's map after one step of ranking (section 5.4)."""

    def make(sample):
        first = analysed(sample, popout.detector(method))
        found = popout.saliency(first, saliency=first.saliency, refine=True, method="ranking")
        return to_bytes(found)

    return make
