import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps
from PIL.PngImagePlugin import PngInfo

import popout
from popout.image.read import read, read_map
from tests.scenes import disc, encoded, scene

PHOTO = scene(disc(centre=(50, 40)))
UNDO = {2: 0, 3: 3, 4: 1, 5: 5, 6: 2, 7: 6, 8: 4}


def oriented(tag):
    image, exif = Image.fromarray(PHOTO), Image.Exif()
    exif[274] = tag
    return (image.transpose(UNDO[tag]) if tag in UNDO else image), exif


@pytest.mark.parametrize("format", ["PNG", "TIFF", "WEBP", "JPEG", "AVIF"])
@pytest.mark.parametrize("tag", range(1, 9))
def test_every_orientation_comes_out_upright(tag, format):
    image, exif = oriented(tag)
    source = read(encoded(image, format, exif=exif, lossless=True, quality=95))
    assert source.size == (160, 120)
    error = np.abs(source.pixels().astype(int) - PHOTO).mean()
    assert error <= (5 if format in ("JPEG", "AVIF") else 0)


@pytest.mark.parametrize("exif", [oriented(0)[1], oriented(77)[1], b"Exif\0\0nonsense"])
def test_an_invalid_orientation_is_ignored(exif):
    assert np.array_equal(read(encoded(PHOTO, exif=exif)).pixels(), PHOTO)


@pytest.mark.parametrize("format", ["PNG", "TIFF", "WEBP", "JPEG", "AVIF"])
def test_an_orientation_in_xmp_alone_is_ignored(format):
    xmp, text, exif = b'<x xmlns:tiff="t" tiff:Orientation="6"/>', PngInfo(), Image.Exif()
    text.add_itxt("XML:com.adobe.xmp", xmp.decode())
    exif[271] = "Maker"
    data = encoded(PHOTO, format, xmp=xmp, pnginfo=text, tiffinfo={700: xmp}, exif=exif)
    assert xmp in data
    assert np.array_equal(read(data).pixels(), read(encoded(PHOTO, format)).pixels())


def test_every_kind_of_input_gives_the_same_pixels(tmp_path):
    path = tmp_path / "naïve [1] 写真.JPG"  # A PNG, whatever its name says.
    path.write_bytes(encoded(PHOTO))
    frozen = PHOTO.copy()
    frozen.flags.writeable = False
    with path.open("rb") as file, Image.open(path) as image:
        inputs = [path, str(path), path.read_bytes(), file, image, frozen, PHOTO / 255]
        inputs += [PHOTO.astype(np.uint16) * 257, PHOTO.astype(int), np.asfortranarray(PHOTO)]
        for given in [*inputs, PHOTO.repeat(2, axis=1)[:, ::2]]:
            assert np.array_equal(read(given).pixels(), PHOTO)


def test_the_callers_array_is_neither_frozen_nor_shared():
    array = PHOTO.copy()
    source = read(array)
    array[:] = 0
    assert np.array_equal(source.pixels(), PHOTO)


@pytest.mark.parametrize("mode", ["1", "L", "P", "LA"])
def test_plain_modes_equal_their_rgb_copy(mode):
    image = Image.fromarray(PHOTO).convert(mode)
    expected = popout.saliency(np.asarray(image.convert("RGB")), method="mr")
    assert np.array_equal(popout.saliency(encoded(image), method="mr"), expected)


@pytest.mark.parametrize("format", ["PNG", "TIFF", "PPM"])
def test_sixteen_bit_grey_is_scaled(format):
    deep = PHOTO[..., 0].astype(np.uint16) * 257
    assert np.array_equal(read(encoded(deep, format)).pixels()[..., 1], PHOTO[..., 0])


def test_cmyk_without_a_profile():
    pixels = read(encoded(Image.fromarray(PHOTO).convert("CMYK"), "TIFF")).pixels()
    assert np.array_equal(pixels, PHOTO)


