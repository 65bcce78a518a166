"""Whose result an output is, across reruns, moves and releases."""

import json
import os
import shutil
from pathlib import Path

import pytest

from popout import batch
from popout.batch.operation import Operation
from popout.cli import main

pytestmark = pytest.mark.usefixtures("in_this_process")

posix = pytest.mark.skipif(os.name != "posix", reason="needs pipes")


def run(action, *arguments, **options):
    return list(batch.Job(action, *arguments, **{"method": "mr", **options}))


def statuses(*arguments, **options):
    return [outcome.status for outcome in run(*arguments, **options)]


def test_another_photo_or_action_fails_before_the_work(folder, tmp_path, contents, monkeypatch):
    top, out = folder("shoes/1.jpg", "bags/1.jpg"), tmp_path / "out"
    run("mask", top / "shoes", out)
    before = contents(out)
    with monkeypatch.context() as patch:
        patch.delattr(Operation, "perform")
        (photo,), (action,) = run("mask", top / "bags", out), run("map", top / "shoes", out)
        (top / "shoes").rename(top / "sold")
        assert statuses("mask", top / "bags", out) == ["failed"]
    assert "shoes/1.jpg" in photo.error and "bags/1.jpg" in photo.error
    assert "`mask`" in action.error and "`map`" in action.error
    assert contents(out) == before
    assert statuses("mask", top / "bags", out, overwrite=True) == ["done"]


def test_a_twin_photo_does_not_take_a_result_over(folder, tmp_path):
    top, out = folder("shoes/1.jpg", "other.jpg"), tmp_path / "out"
    shutil.copytree(top / "shoes", top / "bags")
    assert statuses("mask", top / "shoes", out) + statuses("mask", top / "bags", out) == [
        "done",
        "skipped",
    ]
    shutil.copy(top / "other.jpg", top / "bags/1.jpg")
    assert statuses("mask", top / "bags", out) == ["failed"]


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_a_job_that_was_moved_whole_goes_on(folder, tmp_path, carry):
    top, new = folder("photos/a.jpg", "photos/b.jpg"), tmp_path / "new"
    run("mask", top / "photos", top / "out")
    carry(top, new)
    assert statuses("mask", new / "photos", new / "out") == ["skipped"] * 2
    shutil.copy(new / "photos/a.jpg", new / "photos/b.jpg")
    assert statuses("mask", new / "photos", new / "out") == ["skipped", "done"]


@pytest.mark.parametrize("output", ["out/a.png", "out"])
def test_one_photo_leaves_one_file(folder, tmp_path, output):
    top, out = folder("a.jpg", "sub/a.jpg"), tmp_path / output
    found = [statuses("mask", top / name, out) for name in ("a.jpg", "a.jpg", "sub/a.jpg")]
    assert found == [["done"], ["skipped"], ["failed"]]
    assert statuses("mask", top / "a.jpg", out, method="ranking") == ["done"]
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["a.png"]


def test_a_mistyped_line_moves_and_renames_nothing(folder, tmp_path, contents):
    top = folder("x/a.jpg", "x/b.jpg")
    lines = [top / name for name in ("x/a.jpg", "x/a.jgp", "typo/c.jpg", "*.gif", "x/b.jpg")]
    assert statuses("mask", lines, tmp_path / "out").count("failed") == 3
    assert set(contents(tmp_path / "out")) == {"a.png", "b.png"}


def test_lengthened_names_do_not_clash_either(folder, tmp_path, contents):
    top = folder("c.heic", "c.jpg", "c.heic.jpg", "c.heic.jpg.jpg")
    assert statuses("crop", top, tmp_path / "out", aspect=1) == ["done"] * 4
    assert len(set(contents(tmp_path / "out").values())) == 4


