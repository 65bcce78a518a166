import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from popout.regions.eigenvectors import smallest_vectors


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.integers(2, 40), st.integers(1, 5), st.floats(0, 1), st.floats(0, 1), st.booleans())
def test_they_have_the_eigenvalues_that_numpy_finds(size, copies, density, share, whole):
    """Copies of one block give equal eigenvalues, and whole numbers give pivots of exactly 0."""
    random = np.random.default_rng(size)
    block = random.normal(size=(size, size)) * (random.random((size, size)) < density)
    block = np.rint(block + block.T) if whole else block + block.T
    matrix = np.kron(np.eye(copies), block).astype(np.float32)
    count = max(1, round(share * len(matrix)))
    found = smallest_vectors(np.asfortranarray(np.tril(matrix)), count)
    np.testing.assert_allclose(found @ found.T, np.eye(count), atol=1e-4)
    values = np.linalg.eigvalsh(matrix)[:count, None]
    np.testing.assert_allclose(found @ matrix, values * found, atol=1e-3)
