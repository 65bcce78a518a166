"""Foretelling a cut-out's soft IoU with the truth from its map alone, so that it costs no matte."""

from __future__ import annotations

import cv2
import numpy as np

from popout._types import Floats, Map, Pixels
from popout.image.frames import border_colour

# By recipes/confidence.py: the log odds of an error are these times the signs.
_FOR_NETWORKS = -0.071, 0.386, -0.268, 0.866, -2.481
_FOR_RANKINGS = 0.498, 1.135, -0.314, 0.381, -1.058
_EDGE = np.ones((7, 7), np.uint8)


def expected_overlap(rgb: Pixels, saliency: Map, threshold: float, probability: bool) -> float:
    """The likeliest soft IoU, for a map that has a subject."""
    weights = _FOR_NETWORKS if probability else _FOR_RANKINGS
    return float(1 / (1 + np.exp(signs(rgb, saliency, threshold) @ weights)))


def signs(rgb: Pixels, saliency: Map, threshold: float) -> Floats:
    """What foretells an error: doubt away from the outline and on it, a long outline, clutter."""
    inside = (saliency > threshold).view(np.uint8)
    edge = cv2.morphologyEx(inside, cv2.MORPH_GRADIENT, _EDGE)
    doubt = np.minimum(saliency / threshold, (1 - saliency) / (1 - threshold)).clip(min=0)
    area, length = cv2.countNonZero(inside), cv2.countNonZero(edge) + 1
    on_edge = cv2.mean(doubt, edge)[0]
    elsewhere = max(0.0, cv2.sumElems(doubt)[0] - on_edge * length)
    plain = border_colour(rgb)[1]
    shares = np.log([elsewhere / area + 1e-3, on_edge + 1e-2, length / area + 1e-2])
    # Before a plain backdrop, a long outline is a chain or a basket, and colour finds those well.
    return np.array([1, *shares[:2], (1 - plain) * shares[2], plain])
