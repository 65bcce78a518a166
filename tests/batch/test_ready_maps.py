import numpy as np
import pytest
from PIL import Image

import popout
from popout.batch import Job
from tests.scenes import disc, encoded, scene

MASKS = [disc(centre=(40 + 20 * index, 60)) for index in range(4)]


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def put(name, picture):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(encoded(picture))

    return put


def run(inputs="photos", output="out", **options):
    job = Job("mask", inputs, output, saliency="maps", jobs=1, **options)
    return {outcome.input.split("photos/")[1]: outcome for outcome in job}


def test_each_photo_gets_its_own_map_and_a_new_map_remakes_it(write):
    names = {"a.jpg": "a.png", "sub/a.jpg": "sub/a.tif", "b.jpg": "b.jpg.png", "b.png": "b.png.png"}
    for (photo, name), mask in zip(names.items(), MASKS, strict=True):
        write(f"photos/{photo}", scene(disc()))
        write(f"maps/{name}", mask)
    outcomes = run()
    for photo, mask in zip(names, MASKS, strict=True):
        assert np.array_equal(np.array(Image.open(outcomes[photo].outputs[0])) > 0, mask)

    write("maps/a.png", MASKS[3])
    statuses = {name: outcome.status for name, outcome in run().items()}
    assert statuses == dict.fromkeys(names, "skipped") | {"a.jpg": "done"}
    assert run("photos/a.jpg", "one.png")["a.jpg"].status == "done"
    assert np.array_equal(np.array(Image.open("one.png")) > 0, MASKS[3])


def test_a_photo_without_just_one_map_fails_alone(write):
    for name in ("photos/a.jpg", "photos/sub/a.jpg", "photos/b.jpg"):
        write(name, scene(disc()))
    for name in ("maps/a.png", "maps/b.png", "maps/b.tif"):
        write(name, MASKS[0])
    outcomes = run(refine=True)
    assert outcomes["a.jpg"].status == "done"
    assert "no map named sub/a" in outcomes["sub/a.jpg"].error
    assert "several maps: b.png, b.tif" in outcomes["b.jpg"].error
    assert "is an input" in run(output="maps", overwrite=True)["a.jpg"].error
    with pytest.raises(popout.OptionError, match="give a folder of maps"):
        list(Job("mask", "photos", "out", saliency="maps/a.png"))
