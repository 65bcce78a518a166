"""The contract that every learner keeps."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_score

from popout import DataError, OptionError
from popout.mil import APR, EMDD, BagSVM, InstSVM

LEARNERS = [APR(), EMDD(), BagSVM(), InstSVM(), BagSVM(kernel="linear"), InstSVM(kernel="linear")]


@pytest.fixture(params=LEARNERS, ids=repr)
def learner(request):
    return clone(request.param).set_params(random_state=0)


def planted(seed=0, count=60):
    """Bags of clutter. Every other one hides, as its first instance, a point from one cluster."""
    random = np.random.default_rng(seed)
    bags = [random.normal(size=(random.integers(1, 7), 4)) for _ in range(count)]
    for bag in bags[::2]:
        bag[0, :2] = random.normal(4, 0.3, 2)
    return bags, 1 - np.arange(count) % 2


def test_it_finds_the_positive_bags_and_the_instances_that_make_them_so(learner):
    assert learner.fit(*planted()) is learner
    bags, labels = planted(1)
    assert learner.score(bags, labels) >= 0.9
    scores = learner.instance_scores(bags)
    hidden = [label * (np.arange(len(bag)) == 0) for bag, label in zip(bags, labels, strict=True)]
    assert roc_auc_score(np.concatenate(hidden), np.concatenate(scores)) > 0.98
    np.testing.assert_array_equal(learner.decision_function(bags), [s.max() for s in scores])


def test_scikit_learns_tools_accept_it(learner):
    bags, labels = planted()
    assert is_classifier(learner)
    assert cross_val_score(learner, bags, labels, cv=3, scoring="roc_auc").min() > 0.9
    name = "C" if "C" in learner.get_params() else "starts"
    search = GridSearchCV(learner, {name: [3, 5]}, cv=2).fit(bags, labels)
    assert search.score(*planted(1)) >= 0.85


def test_a_seed_fixes_the_result_and_fitting_changes_no_input(learner):
    (bags, labels), before = planted(), learner.get_params()
    scores = learner.fit(bags, labels).decision_function(bags)
    for again in (clone(learner).fit(bags, labels), pickle.loads(pickle.dumps(learner))):
        np.testing.assert_array_equal(again.decision_function(bags), scores)
    assert learner.get_params() == before
    np.testing.assert_array_equal(np.vstack(bags), np.vstack(planted()[0]))


def test_the_units_of_a_feature_do_not_matter(learner):
    bags, labels = planted()
    moved = [bag * [1e6, 1e-4, 1, 50] + [1e9, 0, -7, 3] for bag in bags]
    expected = clone(learner).fit(bags, labels).decision_function(bags)
    found = learner.fit(moved, labels).decision_function(moved)
    np.testing.assert_allclose(found, expected, atol=0.1)


def test_labels_are_any_two_values_and_constant_features_do_no_harm(learner):
    bags, labels = planted()
    bags = [np.column_stack([bag, np.full(len(bag), 0.1)]).tolist() for bag in bags]
    names = np.array(["inert", "musk"])[labels]
    assert np.mean(learner.fit(bags, names).predict(bags) == names) >= 0.9


@pytest.mark.parametrize("kind", [APR, EMDD, BagSVM, InstSVM])
@given(seed=st.integers(0, 999), count=st.integers(2, 5), width=st.integers(1, 3))
def test_tiny_and_tied_bags_give_finite_scores_in_any_order(kind, seed, count, width):
    random = np.random.default_rng(seed)
    bags = [random.integers(0, 2, (random.integers(1, 4), width)) for _ in range(count)]
    learner = kind(random_state=seed).fit(bags, np.arange(count) % 2)
    scores = learner.decision_function(bags)
    assert np.isfinite(scores).all()
    turned = learner.decision_function([bag[::-1] for bag in bags[::-1]])
    np.testing.assert_allclose(turned[::-1], scores, atol=1e-6)


@pytest.mark.parametrize(
    ("bags", "labels", "message"),
    [
        ([], [], "there are none"),
        (None, [], "expected a sequence"),
        (np.ones((2, 3)), [0, 1], r"bag 0: expected \(instances, features\)"),
        ([[[1]], np.ones((0, 1))], [0, 1], "bag 1: expected"),
        ([[[1]], [[1, 2]]], [0, 1], "bag 1: expected 1 features, got 2"),
        ([[[1]], [[np.nan]]], [0, 1], "bag 1: holds NaN"),
        ([[[1]], [[2]]], [0], "expected 2 labels"),
        ([[[1]], [[2]]], [1, 1], "two classes, got 1"),
    ],
)
def test_bad_bags_are_named(learner, bags, labels, message):
    with pytest.raises(DataError, match=message):
        learner.fit(bags, labels)


def test_misuse_is_refused(learner):
    bags, labels = planted()
    with pytest.raises(NotFittedError):
        learner.predict(bags)
    with pytest.raises(DataError, match="expected 4 features, got 3"):
        learner.fit(bags, labels).predict([np.ones((2, 3))])
    for name in learner.get_params().keys() - {"random_state"}:
        with pytest.raises(OptionError, match=f"{name}: expected"):
            clone(learner).set_params(**{name: -1}).fit(bags, labels)


def test_scikit_learns_choice_of_output_changes_nothing(learner):
    bags, labels = planted()
    expected = clone(learner).fit(bags, labels).decision_function(bags)
    with config_context(transform_output="pandas"):
        np.testing.assert_array_equal(learner.fit(bags, labels).decision_function(bags), expected)


def test_without_scikit_learn_detection_works_and_learning_names_the_extra(samples):
    code = """
import sys
sys.modules["sklearn"] = None
import popout, popout.evaluation, pytest
assert popout.cutout(sys.argv[1], method="mil")[..., 3].any()
with pytest.raises(popout.MissingExtraError, match="train"):
    from popout.mil import APR
with pytest.raises(popout.MissingExtraError, match="train"):
    popout.training.train("absent", learner="emdd")
"""
    subprocess.run([sys.executable, "-c", code, samples / "coffee.jpg"], check=True)
