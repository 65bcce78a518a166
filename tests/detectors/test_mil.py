import gzip
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import popout
from popout.detectors import mil
from popout.detectors.mil.bags import BagMaker
from popout.evaluation import Tally, load_dataset
from popout.image.read import read, read_map
from tests.scenes import disc, iou, scene

SAVED = Path(__file__).parent / "saved"
METHODS = ["mil", "mil-apr", "mil-bag-svm", "mil-inst-svm"]


def test_bags_are_segments_with_a_hundredth_of_their_pixels(samples):
    found = BagMaker().bagged(read(samples / "coffee.jpg").pixels(), mil.em_dd().model.cues)
    bags, areas = found.bags, 4 * found.regions.areas  # In pixels of a 400×300 photo.
    assert areas.min() >= 495
    np.testing.assert_allclose(bags.sizes, areas / 100, atol=0.5, rtol=0.01)
    owners = found.regions.labels[tuple(found.pixels.T[::-1])]
    np.testing.assert_array_equal(owners, bags.spread(np.arange(len(bags))))
    assert len(np.unique(found.pixels, axis=0)) == len(owners)
    assert bags.instances.shape == (len(owners), 6)
    assert 0 <= bags.instances.min() <= bags.instances.max() <= 1


def test_the_border_rule_counts_a_segments_own_outline():
    inner, touching = disc(centre=(110, 60), radius=20), disc(centre=(12, 60), radius=20)
    photo = scene(inner | touching)
    found = BagMaker().bagged(photo, mil.em_dd().model.cues)
    exposure = found.regions.paint(found.exposure)
    assert exposure[60, 110] == 0
    assert exposure[60, 12] == pytest.approx(32 / 112, abs=0.02)  # The chord, of chord and arc.
    assert iou(popout.saliency(photo, method="mil") > 0, inner) > 0.98
    assert popout.saliency(photo, method=popout.detector("mil", mu=0.35))[60, 12] > 0


def test_a_picture_whose_every_segment_is_on_the_border_keeps_the_least_exposed():
    mask = disc(centre=(80, 110), radius=35)
    assert iou(popout.saliency(scene(mask), method="mil") > 0.5, mask) > 0.95


def test_a_segment_is_drawn_to_the_near_segments_of_its_colour(samples):
    method = popout.detector("mil", min_region=20, colour_bandwidth=6, smoothing=0.4, support=0.2)
    found = method.bagged(read(samples / "coffee.jpg").pixels(), method.model.cues)
    regions, inner = found.regions, found.exposure <= 0.04
    learned, expected = np.random.default_rng(0).random(regions.count), np.zeros(regions.count)
    for k in np.flatnonzero(inner):
        near = np.exp(-((regions.centres - regions.centres[k]) ** 2).sum(axis=1) / 0.2)
        alike = np.exp(-np.linalg.norm(found.colours - found.colours[k], axis=1) / 10)
        support = np.average(learned * inner, weights=regions.areas * near * alike)
        expected[k] = 0.6 * learned[k] + 0.4 * support
    np.testing.assert_allclose(
        method.with_prior(learned, found), expected / expected.max(), atol=1e-5
    )


def test_stages_and_regions_are_at_the_working_size(samples):
    analysis = popout.analyse(samples / "rocket.jpg", method="mil")
    assert list(analysis.stages) == ["colour", "texture", "scale", "boundary", "learned", "final"]
    assert all(stage.max() == 1 for stage in analysis.stages.values())
    assert analysis.regions.labels.shape[::-1] == analysis.content.size
    assert analysis.regions.areas.min() > 0


def test_detection_needs_no_scikit_learn(samples):
    code = (
        f"import sys, popout\nfor m in {METHODS}: popout.saliency(sys.argv[1], method=m)\n"
        "print('sklearn' in sys.modules)"
    )
    command = [sys.executable, "-c", code, samples / "rocket.jpg"]
    assert subprocess.check_output(command, text=True).strip() == "False"


@pytest.mark.parametrize("method", METHODS)
def test_a_detector_is_its_contents_wherever_they_came_from(method, tmp_path):
    first = popout.detector(method, mu=0.1, colour_space="lab")
    mil.save(first, tmp_path / "copy")
    for again in (popout.detector(tmp_path / "copy"), pickle.loads(pickle.dumps(first))):
        assert (again, hash(again), repr(again)) == (first, hash(first), repr(first))
        assert pickle.dumps(again.model) == pickle.dumps(first.model)
    assert len({repr(popout.detector(name)) for name in METHODS}) == 4
    with pytest.raises(popout.OptionError, match="model: not an option"):
        first.replace(model=tmp_path / "copy")


@pytest.mark.parametrize("name", ["emdd", "apr", "linear"])
def test_a_model_of_version_1_still_gives_its_map(name):
    """Never remake these files: they stand for the models that users have saved."""
    photo = read(SAVED / "photo.png").pixels().repeat(3, axis=0).repeat(3, axis=1)
    found = popout.saliency(photo, method=SAVED / f"{name}.model")
    # Another processor's rounding may move a few pixels into the next segment.
    assert np.abs(found - read_map(SAVED / f"{name}.png")).mean() < 0.01


def rewritten(**changes):
    fields = json.loads(gzip.decompress((SAVED / "emdd.model").read_bytes())) | changes
    return gzip.compress(json.dumps({k: v for k, v in fields.items() if v is not None}).encode())


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "damaged"),
        (lambda data: data[:-100], "damaged"),
        (lambda data: data[:900] + bytes([data[900] ^ 1]) + data[901:], "damaged"),
        (lambda data: pickle.dumps({}), "not a Popout model"),
        (lambda data: gzip.compress(b"[1]"), "not a Popout model"),
        (lambda data: rewritten(version=2), "version 2.*newer Popout"),
        (lambda data: rewritten(textons=None), "'textons' is missing"),
        (lambda data: rewritten(shape="cube"), "'cube' is missing or unknown"),
        (lambda data: rewritten(heights=[1]), "heights: expected finite numbers shaped"),
        (lambda data: rewritten(offset=float("nan")), "offset: expected finite"),
        (lambda data: rewritten(scale=[0] * 6), "scale: expected numbers above 0"),
        (lambda data: rewritten(parameters=3), "damaged"),
    ],
)
def test_a_bad_file_gets_one_line_that_names_it(damage, message, tmp_path):
    (tmp_path / "bad.model").write_bytes(damage((SAVED / "emdd.model").read_bytes()))
    with pytest.raises(popout.ModelError, match=rf"bad\.model: .*{message}") as caught:
        popout.detector(tmp_path / "bad.model")
    assert "\n" not in str(caught.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(popout.ModelError, match=r"none\.model: No such file"):
        popout.detector(tmp_path / "none.model")


def test_the_shipped_models_keep_their_accuracy(data):
    photos = [(read(s.photo), s.mask()) for s in load_dataset(data / "ECSSD").subset(25)]
    for method, floor in zip(METHODS, (0.7, 0.65, 0.7, 0.7), strict=True):
        tally = Tally()
        for photo, mask in photos:
            tally.add(popout.saliency(photo, method=method), mask)
        assert tally.summary()["max_f_of_means"] > floor
