"""K-way spectral grouping of superpixels into coarser regions (Algorithm 1 of the paper)."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.linalg import lapack

from popout._types import Array
from popout.graph import Graph, Ranker

_RESTART = 1e-3
"""c below. From 1e-2 to 1e-3 it moves no score by more than 0.001."""


def spectral_groups(graph: Graph, counts: Sequence[int]) -> list[Array]:
    """For each of ``counts``, return every node's group, numbered from 0 without gaps.

    This is the normalised cut of Kim, Lee and Lee (2013) on the full affinity
    B = (D − (1 − c)W)⁻¹. Its vectors are the smallest of D_B^½ (D − (1 − c)W) D_B^½, so B itself
    is never formed, and one decomposition serves every count.
    """
    if not counts:
        return []
    scale = np.sqrt(Ranker(graph, 1 - _RESTART).rank(np.ones(graph.count)))
    matrix = graph.matrix(graph.degrees(), 1 - _RESTART)
    matrix *= scale
    matrix *= scale[:, None]
    vectors = _smallest_vectors(matrix, max(counts))
    return [_assign(vectors[:count]) for count in counts]


def _smallest_vectors(matrix: Array, count: int) -> Array:
    """The first eigenvectors as rows: LAPACK's ``syevd``, but transforming only those back."""
    space = 64 * (len(matrix) + 65)
    reflectors, diagonal, beside, scales, _ = lapack.ssytrd(matrix, 1, space, overwrite_a=1)
    vectors = lapack.sstevd(diagonal, beside)[1][:, :count]
    vectors[1:] = lapack.sormqr("L", "N", reflectors[1:, :-1], scales, vectors[1:], space)[0]
    return vectors.T


def _assign(vectors: Array) -> Array:
    """Seed the groups by pivoted QR (Damle, Minden and Ying, 2019), which needs no random start."""
    points = vectors / np.maximum(np.linalg.norm(vectors, axis=0), 1e-20)
    pivots = lapack.sgeqp3(points)[1][: len(points)] - 1
    seeds = points[:, pivots]
    return np.unique((seeds.T @ points).argmax(axis=0), return_inverse=True)[1].astype(np.int32)
