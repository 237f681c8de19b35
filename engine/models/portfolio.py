"""The default model's members. How much work each does depends on the table's shape alone, never on the clock."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import StratifiedKFold
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from engine.models.boosting import boost
from engine.models.fold import Fold, on_all_cores

MOST_CELLS_SCALED = 400_000
FEWEST_ROWS_SCALED = 2_000
MOST_ROWS_FOR_SVM = 1_500
MOST_CLASSES_FOR_SVM = 15
MOST_ROWS_FOR_RANDOM_CUTS = 3_000
LARGE = 10_000
BOOSTING_WORK = 40_000_000
NETWORK = {"hidden_layer_sizes": (32,), "solver": "lbfgs", "alpha": 3.0, "max_iter": 50}


def fit_portfolio(folds: Sequence[Fold]) -> list[dict[str, Any]]:
    """For each fold, its fitted members by name."""
    rows = max(len(fold.y) for fold in folds)
    with ThreadPoolExecutor(1) as aside:
        boosting = aside.submit(_boosted, folds, rows)
        smooth = on_all_cores(lambda fold: _smooth(fold, rows), folds)
    return [{name: each[at] for name, each in boosting.result().items()} | rest for at, rest in enumerate(smooth)]


def _boosted(folds: Sequence[Fold], rows: int) -> dict[str, list[Any]]:
    views = [fold.for_trees() for fold in folds]
    classes, width = len(folds[0].problem.classes), views[0].x.shape[1]
    cost_of_round = (classes if classes > 2 else 1) * (rows + 3_000) * (width + 5)
    rounds = int(np.clip(BOOSTING_WORK * max(1, rows / 4_000) ** 0.7 / cost_of_round, 30, 500))
    leaf = int(np.clip(rows // 40, 2, 20))
    shared = {
        "n_estimators": rounds,
        "learning_rate": float(np.clip(20 / rounds, 0.05, 0.25)),
        "num_leaves": 31 if rows < LARGE else 48,
        "colsample_bytree": 0.5 if width > 12 else 0.7 if width > 4 else 1.0,
        "reg_lambda": 1.0,
        "min_data_in_bin": 1,
        "min_data_per_group": 20,
    }
    members = {"boosting": boost(folds, views, **shared, min_child_samples=leaf, max_bin=127 if rows < LARGE else 255)}
    if rows <= MOST_ROWS_FOR_RANDOM_CUTS:
        quicker = shared | {"n_estimators": max(20, rounds // 2), "learning_rate": 1.8 * shared["learning_rate"]}
        members["random_cuts"] = boost(
            folds, views, **quicker, extra_trees=True, min_child_samples=max(2, leaf // 3), max_bin=63
        )
    return members


def _smooth(fold: Fold, rows: int) -> dict[str, Any]:
    """The members that work on scaled numbers, and always guessing, for the blend to fall back on without a signal."""
    problem = fold.problem
    view = fold.scaled(max(FEWEST_ROWS_SCALED, MOST_CELLS_SCALED // fold.scaled_width), clipped=True)
    y = fold.y[: len(view.x)]
    members = _classifiers(y, problem.seed) if problem.classes else _regressors(problem.seed)
    if rows > MOST_ROWS_FOR_SVM or len(problem.classes) > MOST_CLASSES_FOR_SVM:
        del members["svm"]
    guess = DummyClassifier() if problem.classes else DummyRegressor()
    fitted = {name: view.before(member.fit(view.x, y)) for name, member in members.items()}
    return fitted | {"guess": guess.fit(fold.x, fold.y)}


def _classifiers(y: np.ndarray, seed: int) -> dict[str, Any]:
    halves = list(StratifiedKFold(2).split(y, y))
    return {
        "linear": LogisticRegression(C=1.0, tol=1e-3),
        "cautious": LogisticRegression(C=0.05, tol=1e-3),
        "network": MLPClassifier(**NETWORK, random_state=seed),
        "svm": CalibratedClassifierCV(SVC(C=3), method="temperature", cv=halves, ensemble=False),
    }


def _regressors(seed: int) -> dict[str, Any]:
    def on_standard_scale(regressor: Any) -> Any:
        return TransformedTargetRegressor(regressor, transformer=StandardScaler(), check_inverse=False)

    return {
        "linear": RidgeCV(np.logspace(-2, 4, 13)),
        "network": on_standard_scale(MLPRegressor(**NETWORK, random_state=seed)),
        "svm": on_standard_scale(SVR()),
    }
