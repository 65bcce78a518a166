import pytest

from popout import runner
from popout.runner.work import work
from tests.scenes import disc, encoded, scene


@pytest.fixture
def folder(tmp_path):
    """Makes photos with the given names, each different, and returns their folder."""

    def make(*names):
        for seed, name in enumerate(names):
            path = tmp_path / "in" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            photo = scene(disc(centre=(50 + seed % 50, 60)), seed=seed)
            path.write_bytes(encoded(photo, "PNG" if name.endswith("png") else "JPEG"))
        return tmp_path / "in"

    return make


@pytest.fixture
def contents():
    """Reads a folder's files, other than the hidden ones."""

    def read(top):
        files = (path for path in top.rglob("[!.]*") if path.is_file())
        return {path.relative_to(top).as_posix(): path.read_bytes() for path in files}

    return read


@pytest.fixture
def in_this_process(monkeypatch):
    """Spares tests that are about files the start of worker processes."""

    def run(function, items, shortcut, **_):
        for item in items:
            value = shortcut(item)
            yield runner.Attempt(
                item, *((value, None) if value else work(function, [item], None)[0])
            )

    monkeypatch.setattr(runner, "run", run)
