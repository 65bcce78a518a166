"""Scoring a cut-out's alpha against a true matte."""

from __future__ import annotations

import cv2
import numpy as np

from popout._types import Bools, Map
from popout.datasets import read_alpha
from popout.image.read import Readable
from popout.scoring.measures.objects import check_sizes

EDGE_REACH = 0.005
"""How far the edge's band reaches, as a share of the longer side."""


def score_matte(alpha: Readable, truth: Readable) -> dict[str, float]:
    """Return ``soft_iou`` and ``edge_error``. Each matte is a grey picture or a cut-out.

    Soft IoU is Σ min / Σ max, and 1 if both are clear. Edge error is the mean alpha error within
    0.5% of the longer side of any true edge or soft pixel; everywhere, if the truth has neither.
    """
    found, true = read_alpha(alpha), read_alpha(truth)
    check_sizes(found, true)
    union = np.maximum(found, true).sum(dtype=float)
    return {
        "soft_iou": float(np.minimum(found, true).sum(dtype=float) / union) if union else 1.0,
        "edge_error": float(np.abs(found - true)[_edge_band(true)].mean(dtype=float)),
    }


def _edge_band(true: Map) -> Bools:
    """A hard edge is the pixels on both sides of it."""
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    edge = (cv2.morphologyEx(true, cv2.MORPH_GRADIENT, cross) == 1) | ((true > 0) & (true < 1))
    if not edge.any():
        return ~edge
    distances = cv2.distanceTransform((~edge).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return distances <= EDGE_REACH * max(true.shape) + 1e-4
