import tracemalloc

import numpy as np
import pytest

from popout import DataError
from popout.evaluation import Tally
from tests.scenes import disc


def tally_of(count, noise=0.0, size=(32, 24)):
    random, tally = np.random.default_rng(1), Tally()
    for _ in range(count):
        mask = disc(size, radius=random.uniform(3, 11))
        blend = random.uniform(0.3, 0.9) + noise
        tally.add((1 - blend) * mask + blend * random.random(mask.shape), mask)
    return tally


def test_the_two_kinds_of_max_f_differ_as_defined():
    # At the best threshold one photo has P = 1 and R = 1/4, and the other P = 1/4 and R = 1.
    small, large = np.arange(100).reshape(10, 10) < 2, np.arange(100).reshape(10, 10) < 8
    tally = Tally()
    tally.add(small, large)
    tally.add(large, small)
    found = tally.summary()
    assert found["max_f_of_means"] == found["adaptive_f_of_means"] == pytest.approx(0.625)
    assert found["max_f"] == pytest.approx((1.3 / 4 / 0.55 + 1.3 / 4 / 1.075) / 2)
    assert found["auc"] == pytest.approx((1 + 0.625 - 3 / 98) / 2)


def test_the_interval_of_a_mean_is_about_two_standard_errors():
    tally = tally_of(300)
    errors, (low, high) = np.array(tally.scores()["mae"]), tally.intervals()["mae"]
    assert low < tally.summary()["mae"] == pytest.approx(errors.mean())
    assert (high - low) / 2 == pytest.approx(1.96 * errors.std() / 300**0.5, rel=0.1)


def test_a_resample_scores_as_those_photos_would():
    tally, drawn = tally_of(9), Tally()
    for at in np.random.default_rng(0).integers(9, size=9):
        drawn.record(tally.photos[at])
    assert {k: v[0] for k, v in tally.resampled().items()} == pytest.approx(drawn.summary())


def test_pairing_finds_a_difference_that_separate_intervals_hide():
    better, worse = tally_of(30), tally_of(30, noise=0.01)
    assert better.intervals()["mae"][1] > worse.intervals()["mae"][0]
    assert worse.intervals(against=better)["mae"][0] > 0
    with pytest.raises(DataError, match="cannot pair"):
        better.intervals(against=tally_of(2))


def test_no_map_is_kept():
    tally_of(1)
    tracemalloc.start()
    tally = tally_of(20, size=(400, 300))
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 8000 * len(tally)


def test_an_empty_tally_says_so():
    with pytest.raises(DataError, match="no photo"):
        Tally().summary()
