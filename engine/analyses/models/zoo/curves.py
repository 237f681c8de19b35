"""Fits a finished model again on its own folds, with fewer rows or other settings, to see what they do."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.analyses.models.bag import Model, TestedFold, outputs
from engine.analyses.models.blending import blend
from engine.analyses.models.fitting import steadily
from engine.analyses.models.fold import FEWEST_A_CLASS, Fold, on_all_cores
from engine.analyses.models.portfolio import fit_portfolio
from engine.analyses.models.splits import Split
from engine.analyses.models.zoo.catalogue import learner_named
from engine.analyses.models.zoo.learner import Learner, losses
from engine.analyses.models.zoo.online import learner_for
from engine.analyses.models.zoo.search import CannotLearn, tested
from engine.analyses.models.zoo.strategies import spread
from engine.analyses.preparation.recipe import Recipe

HALVINGS = 3
FEWEST_ROWS_LEARNED = 12
MOST_ROWS_RECALLED = 2_000
VALUES_A_SETTING = 4
FOLDS_A_SETTING = 2


@dataclass(frozen=True, eq=False)
class Stage:
    rows: int
    """How many each fold learned from."""
    unseen: np.ndarray
    """The loss for each of the model's tested rows."""
    seen: float
    """The mean loss on the rows learned from."""


def learning_stages(model: Model, recipe: Recipe) -> list[Stage]:
    """The model after an eighth, a quarter, a half and all of its training rows, each tested on the same rows."""
    problem, learner = model.problem, _learner(model)
    with steadily():
        folds = _folds(model, model.folds, recipe)
        most = min(*(len(fold.y) for fold in folds), model.cut_to or len(problem.y))
        fewest = max(FEWEST_ROWS_LEARNED, 3 * len(problem.classes))
        stages = []
        for rows in [most >> halved for halved in range(HALVINGS, -1, -1) if most >> halved >= fewest]:
            cut = [_cut(fold, rows) for fold in folds]
            with suppress(CannotLearn):
                settings = model.study.get("settings", {})
                refitted = tested(learner, settings, cut) if learner else blend(cut, fit_portfolio(cut))
                seen = [_recalled(each, fold) for each, fold in zip(refitted.folds, cut, strict=True)]
                stages.append(Stage(rows, losses(problem, refitted.rows, refitted.predicted), float(np.mean(seen))))
    return stages


def setting_trials(model: Model, recipe: Recipe) -> Iterator[tuple[str, object, np.ndarray]]:
    """Each setting at a few values, the others staying as chosen, with the losses for the first of the tested rows."""
    learner, chosen = _learner(model), model.study["settings"]
    assert learner is not None
    with steadily():
        folds = _folds(model, model.folds[:FOLDS_A_SETTING], recipe)
        as_chosen = tested(learner, chosen, folds)
        for name, values in learner.space(*learner.view(folds[0]).x.shape).items():
            tried = {*spread(values, VALUES_A_SETTING), chosen[name]}
            # A depth of 0 is no limit, and so the greatest.
            for value in sorted(tried, key=lambda value: ((name, value) == ("depth", 0), value)):
                with suppress(CannotLearn):
                    varied = as_chosen if value == chosen[name] else tested(learner, {**chosen, name: value}, folds)
                    yield name, value, losses(model.problem, varied.rows, varied.predicted)


def _learner(model: Model) -> Learner | None:
    """None for the default blend."""
    classify = bool(model.problem.classes)
    if "mode" in model.study:
        return learner_for(model.study["mode"], classify=classify)
    return learner_named(model.study["learner"], classify=classify) if "learner" in model.study else None


def _folds(model: Model, done: Sequence[TestedFold], recipe: Recipe) -> list[Fold]:
    problem = model.problem

    def again(fold: TestedFold) -> Fold:
        train = np.setdiff1d(np.arange(len(problem.y)), fold.test)
        if recipe.time:
            dates = problem.table.frame[recipe.time]
            train = train[(dates.iloc[train] < dates.iloc[fold.test].min()).to_numpy()]
        return Fold(problem, Split(train, fold.test), replace(recipe, selectors=(lambda *_: list(fold.columns),)))

    return on_all_cores(again, done)


def _cut(fold: Fold, rows: int) -> Fold:
    """A fold's rows are shuffled, with every class among the first. Entities are taken whole, in that order."""
    kept = np.arange(rows)
    if fold.problem.entity:
        turns = pd.factorize(fold.groups)[0]
        turns[: FEWEST_A_CLASS * len(fold.problem.classes)] = 0
        kept = np.sort(np.argsort(turns, kind="stable")[:rows])
    cut = copy.copy(fold)
    cut.x, cut.y, cut.groups = fold.x[kept], fold.y[kept], fold.groups[kept]
    return cut


def _recalled(done: TestedFold, fold: Fold) -> float:
    x, y = fold.x[:MOST_ROWS_RECALLED], fold.y[:MOST_ROWS_RECALLED]
    return float(losses(replace(fold.problem, y=y), np.arange(len(y)), outputs(done.predictor, x)).mean())
