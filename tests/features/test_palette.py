import numpy as np
import pytest

from popout.features.palette import palette, region_histograms
from popout.regions import Regions


def test_rare_colours_join_the_nearest_common_one():
    rgb = np.array([[[200, 0, 0]] * 60 + [[0, 0, 200]] * 37 + [[0, 40, 150]] * 3], np.uint8)
    found = palette(rgb)
    assert found.indices[0].tolist() == [0] * 60 + [1] * 40
    assert found.shares == pytest.approx([0.6, 0.4])
    assert len(palette(rgb, coverage=1).shares) == 3


def test_smoothing_is_equation_7_of_the_paper():
    greys = np.arange(10, 256, 22, dtype=np.uint8)
    found = palette(np.dstack([greys] * 3), coverage=1)
    values, near = np.arange(12.0) ** 2, found.distances[0, :3]
    expected = ((near.sum() - near) * values[:3]).sum() / (2 * near.sum())
    assert found.smoothed(values)[0] == pytest.approx(expected)


def test_histograms_are_shares_of_each_region():
    regions = Regions(np.array([[0, 0, 0, 0, 1]], np.int32), 2)
    found = region_histograms(regions, np.array([[2, 2, 2, 0, 1]]), 3)
    assert found.tolist() == [[0.25, 0, 0.75], [0, 1, 0]]
