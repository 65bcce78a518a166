import json
import sys
from fractions import Fraction

import av
import cv2
import fsspec
import numpy as np
import pytest

import popout
from popout import video
from popout.batch import Job
from popout.cli import main
from popout.image.cicp import USUAL_PEAK, Colours
from tests.scenes import encoded, iou
from tests.video import clips
from tests.video.films import animation, is_red, played, redness, rolling

FRAMES, MASKS = rolling(range(60, 84, 4))
TIMES = [0, 40, 50, 200, 240, 500]
WHOLE = {"aspect": "16:9", "method": "quick"}


@pytest.fixture
def clip(tmp_path):
    return clips.write(tmp_path / "in.mp4", FRAMES, TIMES, sound="aac")


def error(first, second):
    return np.abs(first.astype(float) - second).mean()


def run(*words):
    return main(list(map(str, words)))


@pytest.mark.parametrize("format", ["mp4", "mov", "webm", "mkv"])
def test_a_crop_shows_its_boxes_with_the_timing_and_the_sound(clip, format, capsys):
    output = clip.with_name(f"out.{format}")
    assert run("crop", clip, "-o", output, "--aspect", "9:16") == 0
    assert run("crop", clip, "--aspect", "9:16", "--box-only") == 0
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    frames, times = clips.read(output)
    assert times == TIMES == [round(1000 * line["time"]) for line in lines]
    for line, frame in zip(lines, frames, strict=True):
        box = popout.Box(*line["crops"][0]["box"])
        assert box.size == (60, 108) and error(frame, FRAMES[line["frame"]][box.window]) < 4
    assert clips.beep(output) == pytest.approx(clips.beep(clip), abs=0.02)


@pytest.mark.parametrize(("name", "sound"), [("in.mov", "pcm_s16le"), ("in.mkv", "libopus")])
def test_sound_that_the_container_does_not_take_is_encoded(tmp_path, name, sound):
    source = clips.write(tmp_path / name, FRAMES, TIMES, sound=sound)
    video.save("crop", source, tmp_path / "out.mp4", **WHOLE)
    assert clips.beep(tmp_path / "out.mp4") == pytest.approx((0.2, 0.54), abs=0.02)


def test_a_clip_that_starts_late_gives_one_that_starts_at_once(clip):
    late, output = clip.with_name("late.mkv"), clip.with_name("out.mp4")
    with (
        av.open(str(clip)) as source,
        av.open(str(late), "w", options={"output_ts_offset": "90"}) as made,
    ):
        streams = [made.add_stream_from_template(stream) for stream in source.streams]
        for packet in source.demux():
            if packet.size:
                packet.stream = streams[packet.stream.index]
                made.mux(packet)
    video.save("crop", late, output, **WHOLE)
    with av.open(str(late)) as given, av.open(str(output)) as result:
        assert next(given.decode(video=0)).time >= 90 > 0.1 > next(result.decode(video=0)).time
    assert clips.beep(output) == pytest.approx(clips.beep(late), abs=0.005)


@pytest.mark.parametrize("background", ["blue", None])
def test_a_padded_crop_holds_all_of_a_wide_subject(tmp_path, background):
    frames, masks = rolling(range(80, 104, 4), radius=45)
    clip, output = clips.write(tmp_path / "in.mp4", frames), tmp_path / "out.mp4"
    options = {"aspect": "9:16", "fit": "pad", "background": background, "method": redness}
    video.save("crop", clip, output, **options)
    boxes = video.crop_box(clip, **options)
    for frame, box, mask in zip(clips.read(output)[0], boxes, masks, strict=True):
        assert frame.shape[1::-1] == box.size and box.top < -20
        assert is_red(frame[-box.top :][: len(mask)]).sum() == pytest.approx(mask.sum(), rel=0.04)
        assert (error(frame[:15], (0, 0, 255)) < 8) == (background == "blue")


