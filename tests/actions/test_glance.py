"""Which method a crop goes by when none is named."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import popout
from popout.actions import Crop, glance
from popout.analysis import AnalysisOptions
from popout.analysis.findings import find
from popout.cli import main
from popout.image.read import Source
from tests.scenes import disc, encoded, scene
from tests.web.apps import start

SIZE = 360, 240
PHOTO = scene(disc(SIZE, (230, 120), 50))


def methods_run(options=None, **crop):
    source, asked = Source(PHOTO), []

    def finder(wanted):
        asked.append(type(wanted.detector).__name__)
        return find(source, wanted)

    Crop(**crop).analyse(source, AnalysisOptions(**options or {}), finder)
    return asked


def analysed(action, rough):
    """An analysis in which `quick` finds `rough`, and the default a disc on the right."""
    source = Source(PHOTO)

    def finder(wanted):
        values = rough if wanted.method else disc(SIZE, (320, 120), 30)
        return find(source, AnalysisOptions(saliency=np.float32(values)))

    return action.analyse(source, AnalysisOptions(), finder)


def test_a_plain_thumbnail_takes_only_the_quick_look():
    assert methods_run(size=(64, 64)) == ["Quick"]


@pytest.mark.parametrize(
    "crop", [{"aspect": "9:16"}, {"aspect": 1, "zoom": True}, {"aspect": 1, "fit": "pad"}]
)
def test_a_narrow_or_snug_box_takes_the_default_method(crop):
    assert methods_run(**crop) == ["Guided"]


@pytest.mark.parametrize(
    "options", [{"method": "guided"}, {"include": [(230, 120)]}, {"prior": [(9, 9, 50, 50)]}]
)
def test_options_that_say_how_to_look_are_followed(options):
    assert methods_run(options, aspect=1) == ["Guided"]


@pytest.mark.parametrize(("rival", "left"), [(0, 0), (0.3, 120)])
def test_a_faint_rival_outside_the_box_calls_for_the_default_method(rival, left):
    rough = disc(SIZE, (40, 120), 30) + rival * disc(SIZE, (300, 120), 50)
    action = Crop(aspect=1)
    assert action.boxes(analysed(action, rough))[0].box.left == left


def test_a_shape_keeps_its_box_beside_others_and_in_a_preview():
    action = Crop(aspect=["1:1", "9:16"])
    analysis = analysed(action, disc(SIZE, (40, 120), 30))
    assert [crop.box.left for crop in action.boxes(analysis)] == [0, 225]
    preview = analysis.with_source(Source(PHOTO[::2, ::2]))
    assert [crop.box.right for crop in action.boxes(preview)] == [120, 180]


@given(st.integers(0, 999), st.integers(1, 39), st.booleans())
def test_regret_is_the_worst_loss_at_any_level(seed, length, upright):
    values = np.random.default_rng(seed).random((12, 40), np.float32)
    held = [
        np.array([(values[:, k : k + length] > level).sum() for k in range(41 - length)])
        for level in (0.5, *glance.LEVELS)
    ]
    best = np.flatnonzero(held[0] == held[0].max())
    wanted = max(1 - each[best[len(best) // 2]] / each.max() for each in held)
    values, size = (values.T, (12, length)) if upright else (values, (length, 12))
    analysis = popout.analyse(np.zeros(values.shape, np.uint8), saliency=values)
    assert glance.regret(analysis, size) == pytest.approx(wanted)


def test_a_box_with_no_freedom_looks_for_no_face():
    action = Crop(size="90x")
    analysis = action.analyse(Source(PHOTO), AnalysisOptions())
    assert action.boxes(analysis)[0].box == (0, 0, *SIZE) and "faces" not in vars(analysis)


def test_a_thumbnail_decodes_a_large_jpeg_once():
    source = Source(encoded(PHOTO.repeat(5, axis=0).repeat(5, axis=1), "JPEG"))
    popout.crop(source, size=(256, 256))
    assert list(source._decoded) == [4]


@pytest.mark.parametrize("method", [None, "guided"])
def test_the_library_the_command_and_the_service_agree(method, samples, capsys):
    path, given = samples / "coffee.jpg", {"method": method} if method else {}
    box = list(popout.crop_box(path, aspect=1, **given))
    named = [list(popout.crop_box(path, aspect=1, method=name)) for name in ("guided", "quick")]
    assert box == named[method is None] != named[method is not None]
    flags = [f"--{name}={value}" for name, value in given.items()]
    assert main(["crop", str(path), "--aspect", "1", "--box-only", *flags]) == 0
    printed = json.loads(capsys.readouterr().out)["crops"]
    options = {"aspect": "1", "box_only": "true", **given}
    served = start().post("/v1/crop", params=options, content=path.read_bytes()).json()["crops"]
    assert printed == served and printed[0]["box"] == box
