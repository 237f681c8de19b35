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
from engine.models.fold import Fold, View, on_all_cores

MOST_CELLS_SCALED = 400_000
MOST_ROWS_FOR_SVM = 1_500
MOST_CLASSES_FOR_SVM = 15
BOOSTING_WORK = 30_000_000
NETWORK_STEPS = 300


def fit_portfolio(folds: Sequence[Fold]) -> list[dict[str, Any]]:
    """For each fold, its fitted members by name."""
    rows = max(len(fold.y) for fold in folds)
    with ThreadPoolExecutor(1) as aside:
        boosted = aside.submit(_boosted, folds, rows)
        members = on_all_cores(lambda fold: _smooth(fold, rows), folds)
    return [{"boosting": trees, **rest} for trees, rest in zip(boosted.result(), members, strict=True)]


def _boosted(folds: Sequence[Fold], rows: int) -> list[Any]:
    views = [fold.for_trees() for fold in folds]
    classes, width = len(folds[0].problem.classes), views[0].x.shape[1]
    cost_of_round = (classes if classes > 2 else 1) * (rows + 3_000) * (width + 5)
    rounds = int(np.clip(BOOSTING_WORK * max(1, rows / 4_000) / cost_of_round, 30, 400))
    return boost(
        folds,
        views,
        n_estimators=rounds,
        learning_rate=float(np.clip(20 / rounds, 0.06, 0.25)),
        num_leaves=31,
        min_child_samples=int(np.clip(rows // 40, 2, 20)),
        colsample_bytree=0.7 if width > 6 else 1.0,
        reg_lambda=1.0,
        max_bin=63 if rows < 10_000 else 255,
        min_data_in_bin=1,
        min_data_per_group=20,
    )


def _smooth(fold: Fold, rows: int) -> dict[str, Any]:
    """The members that work on scaled numbers, and always guessing, which the blend falls back on without a signal."""
    view = fold.scaled(max(2_000, MOST_CELLS_SCALED // len(fold.problem.places(set(fold.columns)))), clipped=True)
    y = fold.y[: len(view.x)]
    members = _classifiers(view, y, fold.problem.seed) if fold.problem.classes else _regressors(view, fold.problem.seed)
    if rows > MOST_ROWS_FOR_SVM or len(fold.problem.classes) > MOST_CLASSES_FOR_SVM:
        del members["svm"]
    guess = DummyClassifier() if fold.problem.classes else DummyRegressor()
    fitted = {name: view.before(member.fit(view.x, y)) for name, member in members.items()}
    return fitted | {"guess": guess.fit(fold.x, fold.y)}


def _network(view: View, seed: int) -> dict[str, Any]:
    rows = len(view.x)
    batch = min(rows, int(np.clip(rows // 12, 64, 512)))
    epochs = int(np.clip(NETWORK_STEPS * batch // rows, 10, 60))
    return {
        "hidden_layer_sizes": (64,),
        "batch_size": batch,
        "max_iter": epochs,
        "learning_rate_init": 0.01,
        "alpha": 8 * batch / rows,
        "random_state": seed,
    }


def _classifiers(view: View, y: np.ndarray, seed: int) -> dict[str, Any]:
    halves = list(StratifiedKFold(2).split(y, y))
    return {
        "linear": LogisticRegression(C=1.0, tol=1e-3),
        "cautious": LogisticRegression(C=0.05, tol=1e-3),
        "network": MLPClassifier(**_network(view, seed)),
        "svm": CalibratedClassifierCV(SVC(C=3), method="temperature", cv=halves, ensemble=False),
    }


def _regressors(view: View, seed: int) -> dict[str, Any]:
    def on_standard_scale(regressor: Any) -> Any:
        return TransformedTargetRegressor(regressor, transformer=StandardScaler(), check_inverse=False)

    return {
        "linear": RidgeCV(np.logspace(-2, 4, 13)),
        "network": on_standard_scale(MLPRegressor(**_network(view, seed))),
        "svm": on_standard_scale(SVR()),
    }
