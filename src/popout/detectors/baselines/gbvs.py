"""``gbvs``: Harel, Koch and Perona, *Graph-Based Visual Saliency* (2006).

Both of its Markov chains are reversible, so their equilibria are written down, not iterated.
"""

from __future__ import annotations

import functools

import numpy as np

from popout._jit import kernel
from popout._types import Floats, Pixels, Size
from popout.detectors.base import Detection, Detector
from popout.detectors.baselines.early import early_features
from popout.detectors.baselines.sizes import fit_side
from popout.image.resample import resize, size_of, stretch

_SIDE = 32


class GraphBased(Detector):
    """One random walk gathers where features differ from those around; a second focuses it."""

    def detect(self, rgb: Pixels) -> Detection:
        size = fit_side(size_of(rgb), _SIDE)
        total = np.zeros(size[0] * size[1], np.float32)
        for channel in early_features(rgb, 4):
            maps = [
                resize(plane, size).ravel() for feature in channel for plane in feature.values()
            ]
            total += concentrated(activation(np.array(maps), size), size).mean(axis=0)
        return Detection(stretch(resize(total.reshape(size[::-1]), size_of(rgb))))


def activation(maps: Floats, size: Size) -> Floats:
    """The equilibrium of a walk whose edges weigh |M(i) − M(j)| by nearness, for each flat map.

    The weights are symmetric, so it is each node's share of them.
    """
    degrees = np.empty_like(maps)
    _degrees(maps, nearness(size, 0.15), degrees)
    return _shares(degrees * (np.ptp(maps, axis=1, keepdims=True) > 1e-3))


def concentrated(active: Floats, size: Size) -> Floats:
    """The equilibrium of a walk whose edge into j weighs A(j) by nearness: A(i) Σ F(i, j) A(j)."""
    return _shares(active * (active @ nearness(size, 0.06)))


@functools.lru_cache(maxsize=4)
def nearness(size: Size, reach: float) -> Floats:
    """F: a Gaussian of the distance between every two cells, with σ a share of the longer side."""
    across, down = (np.subtract.outer(range(side), range(side)) for side in size)
    factors = (np.exp(-0.5 * (steps / (reach * _SIDE)) ** 2) for steps in (down, across))
    # The floor keeps products out of the denormal range, where arithmetic is slow.
    return np.kron(*(factor.clip(min=1e-8).astype(np.float32) for factor in factors))


def _shares(values: Floats) -> Floats:
    return values / np.maximum(values.sum(axis=1, keepdims=True), 1e-30)


@kernel
def _degrees(maps: Floats, near: Floats, degrees: Floats) -> None:
    for i in range(len(near)):
        weights = near[i]
        for k in range(len(maps)):
            values, own, total = maps[k], maps[k, i], np.float32(0)
            for j in range(len(values)):
                total += weights[j] * abs(own - values[j])
            degrees[k, i] = total