@pytest.mark.parametrize(
    ("action", "options"), [("crop", {"aspect": "9:16"}), ("cutout", {"trim": True})]
)
def test_a_size_that_was_not_asked_for_plays_anywhere(tmp_path, action, options):
    (tmp_path / "in.gif").write_bytes(animation(FRAMES[:2]))
    options = options | {"saliency": MASKS[0]}
    shape = next(getattr(video, action)(tmp_path / "in.gif", **options)).shape
    video.save(action, tmp_path / "in.gif", tmp_path / "out.mp4", **options)
    with av.open(str(tmp_path / "out.mp4")) as result:
        assert shape[1] % 2 and next(result.decode(video=0)).format.name == "yuv420p"


def test_any_size_is_exact(clip):
    video.save("crop", clip, clip.with_name("odd.mp4"), size="51x77")
    assert clips.read(clip.with_name("odd.mp4"))[0][0].shape == (77, 51, 3)


def test_masks_and_maps_are_lossless_in_mkv(clip):
    for action, function in (("mask", video.mask), ("map", video.saliency)):
        (outcome,) = Job(action, clip, clip.with_name(action))
        written = clips.read(outcome.outputs[0], "gray")[0]
        assert outcome.outputs[0].endswith("in.mkv")
        assert np.array_equal(written, np.rint(255 * np.array(list(function(clip)))))
        assert all(iou(grey > 127, m) > 0.85 for grey, m in zip(written, MASKS, strict=True))


@pytest.mark.parametrize("format", ["webm", "mov", "mkv"])
def test_a_cutout_has_alpha_which_a_crop_keeps(clip, format):
    video.save("cutout", clip, cut := clip.with_name(f"cut.{format}"))
    for pixels, mask in zip(video.crop(cut, **WHOLE), MASKS, strict=True):
        assert iou(pixels[..., 3] > 127, mask) > 0.85
        assert np.abs(np.median(pixels[mask], axis=0) - (220, 40, 30, 255)).max() <= 4


@pytest.mark.parametrize(("background", "colour"), [(None, 255), ("blue", (0, 0, 255))])
def test_a_cutout_in_mp4_is_flat(clip, background, colour):
    video.save("cutout", clip, output := clip.with_name("cut.mp4"), background=background)
    frame = clips.read(output)[0][0]
    assert error(frame[:20], colour) < 3 and error(frame[50:58, 56:64], (220, 40, 30)) < 4


