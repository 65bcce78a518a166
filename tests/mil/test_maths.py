"""Each learner against a plain statement of its maths, a peer, or its published accuracy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.stats import norm
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC

from benchmarks.mil import PUBLISHED, classic, ten_fold
from popout.mil import APR, EMDD, BagSVM, InstSVM, apr, emdd
from popout.mil.bags import Bags


@given(st.lists(st.lists(st.integers(-3, 3), min_size=1, max_size=5), min_size=1, max_size=6))
def test_a_bags_witness_is_its_first_best_instance(lists):
    bags = Bags.of([np.array(values)[:, None] for values in lists])
    scores = bags.instances[:, 0]
    assert bags.best(scores).tolist() == [max(values) for values in lists]
    assert (bags.witnesses(scores) - bags.starts).tolist() == [v.index(max(v)) for v in lists]
    np.testing.assert_allclose(bags.means()[:, 0], [np.mean(values) for values in lists])


@pytest.mark.parametrize("machine", [BagSVM, InstSVM])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_on_bags_of_one_a_machine_is_an_ordinary_svm(machine, kernel):
    random = np.random.default_rng(0)
    points = scale(random.normal(size=(50, 3)))
    labels = points[:, 0] + points[:, 1] ** 2 + random.normal(0, 0.5, 50) > 1
    rows = points / np.sqrt(3)
    if kernel == "rbf":
        rows = np.linalg.cholesky(rbf_kernel(points, gamma=1.5 / 3))
    peer = LinearSVC(C=2, class_weight="balanced", intercept_scaling=100, tol=1e-9, dual=False)
    ours = machine(kernel=kernel, C=2, gamma=1.5, landmarks=50).fit(points[:, None], labels)
    expected = peer.fit(rows, labels).decision_function(rows)
    np.testing.assert_allclose(ours.decision_function(points[:, None]), expected, atol=0.02)


def test_em_dds_cost_is_the_negative_log_likelihood_with_its_true_gradient():
    random = np.random.default_rng(0)
    points, positive, guess = random.normal(size=(9, 3)), np.arange(9) < 4, random.normal(size=6)
    problem = points, positive, np.ones(9), np.zeros(6), 0.3
    chances = np.exp(-(np.exp(guess[3:]) * (points - guess[:3]) ** 2).sum(axis=1))
    expected = -np.log(np.where(positive, chances, 1 - chances)).sum() + 0.3 * guess @ guess
    cost, gradient = emdd._cost(guess, *problem)
    assert cost == pytest.approx(expected)
    slopes = approx_fprime(guess, lambda at: emdd._cost(at, *problem)[0])
    np.testing.assert_allclose(gradient, slopes, rtol=1e-4)


@pytest.mark.parametrize("count", [8, 400])
def test_the_rectangle_grows_over_the_tight_cluster_that_every_bag_shares(count):
    random = np.random.default_rng(0)
    instances = random.uniform(2, 9, (count, 4, 3))
    instances[:, 2] = random.uniform(0, 1, (count, 3))
    np.testing.assert_array_equal(apr._grow(Bags.of(instances), instances[0, 2]), instances[:, 2])


def test_widening_leaves_epsilon_of_the_density_outside():
    points = np.random.default_rng(0).normal(size=(20, 2))
    low, high = apr._widened(points, tau=0.9, epsilon=0.02)
    sigma = np.ptp(points, axis=0) / 2 / norm.ppf(0.95)
    np.testing.assert_allclose(norm.cdf(low, points, sigma).mean(axis=0), 0.01, atol=1e-5)
    np.testing.assert_allclose(norm.sf(high, points, sigma).mean(axis=0), 0.01, atol=1e-5)


def test_the_rectangle_drops_features_that_shut_nothing_out():
    points = np.random.default_rng(0).uniform(size=(80, 1, 5))
    points[:40, 0, 3] += 5
    tightness = APR(random_state=0).fit(points, np.arange(80) < 40).concept_.shape.tightness
    assert np.flatnonzero(tightness.any(axis=0)).tolist() == [3]


@pytest.mark.parametrize("learner", [APR, EMDD, BagSVM, InstSVM])
def test_musk1_is_near_the_published_accuracy(data, learner):
    # One shuffle strays a few points from the mean of five that the benchmark reports.
    assert ten_fold(learner, *classic(data, "musk1"), seed=0) >= PUBLISHED[learner][0] - 8


def test_the_bag_machine_learns_when_negative_bags_surround_the_positive_means():
    random = np.random.default_rng(0)
    bags, labels = random.uniform(-1, 1, (40, 30, 1)), np.arange(40) < 20
    bags[:20, 0], bags[20:, 0] = 4, -1
    assert BagSVM(kernel="linear").fit(bags, labels).score(bags, labels) == 1
