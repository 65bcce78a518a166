"""What the learners learn: plain arrays that score an instance, above 0 if it is positive."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np

from popout._types import Floats

_CHUNK = 4096


class Rectangles(NamedTuple):
    """Axis-parallel rectangles that vote. Each scores 1 at its centre and 0 on its surface."""

    centres: Floats
    tightness: Floats
    """One over half of each side; 0 for a feature that does not count."""

    def scores(self, points: Floats) -> Floats:
        reach = [
            (np.abs(points - centre) * tightness).max(axis=1)
            for centre, tightness in zip(self.centres, self.tightness, strict=True)
        ]
        return 1 - np.median(reach, axis=0)


class Plane(NamedTuple):
    """A linear function."""

    weights: Floats
    offset: Floats

    def scores(self, points: Floats) -> Floats:
        return points @ self.weights + self.offset


class Bumps(NamedTuple):
    """A sum of Gaussians: EM-DD's concept points, or the landmarks of an RBF machine."""

    centres: Floats
    sharpness: Floats
    heights: Floats
    offset: Floats

    def scores(self, points: Floats) -> Floats:
        sums = [
            np.exp(-remoteness(part, self.centres, self.sharpness)) @ self.heights
            for part in chunks(points)
        ]
        return np.concatenate(sums) + self.offset


Shape: TypeAlias = Rectangles | Plane | Bumps


class Concept(NamedTuple):
    """A shape, and the standardisation that brings instances into its space."""

    mean: Floats
    scale: Floats
    shape: Shape

    def scores(self, instances: Floats) -> Floats:
        """Score instances (n, d)."""
        return self.shape.scores((instances - self.mean) / self.scale)


def remoteness(points: Floats, centres: Floats, sharpness: Floats) -> Floats:
    """Σ sharpness · (point − centre)² as (n, k), for ``centres`` and ``sharpness`` of (k, d)."""
    pull = sharpness * centres
    found = (points * points) @ sharpness.T
    found -= points @ (2 * pull.T)
    found += (pull * centres).sum(axis=1)
    return np.maximum(found, 0, out=found)


def chunks(points: Floats) -> list[Floats]:
    """Runs of rows few enough that what is computed from each stays small."""
    return [points[start : start + _CHUNK] for start in range(0, len(points), _CHUNK)]
