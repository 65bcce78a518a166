import io
import struct

import imagecodecs
import numpy as np
import pytest
from PIL import Image, ImageCms, PngImagePlugin

from popout.image import profiles
from popout.image.read import read, read_map
from popout.image.write import Picture
from tests.scenes import disc, encoded, scene

PHOTO = scene(disc())
LIGHT = np.where(PHOTO > 10, ((PHOTO / 255 + 0.055) / 1.055) ** 2.4, PHOTO / 255 / 12.92)
TO_P3 = np.array([[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]])
TO_2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])


def srgb(light):
    return np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)


def pq(light):
    y = (light * 203 / 10000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * y) / (1 + 18.6875 * y)) ** 78.84375


def hlg(light):
    shown = light * 203 / 1000
    scene = shown * np.maximum(shown @ [0.2627, 0.678, 0.0593], 1e-9)[..., None] ** (-0.2 / 1.2)
    high = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), high)


SPACES = {
    "p3": (12, 13, srgb(LIGHT @ TO_P3.T)),
    "pq": (9, 16, pq(LIGHT @ TO_2020.T)),
    "hlg": (9, 18, hlg(LIGHT @ TO_2020.T)),
    "linear": (1, 8, LIGHT),
}


def png(values, **chunks):
    data, added = imagecodecs.png_encode(np.rint(values * 65535).astype(np.uint16)), io.BytesIO()
    for kind, body in chunks.items():
        PngImagePlugin.putchunk(added, kind.encode(), body)
    return data[:33] + added.getvalue() + data[33:]


def avif(values, primaries, transfer):
    deep = np.rint(values * 1023).astype(np.uint16)
    data = imagecodecs.avif_encode(deep, 100, bitspersample=10, speed=10, numthreads=1)
    at = data.index(b"nclx") + 4
    return data[:at] + struct.pack(">HH", primaries, transfer) + data[at + 4 :]


def seen(image):
    source = read(image)
    return profiles.to_srgb(source.pixels(), source.profile).astype(int)


@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize("format", ["png", "avif"])
def test_code_points_are_honoured(space, format):
    *codes, values = SPACES[space]
    data = png(values, cICP=bytes([*codes, 0, 1])) if format == "png" else avif(values, *codes)
    assert np.abs(seen(data) - PHOTO).mean() < 1
    assert np.abs(seen(Image.open(io.BytesIO(data))) - PHOTO).mean() < 3


@pytest.mark.parametrize("space", ["p3", "pq", "hlg"])
def test_code_points_in_heic(space, request):
    # tests/image/heic/make.py wrote these, since no encoder is installed.
    stored = request.path.parent / "heic" / f"{space}.heic"
    expected = np.array([[200, 60, 40], [40, 160, 70], [50, 80, 210], [128, 128, 128]])
    assert np.abs(seen(stored)[32, 8::16] - expected).max() <= 3


def test_a_wide_gamut_is_kept_in_the_result():
    source = read(png(np.tile([1.0, 0, 0], (8, 8, 1)), cICP=bytes([12, 13, 0, 1])))
    saved = Image.open(io.BytesIO(Picture(source.pixels(), source.profile).encode("png")))
    profile = ImageCms.ImageCmsProfile(io.BytesIO(saved.info["icc_profile"])).profile
    assert saved.getpixel((0, 0)) == (255, 0, 0)
    assert profile.red_colorant[0] == pytest.approx((0.5151, 0.2412, -0.0011), abs=1e-3)


def test_highlights_roll_off_without_clipping_or_bands():
    light = np.linspace(0, 1, 2000) ** 2.2 * 1000 / 203
    grey = seen(png(np.tile(pq(light)[:, None], (4, 1, 3)), cICP=bytes([9, 16, 0, 1])))[0, :, 1]
    assert set(np.diff(grey)) == {0, 1}
    assert np.abs(grey - 255 * srgb(light))[light < 0.5].max() < 0.6
    white, twice = grey[np.searchsorted(light, [1, 2])]
    assert 220 < white < twice - 10 < grey[-1] - 20


def test_narrow_range_and_alpha():
    values = np.dstack([(PHOTO / 255 * 219 + 16) * 256 / 65535, disc() * 0.2])
    pixels = seen(png(values, cICP=bytes([1, 13, 0, 0])))
    assert np.array_equal(pixels, np.dstack([PHOTO, disc() * 51]))


def test_png_gamma_and_chromaticities():
    p3 = struct.pack(">8I", 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000)
    data = png((LIGHT @ TO_P3.T) ** (1 / 1.8), gAMA=struct.pack(">I", 55556), cHRM=p3)
    assert np.abs(seen(data) - PHOTO).mean() < 1


@pytest.mark.parametrize(
    "chunks",
    [
        {"gAMA": struct.pack(">I", 45455)},
        {"gAMA": struct.pack(">I", 100000), "sRGB": b"\0"},
        {"gAMA": struct.pack(">I", 100000), "cICP": bytes([1, 13, 0, 1])},
        {"gAMA": bytes(4), "cHRM": bytes(32)},
        {"cICP": bytes([2, 2, 0, 1])},
    ],
)
def test_srgb_outranked_and_senseless_chunks_change_nothing(chunks):
    assert np.array_equal(seen(png(PHOTO / 255, **chunks)), PHOTO)


def test_a_map_is_data_whatever_its_gamma():
    data = png(np.full((4, 4), 0.2), gAMA=struct.pack(">I", 100000))
    assert read_map(data) == pytest.approx(0.2)
    assert (seen(data) == 124).all()


def test_an_avifs_profile_outranks_its_code_points():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    data = encoded(PHOTO, "AVIF", icc_profile=profile)
    at = data.index(b"nclx") + 4
    assert np.array_equal(seen(data[:at] + b"\0\x09\0\x10" + data[at + 4 :]), seen(data))
