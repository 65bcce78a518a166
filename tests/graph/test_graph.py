import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from popout.graph import Graph, Ranker, edge_set, two_hop


def adjacency(pairs, count):
    matrix = np.zeros((count, count), int)
    matrix[tuple(pairs.T)] = 1
    return matrix | matrix.T


@given(st.integers(1, 150), st.integers(0, 300), st.integers(0, 99))
def test_edges_match_matrix_algebra(count, size, seed):
    pairs = np.random.default_rng(seed).integers(count, size=(size, 2))
    near = adjacency(pairs, count)
    assert np.array_equal(edge_set(pairs, count), np.argwhere(np.triu(near, 1)))
    assert np.array_equal(two_hop(pairs, count), np.argwhere(np.triu(near + near @ near, 1)))


@pytest.mark.parametrize("normalised", [False, True])
@pytest.mark.parametrize("zero_diagonal", [False, True])
@given(st.integers(2, 80), st.sampled_from([3, 80]), st.integers(0, 99))
def test_ranker_matches_the_inverse(normalised, zero_diagonal, count, reach, seed):
    random, nodes = np.random.default_rng(seed), np.arange(count)
    far = np.minimum(nodes + random.integers(1, reach, count), count - 1)
    edges = edge_set(np.r_[np.c_[nodes[:-1], nodes[1:]], np.c_[nodes, far]], count)
    weights = random.uniform(0.01, 1, len(edges)).astype(np.float32)
    w = np.zeros((count, count))
    w[tuple(edges.T)] = weights
    w += w.T
    d = w.sum(axis=1)
    system = (
        np.eye(count) - 0.99 * w / np.sqrt(np.outer(d, d)) if normalised else np.diag(d) - 0.99 * w
    )
    affinity = np.linalg.inv(system)
    if zero_diagonal:
        np.fill_diagonal(affinity, 0)
    queries = random.random((count, 3))
    ranker = Ranker(
        Graph(count, edges, weights), 0.99, normalised=normalised, zero_diagonal=zero_diagonal
    )
    np.testing.assert_allclose(ranker.rank(queries), affinity @ queries, rtol=1e-3)
