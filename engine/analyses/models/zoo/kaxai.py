"""The models that KAXAI sets side by side. Its paper gives no search spaces, so these are ours."""

from collections.abc import Callable
from typing import Any

from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import dummy, neural_network, svm, tree
from sklearn.calibration import CalibratedClassifierCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor

from engine.analyses.models.fold import FEWEST_A_CLASS
from engine.analyses.models.zoo.dsbot import neighbours
from engine.analyses.models.zoo.learner import Learner, on_standard_scale
from engine.analyses.models.zoo.stacks import LogisticRegressionForest, SupportVectorTree

MOST_ROWS_A_MACHINE = 3_000


def with_chances(classifier: Any) -> Any:
    """For a classifier that gives only margins."""
    return CalibratedClassifierCV(classifier, cv=FEWEST_A_CLASS, ensemble=False)


def _tree(kind: type) -> Learner:
    return Learner(
        "decisionTree",
        "Decision tree",
        lambda rows, depth, min_leaf: kind(max_depth=depth or None, min_samples_leaf=min_leaf),
        lambda rows, _: {
            "depth": (2, 3, 4, 6, 9, 0),
            "min_leaf": [size for size in (1, 5, 10, 20, 50) if size <= max(1, rows // 8)],
        },
    )


def _machine(kind: type, wrap: Callable[[Any], Any]) -> Learner:
    return Learner(
        "supportVectorMachine",
        "Support vector machine",
        lambda rows, c, kernel: wrap(kind(C=c, kernel=kernel, max_iter=20_000)),
        lambda *_: {"c": (0.1, 0.3, 1.0, 3.0, 10.0), "kernel": ("rbf", "linear")},
        100_000,
        MOST_ROWS_A_MACHINE,
    )


def _boosting(kind: type) -> Learner:
    steady = {"n_jobs": 1, "deterministic": True, "force_col_wise": True, "verbose": -1, "min_data_in_bin": 1}
    return Learner(
        "gradientBoosting",
        "Gradient boosting",
        lambda rows, trees, rate, leaves: kind(
            n_estimators=trees,
            learning_rate=rate,
            num_leaves=leaves,
            min_child_samples=min(20, 1 + rows // 20),
            **steady,
        ),
        lambda *_: {"trees": (25, 50, 100, 200), "rate": (0.03, 0.1, 0.3), "leaves": (4, 8, 16, 31)},
    )


def _network(kind: type, wrap: Callable[[Any], Any]) -> Learner:
    return Learner(
        "neuralNetwork",
        "Neural network",
        lambda rows, units, alpha: wrap(kind(hidden_layer_sizes=(units,), alpha=alpha, solver="lbfgs", max_iter=80)),
        lambda *_: {"units": (8, 32, 64), "alpha": (0.1, 1.0, 3.0, 10.0)},
        150_000,
        10_000,
    )


CLASSIFIERS = (
    Learner("zeroR", "Always guessing", lambda rows: dummy.DummyClassifier()),
    _tree(tree.DecisionTreeClassifier),
    Learner(
        "naiveBayes",
        "Naive Bayes",
        lambda rows, smoothing: GaussianNB(var_smoothing=smoothing),
        lambda *_: {"smoothing": (1e-6, 1e-3, 0.01, 0.1, 1.0)},
    ),
    _machine(svm.SVC, with_chances),
    _boosting(LGBMClassifier),
    _network(neural_network.MLPClassifier, lambda network: network),
    Learner(
        "logisticRegressionForest",
        "Logistic regression forest",
        lambda rows, c: LogisticRegressionForest(c, n_estimators=40, cv=FEWEST_A_CLASS).plain(),
        lambda *_: {"c": (0.1, 1.0, 10.0)},
        100_000,
        5_000,
    ),
    Learner(
        "supportVectorTree",
        "Support vector tree",
        lambda rows, depth: SupportVectorTree(depth or None, min_samples_leaf=5, cv=FEWEST_A_CLASS).plain(),
        lambda *_: {"depth": (2, 3, 5, 8)},
        40_000,
        MOST_ROWS_A_MACHINE,
    ),
)

REGRESSORS = (
    Learner("zeroR", "Always guessing", lambda rows: dummy.DummyRegressor()),
    _tree(tree.DecisionTreeRegressor),
    neighbours("nearestNeighbours", KNeighborsRegressor),
    _machine(svm.SVR, on_standard_scale),
    _boosting(LGBMRegressor),
    _network(neural_network.MLPRegressor, on_standard_scale),
)
