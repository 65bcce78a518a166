import io

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

import popout
from popout.image import formats
from popout.image.read import read
from popout.image.write import Picture
from tests.scenes import disc, encoded, scene

PHOTO = scene(disc())
CREDIT = ("Zoë 山田", "© 2020 Zoë", None)


def with_metadata():
    exif = Image.Exif()
    exif.update({315: CREDIT[0].encode(), 33432: CREDIT[1].encode(), 274: 6, 271: "Maker"})
    exif[0x8825] = {1: "N", 2: (51.0, 30.0, 0.0)}
    return encoded(PHOTO, "JPEG", exif=exif)


@pytest.mark.parametrize("format", ["png", "jpg", "webp", "avif", "tiff"])
def test_only_the_credit_is_copied(format, tmp_path):
    analysis, path = popout.analyse(with_metadata(), method="mr"), tmp_path / f"out.{format}"
    popout.save(popout.cutout(analysis), path, source=analysis)
    assert read(path).credit == CREDIT
    with Image.open(path) as image:
        assert image.size == (120, 160)
        assert not {0x8825, 271} & set(image.getexif())
        assert image.getexif().get(274, 1) == 1


def test_credit_is_found_in_xmp_and_png_text():
    xmp = (
        '<x xmlns:dc="http://purl.org/dc/elements/1.1/"'
        ' xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f"<dc:creator><r:Seq><r:li>{CREDIT[0]}</r:li></r:Seq></dc:creator>"
        '<dc:rights><r:Alt><r:li xml:lang="de">Alle Rechte</r:li>'
        f'<r:li xml:lang="x-default">{CREDIT[1]}</r:li></r:Alt></dc:rights></x>'
    )
    assert read(encoded(PHOTO, "JPEG", xmp=xmp.encode())).credit == CREDIT
    text = PngImagePlugin.PngInfo()
    text.add_text("Author", CREDIT[0])
    assert read(encoded(PHOTO, pnginfo=text)).credit == (CREDIT[0], "", None)


@pytest.mark.parametrize("given", ["PNG", "JPEG", "TIFF", "BMP"])
@pytest.mark.parametrize("format", ["png", "jpg", "webp", "avif", "tiff"])
def test_print_resolution_is_kept(given, format):
    source = read(encoded(PHOTO, given, dpi=(600, 300)))
    data = Picture(source.pixels(), source.profile, source.credit).encode(format)
    assert read(data).credit.dpi == (600, 300)
    image = Image.open(io.BytesIO(data))
    stored = image.info.get("dpi") or (image.getexif()[282], image.getexif()[283])
    assert tuple(map(float, stored)) == pytest.approx((600, 300), abs=0.02)


def test_resolution_in_centimetres_turns_with_the_photo():
    exif = Image.Exif()
    exif.update({274: 6, 282: 100, 283: 50, 296: 3})
    assert read(encoded(PHOTO, "JPEG", exif=exif)).credit.dpi == (127, 254)


@pytest.mark.parametrize("format", ["PNG", "JPEG", "TIFF", "WEBP"])
def test_no_resolution_is_made_up(format):
    exif = Image.Exif()
    exif[271] = "Maker"
    assert read(encoded(PHOTO, format, exif=exif)).credit.dpi is None


@pytest.mark.parametrize(("format", "side"), [("webp", 16383), (".JPG", 65500), ("avif", 32768)])
def test_a_size_is_refused_just_past_what_the_format_holds(format, side):
    assert read(Picture(np.zeros((2, side), np.uint8)).encode(format)).size == (side, 2)
    with pytest.raises(popout.OptionError, match=f"^format: .* {side} "):
        formats.check_size(format, (2, side + 1))


@pytest.mark.parametrize("quality", [0, 101, 2.5, "high"])
def test_a_bad_quality_is_named(quality):
    with pytest.raises(popout.OptionError, match=r"^quality"):
        formats.checked_quality(quality)


def test_save_converts_back_to_the_sources_profile(data, tmp_path):
    analysis = popout.analyse(data / "formats/icc/rgb-to-gbr-test.jpg", method="mr")
    popout.save(analysis.pixels, tmp_path / "out.png", source=analysis)
    saved = popout.analyse(tmp_path / "out.png", method="mr")
    assert saved.source.profile == analysis.source.profile is not None
    assert np.abs(saved.pixels.astype(int) - analysis.pixels).mean() < 1


def test_jpeg_is_flattened_on_white():
    clear = np.zeros((16, 16, 4), np.uint8)
    assert np.asarray(Image.open(io.BytesIO(Picture(clear).encode("jpg")))).min() == 255


def test_maps_and_masks_are_saved_as_grey(tmp_path):
    popout.save(disc(), tmp_path / "mask.png")
    assert np.array_equal(np.asarray(Image.open(tmp_path / "mask.png")), disc() * 255)


def test_a_failed_save_leaves_nothing(tmp_path):
    (tmp_path / "taken.png").mkdir()
    with pytest.raises(popout.StorageError, match=r"taken\.png"):
        popout.save(PHOTO, tmp_path / "taken.png")
    with pytest.raises(popout.OptionError, match="format"):
        popout.save(PHOTO, tmp_path / "out.xyz")
    with pytest.raises(popout.OptionError, match="16383"):
        popout.save(np.zeros((1, 20_000), bool), tmp_path / "wide.webp")
    assert [path.name for path in tmp_path.iterdir()] == ["taken.png"]
