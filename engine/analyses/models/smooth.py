"""The default model's members that work on scaled numbers. Each function returns one, fitted to a fold's view."""

import math
from typing import Any

import numpy as np
from scipy.linalg import lapack
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import Pipeline, make_pipeline

from engine.analyses.models.assembly import softmax_of
from engine.analyses.models.fold import INNER_FOLDS, Fold, View
from engine.analyses.models.network import trained
from engine.analyses.models.problem import FEWEST_PEOPLE
from engine.analyses.models.splits import Split

MOST_ROWS = 8_000
MOST_CELLS = 400_000
FEWEST_ROWS = 2_000
LINEAR_PENALTIES = np.logspace(-2, 4, 13)
KERNEL_PENALTIES = np.logspace(-2.5, 1, 6)
MOST_CENTRES_A_ROW = 0.75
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
    y = fold.y[: len(view.x)]
    return view.before(_ridge(view.x, y, LINEAR_PENALTIES, splits=fold.inner_splits(len(y), INNER_FOLDS))[0])


def network(fold: Fold, view: View, units: int = 32, penalty: float = 3.0, steps: int = 40) -> Pipeline:
    y, classes = fold.y[: len(view.x)], len(fold.problem.classes)
    return view.before(trained(view.x, y, classes, units=units, penalty=penalty, steps=steps, seed=fold.seed))


def kernel(fold: Fold, view: View, sharpness: float = 0.5, centres: int = 250) -> Pipeline:
    """Ridge regression on each row's nearness to some points among the training rows."""
    y, classes = fold.y[: len(view.x)], len(fold.problem.classes)
    points = _centres(fold, view, centres)
    nearness = Nystroem(gamma=_gamma(view, sharpness), n_components=len(points))
    nearness.components_, nearness.n_features_in_ = points, view.x.shape[1]
    x, among = _nearness(view.x, points, nearness.gamma), _nearness(points, points, nearness.gamma)
    # Cholesky's factor whitens as well as the square root that `Nystroem.fit` takes, in a tenth of the time.
    whitening = lapack.dtrtri(np.linalg.cholesky(among + JITTER * np.eye(len(points))), lower=True)[0]
    splits = fold.inner_splits(len(y), INNER_FOLDS)
    ridge, left_out = _ridge(x, np.eye(classes)[y] if classes else y, KERNEL_PENALTIES, whitening, splits)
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


def _centres(fold: Fold, view: View, count: int) -> np.ndarray:
    """Points that are each the mean of several people's rows, since the model keeps them and may be downloaded."""
    one_each = np.unique(fold.groups[: len(view.x)], return_index=True)[1]
    pool = view.x[np.random.default_rng(fold.seed).permutation(one_each)[: FEWEST_PEOPLE * count]]
    # With fewer means than rows, the rows can't be solved for.
    starts = pool[: min(count, math.ceil(len(pool) * MOST_CENTRES_A_ROW))]
    distances = (pool**2).sum(axis=1) - 2 * starts @ pool.T
    crowd = min(FEWEST_PEOPLE, len(pool))
    return pool[np.argpartition(distances, crowd - 1, axis=1)[:, :crowd]].mean(axis=1)


def _nearness(x: np.ndarray, centres: np.ndarray, gamma: float) -> np.ndarray:
    """`rbf_kernel`, with the squared distances from one product."""
    rows = np.column_stack([x, (x**2).sum(axis=1), np.ones(len(x))])
    powers = rows @ (gamma * np.vstack([2 * centres.T, -np.ones(len(centres)), -(centres**2).sum(axis=1)]))
    return np.exp(powers, out=powers)


def _ridge(
    x: np.ndarray,
    y: np.ndarray,
    penalties: np.ndarray,
    whitening: np.ndarray | None = None,
    splits: list[Split] | None = None,
) -> tuple[Ridge, np.ndarray]:
    """The ridge with the least leave-one-out error, and those predictions: `RidgeCV`, in a fraction of its time.

    The penalty is on the slopes of `x @ whitening.T`, and the ridge still takes `x`. With `splits`, whole parts
    are left out, not single rows.
    """
    centre, mean = x.mean(axis=0), y.mean(axis=0)
    x, targets = x - centre, (y - mean).reshape(len(y), -1)
    whitening = np.eye(len(centre)) if whitening is None else whitening
    spreads, axes = np.linalg.eigh(whitening @ (x.T @ x) @ whitening.T)
    axes = whitening.T @ axes
    turned, shrinking = x @ axes, 1 / (spreads[:, None] + penalties)
    # By axis, penalty and target.
    slopes = shrinking[:, :, None] * (turned.T @ targets)[:, None]
    if splits:
        errors = _errors_held_out(turned, targets, penalties, splits)
    else:
        given = (turned @ slopes.reshape(len(centre), -1)).reshape(len(y), len(penalties), -1)
        leverage = np.square(turned, out=turned) @ shrinking + 1 / len(y)
        errors = (targets[:, None] - given) / (1 - leverage[:, :, None])
    best = int((errors**2).sum(axis=(0, 2)).argmin())
    ridge = Ridge(penalties[best])
    ridge.coef_ = (axes @ slopes[:, best]).T.reshape(*y.shape[1:], -1)
    ridge.intercept_, ridge.n_features_in_ = mean - ridge.coef_ @ centre, len(centre)
    return ridge, y - errors[:, best].reshape(y.shape)


def _errors_held_out(x: np.ndarray, targets: np.ndarray, penalties: np.ndarray, splits: list[Split]) -> np.ndarray:
    """By row, penalty and target."""
    errors = np.empty((len(x), len(penalties), targets.shape[1]))
    for train, test in splits:
        centre, mean = x[train].mean(axis=0), targets[train].mean(axis=0)
        learned = x[train] - centre
        products, pulls = learned.T @ learned, learned.T @ (targets[train] - mean)
        for at, penalty in enumerate(penalties):
            slopes = np.linalg.solve(products + penalty * np.eye(len(products)), pulls)
            errors[test, at] = targets[test] - mean - (x[test] - centre) @ slopes
    return errors


def _gamma(view: View, sharpness: float) -> float:
    return sharpness / (float(view.x.var(axis=0).sum()) or 1.0)
