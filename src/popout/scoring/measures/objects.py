"""Scoring one map against one mask."""

from __future__ import annotations

from typing import Any, NamedTuple

import cv2
import numpy as np

from popout._jit import kernel
from popout._types import Floats, Ints, Numbers
from popout.datasets.truth import read_mask
from popout.errors import DataError
from popout.image.read import Readable, read_map
from popout.image.resample import size_of, to_bytes
from popout.scoring.measures.curves import MIL_ALPHA, area_under, curves, f_measure
from popout.scoring.measures.structure import s_measure
from popout.scoring.measures.weighted import weighted_f


class PhotoScores(NamedTuple):
    """All that a data set's results need from one photo."""

    scores: dict[str, float]
    counts: Ints | None = None
    """(2, 256): the background and the object pixels at or above each level. None for fixations."""


def score(saliency: Readable, truth: Readable) -> dict[str, float]:
    """Return every object measure of one map, by PySODMetrics' conventions.

    The map is stretched to span 0..1, unless it is flat, and cut at 256 levels for the curves.
    The adaptive threshold is twice its mean. ``iou`` alone takes the map as it is, above 0.5.

    Parameters
    ----------
    saliency
        (H, W) as floats in 0..1 or uint8, or a picture file.
    truth
        A mask of the same size, in any form that :func:`read_mask` takes.

    Returns
    -------
    dict
        ``mae``, ``auc``, ``iou``, ``s_measure``, ``weighted_f``; ``max_f``, ``mean_f``, ``max_e``,
        ``mean_e``; and ``adaptive_`` with ``precision``, ``recall``, ``f``, ``f_05`` or ``e``.
    """
    return measure(saliency, truth).scores


def measure(saliency: Readable, truth: Readable) -> PhotoScores:
    """Like :func:`score`, with the counts from which a data set's curves are made."""
    stored = read_values(saliency)
    mask = np.array(read_mask(truth), np.uint8, order="C")
    check_sizes(stored, mask)
    values = _stretched(stored)
    histogram = np.zeros((2, 256), np.int64)
    adaptive = min(2 * values.mean(), 1.0)
    error, *passed = _tabulate(values.ravel(), mask.ravel(), adaptive, histogram)
    counts = histogram[:, ::-1].cumsum(axis=1)[:, ::-1]
    every = curves(np.column_stack([counts, passed]))
    fixed = {name: curve[:-1] for name, curve in every.items()}
    chosen = stored > (127 if stored.dtype == np.uint8 else 0.5)
    union = np.count_nonzero(chosen | mask.view(bool))
    scores = {
        "max_f": fixed["f"].max(),
        "mean_f": fixed["f"].mean(),
        **{f"adaptive_{name}": every[name][-1] for name in ("precision", "recall", "f")},
        "adaptive_f_05": f_measure(every["precision"][-1], every["recall"][-1], MIL_ALPHA),
        "weighted_f": weighted_f(values, mask),
        "auc": area_under(fixed["fpr"], fixed["tpr"]),
        "mae": error / mask.size,
        "s_measure": s_measure(values, mask),
        "max_e": fixed["e"].max(),
        "mean_e": fixed["e"].mean(),
        "adaptive_e": every["e"][-1],
        "iou": np.count_nonzero(chosen & mask.view(bool)) / union if union else 1,
    }
    return PhotoScores({name: float(v) for name, v in scores.items()}, counts.astype(np.uint32))


def read_values(saliency: Readable) -> Numbers:
    """Return a map as uint8 if it holds 8-bit levels, however they were stored; else as floats."""
    stored: Any = saliency
    if (
        getattr(stored, "dtype", None) == np.uint8
        and stored.ndim == 2
        and stored.max(initial=0) > 1
    ):
        return stored
    values = read_map(saliency)
    levels = to_bytes(values)
    return levels if np.abs(values * 255 - levels).max() < 1e-4 else values


def check_sizes(values: Numbers, truth: Numbers) -> None:
    """Raise :class:`DataError` unless a map is as large as its ground truth."""
    if values.shape != truth.shape:
        sizes = *size_of(values), *size_of(truth)
        raise DataError("the map is {}x{} but its ground truth is {}x{}".format(*sizes))


def _stretched(stored: Numbers) -> Floats:
    """float64, rounded step by step as PySODMetrics rounds, since that decides a pixel's level."""
    eight_bit = stored.dtype == np.uint8
    values = np.arange(256) / 255 if eight_bit else stored.astype(float, order="C")
    low, high = (float(end) / (255 if eight_bit else 1) for end in (stored.min(), stored.max()))
    if high > low:
        values = (values - low) / (high - low)
    return cv2.LUT(stored, values) if eight_bit else values


@kernel
def _tabulate(
    values: Floats, mask: Ints, adaptive: float, histogram: Ints
) -> tuple[float, int, int]:
    """Fill each class's histogram. Return the summed error, and who passes ``adaptive``."""
    error, passed, true = 0.0, 0, 0
    for at in range(len(values)):
        error += abs(values[at] - mask[at])
        passed += values[at] >= adaptive
        true += (values[at] >= adaptive) * np.int64(mask[at])
    for at in range(len(values)):
        histogram[mask[at], np.uint8(values[at] * 255)] += 1
    return error, passed - true, true
