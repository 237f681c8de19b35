"""The default model's members that work on scaled numbers. Each function returns one, fitted to a fold's view."""

from typing import Any

import numpy as np
from scipy.linalg import lapack
from sklearn.calibration import CalibratedClassifierCV
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import SVC

from engine.analyses.models.assembly import softmax_of
from engine.analyses.models.fold import Fold, View
from engine.analyses.models.network import trained

MOST_ROWS = 8_000
MOST_CELLS = 400_000
FEWEST_ROWS = 2_000
LINEAR_PENALTIES = np.logspace(-2, 4, 13)
KERNEL_PENALTIES = np.logspace(-2.5, 1, 6)
JITTER = 1e-6
"""Added to each centre's nearness to itself, as two centres may be one and the same."""


def view_of(fold: Fold, *, tamed: bool = True) -> View:
    rows = int(np.clip(MOST_CELLS // fold.scaled_width, FEWEST_ROWS, MOST_ROWS))
    return fold.scaled(rows, clipped=True, tamed=tamed)


def fitted(estimator: Any, fold: Fold, view: View) -> Pipeline:
    return view.before(estimator.fit(view.x, fold.y[: len(view.x)]))


def linear(fold: Fold, view: View) -> Pipeline:
    if fold.problem.classes:
        return fitted(LogisticRegression(tol=1e-3), fold, view)
    # Untamed, since an amount is often a plain sum of its inputs.
    view = view_of(fold, tamed=False)
    return view.before(_ridge(view.x, fold.y[: len(view.x)], LINEAR_PENALTIES)[0])


def network(fold: Fold, view: View, units: int = 32, penalty: float = 3.0, steps: int = 40) -> Pipeline:
    y, classes = fold.y[: len(view.x)], len(fold.problem.classes)
    return view.before(trained(view.x, y, classes, units=units, penalty=penalty, steps=steps, seed=fold.seed))


def support_vectors(fold: Fold, view: View) -> Pipeline:
    """For classes only. Its kernel is narrow, to follow finer borders than `kernel` does."""
    y = fold.y[: len(view.x)]
    machine = SVC(C=10, gamma=_gamma(view, 2.0))
    halves = list(StratifiedKFold(2).split(y, y))
    return fitted(CalibratedClassifierCV(machine, method="temperature", cv=halves, ensemble=False), fold, view)


def kernel(fold: Fold, view: View, sharpness: float = 0.5, centres: int = 250) -> Pipeline:
    """Ridge regression on each row's nearness to some of the training rows."""
    y, classes = fold.y[: len(view.x)], len(fold.problem.classes)
    chosen = np.random.default_rng(fold.seed).permutation(len(y))[:centres]
    nearness = Nystroem(gamma=_gamma(view, sharpness), n_components=len(chosen))
    nearness.components_, nearness.n_features_in_ = view.x[chosen], view.x.shape[1]
    x = _nearness(view.x, nearness.components_, nearness.gamma)
    # Cholesky's factor whitens as well as the square root that `Nystroem.fit` takes, in a tenth of the time.
    whitening = lapack.dtrtri(np.linalg.cholesky(x[chosen] + JITTER * np.eye(len(chosen))), lower=True)[0]
    ridge, left_out = _ridge(x, np.eye(classes)[y] if classes else y, KERNEL_PENALTIES, whitening)
    # With the ridge's slopes in place of the whitening, predicting takes one thin product and not a square one.
    nearness.normalization_ = np.atleast_2d(ridge.coef_)
    if not classes:
        ridge.coef_, ridge.n_features_in_ = np.ones(1), 1
        return view.before(make_pipeline(nearness, ridge))
    # Scores become chances by what each row would have scored had it been left out.
    link = LogisticRegression(C=10, tol=1e-3).fit(left_out, y)
    slopes, offsets = link.coef_, link.intercept_
    if classes == 2:
        slopes, offsets = np.vstack([0 * slopes, slopes]), np.r_[0, offsets]
    return view.before(make_pipeline(nearness, softmax_of(slopes, slopes @ ridge.intercept_ + offsets)))


def _nearness(x: np.ndarray, centres: np.ndarray, gamma: float) -> np.ndarray:
    """`rbf_kernel`, with the squared distances from one product."""
    rows = np.column_stack([x, (x**2).sum(axis=1), np.ones(len(x))])
    powers = rows @ (gamma * np.vstack([2 * centres.T, -np.ones(len(centres)), -(centres**2).sum(axis=1)]))
    return np.exp(powers, out=powers)


def _ridge(
    x: np.ndarray, y: np.ndarray, penalties: np.ndarray, whitening: np.ndarray | None = None
) -> tuple[Ridge, np.ndarray]:
    """The ridge with the least leave-one-out error, and those predictions: `RidgeCV`, in a fraction of its time.

    The penalty is on the slopes of `x @ whitening.T`, and the ridge still takes `x`.
    """
    centre, mean = x.mean(axis=0), y.mean(axis=0)
    x, targets = x - centre, (y - mean).reshape(len(y), -1)
    whitening = np.eye(len(centre)) if whitening is None else whitening
    spreads, axes = np.linalg.eigh(whitening @ (x.T @ x) @ whitening.T)
    axes = whitening.T @ axes
    turned, shrinking = x @ axes, 1 / (spreads[:, None] + penalties)
    # By axis, penalty and target.
    slopes = shrinking[:, :, None] * (turned.T @ targets)[:, None]
    given = (turned @ slopes.reshape(len(centre), -1)).reshape(len(y), len(penalties), -1)
    leverage = np.square(turned, out=turned) @ shrinking + 1 / len(y)
    errors = (targets[:, None] - given) / (1 - leverage[:, :, None])
    best = int((errors**2).sum(axis=(0, 2)).argmin())
    ridge = Ridge(penalties[best])
    ridge.coef_ = (axes @ slopes[:, best]).T.reshape(*y.shape[1:], -1)
    ridge.intercept_, ridge.n_features_in_ = mean - ridge.coef_ @ centre, len(centre)
    return ridge, y - errors[:, best].reshape(y.shape)


def _gamma(view: View, sharpness: float) -> float:
    return sharpness / (float(view.x.var(axis=0).sum()) or 1.0)
