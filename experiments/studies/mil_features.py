"""MIL saliency, Fig. 9: low-, mid- and high-level features"""

import numpy as np

from experiments.bagged import Lessons, compare_averaged
from experiments.lab import Lab
from popout.detectors.mil.bagging import FEATURES


def run(lab: Lab) -> None:
    high = np.diag([float(name == "boundary") for name in FEATURES])
    groups = {"low": np.eye(6) - high, "high": high, "low + high": np.eye(6)}
    # The mid-level feature is the centre-prone prior: near support, and the border rule.
    priors = {"": Lessons(lab, mu=1, support=1e6, smoothing=0), " + mid": Lessons(lab)}
    compare_averaged(
        lab,
        {
            name + prior: (lessons, kept)
            for prior, lessons in priors.items()
            for name, kept in groups.items()
        },
    )
