"""The contract that the four learners share."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from popout._options import Parser, parsed
from popout._threads import one_blas_thread
from popout._types import Bools, Floats
from popout.errors import DataError, require
from popout.mil.bags import Bags
from popout.mil.concepts import Concept, Shape

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.preprocessing import StandardScaler
    from sklearn.utils.validation import check_is_fitted, check_random_state
except ImportError:
    require("sklearn", "train")
    raise


class Learner(ClassifierMixin, BaseEstimator):
    """A classifier of bags. A bag is an array (instances, features), positive if any instance is.

    Attributes
    ----------
    classes_
        The two labels in order. The second is the positive one.
    concept_
        All that is needed to score an instance, as plain arrays.
    n_features_in_
        The features of an instance.
    """

    _parsers: ClassVar[Mapping[str, Parser]]
    random_state: Any

    def fit(self, bags: Iterable[ArrayLike], y: ArrayLike) -> Self:
        """Learn from bags and a label for each. The features are standardised first."""
        settings = self.checked_params()
        joined, labels = Bags.of(bags), np.asarray(y)
        if labels.shape != (len(joined),):
            raise DataError(f"y: expected {len(joined)} labels, one a bag, got {labels.shape}")
        classes = np.unique(labels)
        if len(classes) != 2:
            raise DataError(f"y: expected two classes, got {len(classes)}")
        scaler = StandardScaler(copy=False).set_output(transform="default")
        scaled = Bags(scaler.fit_transform(joined.instances), joined.sizes)
        random = check_random_state(self.random_state)
        with one_blas_thread:
            shape = self._learn(scaled, labels == classes[1], random, **settings)
        self.classes_, self.n_features_in_ = classes, scaled.instances.shape[1]
        self.concept_ = Concept(scaler.mean_, scaler.scale_, shape)
        return self

    def checked_params(self) -> dict[str, Any]:
        """The parameters as ``fit`` will use them. Raises :class:`OptionError` for a bad one."""
        return {name: parsed(name, p, getattr(self, name)) for name, p in self._parsers.items()}

    def instance_scores(self, bags: Iterable[ArrayLike]) -> list[Floats]:
        """For each bag, the score of each of its instances. Above 0 is positive."""
        joined, scores = self._scored(bags)
        return joined.split(scores)

    def decision_function(self, bags: Iterable[ArrayLike]) -> Floats:
        """The score of each bag, which is that of its best instance."""
        joined, scores = self._scored(bags)
        return joined.best(scores)

    def predict(self, bags: Iterable[ArrayLike]) -> NDArray[np.generic]:
        """The label of each bag."""
        positive = self.decision_function(bags) > 0
        return self.classes_[positive.astype(np.intp)]

    def _scored(self, bags: Iterable[ArrayLike]) -> tuple[Bags, Floats]:
        check_is_fitted(self)
        joined = Bags.of(bags)
        if (found := joined.instances.shape[1]) != self.n_features_in_:
            raise DataError(f"bags: expected {self.n_features_in_} features, got {found}")
        return joined, self.concept_.scores(joined.instances)

    def _learn(self, *arguments: Any, **settings: Any) -> Shape:
        """Takes standardised bags, which of them are positive, a generator and the parameters."""
        raise NotImplementedError

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = tags.classifier_tags.multi_class = False
        return tags


def balance(positive: Bools) -> Floats:
    """A weight for each bag, 1 on average, that gives both classes the same total."""
    return 0.5 / np.where(positive, positive.mean(), 1 - positive.mean())
