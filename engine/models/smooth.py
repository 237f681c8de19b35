"""The default model's members that work on scaled numbers. Each function returns one, fitted to a fold's view."""

from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.model_selection import StratifiedKFold
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from engine.models.assembly import softmax_of
from engine.models.fold import Fold, View

MOST_ROWS = 8_000
MOST_CELLS = 400_000
FEWEST_ROWS = 2_000
KERNEL_PENALTIES = np.logspace(-2.5, 1, 6)


def view_of(fold: Fold, *, tamed: bool = True) -> View:
    rows = int(np.clip(MOST_CELLS // fold.scaled_width, FEWEST_ROWS, MOST_ROWS))
    return fold.scaled(rows, clipped=True, tamed=tamed)


def fitted(estimator: Any, fold: Fold, view: View) -> Pipeline:
    return view.before(estimator.fit(view.x, fold.y[: len(view.x)]))


def linear(fold: Fold, view: View) -> Pipeline:
    if fold.problem.classes:
        return fitted(LogisticRegression(tol=1e-3), fold, view)
    # Untamed, since an amount is often a plain sum of its inputs.
    return fitted(RidgeCV(np.logspace(-2, 4, 13)), fold, view_of(fold, tamed=False))


def network(fold: Fold, view: View, units: int = 32, penalty: float = 3.0, steps: int = 40) -> Pipeline:
    settings = {"hidden_layer_sizes": (units,), "solver": "lbfgs", "alpha": penalty, "max_iter": steps}
    if fold.problem.classes:
        return fitted(MLPClassifier(**settings, random_state=fold.seed), fold, view)
    regressor = MLPRegressor(**settings, random_state=fold.seed)
    return fitted(TransformedTargetRegressor(regressor, transformer=StandardScaler(), check_inverse=False), fold, view)


def support_vectors(fold: Fold, view: View) -> Pipeline:
    """For classes only. Its kernel is narrow, to follow finer borders than `kernel` does."""
    y = fold.y[: len(view.x)]
    machine = SVC(C=10, gamma=_gamma(view, 2.0))
    halves = list(StratifiedKFold(2).split(y, y))
    return fitted(CalibratedClassifierCV(machine, method="temperature", cv=halves, ensemble=False), fold, view)


def kernel(fold: Fold, view: View, sharpness: float = 0.5, centres: int = 250) -> Pipeline:
    """Ridge regression on each row's nearness to some of the training rows."""
    y, classes = fold.y[: len(view.x)], len(fold.problem.classes)
    nearness = Nystroem(gamma=_gamma(view, sharpness), n_components=min(centres, len(y)), random_state=fold.seed)
    x = nearness.fit_transform(view.x)
    ridge, left_out = _ridge(x, np.eye(classes)[y] if classes else y)
    if not classes:
        return view.before(make_pipeline(nearness, ridge))
    # Scores become chances by what each row would have scored had it been left out.
    link = LogisticRegression(C=10, tol=1e-3).fit(left_out, y)
    slopes, offsets = link.coef_, link.intercept_
    if classes == 2:
        slopes, offsets = np.vstack([0 * slopes, slopes]), np.r_[0, offsets]
    return view.before(make_pipeline(nearness, softmax_of(slopes @ ridge.coef_, slopes @ ridge.intercept_ + offsets)))


def _ridge(x: np.ndarray, y: np.ndarray) -> tuple[Ridge, np.ndarray]:
    """The ridge with the least leave-one-out error, and those predictions: `RidgeCV`, in a fraction of its time."""
    centre, mean = x.mean(axis=0), y.mean(axis=0)
    x, targets = x - centre, (y - mean).reshape(len(y), -1)
    spreads, axes = np.linalg.eigh(x.T @ x)
    turned, shrinking = x @ axes, 1 / (spreads[:, None] + KERNEL_PENALTIES)
    slopes = shrinking.T[:, :, None] * (turned.T @ targets)
    leverage = (turned**2 @ shrinking).T[:, :, None] + 1 / len(y)
    errors = (targets - turned @ slopes) / (1 - leverage)
    best = int((errors**2).sum(axis=(1, 2)).argmin())
    ridge = Ridge(KERNEL_PENALTIES[best])
    ridge.coef_ = (axes @ slopes[best]).T.reshape(*y.shape[1:], -1)
    ridge.intercept_, ridge.n_features_in_ = mean - ridge.coef_ @ centre, len(centre)
    return ridge, y - errors[best].reshape(y.shape)


def _gamma(view: View, sharpness: float) -> float:
    return sharpness / (float(view.x.var(axis=0).sum()) or 1.0)
