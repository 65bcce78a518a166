"""Iterated discrimination: Dietterich, Lathrop and Lozano-Pérez (1997)."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from scipy.special import ndtr, ndtri

from popout._options import number
from popout._types import Bools, Floats, Ints
from popout.mil.bags import Bags
from popout.mil.base import Learner, balance
from popout.mil.concepts import Rectangles

_SHARE = number(0, 1, ends=False)
_ONE_BY_ONE = 128
"""With more bags than this still to cover, the rectangle takes in several at a step."""
_BACKFITS = 5
_THINNEST = 1e-3
_STRAY = 0.15
"""A rectangle has no vote if its error on the bags is this far above the best one's."""


class APR(Learner):
    """Finds an axis-parallel rectangle that holds an instance of every positive bag.

    It grows a small rectangle from a seed, keeps the features that shut out the negative
    instances, and repeats on those. Last, it widens each side by a density estimate.

    Parameters
    ----------
    starts
        How many seeds to grow a rectangle from. An instance is positive inside most of them.
    margin
        How far outside, as a share of its range, a feature clearly shuts out an instance.
    tau
        Sets the density's kernel: centred in a side, this share of it lies inside. Lower it
        for a wider rectangle.
    epsilon
        The share of the density left outside each widened side.
    random_state
        Chooses the seeds after the first, which is the paper's.
    """

    _parsers: ClassVar = {
        "starts": number(1, whole=True),
        "margin": number(0),
        "tau": _SHARE,
        "epsilon": _SHARE,
    }

    def __init__(
        self,
        *,
        starts: int = 9,
        margin: float = 0.2,
        tau: float = 0.99,
        epsilon: float = 0.01,
        random_state: Any = None,
    ) -> None:
        self.starts, self.margin, self.tau, self.epsilon = starts, margin, tau, epsilon
        self.random_state = random_state

    def _learn(
        self,
        bags: Bags,
        positive: Bools,
        random: np.random.RandomState,
        *,
        starts: int,
        margin: float,
        **tails: Any,
    ) -> Rectangles:
        # Sides are compared as shares of each feature's range, which suits a rectangle better.
        spans = np.maximum(np.ptp(bags.instances, axis=0), 1)
        bags = Bags(bags.instances / spans, bags.sizes)
        wanted, negatives = bags.only(positive), bags.only(~positive).instances
        seeds = np.vstack([_minimax_seed(wanted), wanted.draw(starts - 1, random)])
        found = Rectangles(np.zeros(seeds.shape), np.zeros(seeds.shape))
        for seed, centre, tightness in zip(seeds, *found, strict=True):
            kept = np.arange(len(seed))
            while True:
                points = _grow(Bags(wanted.instances[:, kept], wanted.sizes), seed[kept])
                useful = _discriminating(_outside(negatives[:, kept], *_bounds(points)), margin)
                if len(useful) in (0, len(kept)):
                    break
                kept = kept[useful]
            low, high = _widened(points, **tails)
            centre[kept], tightness[kept] = (low + high) / 2, 2 / (high - low)
        alone = (Rectangles(c[None], t[None]) for c, t in zip(*found, strict=True))
        wrong = [(bags.best(one.scores(bags.instances)) > 0) != positive for one in alone]
        errors = wrong @ balance(positive) / len(bags)
        voters = errors <= errors.min() + _STRAY
        return Rectangles(found.centres[voters] * spans, found.tightness[voters] / spans)


def _minimax_seed(bags: Bags) -> Floats:
    """The instance nearest to the bounds that, feature by feature, every bag reaches."""
    ends = [bags.best(bags.instances).min(axis=0), -bags.best(-bags.instances).min(axis=0)]
    return bags.instances[_outside(bags.instances, *_bounds(np.array(ends))).sum(axis=1).argmin()]


def _bounds(points: Floats) -> tuple[Floats, Floats]:
    return points.min(axis=0), points.max(axis=0)


def _outside(points: Floats, low: Floats, high: Floats) -> Floats:
    """How far each point lies beyond the bounds on each feature."""
    return np.abs(points - np.clip(points, low, high))


def _grow(bags: Bags, seed: Floats) -> Floats:
    """One instance of each bag, chosen greedily to keep the sum of the rectangle's sides small."""
    low = high = seed
    points, waiting, rest = np.empty((len(bags), len(seed))), np.arange(len(bags)), bags
    while len(waiting):
        growth = _outside(rest.instances, low, high).sum(axis=1)
        nearest = rest.witnesses(-growth)
        step = 1 if len(waiting) <= _ONE_BY_ONE else len(waiting) // 8
        taken = growth[nearest] <= np.partition(growth[nearest], step - 1)[step - 1]
        added = points[waiting[taken]] = rest.instances[nearest[taken]]
        low, high = _bounds(np.vstack([low, high, added]))
        waiting, rest = waiting[~taken], rest.only(~taken)
    return _backfit(bags, points) if len(bags) > 1 else points


def _backfit(bags: Bags, points: Floats) -> Floats:
    """Let each bag that holds a side out choose again, given all the others."""
    members = bags.split(bags.instances)
    for _ in range(_BACKFITS):
        before = points.copy()
        for bag in np.union1d(points.argmin(axis=0), points.argmax(axis=0)):
            growth = _outside(members[bag], *_bounds(np.delete(points, bag, axis=0))).sum(axis=1)
            points[bag] = members[bag][growth.argmin()]
        if np.array_equal(points, before):
            break
    return points


def _discriminating(outside: Floats, margin: float) -> Ints:
    """Features that between them shut out every negative instance that any feature does."""
    shuts = (outside > 0) & (outside >= np.minimum(margin, outside.max(axis=1, keepdims=True)))
    chosen = []
    while shuts.any():
        chosen.append(shuts.sum(axis=0).argmax())
        shuts = shuts[~shuts[:, chosen[-1]]]
    return np.sort(np.array(chosen, np.intp))


def _widened(points: Floats, tau: float, epsilon: float) -> tuple[Floats, Floats]:
    """The bounds that leave ``epsilon`` of a Gaussian density estimate outside, by bisection."""
    low, high = _bounds(points)
    sigma = np.maximum(high - low, _THINNEST) / 2 / ndtri((1 + tau) / 2)
    shares = np.array([[epsilon / 2], [1 - epsilon / 2]])
    under, over = low + sigma * ndtri(shares), high + sigma * ndtri(shares)
    for _ in range(20):
        middle = (under + over) / 2
        short = ndtr((middle[:, None] - points) / sigma).mean(axis=1) < shares
        under, over = np.where(short, middle, under), np.where(short, over, middle)
    return under[0], over[1]
