"""Fits a named model, choosing its settings by successive halving on rows that then stay out of its score."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid, ParameterSampler

from engine.models.bag import Model, outputs
from engine.models.blending import blend
from engine.models.catalogue import Learner
from engine.models.fitting import folds_of, steadily
from engine.models.fold import Fold, View, on_all_cores
from engine.models.problem import Problem
from engine.operations.preparation.recipe import Recipe

CANDIDATES = 12
FACTOR = 3
FEWEST_ROWS = 300
MOST_ROWS_JUDGED = 3_000

Settings = Mapping[str, Any]


def fit_named(learner: Learner, given: Settings, problem: Problem, recipe: Recipe) -> Model:
    """Settings given as None are searched for. Giving the winners afterwards yields the very same model."""
    rows = max(FEWEST_ROWS, 3 * len(problem.classes), learner.most_cells // problem.x.shape[1])
    with steadily():
        folds = folds_of(problem, recipe)
        settings: Settings = {}
        if given:
            trial, *folds = folds
            settings = _halve(learner, given, trial, trial.scaled(rows, clipped=False))

        def fit(fold: Fold) -> dict[str, Any]:
            view = fold.scaled(rows, clipped=False)
            return {"named": view.before(_fitted(learner, settings, fold, view.x))}

        cut_to = rows if rows < max(len(fold.y) for fold in folds) else None
        return replace(blend(folds, on_all_cores(fit, folds)), settings=settings, cut_to=cut_to)


def _fitted(learner: Learner, settings: Settings, fold: Fold, x: np.ndarray) -> Any:
    estimator = learner.build(len(x), **settings)
    seeds = {name: fold.problem.seed for name in estimator.get_params() if name.endswith("random_state")}
    return estimator.set_params(**seeds).fit(x, fold.y[: len(x)])


def _halve(learner: Learner, given: Settings, fold: Fold, view: View) -> Settings:
    """Tries every candidate on a few rows, then the best third on three times as many, until one is left."""
    problem = fold.problem
    space = {**learner.space(*view.x.shape), **{name: [value] for name, value in given.items() if value is not None}}
    candidates = list(ParameterSampler(space, min(CANDIDATES, len(ParameterGrid(space))), random_state=problem.seed))
    judged = fold.test[:: 1 + len(fold.test) // MOST_ROWS_JUDGED]
    x, truth = view.transformer.transform(problem.x[judged]), problem.truth[judged]

    def error(settings: Settings, rows: int) -> float:
        predicted = outputs(_fitted(learner, settings, fold, view.x[:rows]), x)
        return float(((predicted - truth) ** 2).sum())

    while len(candidates) > 1:
        later_rounds = math.ceil(math.log(len(candidates), FACTOR) - 1e-9) - 1
        rows = max(FEWEST_ROWS, 3 * len(problem.classes), len(view.x) // FACTOR**later_rounds)
        errors = on_all_cores(partial(error, rows=rows), candidates)
        kept = 1 if rows >= len(view.x) else math.ceil(len(candidates) / FACTOR)
        candidates = [candidates[place] for place in np.argsort(errors, kind="stable")[:kept]]
    return {name: candidates[0][name] for name in given}
