import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from popout.image.resample import resize_finely

SIDES = st.tuples(st.integers(1, 300), st.integers(1, 300))


@pytest.mark.parametrize(
    ("size", "box"),
    [
        ((590, 393), None),
        ((256, 256), (100.6, 0.3, 499.9, 399.6)),
        ((60, 40), None),
        ((37, 380), None),
        ((900, 600), None),
    ],
)
def test_a_photo_is_resized_as_pillow_does_it(samples, size, box):
    photo = Image.open(samples / "coffee.jpg")
    theirs = np.asarray(photo.resize(size, Image.Resampling.BICUBIC, box), int)
    assert np.abs(resize_finely(np.asarray(photo), size, box) - theirs).mean() < 1.5


def test_stripes_too_fine_to_show_become_grey():
    stripes = np.tile(np.uint8([0, 0, 255])[None, :, None], (60, 200, 3))
    assert np.abs(resize_finely(stripes, (170, 17))[:, 2:-2] - 85.0).max() <= 3


@settings(max_examples=100, deadline=None, derandomize=True)
@given(SIDES, SIDES)
def test_any_size_comes_out_and_no_hidden_colour_shows(before, after):
    pixels = np.full((*before[::-1], 4), (0, 255, 0, 0), np.uint8)
    pixels[:, : before[0] // 2 + 1] = 200, 0, 0, 255
    found = resize_finely(pixels, after)
    assert found.shape == (*after[::-1], 4)
    assert found[..., 3].any()
    assert not found[found[..., 3] > 0, 1].any()
