"""A JPEG's full size comes from another decoder once a reduced copy has been read."""

import io

import numpy as np
import pytest
from PIL import Image

from popout.errors import ImageError
from popout.image.read import read
from workbench.data import DATA

NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (37, 51, 3), np.uint8))


def assert_both_ways_agree(file):
    later = read(file)
    later.pixels(0.25)
    assert np.array_equal(later.pixels(), read(file).pixels())


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(
    "options", [{}, {"subsampling": 1}, {"progressive": True}, {"keep_rgb": True}]
)
def test_the_pixels_are_the_same(orientation, options):
    exif, file = Image.Exif(), io.BytesIO()
    exif[274] = orientation
    NOISE.save(file, "JPEG", exif=exif, **options)
    assert_both_ways_agree(file.getvalue())


@pytest.mark.skipif(not (DATA / "formats").is_dir(), reason="needs the research data")
def test_the_pixels_of_real_files_are_the_same():
    files = [p for p in (DATA / "formats").rglob("*") if p.suffix in (".jpg", ".jpeg", ".mpo")]
    assert files
    for file in files:
        assert_both_ways_agree(file)


def test_a_damaged_file_fares_the_same_either_way():
    NOISE.save(file := io.BytesIO(), "JPEG")
    data, refused = file.getvalue(), 0
    for at in range(700, len(data), 37):
        for damaged in (data[:at], data[:at] + b"\0\0" + data[at + 2 :], data[:at] + b"\xff\xd9"):
            try:
                read(damaged).pixels()
            except ImageError:
                refused += 1
                with pytest.raises(ImageError):
                    read(damaged).pixels(0.25)
            else:
                assert_both_ways_agree(damaged)
    assert refused
