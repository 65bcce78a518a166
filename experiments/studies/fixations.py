"""Ranking Saliency, Table 2: predicting fixations"""

import numpy as np

from experiments.lab import Lab
from popout._types import Array, Pixels
from popout.evaluation import tables


def centre(rgb: Pixels) -> Array:
    """A Gaussian that ignores the photo, with σ a quarter of each side: the mark to beat."""
    profile = np.exp(-0.5 * np.linspace(-2, 2, 64) ** 2)
    return np.outer(profile, profile)


def run(lab: Lab) -> None:
    methods = ["ranking", "mr", "rc", "sr", "itti", "gbvs", centre]
    results = lab.compare(methods, dataset=lab.fixations)
    lab.show(results, tables.shown(results, None))