def test_an_srgb_or_damaged_profile_changes_nothing():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    for profile in (srgb, b"not a profile"):
        source = read(encoded(PHOTO, icc_profile=profile))
        assert source.profile is None
        assert np.array_equal(source.pixels(), PHOTO)


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.full((4, 4, 3), np.nan), "NaN"),
        (np.full((4, 4, 3), 200.0), "0..1"),
        (np.full((4, 4), -3), "0..255"),
        (np.zeros((4, 4, 5), np.uint8), "shape"),
        (np.zeros((0, 4, 3), np.uint8), "shape"),
        (np.zeros(7, np.uint8), "shape"),
        (np.full((4, 4), "a"), "numbers"),
    ],
)
def test_a_bad_array_names_the_cause(array, cause):
    with pytest.raises(popout.ImageError, match=cause):
        popout.saliency(array)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "GIF", "AVIF"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_truncated_file_is_named(format, tmp_path):
    whole = encoded(PHOTO, format)
    (tmp_path / "cut.img").write_bytes(whole[: len(whole) // 2])
    with pytest.raises(popout.ImageError, match=r"^\S*cut\.img: [^\n]+$"):
        popout.saliency(tmp_path / "cut.img")


@pytest.mark.parametrize(("data", "cause"), [(b"", "empty"), (b"hello", "not a picture")])
def test_other_bad_files(data, cause):
    with pytest.raises(popout.ImageError, match=cause):
        read(data)


def png_claiming(width, height):
    data = bytearray(encoded(PHOTO))
    data[16:24] = struct.pack(">II", width, height)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)


def test_the_pixel_limit_is_applied_to_the_header():
    with pytest.raises(popout.LimitError, match="20000x20000"):
        read(png_claiming(20_000, 20_000))
    with pytest.raises(popout.LimitError, match="1,000 pixels"):
        popout.saliency(PHOTO, max_pixels=1000)


def test_pillows_own_limit_neither_applies_nor_changes(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    for format in ("JPEG", "TIFF", "PNG"):
        assert popout.cutout(encoded(PHOTO, format), method="mr", trim=True).shape[2] == 4
    assert Image.MAX_IMAGE_PIXELS == 100


def test_a_jpeg_is_decoded_no_finer_than_needed():
    source = read(encoded(np.tile(PHOTO, (8, 8, 1)), "JPEG"))
    assert [source.pixels(scale).shape[1] for scale in (0.1, 0.2, 0.6)] == [160, 320, 1280]


def test_masks_read_alike_however_they_are_stored():
    mask = disc()
    white = mask.astype(np.uint8) * 255
    stored = [mask, mask.astype(np.uint8), white, encoded(mask), encoded(white.astype("u2") * 257)]
    for given in stored:
        assert np.array_equal(read_map(given), mask)


def test_every_sample_format_matches_pillow_and_gives_a_map(data):
    other = (".csv", ".txt", "")
    files = [path for path in sorted((data / "formats").glob("*/*")) if path.suffix not in other]
    assert len(files) >= 200
    for path in files:
        analysis = popout.analyse(path, method="mr")
        with Image.open(path) as image:
            upright = ImageOps.exif_transpose(image)
        saliency = analysis.saliency
        assert saliency.shape[::-1] == upright.size, path
        assert 0 <= saliency.min() <= saliency.max() <= 1, path
        declared = {"icc_profile", "gamma", "chromaticity"} & set(upright.info)
        if upright.mode in ("RGB", "P", "L") and not declared:
            assert np.array_equal(analysis.pixels[..., :3], upright.convert("RGB")), path


@pytest.mark.parametrize(
    "name", ["icc/rgb-to-gbr-test.jpg", "png/p3.png", "jpeg/Channel_digital_image_CMYK_color.jpg"]
)
@pytest.mark.parametrize("format", ["png", "jpg", "webp", "avif", "tif"])
def test_results_look_like_their_source(data, name, format):
    def seen(file):
        image = Image.open(file)
        if profile := image.info.get("icc_profile"):
            srgb = ImageCms.createProfile("sRGB")
            image = image if image.mode == "CMYK" else image.convert("RGB")
            image = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB")
        return np.asarray(image.convert("RGB")).astype(int)

    path = data / "formats" / name
    analysis, expected = popout.analyse(path, method="mr"), seen(path)
    assert np.abs(analysis.pixels[..., :3] - expected).max() <= 1
    (result,) = popout.actions.Crop(size=analysis.size).results(analysis)
    assert np.abs(seen(io.BytesIO(result.encode(format, 95))) - expected).mean() < 4
