"""The default model's members. How much work each does depends on the table's shape alone, never on the clock."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.pipeline import Pipeline

from engine.analyses.models import smooth
from engine.analyses.models.boosting import boost
from engine.analyses.models.fold import Fold, View, on_all_cores
from engine.analyses.models.problem import FEWEST_PEOPLE

# Sizes are a fold's training rows.
TINY, SMALL, MEDIUM, LARGE = 800, 1_500, 10_000, 20_000
FEWEST_ROWS_FOR_NETWORK = 1_500


def rows_of(folds: Sequence[Fold]) -> int:
    return max(len(fold.y) for fold in folds)


def fit_portfolio(folds: Sequence[Fold]) -> list[dict[str, Pipeline]]:
    """For each fold, its fitted members by name."""
    with ThreadPoolExecutor(1) as aside:
        boosting = aside.submit(_boosted, folds)
        others = on_all_cores(lambda fold: _unboosted(fold, rows_of(folds)), folds)
    return [{name: each[at] for name, each in boosting.result().items()} | rest for at, rest in enumerate(others)]


def boosting_settings(folds: Sequence[Fold], views: Sequence[View]) -> dict[str, Any]:
    """LightGBM's settings for the main member: as many rounds as the table's shape allows, at a rate to match."""
    rows, width, classes = rows_of(folds), views[0].x.shape[1], len(folds[0].problem.classes)
    trees_a_round = classes if classes > 2 else 1
    # Both in rough microseconds of one core, fitted to timings of tables of many shapes.
    cost_of_tree = 450 + 3 * width + rows * (width + 10) / 150
    # Slow, long boosting pays the more, the more rows there are.
    allowance = np.clip(rows**1.5 / 2, 100_000, 800_000)
    fewest = np.clip((120 if rows < MEDIUM else 180) / trees_a_round, 25, 70 if rows < MEDIUM else 90)
    rounds = int(max(allowance / (trees_a_round * cost_of_tree), fewest))
    return {
        "n_estimators": rounds,
        "learning_rate": float(np.clip((17 if rows < MEDIUM else 20) / rounds, 0.09, 0.25)),
        "num_leaves": int(np.clip(rows**0.5 / 1.5, 12, 31)) if rows < MEDIUM else 48,
        "max_bin": 127 if rows < MEDIUM else 255,
        "min_child_samples": int(np.clip(rows // 40, 2, 20)),
        "colsample_bytree": 0.5 if width > 12 else 0.7 if width > 4 else 1.0,
        "reg_lambda": 1.0,
        "min_data_in_bin": 1,
        "min_data_per_group": 20,
    }


def multiplying(folds: Sequence[Fold]) -> dict[str, Any]:
    """The settings that make effects multiply, as they often do for prices and counts; none if the outcome forbids."""
    if folds[0].problem.classes or not all(fold.y.min() >= 0 < fold.y.max() for fold in folds):
        return {}
    return {"objective": "poisson", "metric": "l2", "poisson_max_delta_step": 0.1}


def _boosted(folds: Sequence[Fold]) -> dict[str, list[Pipeline]]:
    views = on_all_cores(Fold.for_trees, folds)
    rows, classes, main = rows_of(folds), folds[0].problem.classes, boosting_settings(folds, views)
    quicker = main | {
        "n_estimators": max(20, main["n_estimators"] * 3 // 5),
        "learning_rate": min(0.3, 1.7 * main["learning_rate"]),
        "min_child_samples": max(2, main["min_child_samples"] // 3),
    }
    members = {"boosting": main}
    if rows <= SMALL:
        members["random_cuts"] = quicker | {"extra_trees": True, "max_bin": 63}
    if not classes:
        leaves = 12 if rows < MEDIUM else 31
        members["shallow"] = quicker | {"num_leaves": leaves, "max_cat_to_onehot": 32} | multiplying(folds)
    elif SMALL < rows <= LARGE:
        members["shallow"] = quicker | {"num_leaves": 6, "max_cat_to_onehot": 32}
    # Side by side, so that one has the cores while another's folds wait to meet.
    return dict(zip(members, on_all_cores(lambda each: boost(folds, views, **each), members.values()), strict=True))


def _unboosted(fold: Fold, rows: int) -> dict[str, Pipeline]:
    view, classes = smooth.view_of(fold), len(fold.problem.classes)
    members = {"linear": smooth.linear(fold, view)}
    if rows <= LARGE:
        fewer = replace(view, x=view.x[: max(FEWEST_ROWS_FOR_NETWORK, len(view.x) * 2 // 3)])
        members |= {"network": smooth.network(fold, fewer), "kernel": smooth.kernel(fold, view)}
    if rows <= TINY:
        kind, share = (ExtraTreesClassifier, 0.4) if classes else (ExtraTreesRegressor, 0.7)
        # A leaf of one row would hold that row's outcome.
        forest = kind(25, max_features=share, min_samples_leaf=FEWEST_PEOPLE, random_state=fold.seed)
        members["forest"] = smooth.fitted(forest, fold, view)
    if rows <= TINY and classes:
        members["narrow_kernel"] = smooth.kernel(fold, view, sharpness=2.0, centres=300)
    if not classes:
        # For the blend to fall back on when there is no signal.
        members["guess"] = smooth.fitted(DummyRegressor(), fold, view)
    return members
