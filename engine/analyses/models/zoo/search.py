"""Fits a named model, choosing its settings on rows that then stay out of its score."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.analyses.models.bag import Model, outputs
from engine.analyses.models.blending import blend
from engine.analyses.models.fitting import folds_of, steadily
from engine.analyses.models.fold import Fold, on_all_cores
from engine.analyses.models.problem import Problem
from engine.analyses.models.zoo.learner import Learner, Settings, fewest_rows, losses
from engine.analyses.models.zoo.strategies import Trial, search
from engine.analyses.preparation.recipe import Recipe
from engine.core.errors import UserError

MOST_ROWS_JUDGED = 3_000


class CannotLearn(UserError):
    """One kind of model fails on these rows, where another may not."""


def fit_named(
    learner: Learner, given: Settings, method: str, trials: int | None, problem: Problem, recipe: Recipe
) -> Model:
    """Settings given as None are searched for. Giving the winners afterwards yields the very same model."""
    with steadily():
        if not given:
            return tested(learner, {}, folds_of(problem, recipe))
        trial, folds = trial_and_rest(problem, recipe)
        found = tuned(learner, given, method, trials, trial)
        settings = {name: found[name] for name in given}
        return replace(tested(learner, settings, folds), settings=settings)


def trial_and_rest(problem: Problem, recipe: Recipe) -> tuple[Fold, list[Fold]]:
    """The fold that settings are chosen on, and those that are scored."""
    trial, *folds = folds_of(problem, recipe)
    if len(folds) < 2:
        raise UserError("This model keeps one part of the rows for choosing its settings. Test it in at least 3 parts.")
    return trial, folds


def tested(learner: Learner, settings: Settings, folds: Sequence[Fold]) -> Model:
    try:
        model = blend(folds, on_all_cores(lambda fold: {"named": learner.predictor(settings, fold)}, folds))
    except ValueError as error:
        raise CannotLearn(f"{learner.title} can't learn from these rows. Try another kind of model.") from error
    room = learner.room(model.problem)
    cut_to = room if room < max(len(fold.y) for fold in folds) else None
    return replace(model, cut_to=cut_to, study={"learner": learner.name, "settings": dict(settings)})


def tuned(learner: Learner, given: Settings, method: str, trials: int | None, fold: Fold) -> Settings:
    """The settings that do best on this fold's test rows, keeping to those given."""
    problem, view, judged = fold.problem, learner.view(fold), fold.test[:: 1 + len(fold.test) // MOST_ROWS_JUDGED]
    space = {**learner.space(*view.x.shape), **{name: [value] for name, value in given.items() if value is not None}}
    x = view.transformer.transform(problem.x[judged])

    def loss(settings: Settings, rows: int) -> float:
        try:
            predicted = outputs(learner.fitted(settings, fold, view.x[:rows]), x)
        except ValueError:
            # Such as AdaBoost's refusal of a first model that is no better than chance.
            return math.inf
        return float(np.nan_to_num(losses(problem, judged, predicted).mean(), nan=math.inf))

    return search(Trial(loss, space, len(view.x), fewest_rows(problem), problem.seed), method, trials)
