"""MIL saliency, Fig. 13: principal components in place of the six features"""

import numpy as np
from sklearn.decomposition import PCA

from experiments.bagged import Lessons, compare_averaged
from experiments.lab import Lab


def run(lab: Lab) -> None:
    lessons = Lessons(lab)
    axes = PCA().fit(np.vstack([e.segments.instances for e in lessons.examples])).components_.T
    kept = {f"PCA, {count}": axes * (np.arange(6) < count) for count in range(6, 0, -1)}
    every = {"original": np.eye(6)} | kept
    compare_averaged(lab, {label: (lessons, matrix) for label, matrix in every.items()})
