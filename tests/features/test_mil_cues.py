"""Contrast, textons and boundaries, against plain statements of each."""

import numpy as np
import pytest
from scipy.ndimage import correlate
from scipy.signal import hilbert
from scipy.spatial.distance import cdist

from benchmarks.mil import boundary_f, boundary_probability, gradient_magnitude
from popout.detectors.mil import em_dd
from popout.features import boundary, textons
from popout.features.contrast import COLOUR_SPACES, colour_contrast, contrast, scale_contrast
from popout.image.colour import lab_planes
from recipes.mil.cues import learn_cues
from tests.scenes import disc, scene
from workbench.data import bsds


def everywhere(shape):
    return np.indices(shape).reshape(2, -1)


@pytest.mark.parametrize(("shape", "error"), [((5, 8), 1e-5), ((30, 45), 0.02), ((1, 50), 0.05)])
def test_contrast_is_the_weighted_sum_over_all_pixels(shape, error):
    random = np.random.default_rng(0)
    codes, prototypes = random.integers(0, 5, shape), random.normal(size=(5, 3))
    ys, xs = everywhere(shape)
    places, values = np.column_stack([ys, xs]) / shape, prototypes[codes.ravel()]
    weights = np.exp(-cdist(places, places, "sqeuclidean") / 0.4)
    expected = (weights * cdist(values, values)).mean(axis=1)
    np.testing.assert_allclose(contrast(codes, prototypes, ys, xs, 0.4), expected, rtol=error)


@pytest.mark.parametrize("space", COLOUR_SPACES)
def test_a_rare_colour_has_the_most_contrast(space):
    mask = disc(radius=15)
    found = colour_contrast(scene(mask), space, *everywhere(mask.shape), 0.4).reshape(mask.shape)
    assert found[mask].min() > 2 * found[~mask].max()


def test_hue_wraps_around():
    reds = COLOUR_SPACES["hsv"](np.array([[255, 4, 0], [255, 0, 4], [0, 255, 255]], np.uint8))
    assert cdist(reds, reds)[0] == pytest.approx([0, 0.033, 2], abs=0.005)


def test_scale_contrast_peaks_on_a_blob():
    mask = disc(centre=(100, 40), radius=8)
    found = scale_contrast(lab_planes(scene(mask)), *everywhere(mask.shape))
    assert mask.ravel()[found.argmax()]
    assert np.median(found) < 0.1 * found.max()


def test_the_filters_are_a_second_derivative_and_its_hilbert_transform():
    y = np.arange(-2048, 2048) / 16
    even = (y**2 / 0.8**2 - 1) * np.exp(-(y**2) / (2 * 0.8**2))
    envelope = np.exp(-(np.arange(-3, 4) ** 2) / (2 * 1.6**2))
    bank = textons.filter_bank()
    for taps, profile in zip(bank, (even, hilbert(even).imag), strict=False):
        expected = np.outer(profile[2000:2097:16], envelope)
        expected -= expected.mean()
        np.testing.assert_allclose(taps, expected / np.abs(expected).sum(), atol=1e-4)
    np.testing.assert_allclose(bank[6], bank[0].T, atol=1e-6)


def test_each_pixel_takes_the_texton_nearest_to_its_responses():
    light = np.random.default_rng(0).uniform(0, 100, (25, 31)).astype(np.float32)
    prototypes = em_dd().model.cues.textons
    raw = np.array(
        [correlate(light, taps, mode="mirror").ravel() for taps in textons.filter_bank()]
    )
    length = np.linalg.norm(raw, axis=0)
    expected = cdist((raw * np.log1p(length / 2) / length).T, prototypes).argmin(axis=1)
    np.testing.assert_array_equal(textons.texton_map(light, prototypes).ravel(), expected)


def test_the_texture_gradient_is_chi_squared_between_half_discs():
    codes = np.random.default_rng(0).integers(0, 6, (13, 13), np.uint8)
    found = boundary.gradients(np.zeros((3, 13, 13), np.float32), codes, *np.array([[6], [6]]))[0]
    y, x = np.indices(codes.shape) - 6
    ring = (x**2 + y**2 > 0) & (x**2 + y**2 <= 42)
    for turn in range(8):
        side = (np.arctan2(y, x) - turn * np.pi / 8 + 1e-9) % (2 * np.pi) < np.pi
        g, h = (np.bincount(codes[ring & s]) / (ring.sum() / 2) for s in (side, ~side))
        assert found[turn, 3] == pytest.approx(((g - h) ** 2 / (g + h)).sum() / 2, abs=1e-5)
    assert found[:, :3].max() < 1e-6


def test_a_boundary_is_an_outline_rather_than_any_edge():
    rgb = np.zeros((80, 120, 3), np.uint8)
    rgb[:, 60:] = 200, 40, 40
    rgb[:, :60] = np.random.default_rng(0).integers(40, 220, (80, 60, 1))
    found = boundary_probability(rgb).mean(axis=0)
    assert found.argmax() in (59, 60)
    assert max(found[:50].max(), found[70:].max()) < 0.1 < 0.5 < found.max()


def test_the_recipe_learns_that_gradients_mean_boundaries():
    mask = disc()
    outline = disc(radius=30.5) & ~disc(radius=29.5)
    cues = learn_cues([(scene(mask, seed=seed), outline[None]) for seed in range(2)])
    assert cues.textons.shape == (64, 12)
    chances = boundary.probability(np.array([0.0, 1]).repeat(32).reshape(2, 8, 4), cues.boundary)
    assert chances[0] < 0.05 < 0.9 < chances[1]


def test_the_boundary_model_beats_gradient_magnitude(data):
    photos = list(bsds(data, "test"))[::10]
    plain = boundary_f(lambda rgb: gradient_magnitude(rgb, 2), photos)
    assert boundary_f(boundary_probability, photos) > plain + 0.02
