import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from popout.regions.felzenszwalb import felzenszwalb


def plainly(lab, scale, min_area):
    height, width = lab.shape[1:]
    edges = [
        (int(np.linalg.norm(lab[:, y, x] - lab[:, y + v, x + u]) * 64) / 64, (y, x), (y + v, x + u))
        for y in range(height)
        for v, u in ((0, 1), (1, 0), (1, 1), (1, -1))
        for x in range(width)
        if y + v < height and 0 <= x + u < width
    ]
    edges.sort(key=lambda edge: edge[0])
    labels, inner = np.arange(height * width).reshape(height, width), np.zeros(height * width)
    for tidying in (False, True):
        for length, *ends in edges:
            i, j = (labels[end] for end in ends)
            areas = np.array([(labels == i).sum(), (labels == j).sum()])
            joins = (
                min(areas) < min_area if tidying else length <= min(inner[[i, j]] + scale / areas)
            )
            if i != j and joins:
                labels[labels == j], inner[i] = i, length
    return labels


@given(st.integers(1, 10), st.integers(1, 12), st.integers(0, 8), st.integers(0, 99))
def test_it_is_the_papers_algorithm(height, width, min_area, seed):
    lab = np.random.default_rng(seed).integers(0, 30, (3, height, width)).astype(np.float32)
    found, expected = felzenszwalb(lab, 20.001, 0.01, min_area), plainly(lab, 20.001, min_area)
    pairs = set(zip(found.labels.flat, expected.flat, strict=True))
    assert len(pairs) == found.count == len(np.unique(expected))
    for label in range(found.count):
        assert ndimage.label(found.labels == label, np.ones((3, 3)))[1] == 1
