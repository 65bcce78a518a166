"""The first eigenvectors of a symmetric matrix.

LAPACK reduces it to three diagonals. Its own solvers for those take one eigenvalue at a time, and
four times as long as these loops, which take them all at once.
"""

from __future__ import annotations

import numpy as np
from scipy.linalg import blas, lapack

from popout._jit import kernel
from popout._types import Floats

_PANEL = 12
"""Columns reduced at once. LAPACK's usual 32 suit larger matrices."""
_HALVINGS = 30
_ASIDE = 1e-8
"""A shift lies this far from its eigenvalue, against the largest, so equal ones grow equally."""
_TINY = 1e-30


def smallest_vectors(matrix: Floats, count: int) -> Floats:
    """Orthonormal rows, in order. It overwrites ``matrix``, a lower triangle."""
    size = len(matrix)
    reflectors, diagonal, beside, scales, _ = lapack.ssytrd(matrix, 1, _PANEL * size, overwrite_a=1)
    bound = float(np.abs(diagonal).max() + 2 * np.abs(beside).max()) + _TINY
    diagonal, beside = (np.divide(v, bound, dtype=float) for v in (diagonal, np.r_[0, beside]))
    shifts, found = np.zeros(count), np.random.default_rng(0).random((size, count)) - 0.5
    _bisect(diagonal, beside, shifts, np.ones(count), np.empty(count))
    _inverse_iteration(diagonal, beside, shifts - _ASIDE, np.ones((size, count)), found)
    # Those of equal eigenvalues are not yet at right angles.
    vectors = blas.dtrsm(1, lapack.dpotrf(found.T @ found, 1)[0], found.T, lower=1).T.astype("f4")
    space = 64 * (size + 65)
    vectors[1:] = lapack.sormqr("L", "N", reflectors[1:, :-1], scales, vectors[1:], space)[0]
    return vectors.T


@kernel
def _bisect(
    diagonal: Floats, beside: Floats, values: Floats, pivots: Floats, under: Floats
) -> None:
    """Move ``values`` from 0 to the eigenvalues, which lie within ±1, by Sturm's count."""
    for halving in range(1, _HALVINGS + 1):
        for k in range(len(values)):
            under[k] = 0
        for i in range(len(diagonal)):
            own, link = diagonal[i], beside[i] * beside[i]
            for k in range(len(values)):
                pivot = own - values[k] - link / pivots[k]
                pivots[k] = pivot if abs(pivot) > _TINY else _TINY
                under[k] += pivot < -_TINY
        for k in range(len(values)):
            values[k] += (-1 if under[k] > k else 1) * 0.5**halving


@kernel
def _inverse_iteration(
    diagonal: Floats, beside: Floats, shifts: Floats, inverses: Floats, vectors: Floats
) -> None:
    """Multiply each column twice by (T − its shift)⁻¹. ``inverses`` get those of the pivots."""
    size, count = vectors.shape
    for i in range(size):
        for k in range(count):
            pivot = diagonal[i] - shifts[k] - beside[i] * beside[i] * inverses[i - 1, k]
            inverses[i, k] = 1 / (pivot if abs(pivot) > _TINY else _TINY)
    for _ in range(2):
        for i in range(size):
            for k in range(count):
                vectors[i, k] = (vectors[i, k] - beside[i] * vectors[i - 1, k]) * inverses[i, k]
        for i in range(size - 2, -1, -1):
            for k in range(count):
                vectors[i, k] -= beside[i + 1] * inverses[i, k] * vectors[i + 1, k]
