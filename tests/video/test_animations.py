import json

import numpy as np
import pytest
from PIL import Image

from popout.batch import Job
from popout.cli import main
from popout.image.animation import Animation
from tests.scenes import iou
from tests.video.films import animation, is_red, played, rolling
from tests.web.apps import no_work, start

FRAMES, MASKS = rolling(range(70, 100, 6))
DURATIONS = [40, 120, 50, 300, 60]
GIF = animation(FRAMES, duration=DURATIONS, loop=2)


@pytest.fixture
def act(tmp_path):
    def run(action, data=GIF, **options):
        (tmp_path / "in.gif").write_bytes(data)
        (outcome,) = Job(action, tmp_path / "in.gif", **options)
        assert outcome.status == "done", outcome.error
        return outcome.results[0]

    return run


@pytest.mark.parametrize("format", ["gif", "webp", "png", "avif"])
def test_every_frame_keeps_its_duration_and_the_loop_count(act, format):
    result = act("cutout", format=format)
    frames, durations = played(result)
    assert durations == DURATIONS and Animation(result).plays == 3
    assert all(iou(f[..., 3] > 127, m) > 0.85 for f, m in zip(frames, MASKS, strict=True))
    assert played(act("mask", result))[1] == DURATIONS


@pytest.mark.parametrize(
    ("action", "options"),
    [("map", {}), ("mask", {}), ("crop", {"aspect": "1:1"}), ("carve", {"size": "150x108"})],
)
def test_no_frame_is_lost_by_default(act, action, options):
    assert played(act(action, **options))[1] == DURATIONS


def test_trimming_takes_one_box_that_holds_the_subject_throughout(act):
    frames, _ = played(act("cutout", trim=True))
    assert abs(frames[0].shape[1] - (24 + 40)) <= 6
    assert all(abs((f[..., 3] > 127).sum() / MASKS[0].sum() - 1) < 0.15 for f in frames)


def test_carving_takes_the_same_seams_from_every_frame(act):
    source = animation(FRAMES, "PNG")
    frames, _ = played(act("carve", source, size="130x100", scale=False), "RGB")
    behind = ~np.any([is_red(frame) for frame in frames], axis=0)
    assert frames[0].shape == (100, 130, 3)
    assert all(np.array_equal(frame[behind], frames[0][behind]) for frame in frames)
    assert all(is_red(frame).sum() == MASKS[0].sum() for frame in frames)


def test_one_frame_is_taken_only_for_a_format_that_was_named(tmp_path):
    (tmp_path / "misnamed.jpg").write_bytes(GIF)
    (refused,) = Job("crop", tmp_path, tmp_path / "out", aspect=1)
    assert "an animation named as jpg" in refused.error
    (done,) = Job("crop", tmp_path, tmp_path / "out", aspect=1, format="jpg")
    assert "5 frames" in done.notes[0] and Image.open(done.outputs[0]).size == (108, 108)


def test_boxes_are_those_of_the_crop(act, tmp_path, capsys):
    frames, _ = played(act("crop", animation(FRAMES, "PNG", duration=DURATIONS), aspect=1), "RGB")
    assert main(["crop", str(tmp_path / "in.gif"), "--aspect", "1", "--box-only"]) == 0
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [line["time"] for line in lines] == [0, 0.04, 0.16, 0.21, 0.51]
    for line, frame in zip(lines, frames, strict=True):
        left, top, right, bottom = line["crops"][0]["box"]
        assert np.array_equal(FRAMES[line["frame"]][top:bottom, left:right], frame)


def test_the_service_keeps_every_frame():
    client = start()
    assert played(client.post("/v1/mask", content=GIF).content)[1] == DURATIONS
    prefers_jpeg = {"Accept": "image/jpeg, */*;q=0.5"}
    chosen = client.post("/v1/crop?aspect=1&format=auto", content=GIF, headers=prefers_jpeg)
    assert played(chosen.content)[1] == DURATIONS
    named = client.post("/v1/mask?format=jpg", content=GIF)
    assert named.headers["Content-Type"] == "image/jpeg"


def test_the_service_counts_all_frames_against_its_limits():
    with no_work():
        assert start(max_pixels=50_000).post("/v1/mask", content=GIF).status_code == 413
        large = start(max_pixels=200_000).post("/v1/crop?size=300x300", content=GIF)
        assert large.status_code == 413
