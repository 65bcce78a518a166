import numpy as np
from skimage.color import rgb2lab

from popout.image.colour import lab_planes


def test_lab_agrees_with_scikit_image():
    rgb = np.random.default_rng(0).integers(0, 256, (200, 300, 3), np.uint8)
    rgb[0, :256] = np.arange(256)[:, None]
    assert np.abs(lab_planes(rgb).transpose(1, 2, 0) - rgb2lab(rgb)).max() < 0.05
