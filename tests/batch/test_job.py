import errno
import json
import os
from pathlib import Path

import numpy as np
import pytest

import popout
from popout import batch
from popout.delivery import stores
from tests.scenes import disc, encoded, scene

pytestmark = pytest.mark.usefixtures("in_this_process")


def statuses(*arguments, action="map", **options):
    return [
        outcome.status for outcome in batch.Job(action, *arguments, **{"method": "mr", **options})
    ]


def test_names_keep_their_structure_and_never_clash(folder, tmp_path, contents):
    top = folder("a.jpg", "a.png", "a.jpg.jpg", "sub/a.jpg", "B.JPG", "é [1].jpg", ".hidden.jpg")
    (top / "notes.txt").write_text("not a photo")
    assert statuses(top, tmp_path / "out") == ["done"] * 6
    made = contents(tmp_path / "out")
    assert set(made) == {
        "a.jpg.png",
        "a.png.png",
        "a.jpg.jpg.png",
        "sub/a.png",
        "B.png",
        "é [1].png",
    }
    assert len(set(made.values())) == 6


def test_crops_keep_their_format_and_are_labelled(folder, tmp_path, contents):
    top = folder("a.jpg", "a.png", "b.jfif")
    statuses(top, tmp_path / "one", action="crop", size=(9, 9))
    assert set(contents(tmp_path / "one")) == {"a.jpg", "a.png", "b.jpg"}
    statuses(top / "a.jpg", tmp_path / "two", action="crop", size=["9x9", "4x8"], aspect="16:9")
    assert set(contents(tmp_path / "two")) == {"a.9x9.jpg", "a.4x8.jpg", "a.16-9.jpg"}


def test_lists_and_globs(folder, tmp_path, contents):
    top = folder("x/a.jpg", "y/a.jpg", "y/[b].png")
    statuses(iter([top / "x/a.jpg", top / "y/a.jpg", top / "x/a.jpg"]), tmp_path / "listed")
    statuses(top / "**/*.jpg", tmp_path / "globbed")
    assert contents(tmp_path / "listed") == contents(tmp_path / "globbed")
    assert set(contents(tmp_path / "listed")) == {"x/a.png", "y/a.png"}
    assert statuses(top / "y/[b].png", tmp_path / "b.png") == ["done"]
    assert statuses([top / "*.gif", top / "missing.jpg"], tmp_path / "none") == ["failed"] * 2


def test_a_bad_photo_fails_alone(folder, tmp_path, contents):
    top = folder("a.jpg", "c.jpg")
    (top / "b.jpg").write_bytes((top / "a.jpg").read_bytes()[:900])
    outcomes = list(batch.Job("mask", top, tmp_path / "out", method="mr"))
    assert [outcome.status for outcome in outcomes] == ["done", "failed", "done"]
    assert outcomes[1].error.count("b.jpg") == 1
    assert not list((tmp_path / "out").glob("*b.*"))


def test_only_what_changed_is_redone(folder, tmp_path):
    top, out = folder("a.png", "b.png", "c.png"), tmp_path / "out"
    statuses(top, out)
    assert statuses(top, out) == ["skipped"] * 3
    before = (top / "a.png").stat()
    (top / "a.png").write_bytes(encoded(scene(disc(radius=9))).ljust(before.st_size, b"\0"))
    os.utime(top / "a.png", ns=(before.st_atime_ns, before.st_mtime_ns))
    (top / "b.png").touch()
    (out / "c.png").unlink()
    assert statuses(top, out, dry_run=True) == ["planned", "skipped", "planned"]
    assert statuses(top, out) == ["done", "skipped", "done"]


@pytest.mark.parametrize(
    "change",
    [
        {"method": "ranking"},
        {"method": popout.detector("mr", alpha=0.9)},
        {"method": lambda rgb: rgb[..., 0]},
        {"include": disc(radius=4)},
        {"background": np.ones((9, 9, 3), np.uint8)},
        {"quality": 50},
        {"trim": True},
    ],
)
def test_a_changed_option_is_redone(folder, tmp_path, change):
    job = (folder("a.jpg"), tmp_path / "out")
    first = {"action": "cutout", "include": disc(radius=3), "background": np.zeros((9, 9, 3))}
    assert statuses(*job, **first) == ["done"]
    assert statuses(*job, **first | change) == ["done"]
    assert statuses(*job, **first | change) == ["skipped"]


