"""KAXAI's two stacked classifiers, as scikit-learn estimators.

The second model learns from what the first says of rows that the first has not seen. Stacked on its own training rows,
as in the paper, a forest's verdict is the outcome itself, and the second model learns to trust it blindly.
"""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier, StackingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.validation import check_is_fitted, validate_data


class _Stack(ClassifierMixin, BaseEstimator, ABC):
    cv: int

    @abstractmethod
    def _parts(self) -> tuple[Any, Any]: ...

    def plain(self) -> StackingClassifier:
        """The same model, unfitted, in scikit-learn's own classes: it loads where dawbot is not installed."""
        first, second = self._parts()
        return StackingClassifier([("first", first)], second, cv=self.cv, passthrough=True)

    def fit(self, X: Any, y: Any) -> Self:
        self.stack_ = self.plain().fit(*validate_data(self, X, y))
        self.classes_ = self.stack_.classes_
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.stack_.predict_proba(validate_data(self, X, reset=False))

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class LogisticRegressionForest(_Stack):
    """A logistic regression on the inputs and a random forest's chances. Scale the inputs first."""

    def __init__(self, C: float = 1.0, n_estimators: int = 100, cv: int = 5, random_state: int | None = None) -> None:
        self.C, self.n_estimators, self.cv, self.random_state = C, n_estimators, cv, random_state

    def _parts(self) -> tuple[Any, Any]:
        forest = RandomForestClassifier(self.n_estimators, random_state=self.random_state)
        return forest, LogisticRegression(C=self.C)


class SupportVectorTree(_Stack):
    """A decision tree on the inputs and a support vector machine's margins. Scale the inputs first."""

    def __init__(
        self, max_depth: int | None = None, min_samples_leaf: int = 1, cv: int = 5, random_state: int | None = None
    ) -> None:
        self.max_depth, self.min_samples_leaf, self.cv = max_depth, min_samples_leaf, cv
        self.random_state = random_state

    def _parts(self) -> tuple[Any, Any]:
        return SVC(), DecisionTreeClassifier(
            max_depth=self.max_depth, min_samples_leaf=self.min_samples_leaf, random_state=self.random_state
        )