@pytest.mark.parametrize("pattern", ["", "**/*"])
def test_results_among_the_photos_do_not_multiply(folder, pattern, contents):
    top = folder("a.jpg", "b.jpg")
    for expected in ("done", "skipped"):
        for action, options in (("mask", {}), ("map", {}), ("crop", {"aspect": 1})):
            assert statuses(action, top / pattern, top / action, **options) == [expected] * 2
    (top / "b.jpg").unlink()
    (top / "crop/b.jpg").unlink()
    assert statuses("map", top / pattern, top / "map") == ["skipped"]


def test_crops_made_earlier_are_photos(folder, contents):
    top = folder("raw/a.jpg", "raw/b.jpg", "c/own.jpg")
    run("crop", top / "raw", top / "c", aspect=1)
    run("crop", top / "c/own.jpg", top / "c/square.jpg", aspect=1)
    for expected in ("done", "skipped"):
        assert statuses("cutout", top / "c", top / "c") == [expected] * 4


@posix
@pytest.mark.parametrize("pattern", ["", "*.jpg"])
def test_a_pipe_among_the_photos_is_passed_over(folder, tmp_path, pattern):
    top = folder("a.jpg")
    os.mkfifo(top / "pipe.jpg")
    assert statuses("mask", top / pattern, tmp_path / "out") == ["done"]


@posix
def test_descriptors_are_read_and_written(folder, tmp_path):
    top = folder("a.jpg", "b.jpg")
    with (tmp_path / "caught").open("wb") as caught:
        assert statuses("mask", top / "a.jpg", f"/dev/fd/{caught.fileno()}") == ["done"]
        assert caught.tell() > 0
    assert (tmp_path / "caught").read_bytes().startswith(b"\x89PNG")
    for name, expected in (("a.jpg", "done"), ("b.jpg", "failed")):
        with (top / name).open("rb") as photo:
            assert statuses("mask", f"/dev/fd/{photo.fileno()}", tmp_path / "o.png") == [expected]


def test_an_output_that_cannot_be_written_costs_no_work(folder, monkeypatch):
    top = folder("a.jpg")
    monkeypatch.delattr(Operation, "perform")
    (outcome,) = run("mask", top / "a.jpg", top / "a.jpg/below/a.png")
    assert "cannot be written" in outcome.error


@pytest.fixture
def released(tmp_path):
    """What ``popout mask photos -o photos/masks --method mr --log log.jsonl`` left in 0.1.0."""
    return shutil.copytree(Path(__file__).parent / "saved/version-1", tmp_path / "old") / "photos"


def test_a_version_one_job_goes_on_and_is_upgraded(released):
    masks, log = released / "masks", released.parent / "log.jsonl"
    line = ["mask", str(released), "-o", str(masks), "--method", "mr", "--log", str(log)]
    assert main(line) == 0
    assert [json.loads(row)["format"] for row in log.read_text().splitlines()] == [1] * 4
    record = json.loads((masks / ".a.png.popout").read_text())
    assert (record["format"], record["action"], record["relative_input"]) == (2, "mask", "../a.jpg")
    shutil.copy(released / "a.jpg", released / "b.jpg")
    assert statuses("mask", released, masks) == ["skipped", "done"]


def test_a_version_one_result_is_skipped_while_its_options_hold(released, monkeypatch):
    job = json.loads((released / "masks/.a.png.popout").read_text())["job"]
    monkeypatch.setattr(Operation, "fingerprint", job)
    assert statuses("mask", released, released / "masks") == ["skipped"] * 2


def test_a_version_one_result_is_safe_and_is_no_photo(released, folder, contents):
    masks = released / "masks"
    before = contents(masks)
    assert statuses("mask", folder("a.jpg", "b.jpg"), masks) == ["failed"] * 2
    assert statuses("map", released, masks) == statuses("cutout", released, masks) == ["failed"] * 2
    assert contents(masks) == before
    assert statuses("map", released, released / "maps") == ["done"] * 2
    assert statuses("mask", released, masks, method="ranking") == ["done"] * 2
