import pickle

import numpy as np
import pytest
from PIL import Image

import popout
from popout.detectors.sam import BOTTOM_RIGHT, TOP_LEFT, Seen
from tests.scenes import disc, iou, scene

pytestmark = pytest.mark.usefixtures("backbones")


@pytest.fixture(scope="module")
def cup(samples, backbones):
    return popout.analyse(samples / "coffee.jpg", method="guided-large")


def test_the_cup_is_cut_out(cup):
    alpha = popout.alpha(cup)
    assert alpha[150, 290] == alpha[300, 200] == 1 and not alpha[20:380, 520:].any()
    assert list(cup.stages) == ["network", "ranked", "final"] and cup.confidence > 0.9


def test_an_analysis_pickles_without_its_weights_and_takes_hints(cup):
    data = pickle.dumps(cup)
    assert len(data) < 30_000_000
    mask = popout.mask(pickle.loads(data).steer(exclude=(0, 280, 600, 400)))
    assert mask[150, 290] and not mask[285:].any()


def test_sam_answers_a_box_with_the_thing_in_it():
    method, truth = popout.detector("guided-large"), disc((400, 300), (120, 150), 60)
    photo = scene(truth | disc((400, 300), (300, 150), 60))
    seen = Seen.of(photo, method.encoder.session(), 256)
    corners = np.array([[60, 90], [180, 210]]) / (400, 300)
    masks, _ = seen.masks(method.decoder.session(), corners, np.array([TOP_LEFT, BOTTOM_RIGHT]))
    assert iou(np.asarray(Image.fromarray(masks[0]).resize((400, 300))) > 0, truth) > 0.93


def test_it_beats_the_default_on_ecssd(data):
    samples = popout.evaluation.load_dataset(data / "ECSSD").subset(20)
    large, small = (
        np.mean([iou(popout.saliency(s.photo, method=method) > 0.5, s.mask()) for s in samples])
        for method in ("guided-large", "guided")
    )
    assert large > max(small, 0.9)


def test_a_batch_runs_it_in_workers(samples, tmp_path):
    photos = [samples / "coffee.jpg", samples / "rocket.jpg"]
    job = popout.batch.Job("map", photos, tmp_path, method="guided-large", jobs=2)
    assert [outcome.status for outcome in job] == ["done", "done"]
