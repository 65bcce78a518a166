"""Doubtful photos go on to a second method, and only they."""

import numpy as np
import pytest

import popout
from popout.analysis import AnalysisOptions, options
from popout.detectors import Detection, Detector, registry
from tests.scenes import disc, iou, scene

LEFT, RIGHT = disc(centre=(45, 60), radius=25), disc(centre=(115, 60), radius=25)
PHOTO = scene(LEFT | RIGHT)


class Left(Detector):
    def detect(self, rgb):
        return Detection(np.where(LEFT, 0.8, 0.2).astype(np.float32), probability=True)


@pytest.fixture
def second():
    def right(rgb):
        right.calls += 1
        return RIGHT

    right.calls = 0
    return right


def test_the_line_decides(second):
    confidence = popout.analyse(PHOTO, method=Left()).confidence
    sure = popout.analyse(PHOTO, method=Left(), fallback=second, fallback_below=confidence)
    assert iou(popout.mask(sure), LEFT) > 0.9 and not (sure.options.fell_back or second.calls)
    doubtful = popout.analyse(sure, fallback_below=confidence + 1e-3)
    assert iou(popout.mask(doubtful), RIGHT) > 0.9 and doubtful.options.fell_back
    popout.cutout(doubtful, include=(115, 60))
    assert second.calls == 1


def test_hints_do_not_choose_the_method_and_still_apply(second):
    line = popout.analyse(PHOTO, method=Left()).confidence
    shared = {"method": Left(), "fallback": second, "exclude": (0, 0, 80, 120)}
    assert not popout.mask(PHOTO, **shared, fallback_below=line).any() and not second.calls
    both = popout.mask(PHOTO, method=Left(), fallback=second, fallback_below=1, include=(45, 60))
    assert iou(both, LEFT | RIGHT) > 0.8


def test_a_line_alone_means_the_usual_fallback(monkeypatch):
    monkeypatch.setattr(options, "FALLBACK", "ranking")
    assert AnalysisOptions(fallback_below=0.5).fallback == registry.detector("ranking")
    assert AnalysisOptions().fallback is None


@pytest.mark.parametrize("given", [{"fallback": "none"}, {"fallback": "rc", "saliency": LEFT}])
def test_a_bad_fallback_is_named(given):
    with pytest.raises(popout.PopoutError, match=r"^fallback: "):
        popout.mask(PHOTO, **given)
