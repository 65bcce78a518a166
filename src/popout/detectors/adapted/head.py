"""The small network that turns each pixel's cues into its logit."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

import cv2
import numpy as np

from popout._types import Floats
from popout.detectors.adapted.cues import GRID


@dataclasses.dataclass(frozen=True, eq=False)
class Head:
    """A perceptron with ReLU between its layers, plus a share of the prior's own logit."""

    weights: tuple[Floats, ...]
    """Each layer's (inputs, outputs). The last has one output."""
    biases: tuple[Floats, ...]
    prior: float

    def logits(self, cues: Sequence[Floats]) -> Floats:
        """(GRID, GRID). The first layer is linear, so it runs before the planes are enlarged."""
        ends = np.cumsum([plane.shape[2] for plane in cues])
        by_size: dict[tuple[int, ...], Floats] = {}
        for plane, rows in zip(cues, np.split(self.weights[0], ends[:-1]), strict=True):
            size = plane.shape[:2]
            projected = (plane.reshape(-1, plane.shape[2]) @ rows).reshape(*size, -1)
            by_size[size] = by_size[size] + projected if size in by_size else projected
        total = by_size.pop((GRID, GRID)) + self.biases[0]
        for coarse in by_size.values():
            total += cv2.resize(coarse, (GRID, GRID))
        values = total.reshape(GRID * GRID, -1)
        for weights, bias in zip(self.weights[1:], self.biases[1:], strict=True):
            values = np.maximum(values, 0, out=values) @ weights + bias
        return values.reshape(GRID, GRID) + np.float32(self.prior) * cues[0][..., 0]
