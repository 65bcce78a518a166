import errno
import os
import pickle
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

import popout
from popout import delivery
from popout._folders import walk
from tests.scenes import disc

posix = pytest.mark.skipif(os.name != "posix", reason="needs pipes, links and modes")


@pytest.fixture
def desk(tmp_path, monkeypatch):
    (tmp_path / "desk").mkdir()
    monkeypatch.chdir(tmp_path / "desk")
    return tmp_path / "desk"


def claimed(output, action="train", source="shoes", **options):
    (destination,) = delivery.claim([output], action=action, source=source, **options)
    return pickle.loads(pickle.dumps(destination))


@pytest.fixture(params=["as it is", "no attributes", "no attributes or home"])
def machine(request, monkeypatch, tmp_path):
    def unsupported(*_):
        raise OSError(errno.ENOTSUP, "Operation not supported")

    if "attributes" in request.param:
        monkeypatch.setattr(os, "setxattr", unsupported, raising=False)
    if "home" in request.param:
        (tmp_path / "file").touch()
        monkeypatch.setattr("platformdirs.user_state_dir", lambda *_, **__: tmp_path / "file/state")
    return request.param


def test_only_the_same_action_on_the_same_input_replaces_a_result(desk, machine):
    claimed("model").write(b"first")
    claimed("model").write(b"second")
    for other in ({"source": "bags"}, {"action": "eval"}):
        with pytest.raises(popout.StorageError, match=r"`train` of \S+shoes, not .*--overwrite"):
            claimed("model", **other)
    assert (desk / "model").read_bytes() == b"second"
    assert len(os.listdir(desk)) == (2 if "home" in machine else 1)  # noqa: PTH208
    (desk / "model").write_bytes(b"edited")
    with pytest.raises(popout.StorageError, match="changed since"):
        claimed("model")
    claimed("model", overwrite=True).write(b"third")
    assert (desk / "model").read_bytes() == b"third"


def test_what_cannot_be_written_is_refused_at_once(desk):
    (desk / "notes.csv").write_text("mine")
    with pytest.raises(popout.StorageError, match="did not write"):
        claimed("notes.csv")
    with pytest.raises(popout.StorageError, match="cannot be written"):
        claimed("notes.csv/below/model")
    with pytest.raises(popout.OptionError, match="is an input"):
        claimed("notes.csv", inputs=[desk / "notes.csv"], overwrite=True)
    with pytest.raises(popout.OptionError, match="another output"):
        delivery.claim(["a", "./a"], action="eval", source="shoes")
    claimed("new/folder/model")
    assert [path.name for path in desk.iterdir()] == ["notes.csv"]


def test_a_file_that_appears_during_the_work_survives(desk):
    destination = claimed("model")
    (desk / "model").write_text("mine")
    with pytest.raises(popout.StorageError, match="did not write"):
        destination.write(b"ours")
    assert [path.read_text() for path in desk.iterdir()] == ["mine"]


@pytest.mark.parametrize("scheme", ["", "memory://"])
def test_a_streamed_result_is_whole_or_absent(desk, scheme):
    place = f"{scheme}{desk.as_posix()}/clip.mp4"
    with claimed(place).writing() as partial:
        assert partial.suffix == ".mp4"
        partial.write_bytes(b"whole")
    with pytest.raises(KeyboardInterrupt), claimed(place).writing() as partial:
        partial.write_bytes(b"half")
        raise KeyboardInterrupt
    assert not partial.exists()
    assert delivery.stores.store(place).read(place) == b"whole"


@posix
@pytest.mark.parametrize(
    "write", [lambda path: claimed(path).write(b"\x89PNG"), lambda path: popout.save(disc(), path)]
)
def test_pipes_links_and_modes_stay_what_they_are(desk, write):
    os.mkfifo("pipe.png")
    with ThreadPoolExecutor(1) as pool:
        received = pool.submit((desk / "pipe.png").read_bytes)
        write("pipe.png")
        assert received.result().startswith(b"\x89PNG")
    assert (desk / "pipe.png").is_fifo()

    (desk / "link.png").symlink_to("private.png")
    write("link.png")
    (desk / "private.png").chmod(0o640)
    write("link.png")
    assert (desk / "link.png").is_symlink()
    assert stat.S_IMODE((desk / "private.png").stat().st_mode) == 0o640


@posix
def test_a_walk_finds_only_visible_files(desk):
    for name in ("a.jpg", "sub/b.jpg", ".git/c.jpg", "__MACOSX/d.jpg", "sub/.e.jpg"):
        (desk / name).parent.mkdir(exist_ok=True)
        (desk / name).touch()
    os.mkfifo("pipe.jpg")
    (desk / "sub/loop").symlink_to(desk)
    assert sorted(walk(desk)) == ["a.jpg", "sub/b.jpg"]
