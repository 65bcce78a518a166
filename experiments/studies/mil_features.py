"""MIL saliency, Fig. 9: low-, mid- and high-level features"""

import numpy as np

from experiments.bagged import TrainingBags, compare_averaged
from experiments.study_run import StudyRun
from popout.detectors.mil.bags import FEATURES


def run(study: StudyRun) -> None:
    high = np.diag([float(name == "boundary") for name in FEATURES])
    groups = {"low": np.eye(6) - high, "high": high, "low + high": np.eye(6)}
    # The mid-level feature is the centre-prone prior: near support, and the border rule.
    priors = {
        "": TrainingBags(study, mu=1, support=1e6, smoothing=0),
        " + mid": TrainingBags(study),
    }
    compare_averaged(
        study,
        {
            name + prior: (bags, kept)
            for prior, bags in priors.items()
            for name, kept in groups.items()
        },
    )
