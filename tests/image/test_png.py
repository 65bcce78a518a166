import io
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from popout.image import png
from popout.image.write import Picture
from tests.scenes import encoded


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.integers(1, 60),
    st.integers(1, 60),
    st.sampled_from([(), (3,), (4,)]),
    st.sampled_from([0, 0.02, 1]),
    st.sampled_from([1, 300, 1 << 19]),
)
def test_any_picture_comes_back_exactly(height, width, channels, density, strip):
    random, shape = np.random.default_rng(0), (height, 2 * width, *channels)
    pixels = (random.integers(256, size=shape, dtype=np.uint8) * (random.random(shape) < density))[
        ::-1, ::2
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(png, "_STRIP", strip)
        data = Picture(pixels).encode("png")
        rows = zlib.decompress(b"".join(png._deflate(pixels)))  # This checks the Adler-32.
    assert len(rows) == pixels.size + height
    Image.open(io.BytesIO(data)).verify()
    assert np.array_equal(Image.open(io.BytesIO(data)), pixels)
    assert cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED).shape == pixels.shape


def test_files_are_about_as_small_as_pillows(samples):
    photo = np.asarray(Image.open(samples / "coffee.jpg").resize((1800, 1200)))
    mask = cv2.circle(np.zeros(photo.shape[:2], np.uint8), (900, 600), 300, 255, -1, cv2.LINE_AA)
    cut = np.dstack([photo * (mask[..., None] > 0), mask])
    for pixels, most in ((cut, 1.15), (mask, 1.15), (cv2.blur(mask, (41, 41)), 1.3)):
        assert len(Picture(pixels).encode("png")) < most * len(encoded(pixels))


def test_the_file_does_not_depend_on_where_memory_lies():
    pixels = np.random.default_rng(0).integers(3, size=(9, 200, 3), dtype=np.uint8)
    pixels[0] = 0
    files, clutter = set(), []
    for _ in range(12_000):
        clutter.append(np.empty(50_000, np.uint8))
        files.add(tuple(png._deflate(pixels)))
    assert len(files) == 1
