"""The textons and the boundary model, from the training photos of BSDS500."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression

from popout.detectors.mil.bags import Cues, reduced
from popout.features import boundary, textons
from popout.image.colour import lab_planes

PIXELS = 1500
"""How many are drawn from each photo."""


def learn_cues(photos: Sequence[tuple[np.ndarray, np.ndarray]]) -> Cues:
    """Cluster filter responses, then fit the boundary model on the textons that result."""
    random = np.random.RandomState(0)
    labs = [lab_planes(reduced(rgb)) for rgb, _ in photos]
    spots = [tuple(random.randint(side, size=PIXELS) for side in lab.shape[1:]) for lab in labs]
    seen = [textons.responses(lab[0])[:, *at].T for lab, at in zip(labs, spots, strict=True)]
    prototypes = KMeans(textons.COUNT, random_state=0).fit(np.vstack(seen)).cluster_centers_

    gradients, votes = [], []
    for lab, at, (_, people) in zip(labs, spots, photos, strict=True):
        gradients.append(boundary.gradients(lab, textons.texton_map(lab[0], prototypes), *at))
        votes.append(_agreement(people, lab.shape[:0:-1])[at])
    return Cues(prototypes, _logistic(np.concatenate(gradients), np.concatenate(votes)))


def _agreement(people: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """The share of people who drew a boundary within two of their pixels of each of ours."""
    near = [cv2.dilate(drawn.astype(np.float32), np.ones((5, 5))) for drawn in people]
    return cv2.resize(np.mean(near, axis=0), size, interpolation=cv2.INTER_AREA).clip(0, 1)


def _logistic(gradients: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """Alternate between choosing each pixel's likeliest orientation and fitting to those."""
    weights = np.ones(gradients.shape[2])
    for _ in range(3):
        chosen = gradients[np.arange(len(votes)), (gradients @ weights).argmax(axis=1)]
        model = LogisticRegression().fit(
            np.vstack([chosen, chosen]),
            np.repeat([1, 0], len(votes)),
            sample_weight=np.concatenate([votes, 1 - votes]),
        )
        weights = model.coef_[0]
    return np.append(weights, model.intercept_)
