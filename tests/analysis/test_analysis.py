import pickle

import numpy as np
import pytest

import popout
from popout import matting, regions
from popout.detectors import ranking
from popout.detectors.network import NetworkDetector
from tests.scenes import disc, encoded, iou, scene

LEFT, RIGHT = disc((320, 200), (90, 100), 42), disc((320, 200), (235, 100), 42)
PAIR = np.where(RIGHT[..., None], scene(RIGHT, subject=(240, 220, 40)), scene(LEFT))
STEERED = ["guided", "ranking", "mr", "network", "hc"]


def test_an_analysis_holds_every_stage():
    analysis = popout.analyse(PAIR.repeat(4, axis=0).repeat(4, axis=1), method="ranking")
    assert list(analysis.stages) == ["background", "foreground", "final"]
    assert analysis.size == (1280, 800)
    assert analysis.working.shape[:2] == analysis.stages["final"].shape == (316, 506)
    assert 250 < analysis.regions.count < 350
    assert popout.analyse(analysis) is analysis
    assert list(popout.analyse(analysis, method="mr").stages) == ["background", "final"]


@pytest.mark.parametrize("method", ["guided", "ranking"])
def test_what_transparency_hides_is_background(method):
    alpha = np.where(RIGHT, 0, 255).astype(np.uint8)
    other = np.where(RIGHT[..., None], 7, PAIR).astype(np.uint8)
    maps = [popout.saliency(np.dstack([rgb, alpha]), method=method) for rgb in (PAIR, other)]
    assert np.array_equal(*maps)
    assert not maps[0][RIGHT].any()


@pytest.mark.parametrize("colour", [0, 255])
def test_a_flat_shape_on_transparency_is_the_subject(colour):
    logo = np.dstack([np.full((200, 320, 3), colour), LEFT * 255]).astype(np.uint8)
    assert iou(popout.mask(encoded(logo)), LEFT) > 0.95


@pytest.mark.parametrize("method", STEERED)
@pytest.mark.parametrize(
    "hint",
    [(235, 100), [(185, 50, 285, 150)], disc((320, 200), (235, 100), 9), "220,90,235,100,250,90"],
    ids=["point", "box", "mask", "stroke"],
)
def test_hints_take_an_object_out_and_put_it_back(method, hint):
    without = popout.analyse(PAIR, method=method, include=[(90, 100)], exclude=hint)
    assert iou(popout.mask(without), LEFT) > 0.9
    assert iou(popout.mask(without.steer(include=hint)), LEFT | RIGHT) > 0.9


def test_a_click_finds_what_the_map_missed():
    assert iou(popout.mask(PAIR, saliency=LEFT, include=[(235, 100)]), LEFT | RIGHT) > 0.95


@pytest.mark.parametrize("method", ["guided", "ranking", "mr"])
def test_steering_repeats_no_work_and_leaves_the_original(method, monkeypatch):
    analysis = popout.analyse(PAIR, method=method)
    before = analysis.saliency
    monkeypatch.delattr(NetworkDetector, "infer")
    for module in (regions, ranking):
        monkeypatch.setattr(module, "slic", None)
    assert analysis.steer(exclude=[(90, 100)]).saliency[LEFT].mean() < 0.1
    assert np.array_equal(analysis.saliency, before)


def test_hints_are_in_the_photos_own_pixels():
    large = PAIR.repeat(5, axis=0).repeat(5, axis=1)
    (subject,) = popout.subjects(large, include=[(450, 500)], exclude=[(1175, 500)])
    np.testing.assert_allclose(subject.box, (245, 295, 660, 710), atol=12)


@pytest.mark.parametrize(
    ("hint", "cause"),
    [
        ([(320, 10)], "outside"),
        ([(-9, -9, 0, 0)], "outside"),
        ([(1, 2, 3)], "expected"),
        ([(9, 9, 3, 3)], "box"),
        ([(float("nan"), 2)], "expected"),
        (np.ones((9, 9), bool), "9x9"),
    ],
)
def test_a_bad_hint_names_the_cause(hint, cause):
    with pytest.raises(popout.OptionError, match=f"^include: .*{cause}"):
        popout.analyse(PAIR, method="mr", include=hint)


def test_a_ready_map_is_used_as_it_is():
    ready = np.random.default_rng(0).random((800, 1280), np.float32)
    large = PAIR.repeat(4, axis=0).repeat(4, axis=1)
    assert np.array_equal(popout.saliency(large, saliency=ready), ready)
    assert np.array_equal(popout.mask(large, saliency=ready), ready > 0.5)
    assert iou(popout.mask(large, saliency=LEFT), LEFT.repeat(4, axis=0).repeat(4, axis=1)) > 0.97
    with pytest.raises(popout.OptionError, match="does not fit"):
        popout.mask(large, saliency=ready.T)


