"""The models that can be asked for by name: how each is built, and the settings that are searched for it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sklearn import ensemble, linear_model
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

Space = Mapping[str, Sequence[Any]]

ROWS_A_FOREST = 100_000
FEWEST_ROWS_A_TREE = 500
STRENGTHS = (1e-4, 1e-3, 1e-2, 1e-1, 0.5, 1.0, 5.0, 10.0, 25.0)


@dataclass(frozen=True)
class Learner:
    build: Callable[..., Any]
    """Called with the number of training rows, and each setting by name."""
    space: Callable[[int, int], Space]
    """The values to try for each setting, given the numbers of rows and columns."""
    most_cells: int
    """How much of a fold it learns from, which keeps it to seconds."""


def _forest_space(rows: int, columns: int) -> Space:
    return {
        "trees": range(10, int(min(max(math.sqrt(rows * columns), 50), 500)) + 1, 10),
        "min_split": range(2, min(rows * 3 // 2, 100), 5),
        "depth": sorted({0, 2, max(2, round(math.sqrt(columns))), max(2, columns * 3 // 2)}),
    }


def _forest(rows: int, trees: int, min_split: int, depth: int) -> dict[str, Any]:
    return {
        "n_estimators": trees,
        "min_samples_split": min_split,
        "max_depth": depth or None,
        "max_samples": min(rows, max(FEWEST_ROWS_A_TREE, ROWS_A_FOREST // trees)),
    }


def _boosting_space(rows: int, columns: int) -> Space:
    return {"trees": (25, 50, 100), "rate": (0.1, 0.5, 1.0)}


def _stacked(first: Any, second: Any) -> Any:
    """`second` learns from the inputs and from what `first` predicts for rows that it has not seen."""
    return ensemble.StackingClassifier([("first", first)], second, cv=StratifiedKFold(2), passthrough=True)


LEARNERS = {
    "randomForestClassifier": Learner(
        lambda rows, criterion, **shape: ensemble.RandomForestClassifier(criterion=criterion, **_forest(rows, **shape)),
        lambda *shape: {"criterion": ("gini", "entropy"), **_forest_space(*shape)},
        400_000,
    ),
    "logisticRegression": Learner(
        lambda rows, c: linear_model.LogisticRegression(C=c, max_iter=200), lambda *_: {"c": STRENGTHS}, 1_000_000
    ),
    "kNeighborsClassifier": Learner(
        lambda rows, k: KNeighborsClassifier(min(k, rows), algorithm="brute"),
        lambda rows, _: {"k": [k for k in (3, 5, 7, 11, 15, 21, 31, 51) if k <= max(3, rows // 4)]},
        100_000,
    ),
    "adaBoostClassifier": Learner(
        lambda rows, trees, rate: ensemble.AdaBoostClassifier(n_estimators=trees, learning_rate=rate),
        _boosting_space,
        40_000,
    ),
    "logisticRegressionForest": Learner(
        lambda rows, c: _stacked(
            ensemble.RandomForestClassifier(**_forest(rows // 2, 40, 2, 0)), linear_model.LogisticRegression(C=c)
        ),
        lambda *_: {"c": (0.1, 1.0, 10.0)},
        100_000,
    ),
    "supportVectorTree": Learner(
        lambda rows, depth: _stacked(SVC(), DecisionTreeClassifier(max_depth=depth or None, min_samples_leaf=5)),
        lambda *_: {"depth": (2, 3, 5, 8)},
        40_000,
    ),
    "linearRegression": Learner(lambda rows: linear_model.LinearRegression(), lambda *_: {}, 4_000_000),
    "ridgeRegression": Learner(
        lambda rows, alpha: linear_model.Ridge(alpha), lambda *_: {"alpha": [1 / c for c in STRENGTHS]}, 4_000_000
    ),
    "randomForestRegressor": Learner(
        lambda rows, **shape: ensemble.RandomForestRegressor(max_features=0.5, **_forest(rows, **shape)),
        _forest_space,
        400_000,
    ),
    "adaBoostRegressor": Learner(
        lambda rows, trees, rate: ensemble.AdaBoostRegressor(n_estimators=trees, learning_rate=rate),
        _boosting_space,
        30_000,
    ),
}
