import numpy as np
import pytest
from PIL import Image

from popout import runner
from tests.scenes import disc, scene


@pytest.fixture(autouse=True)
def no_worker_for_one_job(monkeypatch):
    """Starting a worker takes a second, so only the tests that ask for several jobs get one."""
    real = runner.run

    def run(function, items, **options):
        if options["jobs"] != 1:
            return real(function, items, **options)
        return (outcome for item in items for outcome in real(function, [item]))

    monkeypatch.setattr(runner, "run", run)


@pytest.fixture
def put(tmp_path):
    """Save an array or text under the temporary folder, and return its path."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_bytes(content.encode())
        else:
            Image.fromarray(content).save(path)
        return path

    return save


@pytest.fixture
def discs(put, tmp_path):
    """A data set of three photos, with a folder ``exact`` of perfect maps beside it."""
    for number, name in enumerate("abc"):
        mask = disc((64, 48), (26 + 6 * number, 24))
        put(f"discs/images/{name}.jpg", scene(mask))
        put(f"discs/masks/{name}.png", mask)
        put(f"exact/{name}.png", mask.astype(np.uint8) * 255)
    return tmp_path / "discs"
