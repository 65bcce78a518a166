import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from popout.graph import solve_by_blocks


@given(st.integers(1, 150), st.integers(0, 80), st.sampled_from([0.05, 1]), st.integers(0, 99))
def test_it_solves_as_a_dense_solver_does(count, band, density, seed):
    random = np.random.default_rng(seed)
    links = random.random((count, count)) * (random.random((count, count)) < density)
    upper = np.tril(np.triu(links, 1), band)
    diagonal, y = 0.1 + (upper + upper.T).sum(axis=1), random.random(count)
    found = solve_by_blocks(diagonal, np.argwhere(upper), upper[upper != 0], y)
    np.testing.assert_allclose(found, np.linalg.solve(np.diag(diagonal) - upper - upper.T, y))
