"""Maps that no detector gives by itself, as functions of a sample."""

from __future__ import annotations

import popout
from popout.evaluation.contenders import Maker
from popout.image.resample import resize, to_bytes

BASELINES = ("ft", "lc", "hc", "rc", "sr", "itti", "gbvs")


def stage(name: str, **parameters: object) -> Maker:
    """One of ``ranking``'s stages: ``background``, ``foreground`` or ``final``."""
    method = popout.detector("ranking", **parameters)

    def make(sample):
        analysis = popout.analyse(sample.photo, method=method)
        return to_bytes(resize(analysis.stages[name], analysis.size))

    return make


def refined(method: str) -> Maker:
    """Another method's map after one step of ranking (section 5.4)."""

    def make(sample):
        first = popout.analyse(sample.photo, method=method)
        found = popout.saliency(first, saliency=first.saliency, refine=True, method="ranking")
        return to_bytes(found)

    return make
