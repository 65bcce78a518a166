import numpy as np
import pytest

import popout
from popout.evaluation import score
from popout.features.drfi import contrast_and_background
from popout.features.nodes import DESCRIPTORS
from popout.features.patterns import binary_patterns, gradient_histograms
from popout.image.colour import lab_planes
from popout.regions import Regions
from tests.scenes import disc, scene


def test_lbp_counts_the_uniform_patterns():
    grey = np.random.default_rng(0).integers(0, 256, (9, 11), dtype=np.uint8)
    padded, ring = np.pad(grey, 1, mode="edge"), [0, 1, 2, 5, 8, 7, 6, 3]
    uniform = [c for c in range(256) if f"{c:08b}{c >> 7}".count("01") <= 1]
    expected = np.zeros(59)
    for y, x in np.ndindex(grey.shape):
        code = (padded[y : y + 3, x : x + 3].ravel()[ring] >= grey[y, x]) @ 2 ** np.arange(8)
        expected[uniform.index(code) if code in uniform else 58] += 1 / grey.size
    found = binary_patterns(np.dstack([grey] * 3), Regions(np.zeros(grey.shape, np.int32), 1))
    assert found[0] == pytest.approx(expected)


@pytest.mark.parametrize(("degrees", "peak"), [(0, 0), (40, 2), (220, 2), (-20, 8)])
def test_hog_peaks_at_the_gradients_direction(degrees, peak):
    y, x = np.indices((60, 60), np.float32)
    ramp = x * float(np.cos(np.radians(degrees))) + y * float(np.sin(np.radians(degrees)))
    assert gradient_histograms(ramp, Regions(np.zeros((60, 60), np.int32), 1))[0, peak] > 0.99


def test_drfi_tells_contrast_with_neighbours_from_contrast_with_the_border():
    labels = np.add.outer(np.arange(140) // 20 * 7, np.arange(140) // 20).astype(np.int32)
    block = np.zeros((140, 140), bool)
    block[40:100, 40:100] = True
    rgb = scene(block, noise=0)
    found = contrast_and_background(rgb, lab_planes(rgb), Regions(labels, 49))
    core, rim, corner = found[[24, 17, 0]]
    assert found.shape == (49, 46)
    assert core[:6].max() < 0.01 < rim[:6].min()
    assert corner[23:29].max() < 0.01 < core[23:29].min()


@pytest.mark.parametrize("names", ["lbp", "hog", "lbp,hog"])
def test_ranking_finds_a_striped_disc_of_the_grounds_own_colour(names):
    mask, (y, x) = disc((240, 180)), np.indices((180, 240))
    rgb = scene(np.where(mask, x % 4 < 2, y % 4 < 2), (130, 130, 130), (120, 120, 120), noise=0)
    method = popout.detector("ranking", features=names)
    assert score(method.detect(rgb).map, mask)["auc"] > 0.9


@pytest.mark.parametrize("name", DESCRIPTORS)
@pytest.mark.parametrize("shape", [(1, 2), (3, 300), (40, 1)])
def test_strips_give_a_finite_map(name, shape):
    rgb = np.random.default_rng(0).integers(0, 256, (*shape, 3), dtype=np.uint8)
    assert np.isfinite(popout.saliency(rgb, method=popout.detector("ranking", features=name))).all()
