"""Everything that follows from how many pixels pass each threshold.

``counts`` is (..., 2, T): the background and the object pixels at or above each threshold. The
first threshold passes every pixel, so it holds the size of both classes.
"""

from __future__ import annotations

import numpy as np

from popout._types import Floats, Ints

EPSILON = float(np.spacing(1))
BETA2 = 0.3
"""β², the weight of recall in the F-measure."""
MIL_ALPHA = 0.5
"""The same weight in the multiple-instance paper, which calls it α."""


def curves(counts: Ints) -> dict[str, Floats]:
    """Precision, recall, F, E and the two ROC rates at each threshold.

    A ratio of nothing is 0. If a mask lacks one class, its ROC curve is the diagonal.
    """
    false, true = counts[..., 0, :].astype(float), counts[..., 1, :].astype(float)
    outside, inside = false[..., :1], true[..., :1]
    precision = true / np.maximum(true + false, 1)
    recall, fallout = true / np.maximum(inside, 1), false / np.maximum(outside, 1)
    return {
        "precision": precision,
        "recall": recall,
        "f": f_measure(precision, recall),
        "e": _alignment(true, false, inside, outside),
        "tpr": np.where(inside > 0, recall, fallout),
        "fpr": np.where(outside > 0, fallout, recall),
    }


def f_measure(precision: Floats, recall: Floats, beta2: float = BETA2) -> Floats:
    """The weighted harmonic mean; 0 where either is 0."""
    return (1 + beta2) * precision * recall / np.maximum(beta2 * precision + recall, EPSILON)


def area_under(fpr: Floats, tpr: Floats) -> Floats:
    """The area under ROC points that fall from (1, 1), closed at (0, 0)."""
    return fpr[..., -1] * tpr[..., -1] / 2 - np.trapezoid(tpr, fpr)


def _alignment(true: Floats, false: Floats, inside: Floats, outside: Floats) -> Floats:
    """The E-measure (Fan et al., 2018). A binary map and a mask meet in only four ways."""
    area, chosen = inside + outside, true + false
    total = np.zeros(true.shape)
    for pixels, in_map, in_mask in (
        (true, 1, 1),
        (false, 1, 0),
        (inside - true, 0, 1),
        (outside - false, 0, 0),
    ):
        a, b = in_map - chosen / area, in_mask - inside / area
        total += pixels * (1 + 2 * a * b / (a * a + b * b + EPSILON)) ** 2 / 4
    total = np.where(inside == 0, area - chosen, np.where(outside == 0, chosen, total))
    return total / np.maximum(area - 1, 1)  # One short, as in its authors' code.
