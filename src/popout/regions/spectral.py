"""K-way spectral grouping of superpixels into coarser regions (Algorithm 1 of the paper)."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from popout._jit import kernel
from popout._types import Floats, Ints
from popout.graph import Graph, Ranker
from popout.regions.eigenvectors import smallest_vectors

_RESTART = 1e-3
"""c below. From 1e-2 to 1e-3 it moves no score by more than 0.001."""


def spectral_groups(graph: Graph, counts: Sequence[int]) -> list[Ints]:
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
    vectors = smallest_vectors(matrix, max(counts))
    return [_assign(vectors[:count]) for count in counts]


def _assign(vectors: Floats) -> Ints:
    """Seed the groups by pivoted QR (Damle, Minden and Ying, 2019), which needs no random start."""
    lengths = np.sqrt(np.einsum("ij,ij->j", vectors, vectors)).clip(min=1e-20)
    points = np.divide(vectors, lengths, order="C")
    cosines = np.zeros_like(points)
    _seed(points, np.ones(points.shape[1], np.float32), np.empty_like(points), cosines)
    groups = cosines.argmax(axis=0)
    return np.cumsum(np.bincount(groups) > 0, dtype=np.int32)[groups] - 1


@kernel
def _seed(points: Floats, unexplained: Floats, factor: Floats, cosines: Floats) -> None:
    """Each seed is the column least explained by the earlier ones. LAPACK takes thrice as long."""
    count, nodes = points.shape
    for k in range(count):
        seed, cosine, row = 0, cosines[k], factor[k]
        for i in range(nodes):
            seed = i if unexplained[i] > unexplained[seed] else seed
        for j in range(count):
            weight, other = points[j, seed], points[j]
            for i in range(nodes):
                cosine[i] += weight * other[i]
        for i in range(nodes):
            row[i] = cosine[i]
        for j in range(k):
            weight, other = factor[j, seed], factor[j]
            for i in range(nodes):
                row[i] -= weight * other[i]
        scale = np.float32(1) / np.sqrt(max(unexplained[seed], np.float32(1e-6)))
        for i in range(nodes):
            row[i] *= scale
            unexplained[i] -= row[i] * row[i]
