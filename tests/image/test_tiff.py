import io

import numpy as np
import pytest
import tifffile

import popout
from popout.image.read import read
from tests.scenes import disc, scene

PHOTO = scene(disc())
GREY, ALPHA = PHOTO[..., 0], np.where(disc(), 255, 102).astype(np.uint8)
GREYS, CMYK = np.dstack([GREY] * 3), np.dstack([255 - PHOTO, 0 * GREY])
RGBA = np.dstack([PHOTO, ALPHA])
RGB, STRAIGHT = {"photometric": "rgb"}, {"extrasamples": ["unassalpha"]}
PLANES = {"planarconfig": "separate"}


def deep(values, bits=16):
    return np.rint(values / 255 * (2**bits - 1)).astype(np.uint16)


def tiff(values, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, values, **options)
    return file.getvalue()


KINDS = {
    "white is zero": (deep(255 - GREY), {"photometric": "miniswhite"}, GREYS),
    "planes": (deep(PHOTO).transpose(2, 0, 1), RGB | PLANES, PHOTO),
    "8-bit planes": (RGBA.transpose(2, 0, 1), RGB | PLANES | STRAIGHT, RGBA),
    "float": (np.float32(PHOTO / 255), RGB, PHOTO),
    "half": (np.float16(RGBA / 255), RGB | STRAIGHT, RGBA),
    "LA": (deep(np.dstack([GREY, ALPHA])), STRAIGHT, np.dstack([GREYS, ALPHA])),
    "CMYK": (deep(CMYK), {"photometric": "separated"}, PHOTO),
    "CMYKA": (np.dstack([CMYK, ALPHA]), {"photometric": "separated"} | STRAIGHT, RGBA),
    "premultiplied": (
        deep(np.dstack([PHOTO * (ALPHA[..., None] / 255), ALPHA])),
        RGB | {"extrasamples": ["assocalpha"]},
        RGBA,
    ),
    "a spare channel": (deep(RGBA), RGB | {"extrasamples": ["unspecified"]}, PHOTO),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("storage", [{}, {"compression": "lzw", "byteorder": ">"}])
def test_each_kind_equals_its_plain_copy(kind, storage):
    values, options, expected = KINDS[kind]
    difference = read(tiff(values, **options, **storage)).pixels().astype(int) - expected
    assert np.abs(difference).max() <= (kind == "premultiplied")


@pytest.mark.parametrize("bits", [10, 12, 14])
def test_packed_samples_are_scaled(bits):
    packed = np.packbits(deep(GREY, bits)[..., None] >> np.arange(bits)[::-1] & 1).tobytes()
    file = io.BytesIO(tiff(np.frombuffer(packed, np.uint8).reshape(len(GREY), -1), metadata=None))
    with tifffile.TiffFile(file) as stored:
        stored.pages.first.tags["BitsPerSample"].overwrite(bits)
        stored.pages.first.tags["ImageWidth"].overwrite(GREY.shape[1])
    assert np.array_equal(read(file.getvalue()).pixels(), GREYS)


@pytest.mark.parametrize("convert", [deep, np.asarray])
def test_orientation_credit_and_resolution(convert):
    tags = [(274, "H", 1, 6), (315, "s", 0, "Zoë".encode())]
    source = read(tiff(convert(np.rot90(PHOTO)), **RGB, resolution=(300, 600), extratags=tags))
    assert np.array_equal(source.pixels(), PHOTO)
    assert (source.credit, source.suffix) == (("Zoë", "", (600, 300)), ".tiff")


def test_floats_may_overshoot_but_not_be_on_another_scale():
    values = np.float32(PHOTO / 255)
    values[0, 0] = 1.3, -0.02, 1
    assert read(tiff(values, **RGB)).pixels()[0, 0].tolist() == [255, 0, 255]
    with pytest.raises(popout.ImageError, match=r"0\.\.1"):
        read(tiff(values * 255, **RGB))


def test_too_large_and_truncated_files_are_refused():
    data = tiff(deep(PHOTO), **RGB)
    with pytest.raises(popout.LimitError):
        read(data, max_pixels=100)
    with pytest.raises(popout.ImageError):
        read(data[: len(data) // 2])
