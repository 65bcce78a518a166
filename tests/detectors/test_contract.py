"""What every method promises."""

import pickle

import numpy as np
import pytest
from PIL import Image

import popout
from tests.scenes import disc, iou, scene

METHODS = [name for name in popout.methods() if not popout.detector(name).backbones]
"""The others need a download and take seconds a photo, so they have tests of their own."""
OBJECT_FINDERS = ["guided", "network", "ranking", "mr"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (2, 3), (3, 500), (500, 2), (60, 1200)])
def test_any_shape_gives_a_finite_map(method, shape):
    photo = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    saliency = popout.saliency(photo, method=method)
    assert (saliency.shape, saliency.dtype) == (shape, np.float32)
    assert 0 <= saliency.min() <= saliency.max() <= 1


@pytest.mark.parametrize("method", METHODS)
def test_a_copy_of_the_detector_gives_the_same_map(method):
    photo, copy = scene(disc()), pickle.loads(pickle.dumps(popout.detector(method)))
    assert np.array_equal(
        popout.saliency(photo, method=method), popout.saliency(photo, method=copy)
    )


@pytest.mark.parametrize("method", METHODS)
def test_nothing_stands_out_in_one_colour(method):
    analysis = popout.analyse(np.full((60, 100, 3), 200, np.uint8), method=method)
    assert not analysis.saliency.any()
    assert not popout.mask(analysis).any()
    assert (popout.subjects(analysis), analysis.confidence, analysis.empty) == ([], 0, True)
    assert popout.crop_box(analysis, size=(1, 1)) == (20, 0, 80, 60)


@pytest.mark.parametrize("method", OBJECT_FINDERS)
@pytest.mark.parametrize("level", [0, 255])
def test_an_object_on_pure_white_or_black(method, level):
    square = np.pad(np.ones((80, 110), bool), ((20, 20), (25, 25)))
    for truth in (disc(), square, disc((64, 48))):
        photo = scene(truth, background=(level,) * 3, noise=0)
        assert iou(popout.mask(photo, method=method), truth) > (
            0.9 if method == "network" else 0.95
        )


@pytest.mark.parametrize("method", OBJECT_FINDERS)
@pytest.mark.parametrize("bars", [(70, 0), (0, 90), (14, 14)])
@pytest.mark.parametrize("level", [0, 255])
def test_bars_and_frames_are_not_the_subject(samples, method, bars, level):
    photo = np.asarray(Image.open(samples / "coffee.jpg").reduce(2)) // 2 + 60
    widths = [(bars[0],) * 2, (bars[1],) * 2]
    framed = np.pad(photo, [*widths, (0, 0)], constant_values=level)
    expected = np.pad(popout.mask(photo, method=method), widths)
    assert iou(popout.mask(framed, method=method), expected) > 0.85


def test_a_users_function_is_a_method():
    def redness(rgb):
        return rgb[::2, ::2, 0]

    assert iou(popout.mask(scene(disc()), method=redness), disc()) > 0.95
    with pytest.raises(popout.PopoutError, match="2-D"):
        popout.saliency(scene(disc()), method=lambda rgb: rgb)
    with pytest.raises(popout.OptionError, match="one of guided"):
        popout.saliency(scene(disc()), method="nonsense")
