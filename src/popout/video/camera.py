"""A camera operator's path along one axis: still when it can be, and smooth when it moves."""

from __future__ import annotations

import itertools

import numpy as np
from scipy.ndimage import gaussian_filter1d

from popout._types import Array

_EFFORT = 0.08
"""Moving by the box's own length costs as much as losing the whole subject for so many seconds."""
_EASE = 0.2
"""Seconds: the σ of the Gaussian that turns steps into pans."""
_TICK = 1 / 120


def path(costs: Array, looked: Array, times: Array, spacing: float) -> Array:
    """Where the box is at each of ``times`` in one shot, as a fractional index of the places.

    Parameters
    ----------
    costs
        (looks, places): the share of the subject that the box would lose there, or the like.
    looked
        The time of each look.
    spacing
        The distance between places, against the box's length.
    """
    edges = np.r_[looked[0], (looked[1:] + looked[:-1]) / 2, looked[-1]]
    stops = cheapest(costs * np.diff(edges).clip(min=_TICK)[:, None], _EFFORT * spacing)
    if not np.ptp(stops):
        return np.full(len(times), float(stops[0]))
    # On an even clock, for frames come at any rate. A long pause needs no more ticks than a short.
    clock = np.r_[0, np.diff(times).clip(0, 8 * _EASE).cumsum()]
    ticks = np.arange(0, clock[-1] + 2 * _TICK, _TICK)
    steps = np.interp(ticks, np.interp(looked, times, clock), stops)
    reach = round(4 * _EASE / _TICK)
    # Mirrored through its ends, a pan that is under way there keeps its speed.
    eased = gaussian_filter1d(np.pad(steps, reach, "reflect", reflect_type="odd"), _EASE / _TICK)
    return np.interp(clock, ticks, eased[reach:-reach]).clip(0, costs.shape[1] - 1)


def cheapest(costs: Array, toll: float) -> Array:
    """A place for each row, with the least sum of ``costs`` and ``toll`` for each place moved."""
    tolls, totals = toll * np.arange(costs.shape[1]), costs.astype(np.float64)
    for before, row in itertools.pairwise(totals):
        from_left = np.minimum.accumulate(before - tolls) + tolls
        from_right = np.minimum.accumulate((before + tolls)[::-1])[::-1] - tolls
        row += np.minimum(from_left, from_right)
    stops = [int(totals[-1].argmin())]
    for row in totals[-2::-1]:  # A hair more toll, so that a tie stays where it is.
        stops.append(int((row + (1 + 1e-6) * np.abs(tolls - tolls[stops[-1]])).argmin()))
    return np.array(stops[::-1])
