"""Bags of instances, laid end to end in one array."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from popout._types import Bools, Floats, Ints
from popout.errors import DataError

_Scalar = TypeVar("_Scalar", bound=np.generic)


class Bags:
    """``instances`` (n, d), of which each bag in turn owns as many as ``sizes`` says."""

    def __init__(self, instances: Floats, sizes: Ints) -> None:
        self.instances, self.sizes = instances, sizes
        self.starts = np.cumsum(sizes) - sizes

    @classmethod
    def of(cls, bags: Iterable[ArrayLike]) -> Bags:
        """Check and join a sequence of arrays, each (instances, features)."""
        try:
            arrays = [np.asarray(bag, np.float64) for bag in bags]
        except (TypeError, ValueError):
            raise DataError("bags: expected a sequence of 2-D arrays of numbers") from None
        if not arrays:
            raise DataError("bags: there are none")
        for index, bag in enumerate(arrays):
            if bag.ndim != 2 or not bag.size:
                raise DataError(f"bag {index}: expected (instances, features), got {bag.shape}")
            if bag.shape[1] != arrays[0].shape[1]:
                raise DataError(
                    f"bag {index}: expected {arrays[0].shape[1]} features, got {bag.shape[1]}"
                )
            if not np.isfinite(bag).all():
                raise DataError(f"bag {index}: holds NaN or infinity")
        return cls(np.concatenate(arrays), np.array([len(bag) for bag in arrays]))

    def __len__(self) -> int:
        return len(self.sizes)

    def only(self, chosen: Bools) -> Bags:
        """The bags where the boolean ``chosen`` is true."""
        return Bags(self.instances[self.spread(chosen)], self.sizes[chosen])

    def spread(self, values: NDArray[_Scalar]) -> NDArray[_Scalar]:
        """Give each instance its bag's value."""
        return np.repeat(values, self.sizes, axis=0)

    def split(self, values: NDArray[_Scalar]) -> list[NDArray[_Scalar]]:
        """One array for each bag, from a value for each instance."""
        return np.split(values, self.starts[1:])

    def means(self) -> Floats:
        """The mean instance of each bag."""
        return np.add.reduceat(self.instances, self.starts) / self.sizes[:, None]

    def best(self, scores: Floats) -> Floats:
        """Equation (1): a bag scores as its best instance."""
        return np.maximum.reduceat(scores, self.starts)

    def witnesses(self, scores: Floats) -> Ints:
        """The index of each bag's best instance; of equals, the first."""
        tops = np.flatnonzero(scores == self.spread(self.best(scores)))
        return tops[np.searchsorted(tops, self.starts)]

    def draw(self, count: int, random: np.random.RandomState) -> Floats:
        """Up to ``count`` different instances, with the same chance for every bag."""
        keys = random.exponential(size=len(self.instances)) * self.spread(self.sizes)
        return self.instances[np.argsort(keys)[:count]]
