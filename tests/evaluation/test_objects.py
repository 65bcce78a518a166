import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

import popout
from popout.evaluation import Tally, load_dataset, score
from tests.scenes import disc

MASK = disc((60, 40), (25, 18))
MAP = (MASK * 120 + np.random.default_rng(0).integers(10, 130, MASK.shape)).astype(np.uint8)


@st.composite
def pairs(draw, smallest=1):
    shape = draw(st.tuples(st.integers(smallest, 40), st.integers(smallest, 230)))
    random = np.random.default_rng(draw(st.integers(0, 999)))
    field = ndimage.gaussian_filter(random.random(shape), draw(st.sampled_from([0, 3])))
    mask = field > np.quantile(field, draw(st.sampled_from([0.3, 0.9, 0.999])))
    return random.integers(3, draw(st.integers(5, 256)), shape, dtype=np.uint8), mask


def stretched(saliency):
    values = saliency / 255 if saliency.dtype == np.uint8 else saliency.astype(float)
    return (values - values.min()) / np.ptp(values) if np.ptp(values) else values


def f_of(chosen, mask, beta2=0.3):
    hits = (chosen & mask).sum()
    return (1 + beta2) * hits / (beta2 * mask.sum() + chosen.sum()) if hits else 0


def e_of(chosen, mask):
    a, b = chosen - chosen.mean(), mask - mask.mean()
    return ((1 + 2 * a * b / (a * a + b * b)) ** 2 / 4).sum() / (mask.size - 1)


def weighted_f_of(values, mask):
    distance, nearest = ndimage.distance_transform_edt(~mask, return_indices=True)
    error = np.abs(values - mask)
    blurred = ndimage.gaussian_filter(error[tuple(nearest)], 5, radius=3, mode="constant")
    missed = np.minimum(error, blurred)[mask]
    true, false = (1 - missed).sum(), (error * (2 - 0.5 ** (distance / 5)))[~mask].sum()
    return 2 * true / (2 * true + missed.sum() + false)


@given(pairs(smallest=4), st.booleans())
def test_measures_follow_their_definitions(pair, as_floats):
    saliency, mask = pair
    if as_floats:
        saliency = np.sqrt(saliency / np.float32(255))
    values, found = stretched(saliency), score(saliency, mask)
    levels, adaptive = (values * 255).astype(int), values >= min(1, 2 * values.mean())
    f = [f_of(levels >= level, mask) for level in range(256)]
    under = np.sign(levels[mask][:200, None] - levels[~mask])
    above_half = saliency > (0.5 if as_floats else 127)
    expected = {
        "mae": np.abs(values - mask).mean(),
        "max_f": max(f),
        "mean_f": np.mean(f),
        "adaptive_f": f_of(adaptive, mask),
        "adaptive_f_05": f_of(adaptive, mask, 0.5),
        "adaptive_recall": adaptive[mask].mean(),
        "adaptive_e": e_of(adaptive, mask),
        "weighted_f": weighted_f_of(values, mask),
        "iou": (above_half & mask).sum() / (above_half | mask).sum(),
        **({"auc": (under.mean() + 1) / 2} if mask.sum() <= 200 else {}),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=2e-6)


def assert_like_pysodmetrics(maps):
    peer = pytest.importorskip("py_sod_metrics", reason="PySODMetrics is not installed")
    with warnings.catch_warnings(action="ignore"):
        meters = peer.MAE(), peer.Fmeasure(), peer.Smeasure(), peer.Emeasure()
    meters, tally = (*meters, peer.WeightedFmeasure()), Tally()
    for saliency, mask in maps:
        tally.add(saliency, mask)
        for meter in meters:
            meter.step(saliency, mask * np.uint8(255))
    theirs = {name: value for meter in meters for name, value in meter.get_results().items()}
    expected = {"mae": theirs["mae"], "s_measure": theirs["sm"], "weighted_f": theirs["wfm"]}
    for ours, name in (("f", "fm"), ("e", "em")):
        curve = theirs[name]["curve"]
        assert tally.curves()[ours] == pytest.approx(curve[::-1], abs=1e-9)
        expected |= {f"max_{ours}": curve.max(), f"mean_{ours}": curve.mean()}
        expected[f"adaptive_{ours}"] = theirs[name]["adp"]
    assert {name: tally.summary()[name] for name in expected} == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("mask", [MASK, MASK & False, MASK | True], ids=["disc", "black", "white"])
