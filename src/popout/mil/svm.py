"""The two support vector machines of Andrews, Tsochantaridis and Hofmann (2002).

Both alternate between guessing what the positive bags hide and fitting a machine to the guess.
The machine is fitted in the primal, with the squared hinge, so each round starts from the last
and costs time in proportion to the instances. The RBF kernel enters by Nyström's approximation.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import minimize

from popout._options import Parser, choice, number
from popout._types import Bools, Floats, Ints
from popout.mil.bags import Bags
from popout.mil.base import Learner, balance
from popout.mil.concepts import Bumps, Plane, Shape, chunks, remoteness

_SOLVER = {"maxiter": 100, "ftol": 1e-6}
_TOTAL_COST = 1000
_FLAT = 1e-3
_SETTLED = 0.002
"""The rounds end once no more than this share of the guesses changes."""


def _optional(parse: Parser) -> Parser:
    return lambda value: value if value is None else parse(value)


class _Machine(Learner):
    _parsers: ClassVar = {
        "kernel": choice("rbf", "linear"),
        "C": _optional(number(0, ends=False)),
        "gamma": number(0, ends=False),
        "landmarks": _optional(number(1, whole=True)),
        "max_iter": number(1, whole=True),
    }

    def __init__(
        self,
        *,
        kernel: str = "rbf",
        C: float | None = None,
        gamma: float = 0.75,
        landmarks: int | None = None,
        max_iter: int = 3,
        random_state: Any = None,
    ) -> None:
        self.kernel, self.C, self.gamma, self.landmarks = kernel, C, gamma, landmarks
        self.max_iter, self.random_state = max_iter, random_state

    def _learn(
        self,
        bags: Bags,
        positive: Bools,
        random: np.random.RandomState,
        *,
        kernel: str,
        C: float | None,
        gamma: float,
        landmarks: int | None,
        max_iter: int,
    ) -> Shape:
        varying = max(1, int(np.count_nonzero(np.ptp(bags.instances, axis=0))))
        if kernel == "linear":
            unit = varying**-0.5  # As under the RBF kernel, an instance has a length near 1.
            rows = (unit * bags.instances).astype(np.float32)
        else:
            centres = bags.draw(landmarks or min(16 * varying, 512), random)
            sharpness = np.full(centres.shape, gamma / varying)
            rows, basis = _nystrom(bags.instances, centres, sharpness)
        costs = (C or _TOTAL_COST / len(bags)) * balance(positive)
        plane = self._alternate(Bags(rows, bags.sizes), positive, costs, max_iter)
        if kernel == "linear":
            return Plane(unit * plane.weights, plane.offset)
        return Bumps(centres, sharpness, basis @ plane.weights, plane.offset)

    def _alternate(self, bags: Bags, positive: Bools, costs: Floats, rounds: int) -> Plane:
        raise NotImplementedError


class BagSVM(_Machine):
    """MI-SVM: the widest margin between bags, each represented by its best instance.

    Parameters
    ----------
    kernel
        ``"rbf"`` or ``"linear"``.
    C
        The cost of a bag inside the margin; by default 1000 over the number of bags. Lower it
        for noisy labels.
    gamma
        The RBF kernel is exp(−gamma · the mean squared difference of standardised features).
    landmarks
        The instances on which the RBF kernel is approximated; by default 16 for each feature,
        up to 512. With as many as there are instances it is exact.
    max_iter
        The most rounds of guessing and fitting. Where the classes overlap, many rounds let
        :class:`InstSVM` give up all but the clearest instances of the positive bags.
    random_state
        Chooses the landmarks.
    """

    def _alternate(self, bags: Bags, positive: Bools, costs: Floats, rounds: int) -> Plane:
        wanted, others = bags.only(positive), bags.only(~positive)
        count, plane = len(wanted), _level(bags)
        sizes = np.concatenate([np.ones(count, int), others.sizes])
        rivals = Bags(np.concatenate([wanted.means(), others.instances], dtype=np.float32), sizes)
        signs = np.repeat([1, -1], [count, len(others)])
        costs, chosen = np.concatenate([costs[positive], costs[~positive]]), np.full(count, -1)
        for _ in range(rounds):
            plane = _widest_margin(rivals.instances, signs, costs, plane, rivals.witnesses)
            if np.ptp(plane.scores(rivals.instances)) < _FLAT:
                # Large negative bags can surround the positive means, and then no plane beats a
                # flat one, which tells no witness from another. Compare means with means instead.
                means = np.concatenate([wanted.means(), others.means()], dtype=np.float32)
                plane = _widest_margin(means, signs, costs, plane)
            chosen, before = wanted.witnesses(plane.scores(wanted.instances)), chosen
            if np.mean(chosen != before) <= _SETTLED:
                break
            rivals.instances[:count] = wanted.instances[chosen]
        return plane


class InstSVM(_Machine):
    """mi-SVM: the widest margin between instances, over their possible labels.

    The parameters are those of :class:`BagSVM`. A bag's cost is shared among its instances.
    """

    def _alternate(self, bags: Bags, positive: Bools, costs: Floats, rounds: int) -> Plane:
        free = labels = bags.spread(positive)
        costs, plane = bags.spread(costs / bags.sizes), _level(bags)
        for _ in range(rounds):
            plane = _widest_margin(bags.instances, np.where(labels, 1, -1), costs, plane)
            scores = plane.scores(bags.instances)
            labels, before = free & (scores > 0), labels
            labels[bags.witnesses(scores)[positive]] = True
            if np.mean(labels != before) <= _SETTLED:
                break
        return plane


def _level(bags: Bags) -> Plane:
    return Plane(np.zeros(bags.instances.shape[1]), np.array(0.0))


def _nystrom(points: Floats, centres: Floats, sharpness: Floats) -> tuple[Floats, Floats]:
    """float32 rows whose dot products approximate the kernel, and the basis that made them."""
    values, vectors = eigh(np.exp(-remoteness(centres, centres, sharpness)))
    sound = values > 1e-7 * values[-1]
    basis = vectors[:, sound] / np.sqrt(values[sound])
    rows = np.empty((len(points), basis.shape[1]), np.float32)
    for part, out in zip(chunks(points), chunks(rows), strict=True):
        out[:] = np.exp(-remoteness(part, centres, sharpness)) @ basis
    return rows, basis


def _widest_margin(
    rows: Floats,
    signs: Ints,
    costs: Floats,
    start: Plane,
    pick: Callable[[Floats], Any] = lambda _: slice(None),
) -> Plane:
    """Minimise ½‖w‖² + Σ cost · max(0, 1 − sign · score)² over the rows picked by their scores."""

    def objective(guess: Floats) -> tuple[float, Floats]:
        weights = guess[:-1]
        scores = rows @ weights.astype(np.float32)
        picked = pick(scores)
        slack = np.maximum(1 - signs * (scores[picked] + guess[-1]), 0)
        slopes = -2 * costs * signs * slack
        gradient = np.append(weights + slopes.astype(np.float32) @ rows[picked], slopes.sum())
        return weights @ weights / 2 + costs @ (slack * slack), gradient

    found = minimize(objective, np.append(*start), method="L-BFGS-B", jac=True, options=_SOLVER).x
    return Plane(found[:-1].astype(np.float32), np.array(found[-1]))
