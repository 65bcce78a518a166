import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import popout
from popout.evaluation import evaluate, read_alpha, score_matte
from tests.scenes import disc


def slow_edge_error(alpha, truth):
    padded = np.pad(truth, 1, "edge")
    beside = padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]
    edge = np.any([abs(other - truth) == 1 for other in beside], axis=0) | (truth % 1 > 0)
    rows, columns = np.indices(truth.shape)
    near = [
        np.hypot(rows - y, columns - x) <= 0.005 * max(truth.shape) for y, x in np.argwhere(edge)
    ]
    return abs(alpha - truth)[np.any(near, axis=0)].mean()


@given(st.integers(0, 999), st.integers(150, 900))
def test_the_measures_follow_their_definitions(seed, width):
    random = np.random.default_rng(seed)
    truth = disc((width, 24), (random.integers(width), 12)).astype(np.float32)
    truth[random.integers(24, size=4), random.integers(width, size=4)] = 0.25
    alpha = random.random(truth.shape, np.float32)
    assert score_matte(alpha, truth) == pytest.approx(
        {
            "soft_iou": np.minimum(alpha, truth).sum() / np.maximum(alpha, truth).sum(),
            "edge_error": slow_edge_error(alpha, truth),
        },
        rel=1e-5,
    )


def test_a_truth_without_an_edge_is_scored_everywhere():
    clear = np.zeros((9, 9))
    assert score_matte(clear, clear) == {"soft_iou": 1, "edge_error": 0}
    assert score_matte(clear + 0.25, clear) == {"soft_iou": 0, "edge_error": 0.25}


def test_a_matte_reads_alike_however_it_was_saved(put):
    alpha = disc().astype(np.uint8) * 100
    alpha[0] = 255
    black, opaque = np.zeros_like(alpha), np.full_like(alpha, 255)
    forms = (
        alpha,
        alpha * np.uint16(257),
        np.dstack([black] * 3 + [alpha]),
        np.dstack([alpha] * 3 + [opaque]),
    )
    for form in forms:
        np.testing.assert_allclose(read_alpha(put("a.png", form)), alpha / 255, atol=1e-6)
    for mask in (disc(), disc().astype(np.uint8), disc().astype(np.uint16)):
        np.testing.assert_array_equal(read_alpha(put("a.png", mask)), disc())


def test_a_method_is_scored_by_its_cutout_and_a_folder_by_its_own_alpha(discs, put, tmp_path):
    truth = disc((64, 48), (26, 24)).astype(np.uint8) * 102
    put("discs/masks/a.png", truth)
    put("exact/a.png", np.dstack([0 * truth] * 3 + [truth]))
    (discs / "masks").rename(discs / "alpha")
    ft, exact = evaluate(discs, "ft", tmp_path / "exact", mattes=True, jobs=1).methods.values()
    cutout = popout.cutout(discs / "images/a.jpg", method="ft")
    assert ft.scores["soft_iou"][0] == pytest.approx(
        score_matte(cutout, truth)["soft_iou"], abs=0.005
    )
    assert ft.scores["soft_iou"][0] == pytest.approx(0.4, abs=0.08)
    assert (exact.summary["soft_iou"], exact.summary["edge_error"]) == (1, 0)