def test_other_peoples_files_are_safe(folder, tmp_path):
    top, out = folder("a.jpg", "b.jpg"), tmp_path / "out"
    statuses(top / "a.jpg", out)
    for name in ("a.png", "b.png"):  # One is edited, and one was never ours.
        (out / name).write_bytes(b"mine")
    assert statuses(top, out) == statuses(top, out, dry_run=True) == ["failed"] * 2
    assert (out / "a.png").read_bytes() == (out / "b.png").read_bytes() == b"mine"
    assert statuses(top, out, overwrite=True) == ["done"] * 2


def test_an_input_is_never_an_output(folder, tmp_path, contents):
    top = folder("a.png", "sub/a.png", "sub/sub/a.png")
    (tmp_path / "link").symlink_to(top)
    before = contents(top)
    assert statuses(top / "a.png", tmp_path / "link/a.png", overwrite=True) == ["failed"]
    assert statuses(top, tmp_path / "link", overwrite=True) == ["failed"] * 3
    assert statuses([top / "a.png", top / "sub/sub/a.png"], top, overwrite=True) == ["failed"] * 2
    assert contents(top) == before


@pytest.mark.parametrize("inside", ["out", "."])
@pytest.mark.parametrize("pattern", ["", "**/*"])
def test_outputs_are_not_read_back(folder, inside, pattern):
    top = folder("a.jpg", "sub/b.jpg")
    assert statuses(top / pattern, top / inside) == ["done"] * 2
    assert statuses(top / pattern, top / inside) == ["skipped"] * 2


def test_a_run_cut_between_the_record_and_the_file_is_not_fresh(
    folder, tmp_path, monkeypatch, contents
):
    top, out, write = folder("a.jpg"), tmp_path / "out", stores.write_atomically
    statuses(top, out)
    old = contents(out)

    def only_records(place, data):
        if not place.endswith(".popout"):
            raise KeyboardInterrupt
        write(place, data)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(stores, "write_atomically", only_records)
        statuses(top, out, method="ranking")
    assert contents(out) == old
    assert statuses(top, out, method="ranking") == ["done"]
    assert contents(out) != old


def test_a_full_disk_stops_the_job_and_loses_nothing(folder, tmp_path, monkeypatch, contents):
    top, out = folder(*(f"{n}.jpg" for n in range(9))), tmp_path / "out"
    statuses(top / "0.jpg", out)
    before = {path.name for path in out.iterdir()}

    def full(path, data):
        path.touch()
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(popout.StorageError, match=r"stopped.*No space left"):
        statuses(top, out)
    assert {path.name for path in out.iterdir()} == before


def test_it_is_lazy_and_can_return_results(folder, tmp_path):
    top = folder("a.jpg", "b.jpg")
    job = batch.Job("map", top, tmp_path / "out", method="mr")
    assert not (tmp_path / "out").exists()
    assert next(job).outputs == ((tmp_path / "out/a.png").as_posix(),)
    job.close()
    first, _ = batch.Job("subjects", top, method="mr")
    assert len(json.loads(first.results[0])["subjects"]) == 1


def test_any_fsspec_store_works(folder, tmp_path, contents):
    top, place = folder("a.jpg", "sub/b.jpg"), f"memory://{tmp_path.name}"
    assert statuses(top, place, action="crop", aspect=1) == ["done"] * 2
    assert statuses(top, place, action="crop", aspect=1) == ["skipped"] * 2
    assert statuses(f"{place}/**/*.jpg", tmp_path / "back") == ["done"] * 2
    assert set(contents(tmp_path / "back")) == {"a.png", "sub/b.png"}


def test_a_glob_works_from_a_folder_with_brackets(folder, monkeypatch):
    monkeypatch.chdir(folder("[2020]/a.jpg", "[2020]/b.png") / "[2020]")
    assert statuses("*.jpg", "out") == ["done"]
    assert Path("out/a.png").exists()
