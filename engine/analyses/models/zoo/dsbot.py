"""DSBot's four classifiers and four regressors, with the search spaces of its paper."""

import math
from typing import Any

from sklearn import ensemble, linear_model, svm, tree
from sklearn.neighbors import KNeighborsClassifier

from engine.analyses.models.zoo.learner import Learner, Space, on_standard_scale

ROWS_A_FOREST = 100_000
FEWEST_ROWS_A_TREE = 500
STRENGTHS = (1e-4, 1e-3, 1e-2, 1e-1, 0.5, 1.0, 5.0, 10.0, 25.0)
# A tree of unlimited depth makes no mistake on its training rows, and AdaBoost then stops after one.
BOOSTED_DEPTH = 3
MOST_BOOSTED_MACHINES = 10
MOST_MACHINE_STEPS = 2_000


def _counts(rows: int, columns: int) -> range:
    return range(10, int(min(max(math.sqrt(rows * columns), 50), 500)) + 1, 10)


def _forest_space(rows: int, columns: int) -> Space:
    return {
        "trees": _counts(rows, columns),
        "min_split": range(2, min(rows * 3 // 2, 100), 5),
        "depth": [*sorted({2, max(2, round(math.sqrt(columns))), max(2, columns * 3 // 2)}), 0],
    }


def _forest(rows: int, trees: int, min_split: int, depth: int) -> dict[str, Any]:
    return {
        "n_estimators": trees,
        "min_samples_split": min_split,
        "max_depth": depth or None,
        "max_samples": min(rows, max(FEWEST_ROWS_A_TREE, ROWS_A_FOREST // trees)),
    }


def neighbours(name: str, kind: type) -> Learner:
    return Learner(
        name,
        "Nearest neighbours",
        lambda rows, k, weights, p: kind(min(k, rows), weights=weights, p=p, algorithm="brute"),
        lambda rows, _: {
            "k": range(1, max(min(rows // 10 - 1, 50), 3) + 1),
            "weights": ("uniform", "distance"),
            "p": (1, 2),
        },
        100_000,
    )


def _boosting_space(rows: int, columns: int) -> Space:
    return {"trees": _counts(rows, columns), "base": ("tree", "extraTree", "svm")}


def _boosted_classes(rows: int, trees: int, base: str) -> Any:
    if base == "svm":
        # AdaBoost's row weights add up to 1, which would shrink an SVC's usual C to nothing.
        machine = svm.SVC(C=rows, max_iter=MOST_MACHINE_STEPS)
        return ensemble.AdaBoostClassifier(machine, n_estimators=min(trees, MOST_BOOSTED_MACHINES))
    kind = tree.DecisionTreeClassifier if base == "tree" else tree.ExtraTreeClassifier
    return ensemble.AdaBoostClassifier(kind(max_depth=BOOSTED_DEPTH), n_estimators=trees)


def _boosted_amounts(rows: int, trees: int, base: str) -> Any:
    if base == "svm":
        # The dual solver draws from one random generator for all threads, so its results would not repeat.
        machine = svm.LinearSVR(epsilon=0.1, loss="squared_epsilon_insensitive", dual=False)
        return on_standard_scale(ensemble.AdaBoostRegressor(machine, n_estimators=min(trees, MOST_BOOSTED_MACHINES)))
    kind = tree.DecisionTreeRegressor if base == "tree" else tree.ExtraTreeRegressor
    return ensemble.AdaBoostRegressor(kind(max_depth=2 * BOOSTED_DEPTH), n_estimators=trees)


CLASSIFIERS = (
    Learner(
        "logisticRegression",
        "Logistic regression",
        lambda rows, c: linear_model.LogisticRegression(C=c, max_iter=200),
        lambda *_: {"c": STRENGTHS},
        1_000_000,
    ),
    Learner(
        "randomForestClassifier",
        "Random forest",
        lambda rows, criterion, **shape: ensemble.RandomForestClassifier(criterion=criterion, **_forest(rows, **shape)),
        lambda *shape: {"criterion": ("gini", "entropy"), **_forest_space(*shape)},
    ),
    neighbours("kNeighborsClassifier", KNeighborsClassifier),
    Learner("adaBoostClassifier", "AdaBoost", _boosted_classes, _boosting_space, 30_000, 5_000),
)

REGRESSORS = (
    Learner(
        "linearRegression", "Linear regression", lambda rows: linear_model.LinearRegression(), most_cells=4_000_000
    ),
    Learner(
        "ridgeRegression",
        "Ridge regression",
        # Ridge has no single solution at 0 when columns add up to a constant, as a category's do.
        lambda rows, alpha: linear_model.Ridge(alpha) if alpha else linear_model.LinearRegression(),
        lambda *_: {"alpha": [tenths / 10 for tenths in range(11)]},
        4_000_000,
    ),
    Learner(
        "randomForestRegressor",
        "Random forest",
        lambda rows, **shape: ensemble.RandomForestRegressor(max_features=0.5, **_forest(rows, **shape)),
        _forest_space,
    ),
    Learner("adaBoostRegressor", "AdaBoost", _boosted_amounts, _boosting_space, 30_000, 5_000),
)
