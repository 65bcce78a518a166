import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import popout
from popout.detectors import chooser, guided
from tests.scenes import iou


@pytest.fixture(scope="module")
def cup(samples):
    return np.asarray(Image.open(samples / "coffee.jpg"))


@pytest.fixture
def asked(monkeypatch):
    """The pictures that DINOv2-S is shown."""
    seen, opinion = [], chooser.opinion
    monkeypatch.setattr(chooser, "opinion", lambda *given: seen.append(given[0]) or opinion(*given))
    return seen


@settings(derandomize=True, max_examples=10, deadline=None)
@given(st.integers(0, 2**32 - 1))
def test_doubt_is_the_expected_error_away_from_the_outline(seed):
    field = np.random.default_rng(seed).normal(0, 4, (5, 5)).astype(np.float32)
    logits = cv2.resize(field, (72, 72))
    chances, wrong = 1 / (1 + np.exp(-logits)), 0
    for y, x in np.ndindex(logits.shape):
        around = logits[max(0, y - 1) : y + 2, max(0, x - 1) : x + 2] > 0
        if around.all() or not around.any():
            wrong += min(chances[y, x], 1 - chances[y, x])
    assert chooser.doubt(logits) == pytest.approx(wrong / max(1, chances.sum()), rel=1e-3)


def test_it_finds_the_subject_by_itself(cup):
    found = cv2.resize(chooser.opinion(cup, "cpu", 1), cup.shape[1::-1])
    assert iou(found > 0, popout.mask(cup, method="quick")) > 0.85


@pytest.mark.parametrize(("doubt", "count"), [(0.001, 0), (0.2, 1)])
def test_a_map_asks_only_in_doubt(cup, asked, monkeypatch, doubt, count):
    monkeypatch.setattr(chooser, "doubt", lambda _: doubt)
    popout.saliency(cup)
    assert len(asked) == count


def test_quick_and_a_users_own_network_never_ask(cup, asked, monkeypatch):
    monkeypatch.setattr(chooser, "doubt", lambda _: 1)
    for method in ("quick", guided.SHIPPED, popout.detector("guided", second_opinion=False)):
        assert popout.alpha(cup, method=method).any()
    assert not asked


def test_a_matte_asks_unless_the_backdrop_is_plain(cup, asked, monkeypatch):
    monkeypatch.setattr(chooser, "doubt", lambda _: 0)
    cut = Image.fromarray(popout.cutout(cup, trim=True))
    assert len(asked) == 1
    studio = Image.new("RGB", (cut.width + 200, cut.height + 200), "white")
    studio.paste(cut, (100, 100), cut)
    assert popout.alpha(studio).any() and len(asked) == 1
