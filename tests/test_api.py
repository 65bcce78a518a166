"""The functions are what they seem, and agree with the command and the service."""

import inspect
import io
import re
import typing

import numpy as np
import pytest
from PIL import Image

import popout
from popout import api
from popout.actions import ACTIONS
from popout.analysis import AnalysisOptions
from popout.cli import main
from popout.inference import DEVICES
from tests.scenes import disc, scene

FUNCTIONS = {
    "map": [popout.saliency, popout.analyse],
    "mask": [popout.mask, popout.alpha],
    "cutout": [popout.cutout],
    "crop": [popout.crop, popout.crop_box],
    "carve": [popout.carve],
    "subjects": [popout.subjects],
}
FOR_FILES = {"style", "stage", "soft", "box_only", "each"}
"""These choose what a file shows. In Python, another function or attribute gives that."""


@pytest.mark.parametrize("name", ACTIONS)
def test_functions_flags_and_http_are_in_step(name, capsys):
    own, shared = ACTIONS[name].options(), AnalysisOptions.options()
    for function in FUNCTIONS[name]:
        parameters = inspect.signature(function).parameters
        assert (
            parameters.keys()
            == {"image", *ACTIONS[name].names(), *AnalysisOptions.names()} - FOR_FILES
        )
        assert typing.get_type_hints(function).keys() == {*parameters, "return"}
        for option in (option for option in own if option.name in parameters):
            assert parameters[option.name].default == (
                None if option.default == () else option.default
            )

    assert main([name, "--help"]) == 0
    shown = capsys.readouterr().out
    flags = {flag.replace("-", "_") for flag in re.findall(r"--([\w-]+)", shown)}
    declared = {option.name for option in (*own, *shared)}
    assert declared <= flags and "()" not in shown

    pytest.importorskip("fastapi")
    from popout.web.parameters import ServiceOptions, offered

    assert offered(name).keys() == (declared | {*ServiceOptions.names()}) - {"max_pixels", "device"}


def test_every_device_is_in_the_signatures():
    assert typing.get_args(api.Device) == tuple(DEVICES)


PROGRAM = """
import io

import numpy as np
from numpy.typing import NDArray

import popout

photo: popout.Analysis = popout.analyse(image="photo.jpg", method="mr", hints=[("exclude", (1, 2))])
cut: NDArray[np.uint8] = popout.cutout(photo.steer(include=[(3, 4)]), background=(0, 0, 0, 9))
matte: NDArray[np.float32] = popout.alpha(photo, device="cpu")
inside: NDArray[np.bool_] = popout.mask(cut, saliency=matte)
left: int = popout.crop_box(photo, aspect="16:9", keep=popout.subjects(photo)[0].box).left
data: bytes = popout.encode(popout.crop(image=photo, size=(9, 9)), "webp", source=photo)
popout.save(popout.carve(data, size=(8, 9)), io.BytesIO(), format="png")
popout.crop(photo, size="big")  # type: ignore[arg-type]
popout.crop(photo, zoon=True)  # type: ignore[call-arg]
popout.mask(photo, device="gpu")  # type: ignore[arg-type]
popout.mask(photo, hints=[("keep", (1, 2))])  # type: ignore[list-item]
"""


def test_a_typed_program_passes_strict_mypy_and_its_mistakes_do_not(request):
    """Strict mode also reports an ``ignore`` that was not needed."""
    cache = request.config.cache.mkdir("mypy")
    flags = ["--strict", "--config-file=", "--follow-imports=silent", f"--cache-dir={cache}"]
    report, errors, status = pytest.importorskip("mypy.api").run([*flags, "-c", PROGRAM])
    assert status == 0, report + errors


def test_results_need_no_path(tmp_path):
    cut, file = popout.cutout(scene(disc())), io.BytesIO()
    popout.save(cut, file, format="png")
    popout.save(cut, tmp_path / "a.data", format="png")
    with (tmp_path / "b.png").open("wb") as named:
        popout.save(cut, named)
    assert file.getvalue() == popout.encode(cut, "png")
    assert {path.read_bytes() for path in tmp_path.iterdir()} == {file.getvalue()}
    assert np.array_equal(Image.open(file), cut)
    with pytest.raises(popout.OptionError, match=r"^format: "):
        popout.save(cut, io.BytesIO())


def test_the_service_is_an_attribute():
    pytest.importorskip("fastapi")
    assert "web" in dir(popout) and popout.web.Settings().max_queue == 32
