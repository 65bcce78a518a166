"""EM-DD: Zhang and Goldman (2001), on the diverse density of Maron and Lozano-Pérez (1997)."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from scipy.optimize import minimize

from popout._options import number
from popout._types import Bools, Floats
from popout.mil.bags import Bags
from popout.mil.base import Learner, balance
from popout.mil.concepts import Bumps, remoteness

_TOLERANCE = 0.01
_M_STEPS = 20


class EMDD(Learner):
    """Finds a point near some instance of every positive bag and far from all negative ones.

    An instance is positive with probability exp(−Σ s²·(x − h)²), for the point h and a scale s
    on each feature. Its score is that probability less one half.

    Parameters
    ----------
    starts
        How many instances of positive bags to search from.
    keep
        How many of the points found to average, the likeliest first.
    penalty
        How strongly the scales are held to their common start, and the point to its own. Raise
        it when there are more features than bags.
    max_iter
        The most rounds of expectation and maximisation from one start.
    random_state
        Chooses the starts.
    """

    _parsers: ClassVar = {
        "starts": number(1, whole=True),
        "keep": number(1, whole=True),
        "penalty": number(0),
        "max_iter": number(1, whole=True),
    }

    def __init__(
        self,
        *,
        starts: int = 10,
        keep: int = 5,
        penalty: float = 0.02,
        max_iter: int = 20,
        random_state: Any = None,
    ) -> None:
        self.starts, self.keep, self.penalty = starts, keep, penalty
        self.max_iter, self.random_state = max_iter, random_state

    def _learn(
        self,
        bags: Bags,
        positive: Bools,
        random: np.random.RandomState,
        *,
        starts: int,
        keep: int,
        **settings: Any,
    ) -> Bumps:
        found = [
            _climb(bags, positive, start, **settings)
            for start in bags.only(positive).draw(starts, random)
        ]
        found.sort(key=lambda result: result[0])
        centres, logs = np.stack([result[1] for result in found[:keep]], axis=1)
        heights = np.full(len(centres), 1 / len(centres))
        return Bumps(centres, np.exp(logs), heights, np.array(-0.5))


def _climb(
    bags: Bags, positive: Bools, start: Floats, penalty: float, max_iter: int
) -> tuple[float, Floats]:
    """The least cost reached from ``start``, with its point and log s² as (2, d)."""
    first = np.concatenate([start, np.full(len(start), -np.log(2 * len(start)))])
    weights, guess, best = balance(positive), first, (np.inf, first)
    for _ in range(max_iter + 1):
        centre, logs = guess.reshape(2, 1, -1)
        nearest = bags.witnesses(-remoteness(bags.instances, centre, np.exp(logs))[:, 0])
        problem = bags.instances[nearest], positive, weights, first, penalty
        cost, before = _cost(guess, *problem)[0], best[0]
        if cost < before:
            best = cost, guess
        if cost > (1 - _TOLERANCE) * before:
            break
        steps = {"maxiter": _M_STEPS}
        guess = minimize(_cost, guess, problem, "L-BFGS-B", jac=True, options=steps).x
    return best[0], best[1].reshape(2, -1)


def _cost(
    guess: Floats, points: Floats, positive: Bools, weights: Floats, first: Floats, penalty: float
) -> tuple[float, Floats]:
    """Equation (2) with one instance standing for each bag, and its gradient."""
    centre, logs = guess.reshape(2, -1)
    sharpness, gaps = np.exp(np.minimum(logs, 30)), points - centre
    squares = gaps * gaps
    far = squares @ sharpness + 1e-9
    miss = -np.expm1(-far)
    slopes = weights * np.where(positive, 1, 1 - 1 / miss)
    drift = guess - first
    cost = weights @ np.where(positive, far, -np.log(miss)) + penalty * drift @ drift
    gradient = np.concatenate([-2 * sharpness * (slopes @ gaps), sharpness * (slopes @ squares)])
    return float(cost), gradient + 2 * penalty * drift
