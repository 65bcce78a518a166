import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage
from skimage import measure, segmentation

from popout.graph import Graph, edge_set
from popout.image.colour import lab_planes
from popout.regions import slic
from popout.regions.spectral import spectral_groups
from tests.scenes import disc, scene


@given(st.integers(1, 70), st.integers(1, 70), st.integers(2, 300), st.integers(0, 9))
def test_superpixels_are_connected_and_measured_rightly(height, width, count, seed):
    lab = lab_planes(np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8))
    regions = slic(lab, count)
    labels, index = regions.labels, np.arange(regions.count)
    assert np.array_equal(np.unique(labels), index)
    assert measure.label(labels + 1, connectivity=1).max() == regions.count
    assert np.array_equal(regions.areas, np.bincount(labels.ravel()))
    np.testing.assert_allclose(
        regions.means(lab)[:, 1], ndimage.mean(lab[1], labels, index), atol=1e-3
    )
    centres = np.array(ndimage.center_of_mass(np.ones_like(labels), labels, index)) + 0.5
    np.testing.assert_allclose(regions.centres, centres / labels.shape)
    pairs = [np.c_[a[:-1].ravel(), a[1:].ravel()] for a in (labels, labels.T)]
    assert np.array_equal(regions.edges, edge_set(np.concatenate(pairs), regions.count))


def test_superpixels_follow_an_edge():
    regions = slic(lab_planes(scene(disc())), 100)
    assert np.array_equal(regions.paint(regions.means(disc())) > 0.5, disc())


def test_superpixels_are_as_uniform_as_scikit_images(samples):
    rgb = np.asarray(Image.open(samples / "coffee.jpg"))
    lab = lab_planes(rgb)

    def error(labels):
        index = np.arange(labels.max() + 1)
        return sum(np.mean((p - ndimage.mean(p, labels, index)[labels]) ** 2) for p in lab)

    regions = slic(lab, 300)
    assert 270 <= regions.count <= 330
    assert error(regions.labels) < 1.1 * error(segmentation.slic(rgb, 300, 20, start_label=0))


def test_spectral_groups_cut_the_weak_links():
    nodes = np.arange(30, dtype=np.int32)
    weights = np.ones(29, np.float32)
    weights[[6, 19]] = 1e-5
    (groups,) = spectral_groups(Graph(30, np.c_[nodes[:-1], nodes[1:]], weights), [3])
    assert np.flatnonzero(np.diff(groups)).tolist() == [6, 19]
    assert sorted(set(groups)) == [0, 1, 2]