@pytest.mark.parametrize("turn", [(90,), (180,), (-90,), (0, True), (90, True)])
def test_frames_are_upright(tmp_path, turn):
    source = clips.write(tmp_path / "in.mp4", FRAMES[:2], turn=turn)
    shown = np.rot90(FRAMES[0], turn[0] // 90)[:, :: -1 if turn[1:] else 1]
    check_shown(source, shown)


def test_pixels_become_square(tmp_path):
    squeezed = [cv2.resize(f, (96, 108), interpolation=cv2.INTER_AREA) for f in FRAMES[:2]]
    source = clips.write(tmp_path / "in.mp4", squeezed, sample_aspect_ratio=Fraction(2))
    check_shown(source, FRAMES[0])


@pytest.mark.parametrize("matrix", [1, 5])
@pytest.mark.parametrize("range_", [1, 2])
def test_colour_range_and_matrix(tmp_path, matrix, range_):
    source = clips.write(tmp_path / "in.mp4", FRAMES[:2], colorspace=matrix, color_range=range_)
    check_shown(source, FRAMES[0])


@pytest.mark.parametrize("curve", [16, 18])
def test_hdr_is_tone_mapped_as_photos_are(tmp_path, curve):
    deep = [(frame // 4 + 100) * np.uint16(257) for frame in FRAMES[:2]]
    tags = {"colorspace": 9, "color_primaries": 9, "color_trc": curve}
    source = clips.write(tmp_path / "in.mov", deep, pixels="yuv420p10le", **tags)
    check_shown(source, Colours.from_codes(9, curve).render(deep[0], USUAL_PEAK))


def check_shown(source, shown):
    """Both as arrays and in a file, which then needs no tag to be shown so."""
    options = {"aspect": shown.shape[1::-1], "method": "quick"}
    assert error(next(video.crop(source, **options)), shown) < 3
    video.save("crop", source, output := source.with_name("out.mp4"), quality=100, **options)
    assert error(clips.read(output)[0][0], shown) < 3.5
    with av.open(str(output)) as container:
        frame = next(container.decode(video=0))
    assert frame.rotation == 0 and frame.color_trc not in (16, 18)


def test_clips_and_animations_turn_into_each_other(clip):
    video.save("crop", clip, gif := clip.with_name("out.webp"), **WHOLE)
    assert played(gif.read_bytes())[1][:5] == np.diff(TIMES).tolist()
    gif.write_bytes(animation(FRAMES[:3], duration=[50, 0, 300]))
    video.save("crop", gif, clip.with_name("out.mp4"), aspect="9:16")
    assert clips.read(clip.with_name("out.mp4"))[1] == [0, 50, 150]


@pytest.mark.parametrize("format", ["mp4", "mkv"])
@pytest.mark.parametrize("harm", ["cut", "scrambled", "empty"])
def test_a_bad_clip_gives_one_line_and_no_output(tmp_path, format, harm, capfd):
    source = clips.write(tmp_path / f"in.{format}", rolling(range(30, 160, 5))[0])
    data, middle = source.read_bytes(), source.stat().st_size * 2 // 3
    scrambled = data[:middle] + bytes(600) + data[middle + 600 :]
    source.write_bytes({"cut": data[:-300], "scrambled": scrambled, "empty": b""}[harm])
    assert run("map", source, "-o", tmp_path / "out.mkv", "--method", "quick") == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert source.name in line and list(tmp_path.iterdir()) == [source]


def test_limits_are_checked_before_any_frame_is_used(clip, monkeypatch):
    with pytest.raises(popout.LimitError, match="192x108"):
        video.mask(clip, max_pixels=20_000)
    monkeypatch.setattr("popout.video.formats.MAX_FRAMES", 5)
    with pytest.raises(popout.LimitError, match="6 frames"):
        video.mask(clip)


def test_a_folder_gives_its_clips_only_when_asked(clip, tmp_path):
    (tmp_path / "photo.png").write_bytes(encoded(FRAMES[0]))

    def job(inputs=tmp_path, **options):
        outcomes = Job("crop", inputs, tmp_path / "out", jobs=1, **WHOLE, **options)
        return {each.outputs[0].rpartition("/")[2]: each.status for each in outcomes}

    assert job() == {"photo.png": "done"}
    assert job(clips=True) == {"photo.png": "skipped", "in.mp4": "done"}
    assert job(f"{tmp_path}/*.mp4") == {"in.mp4": "skipped"}


def test_a_photo_is_no_clip(tmp_path):
    (tmp_path / "photo.png").write_bytes(encoded(FRAMES[0]))
    (outcome,) = Job("mask", tmp_path / "photo.png", tmp_path / "out.mp4")
    assert "still picture" in outcome.error


def test_clips_come_from_stores_and_go_to_them(clip):
    files = fsspec.filesystem("memory")
    files.pipe("/films/in.mp4", clip.read_bytes())
    (outcome,) = Job("crop", "memory://films/in.mp4", "memory://films/out.mp4", **WHOLE)
    assert outcome.status == "done", outcome.error
    clip.write_bytes(files.cat("/films/out.mp4"))
    files.rm("/films", recursive=True)
    assert clips.read(clip)[1] == TIMES


def test_progress_runs_to_its_total(clip):
    calls = []
    video.save("crop", clip, clip.with_name("o.mp4"), progress=lambda *c: calls.append(c), **WHOLE)
    assert calls == [(done, 12) for done in range(1, 13)]


def test_without_the_extra_the_error_names_it(clip, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(popout.MissingExtraError, match=r"\[video\]"):
        video.mask(clip)
