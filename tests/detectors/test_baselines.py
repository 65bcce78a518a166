import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage.color import rgb2lab

import popout
from popout.detectors.baselines import gbvs, itti
from popout.evaluation import evaluate, load_dataset, score
from tests.scenes import disc, scene

NAMES = ("ft", "lc", "hc", "rc", "sr", "itti", "gbvs")
NOISE = np.random.default_rng(0).integers(0, 256, (12, 16, 3), dtype=np.uint8)


def stretched(values):
    return (values - values.min()) / np.ptp(values)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("noise", [0, 4])
def test_a_small_bright_disc_stands_out(name, noise):
    mask = disc((240, 180), (150, 80), 30 if name == "hc" else 12)  # hc drops the rarest 5%.
    found = popout.saliency(scene(mask, subject=(250, 200, 40), noise=noise), method=name)
    assert score(found, mask)["auc"] > 0.95


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (2, 1), (3, 900), (900, 1), (9, 9)])
def test_any_shape_gives_a_map_and_one_colour_gives_zeros(name, shape):
    rgb = np.random.default_rng(0).integers(0, 256, (*shape, 3), dtype=np.uint8)
    found = popout.saliency(rgb, method=name)
    assert (found.shape, found.dtype) == (shape, np.float32)
    assert 0 <= found.min() <= found.max() <= 1
    assert not popout.saliency(rgb * 0 + 77, method=name).any()


def test_ft_is_the_distance_from_the_mean_colour():
    lab, taps = rgb2lab(NOISE), np.array([1, 4, 6, 4, 1]) / 16
    smooth = ndimage.convolve(lab, np.outer(taps, taps)[..., None], mode="mirror")
    expected = stretched(np.linalg.norm(smooth - lab.mean(axis=(0, 1)), axis=2))
    assert popout.saliency(NOISE, method="ft") == pytest.approx(expected, abs=2e-3)


def test_lc_sums_the_difference_from_every_pixel():
    grey = cv2.cvtColor(NOISE, cv2.COLOR_RGB2GRAY).astype(int)
    expected = stretched(np.abs(grey[..., None] - grey.ravel()).sum(axis=2))
    assert popout.saliency(NOISE, method="lc") == pytest.approx(expected, abs=1e-6)


def test_hc_of_a_few_colours_sums_the_distance_from_every_pixel():
    rgb = NOISE[0, :5][np.random.default_rng(1).integers(0, 5, (12, 16))]
    lab = rgb2lab(rgb)
    expected = stretched(np.linalg.norm(lab[:, :, None] - lab.reshape(-1, 3), axis=3).sum(axis=2))
    assert popout.saliency(rgb, method="hc") == pytest.approx(expected, abs=2e-3)


def test_rc_prefers_the_centre_only_with_its_priors():
    middle, corner = disc(radius=14), disc(centre=(6, 6), radius=19)
    rgb = scene(middle | corner, noise=0)
    found = popout.saliency(rgb, method="rc")
    assert (found[60, 80], found[5, 5]) == (1, 0)
    assert popout.saliency(rgb, method=popout.detector("rc", priors=False))[5, 5] > 0.1


def test_itti_promotes_a_lone_peak_over_many():
    lone, many = np.zeros((2, 20, 20), np.float32)
    many[2::4, 2::4] = 0.9
    lone[10, 10] = many[10, 10] = 1
    assert (itti.promoted(lone).max(), itti.promoted(many).max()) == pytest.approx(
        (1, 0.01), abs=1e-6
    )


@given(st.integers(0, 999))
def test_gbvs_gives_the_equilibria_of_its_markov_chains(seed):
    def equilibrium(weights):
        return np.linalg.matrix_power(weights / weights.sum(axis=1, keepdims=True), 2**14)[0]

    size, cells = (8, 5), np.indices((5, 8)).reshape(2, -1).T
    squares = ((cells[:, None] - cells) ** 2).sum(axis=2)
    values = np.random.default_rng(seed).random((1, 40), np.float32)
    active = equilibrium(np.abs(values - values.T) * np.exp(-squares / (2 * 4.8**2)))
    focused = equilibrium(active * np.exp(-squares / (2 * 1.92**2)))
    found = gbvs.activation(values, size)
    assert found[0] == pytest.approx(active, rel=1e-4)
    assert gbvs.concentrated(found, size)[0] == pytest.approx(focused, rel=1e-4)


def test_quality_on_ecssd_is_near_other_peoples_maps(data):
    published = {"ft": 0.42, "sr": 0.41, "rc": 0.74}
    results = evaluate(load_dataset(data / "ECSSD").subset(200), published.keys(), jobs=1)
    found = {name: method.summary["max_f_of_means"] for name, method in results.methods.items()}
    assert found == pytest.approx(published, abs=0.04)