def test_a_jpeg_of_ordinary_size_gives_what_its_pixels_give():
    file = encoded(PAIR.repeat(6, axis=0).repeat(6, axis=1), "JPEG")
    analysis = popout.analyse(file, method="ranking")
    assert np.array_equal(analysis.saliency, popout.saliency(analysis.pixels, method="ranking"))


def test_later_hints_win():
    spot, rest = (235, 100), {"include": (90, 100)}
    there = popout.analyse(PAIR, hints=[("exclude", spot), ("include", spot)], **rest)
    gone = popout.analyse(PAIR, hints=[("include", spot), ("exclude", spot)], **rest)
    assert iou(popout.mask(there), LEFT | RIGHT) > 0.9 and iou(popout.mask(gone), LEFT) > 0.9
    assert [hint.kind for hint in there.hints] == ["exclude", "include", "include"]
    stepwise = popout.analyse(PAIR, exclude=spot).steer(include=spot).steer(**rest)
    assert np.array_equal(stepwise.saliency, there.saliency)


@pytest.mark.parametrize("hints", [[(1, 2)], [("keep", (1, 2))], "include", 3])
def test_hints_must_be_pairs(hints):
    with pytest.raises(popout.OptionError, match=r"^hints: expected a list of pairs"):
        popout.analyse(PAIR, hints=hints)


BOX, SPOT = [(185, 50, 285, 150)], [(235, 100)]


@pytest.mark.parametrize(
    ("first", "then", "together"),
    [
        ({"method": "mr"}, {"prior": BOX}, None),
        ({"exclude": SPOT}, {"method": "ranking"}, None),
        ({"method": "mr", "prior": BOX}, {"method": "ranking"}, None),
        ({"method": "mr", "saliency": LEFT}, {"refine": True}, None),
        ({"saliency": LEFT, "refine": True}, {"method": "mr"}, None),
        ({"method": "quick"}, {"method": "guided"}, None),
        ({"saliency": LEFT}, {"method": "mr"}, {"method": "mr"}),
        ({"prior": BOX}, {"saliency": LEFT}, {"saliency": LEFT}),
    ],
)
def test_an_analysis_keeps_the_options_that_are_not_changed(first, then, together):
    changed = popout.saliency(popout.analyse(PAIR, **first), **then)
    assert np.array_equal(changed, popout.saliency(PAIR, **(together or first | then)))


def test_an_analysis_keeps_its_limit():
    with pytest.raises(popout.LimitError, match=r"^size: "):
        popout.crop(popout.analyse(PAIR, max_pixels=70_000), size=(300, 300))


@pytest.mark.parametrize("method", ["guided", "ranking", "mil", "sr"])
def test_an_analysis_pickles_with_its_stages_and_hints(method):
    analysis = popout.analyse(encoded(PAIR, "JPEG"), method=method, exclude=SPOT)
    cut = popout.cutout(analysis)
    copy = pickle.loads(pickle.dumps(analysis))
    assert np.array_equal(popout.cutout(copy), cut)
    np.testing.assert_equal(copy.stages, analysis.stages)
    assert np.array_equal(copy.steer(SPOT).saliency, analysis.steer(SPOT).saliency)


def test_one_matte_serves_every_action(monkeypatch):
    analysis = popout.analyse(PAIR)
    mask = popout.mask(analysis)
    monkeypatch.setattr(matting, "matte", None)
    assert np.array_equal(popout.cutout(analysis)[..., 3] > 127, mask)
    assert np.array_equal(popout.alpha(analysis) > 0.5, mask)


def test_what_the_mask_leaves_out_is_no_subject():
    doubtful = LEFT.astype(np.float32)
    doubtful[20:29, 250:259] = 0.8  # An island of 1.5% of the subject.
    analysis = popout.analyse(PAIR, method=lambda _: doubtful)
    assert not popout.mask(analysis)[:, 200:].any()
    assert len(popout.subjects(analysis)) == 1


def test_a_device_is_chosen_by_name():
    assert np.array_equal(popout.saliency(PAIR, device="cpu"), popout.saliency(PAIR))
    with pytest.raises(popout.OptionError, match=r"^device: expected one of cpu, cuda"):
        popout.mask(PAIR, device="gpu")
    with pytest.raises(popout.MissingExtraError, match="onnxruntime-directml"):
        popout.mask(PAIR, device="directml")
