"""Scoring a map against where people looked, as the MIT saliency benchmark does."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import cv2
import numpy as np

from popout._jit import kernel
from popout._options import number, parsed
from popout._types import Floats, Ints, Map, Numbers, Size
from popout.errors import DataError
from popout.image.read import Readable
from popout.image.resample import resize, size_of, stretch
from popout.scoring.measures.curves import EPSILON
from popout.scoring.measures.objects import check_sizes, read_values

SIGMA = 24.0
"""The blur that turns fixations into a density, in pixels: one degree of view in OSIE."""
BLUR = 0.03
"""The blur of a detector's map, as a share of its longer side: the same 24 of OSIE's 800."""


def score_fixations(
    saliency: Readable,
    points: Floats | None = None,
    *,
    density: Readable | None = None,
    others: Floats | None = None,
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
    values = read_values(saliency)
    size, ours = size_of(values), _Spread.of(values)
    scores: dict[str, Any] = {}
    if points is not None:
        if not len(pixels := _pixels(points, size)):
            raise DataError(f"no fixation lies inside the {size[0]}x{size[1]} pixels")
        fixated = np.sort(values.take(np.unique(pixels)))
        scores["auc_judd"] = _judd(fixated, np.sort(values, axis=None, kind="stable"))
        if others is not None and len(elsewhere := values.take(_pixels(others, size))):
            elsewhere.sort(kind="stable")
            scores["shuffled_auc"] = _rank(fixated, elsewhere).mean() / len(elsewhere)
        lead = (fixated.mean(dtype=float) - ours.mean) * math.sqrt(1 - 1 / values.size)
        scores["nss"] = lead / ours.deviation if ours.deviation else 0
    truth = ground_density(points, density, size, sigma)
    check_sizes(values, truth)
    theirs = _Spread.of(truth)
    shared, covariance, kl = _compare(
        values.astype(np.float32).ravel(), ours, truth.ravel(), theirs
    )
    deviations = ours.deviation * theirs.deviation
    scores |= {"similarity": shared, "cc": covariance / deviations if deviations else 0, "kl": kl}
    return {name: float(value) for name, value in scores.items()}


class _Spread(NamedTuple):
    low: float
    mean: float
    deviation: float

    @staticmethod
    def of(values: Numbers) -> _Spread:
        low, high = float(values.min()), float(values.max())
        mean, deviation = (found.item() for found in cv2.meanStdDev(values))
        return _Spread(low, mean, deviation) if high > low else _Spread(low, low, 0.0)


def ground_density(
    points: Floats | None, density: Readable | None, size: Size, sigma: float
) -> Floats:
    """``density`` as float64, or else a Gaussian of ``sigma`` pixels at each point."""
    if density is not None:
        return read_values(density).astype(float)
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


def _pixels(points: Floats, size: Size) -> Ints:
    """The flat index of each point that lies inside."""
    points = np.asarray(points, float)
    if points.ndim != 2 or points.shape[1] != 2:
        raise DataError(f"fixations: expected shape (N, 2), got {points.shape}")
    nearest = np.floor(points + 0.5)
    x, y = nearest[((nearest >= 0) & (nearest < size)).all(axis=1)].astype(np.int64).T
    return y * size[0] + x


def _rank(values: Numbers, ordered: Numbers, ties: Floats | float = 0.5) -> Floats:
    """How many of ``ordered`` lie under each value, counting a share of its equals."""
    under = np.searchsorted(ordered, values)
    return under + np.asarray(ties, float) * (np.searchsorted(ordered, values, "right") - under)


def _judd(fixated: Numbers, every: Numbers) -> float:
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


@kernel
def _share(value: float, low: float, mean: float, count: int) -> float:
    """A pixel's part of the map's total above ``low``. With no total, all have the same."""
    return (value - low) / ((mean - low) * count) if mean > low else 1 / count


@kernel
def _compare(values: Floats, ours: _Spread, truth: Floats, theirs: _Spread) -> tuple[float, ...]:
    """The similarity of the stretched maps, their covariance, and the KL divergence."""
    count, shared, covariance, divergence = len(values), 0.0, 0.0, 0.0
    for at in range(count):
        value, true = np.float64(values[at]), truth[at]
        shared += min(
            _share(value, ours.low, ours.mean, count), _share(true, theirs.low, theirs.mean, count)
        )
        covariance += (value - ours.mean) * (true - theirs.mean)
        p, q = _share(value, 0.0, ours.mean, count), _share(true, 0.0, theirs.mean, count)
        divergence += q * np.log(EPSILON + q / (p + EPSILON))
    return shared, covariance / count, divergence
