"""MIL saliency, Fig. 13: principal components in place of the six features"""

import numpy as np
from sklearn.decomposition import PCA

from experiments.bagged import TrainingBags, compare_averaged
from experiments.study_run import StudyRun


def run(study: StudyRun) -> None:
    bags = TrainingBags(study)
    axes = PCA().fit(np.vstack([e.segments.instances for e in bags.examples])).components_.T
    kept = {f"PCA, {count}": axes * (np.arange(6) < count) for count in range(6, 0, -1)}
    every = {"original": np.eye(6)} | kept
    compare_averaged(study, {label: (bags, matrix) for label, matrix in every.items()})