@pytest.mark.parametrize("saliency", [MAP, MAP * 0, MAP * 0 + 255, MASK * np.uint8(255)])
def test_edge_cases_match_pysodmetrics(saliency, mask):
    assert_like_pysodmetrics([(saliency, mask)])


def test_real_maps_match_pysodmetrics(data):
    assert_like_pysodmetrics(
        ((popout.saliency(sample.photo, method=method) * 255).astype(np.uint8), sample.mask())
        for sample in load_dataset(data / "ECSSD").subset(10)
        for method in ("mr", "sr")
    )


@given(pairs())
def test_scores_are_finite_at_any_size(pair):
    found = score(*pair)
    assert all(0 <= value <= (2 if name.endswith("_e") else 1) for name, value in found.items())


def test_a_perfect_map_is_perfect_even_on_the_last_row():
    for mask in (MASK, np.arange(40)[:, None] + np.zeros(60) == 39):
        found = score(mask.astype(float), mask)
        for name in ("max_f", "adaptive_f", "auc", "s_measure", "weighted_f", "iou"):
            assert found[name] == pytest.approx(1)
        assert found["mae"] == 0


def test_a_mask_of_one_class_follows_the_stated_rule():
    mean = stretched(MAP).mean()
    black, white = score(MAP, MASK & False), score(MAP, MASK | True)
    assert (black["max_f"], black["weighted_f"], black["iou"]) == (0, 0, 0)
    assert (black["auc"], black["s_measure"]) == pytest.approx((0.5, 1 - mean))
    assert (white["auc"], white["s_measure"], white["max_f"]) == pytest.approx((0.5, mean, 1))
    assert score(MAP * 0, MASK & False)["iou"] == 1


def test_only_iou_sees_the_map_unstretched():
    faint = score(MASK * 0.4, MASK)
    assert (faint["iou"], faint["max_f"], faint["mae"]) == (0, 1, 0)


def test_every_form_of_a_map_scores_alike(put):
    forms = MAP / 255, MAP / np.float32(255), np.asfortranarray(MAP), MAP * np.uint16(257)
    for form in (*forms, np.dstack([MAP] * 3), put("map.png", MAP), Image.fromarray(MAP)):
        assert score(form, MASK) == score(MAP, MASK)


def test_every_form_of_a_mask_scores_alike(put):
    byte = MASK * np.uint8(255)
    soft = np.where(MASK, 129 + MAP // 2, MAP // 2 + 64).astype(np.uint8)
    red = np.dstack([byte // 2, byte * 0, byte * 0])
    stored = [MASK, byte // 255, byte, np.dstack([byte] * 3), red, soft]
    stored += [MASK * np.uint16(top) for top in (1, 255, 65535)]
    files = [put(f"{number}.png", form) for number, form in enumerate(stored)]
    for form in (*stored, *files, MASK * 1, MASK * 1.0, MASK * 255.0, soft / 255):
        assert score(MAP, form) == score(MAP, MASK)


@pytest.mark.parametrize(
    ("saliency", "mask", "cause"),
    [
        (MAP[1:], MASK, "60x39 but its ground truth is 60x40"),
        (MAP * np.nan, MASK, "NaN"),
        (MAP * 1.0, MASK, r"0\.\.1"),
        (MAP, MASK - 0.5, "mask"),
        (MAP[:0], MASK[:0], "shape"),
    ],
)
def test_bad_input_names_its_cause(saliency, mask, cause):
    with pytest.raises(popout.PopoutError, match=cause):
        score(saliency, mask)
