"""Scoring a map against where people looked, as the MIT saliency benchmark does."""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np

from popout._options import number, parsed
from popout._types import Array, Map, Size
from popout.errors import DataError
from popout.evaluation.curves import EPSILON
from popout.evaluation.objects import check_sizes, read_values
from popout.image.read import Readable
from popout.image.resample import resize, size_of, stretch

SIGMA = 24.0
"""The blur that turns fixations into a density, in pixels: one degree of view in OSIE."""
BLUR = 0.03
"""The blur of a detector's map, as a share of its longer side: the same 24 of OSIE's 800."""


def score_fixations(
    saliency: Readable,
    points: Array | None = None,
    *,
    density: Readable | None = None,
    others: Array | None = None,
    sigma: float = SIGMA,
) -> dict[str, float]:
    """Return each fixation measure that the given ground truth allows.

    Parameters
    ----------
    points
        Fixations (N, 2) as x, y. Those outside the map are dropped. They give ``auc_judd`` and
        ``nss``, for which several on one pixel count once.
    density
        A fixation map, for ``similarity``, ``cc`` and ``kl``. By default, ``points`` blurred by
        ``sigma`` pixels.
    others
        Fixations (M, 2) on other photos, in this one's pixels. They give ``shuffled_auc``.
    """
    given = read_values(saliency)
    values, size = given.astype(float), size_of(given)
    scores: dict[str, Any] = {}
    spread = values.std() if np.ptp(given) else 0
    if points is not None:
        if not len(pixels := _pixels(points, size)):
            raise DataError(f"no fixation lies inside the {size[0]}x{size[1]} pixels")
        fixated = np.sort(given.take(np.unique(pixels)))
        scores["auc_judd"] = _judd(fixated, np.sort(given, axis=None, kind="stable"))
        if others is not None and len(elsewhere := given.take(_pixels(others, size))):
            scores["shuffled_auc"] = _rank(fixated, np.sort(elsewhere)).mean() / len(elsewhere)
        lead = fixated.mean(dtype=float) - values.mean()
        scores["nss"] = lead / values.std(ddof=1) if spread else 0
    truth = ground_density(points, density, size, sigma)
    check_sizes(values, truth)
    scores["similarity"] = np.minimum(*(_shares(m - m.min()) for m in (values, truth))).sum()
    covariance = np.mean((values - values.mean()) * truth)
    scores["cc"] = covariance / (spread * truth.std()) if spread and np.ptp(truth) else 0
    ours, theirs = _shares(values), _shares(truth)
    scores["kl"] = np.vdot(theirs, np.log(EPSILON + theirs / (ours + EPSILON)))
    return {name: float(value) for name, value in scores.items()}


def ground_density(points: Array | None, given: Readable | None, size: Size, sigma: float) -> Array:
    """The ``given`` density as float64, or else a Gaussian of ``sigma`` pixels at each point."""
    if given is not None:
        return read_values(given).astype(float)
    if points is None:
        raise DataError("expected fixations as points or as a density")
    sigma = parsed("sigma", number(0, ends=False), sigma)
    # The floor keeps products out of the denormal range, where arithmetic is slow.
    down, across = (
        np.exp(-0.5 * (((np.arange(side) - at[:, None]) / sigma) ** 2).clip(max=200))
        for at, side in zip(np.divmod(_pixels(points, size), size[0]), size[::-1], strict=True)
    )
    return down.T @ across


def blurred(saliency: Readable, blur: float = BLUR) -> Map:
    """Turn any detector's map into a fixation map: blur it, then stretch it to 0..1.

    ``blur`` is the Gaussian's σ as a share of the longer side.
    """
    values = read_values(saliency).astype(np.float32)
    size = size_of(values)
    if sigma := parsed("blur", number(0, 1), blur) * max(size):
        shrink = max(1.0, sigma / 8)  # Nothing that survives the blur is lost.
        small = resize(values, (max(1, round(size[0] / shrink)), max(1, round(size[1] / shrink))))
        values = resize(cv2.GaussianBlur(small, (0, 0), sigma / shrink), size)
    return stretch(values)


def _pixels(points: Array, size: Size) -> Array:
    """The flat index of each point that lies inside."""
    points = np.asarray(points, float)
    if points.ndim != 2 or points.shape[1] != 2:
        raise DataError(f"fixations: expected shape (N, 2), got {points.shape}")
    nearest = np.floor(points + 0.5)
    x, y = nearest[((nearest >= 0) & (nearest < size)).all(axis=1)].astype(np.int64).T
    return y * size[0] + x


def _rank(values: Array, ordered: Array, ties: Array | float = 0.5) -> Array:
    """How many of ``ordered`` lie under each value, counting a share of its equals."""
    under = np.searchsorted(ordered, values)
    return under + ties * (np.searchsorted(ordered, values, "right") - under)


def _judd(fixated: Array, every: Array) -> float:
    """The ROC area with a threshold at each fixation, against the pixels that have none.

    The benchmark breaks ties with random noise. This is its expected result: fixations of one
    value are spread evenly among the other pixels of that value.
    """
    count = len(fixated)
    if count == len(every):
        return 0.5
    first, after = (np.searchsorted(fixated, fixated, side) for side in ("left", "right"))
    place = (np.arange(count) - first + 1) / (after - first + 1)
    under = _rank(fixated, every, place) - _rank(fixated, fixated, place)
    fpr = np.r_[0, 1 - under[::-1] / (len(every) - count), 1]
    return float(np.trapezoid(np.r_[np.arange(count + 1) / count, 1], fpr))


def _shares(values: Array) -> Array:
    """Scaled to sum to 1. A map of zeros is uniform."""
    total = values.sum()
    return values / total if total else np.full(values.shape, 1 / values.size)
