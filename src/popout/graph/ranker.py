"""Manifold ranking: f = (D − αW)⁻¹ y, equations (2) to (4) of *Ranking Saliency*."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from types import ModuleType
from typing import NamedTuple

import numpy as np

from popout._jit import kernel
from popout._threads import one_blas_thread
from popout._types import Bools, Floats, Ints
from popout.graph.banded import BandFactor

_MARGIN = 1e-5
"""Added to the diagonal, relative to it, so that rounding cannot make the matrix singular."""
_FEW = 3
"""Up to this many queries are quicker to solve for one at a time."""
_BLOCK = 48


class Graph(NamedTuple):
    """``count`` nodes, int32 (m, 2) edges with the lower node first, and float32 weights."""

    count: int  # type: ignore[assignment]
    edges: Ints
    weights: Floats

    def degrees(self) -> Floats:
        """The sum of the weights at each node; tiny rather than 0 at a node without edges."""
        sums = np.full(self.count, 1e-12)
        _add_weights(self.edges, self.weights, sums)
        return sums.astype(np.float32)

    def matrix(self, diagonal: Floats, alpha: float) -> Floats:
        """The lower triangle of diag(``diagonal``) − αW, laid out for LAPACK."""
        cells = np.diag(diagonal.astype(np.float32))
        _set_weights(self.edges, -alpha * self.weights, cells)
        return cells.T


@kernel
def _add_weights(edges: Ints, weights: Floats, sums: Floats) -> None:
    for k in range(len(edges)):
        sums[edges[k, 0]] += weights[k]
        sums[edges[k, 1]] += weights[k]


@kernel
def _set_weights(edges: Ints, weights: Floats, cells: Floats) -> None:
    for k in range(len(edges)):
        cells[edges[k, 0], edges[k, 1]] = weights[k]


class Ranker:
    """Factors a graph once, then ranks its nodes against any number of queries.

    Parameters
    ----------
    alpha
        How much smoothness counts against fitting the queries, in 0..1.
    anchors
        Added to the diagonal: how firmly each node holds to its query, when α is 1.
    normalised
        Use the normalised Laplacian of equation (2) instead of equation (3).
    zero_diagonal
        Leave out each node's relevance to itself (section 3.2).
    first_query
        The nodes before this one are never queries, which spares working out their own relevance.
    """

    def __init__(
        self,
        graph: Graph,
        alpha: float,
        *,
        anchors: Floats | float = 0.0,
        normalised: bool = False,
        zero_diagonal: bool = False,
        first_query: int = 0,
    ) -> None:
        degrees = graph.degrees()
        diagonal = np.maximum(degrees + anchors, degrees * (alpha + _MARGIN), dtype=np.float32)
        # (I − αS)⁻¹ is D^½ (D − αW)⁻¹ D^½, so one factor serves both forms.
        self._scale = np.sqrt(degrees)[:, None] if normalised else np.float32(1)
        self._own = np.zeros((graph.count, 1), np.float32)
        band = int((graph.edges[:, 1] - graph.edges[:, 0]).max(initial=0)) + 1
        self._factor: BandFactor | _DenseFactor
        if 2 * band < graph.count and not zero_diagonal:
            self._factor = BandFactor(diagonal, graph.edges, -alpha * graph.weights)
            return
        self._factor = _DenseFactor(graph.matrix(diagonal, alpha))
        if zero_diagonal:
            self._own[first_query:, 0] = self._factor.inverse_diagonal(first_query)

    def rank(self, queries: Floats | Bools) -> Floats:
        """Return A y for ``queries`` shaped (n,), or for each column of (n, k)."""
        y = self._scale * queries.reshape(len(queries), -1).astype(np.float32)
        scores = self._factor.solve(y) - self._own * y
        return (self._scale * scores).reshape(queries.shape)


class _DenseFactor:
    """Cholesky's factor of a matrix whose lower triangle is given, and is overwritten."""

    def __init__(self, matrix: Floats) -> None:
        with _linalg() as linalg:
            self._lower = linalg.lapack.spotrf(matrix, 1, 0, 1)[0]

    def solve(self, y: Floats) -> Floats:
        with _linalg() as linalg:
            if y.shape[1] > _FEW:
                return linalg.lapack.spotrs(self._lower, y, 1)[0]
            solve = functools.partial(linalg.blas.strsv, self._lower, lower=1)
            return np.array([solve(solve(column), trans=1) for column in y.T]).T

    def inverse_diagonal(self, first: int) -> Floats:
        """The diagonal of the matrix's inverse, from this row on."""
        lower = self._lower[first:, first:]
        inverse = np.zeros(lower.shape, np.float32)
        with _linalg() as linalg:  # As products of blocks, it is twice as fast as in one call.
            for top in range(0, len(lower), _BLOCK):
                rows = slice(top, top + _BLOCK)
                own = inverse[rows, rows] = linalg.lapack.strtri(lower[rows, rows], 1)[0]
                np.matmul(-own, lower[rows, :top] @ inverse[:top, :top], out=inverse[rows, :top])
        return np.einsum("ij,ij->j", inverse, inverse)


@contextlib.contextmanager
def _linalg() -> Iterator[ModuleType]:
    """SciPy's, on one thread. It is slow to import, and narrow bands do without."""
    from scipy import linalg

    with one_blas_thread:
        yield linalg
