import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.measure import label

from popout.image.colour import lab_planes
from popout.image.read import read
from popout.regions import mean_shift
from popout.regions.meanshift import modes
from tests.scenes import disc, iou, scene


def plain_mode(colours, y, x, spatial, colour):
    """Move a flat window to the mean of what it holds, on whole pixels, until it rests."""
    ys, xs = np.indices(colours.shape[:2])
    value = colours[y, x]
    for _ in range(50):
        held = np.hypot(ys - y, xs - x) <= spatial
        held &= np.linalg.norm(colours - value, axis=2) <= colour
        before, shift = (y, x), colours[held].mean(axis=0) - value
        y, x, value = int(ys[held].mean() + 0.501), int(xs[held].mean() + 0.501), value + shift
        if (y, x) == before and shift @ shift < 0.001 * colour**2:
            break
    return value


@pytest.mark.parametrize("shape", [(14, 22), (22, 14)])
def test_the_filter_is_the_joint_mean_shift(samples, shape):
    lab = lab_planes(read(samples / "coffee.jpg").pixels()[::12, ::12][: shape[0], : shape[1]])
    colours = lab.transpose(1, 2, 0).astype(float)
    expected = [plain_mode(colours, y, x, 3.5, 10.5) for y, x in np.ndindex(shape)]
    np.testing.assert_allclose(modes(lab, 3.5, 10.5).reshape(-1, 3), expected, atol=0.01)


def test_a_noisy_disc_is_one_region_and_a_speck_is_absorbed():
    mask = disc()
    regions = mean_shift(lab_planes(scene(mask | disc(centre=(12, 12), radius=3))), 7, 10.5, 60)
    assert regions.count == 2
    assert iou(regions.labels == 1, mask) > 0.99


@given(
    st.integers(0, 999), st.integers(1, 24), st.integers(1, 24), st.integers(1, 60), st.floats(1, 6)
)
def test_regions_are_connected_numbered_in_order_and_big_enough(seed, height, width, least, reach):
    rgb = np.random.default_rng(seed).integers(0, 4, (height, width, 3), np.uint8) * np.uint8(60)
    regions = mean_shift(lab_planes(rgb), reach, 20, least)
    np.testing.assert_array_equal(regions.labels + 1, label(regions.labels + 1, connectivity=1))
    assert regions.count == regions.labels.max() + 1
    assert regions.areas.min() >= min(least, height * width)
