"""Manifold ranking: f = (D − αW)⁻¹ y, equations (2) to (4) of *Ranking Saliency*."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from popout._jit import lean_kernel
from popout._types import Bools, Floats, Ints

_MARGIN = 1e-5
"""Added to the diagonal, relative to it, so that rounding cannot make the matrix singular."""


class Graph(NamedTuple):
    """``count`` nodes, int32 (m, 2) edges with the lower node first, and float32 weights."""

    count: int  # type: ignore[assignment]
    edges: Ints
    weights: Floats

    def degrees(self) -> Floats:
        """The sum of the weights at each node; tiny rather than 0 at a node without edges."""
        degrees = np.full(self.count, 1e-12, np.float32)
        _add_degrees(self.edges, self.weights, degrees)
        return degrees

    def matrix(self, diagonal: Floats, alpha: float, band: int | None = None) -> Floats:
        """diag(``diagonal``) − αW for LAPACK: its lower triangle, or ``band`` diagonals of it."""
        rows = np.zeros((self.count, band or self.count), np.float32)
        _fill(self.edges, self.weights, diagonal, np.float32(alpha), band is not None, rows)
        return rows.T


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
        if 2 * band < graph.count and not zero_diagonal:
            self._solve = lapack.spbtrs
            self._factor = lapack.spbtrf(graph.matrix(diagonal, alpha, band), 1, overwrite_ab=1)[0]
        else:
            self._solve = lapack.spotrs
            self._factor = lapack.spotrf(graph.matrix(diagonal, alpha), 1, 0, 1)[0]
        if zero_diagonal:
            inverse = lapack.strtri(
                self._factor[first_query:, first_query:].copy("F"), 1, overwrite_c=1
            )[0]
            self._own[first_query:, 0] = np.einsum("ij,ij->j", inverse, inverse)

    def rank(self, queries: Floats | Bools) -> Floats:
        """Return A y for ``queries`` shaped (n,), or for each column of (n, k)."""
        y = self._scale * queries.reshape(len(queries), -1).astype(np.float32)
        scores = self._solve(self._factor, y, 1)[0] - self._own * y
        return (self._scale * scores).reshape(queries.shape)


@lean_kernel
def _add_degrees(edges: Ints, weights: Floats, degrees: Floats) -> None:
    for k in range(len(edges)):
        degrees[edges[k, 0]] += weights[k]
        degrees[edges[k, 1]] += weights[k]


@lean_kernel
def _fill(
    edges: Ints, weights: Floats, diagonal: Floats, alpha: np.float32, banded: bool, rows: Floats
) -> None:
    for i in range(len(rows)):
        rows[i, 0 if banded else i] = diagonal[i]
    for k in range(len(edges)):
        i, j = edges[k, 0], edges[k, 1]
        rows[i, j - i if banded else j] = -alpha * weights[k]
