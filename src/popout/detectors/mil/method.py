"""``mil``: Wang, Yuan, Yan and Li, *Saliency Detection by Multiple Instance Learning* (2013)."""

from __future__ import annotations

import functools

import cv2
import numpy as np
from pydantic import InstanceOf
from scipy.spatial.distance import cdist

from popout._types import Floats, Pixels, Size
from popout.detectors.base import Detection
from popout.detectors.mil.bags import FEATURES, Bagged, BagMaker
from popout.detectors.mil.model import Model
from popout.image.resample import size_of, stretch
from popout.regions import Regions

_ALIKE = 10.0
"""The Lab distance over which a segment's support falls by a factor of e."""
_ROWS = 256


class MultipleInstance(BagMaker):
    """The testing stage of Algorithm 1: a segment is as salient as its best instance."""

    model: InstanceOf[Model]

    def detect(self, rgb: Pixels) -> Detection:
        bagged = self.bagged(rgb, self.model.cues)
        regions, bags = enlarged(bagged.regions, size_of(rgb)), bagged.bags
        learned = self.model.saliency(bags)
        means = bags.means()
        stages = {name: means[:, k] for k, name in enumerate(FEATURES) if name not in ("x", "y")}
        painters = {
            name: functools.partial(regions.paint, stretch(values))
            for name, values in (stages | {"learned": learned}).items()
        }
        return Detection(regions.paint(self.with_prior(learned, bagged)), painters, regions)

    def with_prior(self, learned: Floats, bagged: Bagged) -> Floats:
        """The centre-prone prior: 0 along the border, and elsewhere drawn to the near support.

        A bag's support is the mean over the pixels that are near it and alike in colour.
        """
        inner, colours, regions = self.inner(bagged), bagged.colours, bagged.regions
        own = learned * inner
        final = (1 - self.smoothing) * own
        for rows in np.array_split(np.flatnonzero(inner), 1 + regions.count // _ROWS):
            far = cdist(regions.centres[rows], regions.centres, "sqeuclidean") / self.support
            weights = regions.areas * np.exp(-far - cdist(colours[rows], colours) / _ALIKE)
            final[rows] += self.smoothing * (weights @ own) / weights.sum(axis=1)
        return stretch(final)


def enlarged(regions: Regions, size: Size) -> Regions:
    """The same regions on a picture that is no smaller."""
    labels = cv2.resize(regions.labels, size, interpolation=cv2.INTER_NEAREST_EXACT)
    return Regions(labels, regions.count)
