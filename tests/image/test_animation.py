import io
import struct
import weakref

import numpy as np
import pytest
from PIL import Image, ImageSequence

import popout
from popout.image import icc, profiles
from popout.image.animation import Animation
from popout.image.credit import Credit
from popout.image.read import read
from popout.image.write import Picture
from popout.image.write_animation import encode_animation
from tests.scenes import disc, encoded, scene

FORMATS = ["gif", "webp", "png", "avif"]
DURATIONS = [40, 120, 30, 30, 1000]


def frame(left, channels=4):
    pixels = np.zeros((48, 63, 4), np.uint8)
    pixels[11:31, left : left + 20] = 200, 60, 40, 255
    return pixels[..., 0] if channels == 1 else pixels[..., :channels]


def clip(channels=4):
    return [frame(left, channels) for left in (3, 18, 18, 18, 41)]  # With repeated frames.


def written(format, frames=None, durations=DURATIONS, **options):
    pictures = map(Picture, frames or clip())
    return encode_animation(zip(pictures, durations, strict=False), format, **options)


def visible(pixels):
    rgba = np.asarray(Image.fromarray(np.asarray(pixels)).convert("RGBA")).astype(int)
    return np.dstack([rgba[..., :3] * rgba[..., 3:] // 255, rgba[..., 3]])


@pytest.mark.parametrize("channels", [1, 3, 4])
@pytest.mark.parametrize("format", FORMATS)
def test_every_frame_and_duration_survives(format, channels):
    data = written(format, clip(channels), quality=100)
    theirs = [
        shown.convert("RGBA") for shown in ImageSequence.Iterator(Image.open(io.BytesIO(data)))
    ]
    ours = list(Animation(data))
    assert [shown.info["duration"] for shown in theirs] == DURATIONS
    assert [shown.duration for shown in ours] == DURATIONS
    assert len({shown.source.pixels().shape for shown in ours}) == 1
    for expected, their, our in zip(clip(channels), theirs, ours, strict=True):
        for pixels in (their, our.source.pixels()):
            assert np.abs(visible(pixels) - visible(expected)).mean() <= 2 * (format == "avif")


@pytest.mark.parametrize(("plays", "in_gif"), [(0, 0), (1, None), (2, 1), (7, 6)])
@pytest.mark.parametrize("format", FORMATS)
def test_the_number_of_plays_survives(format, plays, in_gif):
    data = written(format, plays=plays)
    assert Animation(data).plays == plays
    if format != "avif":
        assert Image.open(io.BytesIO(data)).info.get("loop") == (
            in_gif if format == "gif" else plays
        )
    elif plays:
        edits, track = data.index(b"elst"), data.index(b"tkhd")
        assert struct.unpack_from(">3xB4xQ", data, edits + 4) == (plays > 1, sum(DURATIONS))
        assert struct.unpack_from(">Q", data, track + 32) == (plays * sum(DURATIONS),)


@pytest.mark.parametrize("format", ["GIF", "WEBP", "PNG", "AVIF"])
def test_another_writers_frames_are_composited(format):
    first, *rest = frames = [Image.fromarray(frame(left, 3)) for left in (3, 18, 41)]
    options = {"duration": [20, 50, 70], "loop": 0, "lossless": True, "quality": 100}
    animation = Animation(encoded(first, format, save_all=True, append_images=rest, **options))
    assert (len(animation), animation.plays) == (3, 0)
    for _ in range(2):
        for (source, _), expected in zip(animation, frames, strict=True):
            assert np.abs(visible(source.pixels()) - visible(expected)).mean() <= 2 * (
                format == "AVIF"
            )
    assert [shown.duration for shown in animation] == [20, 50, 70]


def test_a_png_skips_its_still_and_blends_soft_frames():
    still, first, second = (Image.new("RGBA", (4, 4), c) for c in ("red", "blue", "#ffffff80"))
    options = {"append_images": [first, second], "default_image": True, "blend": 1, "duration": 50}
    animation = Animation(encoded(still, save_all=True, **options))
    colours = [shown.source.pixels()[0, 0].tolist() for shown in animation]
    assert colours == [[0, 0, 255, 255], [128, 128, 255, 255]]


@pytest.mark.parametrize("format", FORMATS)
def test_rounded_durations_do_not_drift(format):
    data = written(format, [frame(n) for n in range(30)], [1000 / 30] * 30)
    assert sum(shown.duration for shown in Animation(data)) == pytest.approx(1000)


@pytest.mark.parametrize("format", FORMATS)
def test_a_frame_of_no_length_is_kept(format):
    durations = [shown.duration for shown in Animation(written(format, None, [0, 70]))]
    assert durations == [100 if format == "avif" else 0, 70]


def test_a_gif_is_never_so_fast_that_browsers_slow_it():
    assert {shown.duration for shown in Animation(written("gif", None, [16] * 5))} == {20}


@pytest.mark.parametrize("format", FORMATS)
def test_colour_and_credit_are_kept(format):
    p3 = icc.profile((0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06))
    credit = Credit("Zoë", "© Zoë", (300, 300))
    data = encode_animation([(Picture(pixels, p3, credit), 50) for pixels in clip()], format)
    last = list(Animation(data))[-1].source
    difference = (
        visible(profiles.to_srgb(last.pixels(), last.profile))[20, 50]
        - visible(profiles.to_srgb(clip()[-1], p3))[20, 50]
    )
    assert np.abs(difference).max() < 5
    assert "Zoë\n© Zoë".encode() in data if format == "gif" else last.credit == credit


def test_every_frame_of_an_avif_follows_its_code_points():
    data = written("avif", [np.full((16, 16, 3), 51, np.uint8)] * 2)
    data = data.replace(b"nclx" + struct.pack(">HH", 1, 13), b"nclx" + struct.pack(">HH", 1, 8))
    assert [shown.source.pixels()[0, 0, 0] for shown in Animation(data)] == [124, 124]


@pytest.mark.parametrize("format", FORMATS)
def test_frames_are_not_held_while_writing(format):
    alive = []

    def frames():
        for left in range(12):
            assert sum(pixels() is not None for pixels in alive) <= 4
            pixels = frame(left).copy()
            alive.append(weakref.ref(pixels))
            yield Picture(pixels), 20

    assert len(Animation(encode_animation(frames(), format))) == 12


@pytest.mark.parametrize("format", FORMATS)
def test_limits_and_damage(format):
    data = written(format)
    with pytest.raises(popout.LimitError, match="5 frames"):
        Animation(data, max_frames=4)
    with pytest.raises(popout.LimitError, match="in all"):
        Animation(data, max_total_pixels=5 * 48 * 63 - 1)
    with pytest.raises(popout.ImageError, match=r"^cut: [^\n]+$"):
        list(Animation(data[:-40], name="cut"))


def test_pages_and_stills_are_no_animations():
    page = Image.fromarray(frame(0))
    assert not read(encoded(page, "TIFF", save_all=True, append_images=[page])).animated
    with pytest.raises(popout.ImageError, match="not an animation"):
        Animation(encoded(page, "GIF"))


def test_what_cannot_be_written_is_named():
    with pytest.raises(popout.OptionError, match="JPEG holds no animation"):
        written("jpg")
    with pytest.raises(popout.OptionError, match="frame 2"):
        written("png", [frame(0), frame(0)[1:]])
    with pytest.raises(popout.OptionError, match="655,350"):
        written("gif", None, [1e6])
    with pytest.raises(popout.OptionError, match="at least one"):
        encode_animation([], "webp")


def test_a_still_gif_is_clear_under_half_opacity():
    photo = scene(disc())
    pixels = read(Picture(np.dstack([photo, 127 + disc().astype(np.uint8)])).encode("gif")).pixels()
    assert np.array_equal(pixels[..., 3], disc() * 255)
    assert np.abs(pixels[..., :3].astype(int) - photo)[disc()].mean() < 3
    assert not read(Picture(np.zeros((3, 3, 4), np.uint8)).encode("gif")).pixels().any()
    grey = np.arange(256, dtype=np.uint8).reshape(16, 16)
    assert np.array_equal(read(Picture(grey).encode("gif")).pixels()[..., 0], grey)
