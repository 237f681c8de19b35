"""A straight-line model that goes on learning from new files: all at once, in small batches, or row by row."""

import sys
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn import linear_model, neural_network

from engine.analyses.models.bag import Model
from engine.analyses.models.blending import blend
from engine.analyses.models.fitting import folds_of, steadily
from engine.analyses.models.fold import FEWEST_TO_LEARN_FROM, Fold, on_all_cores
from engine.analyses.models.problem import Problem
from engine.analyses.models.quality import Z_95
from engine.analyses.models.splits import Split
from engine.analyses.models.zoo.learner import Learner, clearly_above, losses, on_standard_scale
from engine.analyses.models.zoo.search import tested
from engine.analyses.preparation.recipe import Recipe
from engine.core.errors import UserError

BATCH = 32
RATE = 0.01
ROWS_SEEN = 20_000
MOST_PASSES = 100
# More would let a small file outweigh all that came before it.
MOST_PASSES_AN_UPDATE = 5


def _passes(rows: int) -> int:
    return int(np.clip(ROWS_SEEN // rows, 2, MOST_PASSES))


def learner_for(mode: str, *, classify: bool) -> Learner:
    def build(rows: int) -> Any:
        if mode == "batch":
            return linear_model.LogisticRegression(max_iter=200) if classify else linear_model.Ridge()
        if mode == "mini-batch":
            # With no hidden layer, scikit-learn's network is a straight-line model that learns in mini-batches.
            kind = neural_network.MLPClassifier if classify else neural_network.MLPRegressor
            model = kind(hidden_layer_sizes=(), batch_size=BATCH, learning_rate_init=RATE, max_iter=_passes(rows))
        else:
            steps = {"learning_rate": "constant", "max_iter": _passes(rows), "tol": None}
            # Huber's loss limits each row's pull, so that one wild cell cannot throw the weights off.
            model = (
                linear_model.SGDClassifier("log_loss", eta0=RATE, **steps)
                if classify
                else linear_model.SGDRegressor("huber", epsilon=1, eta0=RATE / 4, **steps)
            )
        return model if classify else on_standard_scale(model)

    return Learner("onlineModel", "The straight-line model", build, most_cells=sys.maxsize, most_rows=sys.maxsize)


def fit_online(mode: str, starts: Sequence[int], problem: Problem, recipe: Recipe) -> Model:
    """The model after every update. `starts` has the index of each later file's first row.

    Each file is dealt among the folds, so its rows are judged, before and after, by a model that never learns from
    them. `study["updates"]` has that for each file, and the same for the rows that came before it.
    """
    learner = learner_for(mode, classify=bool(problem.classes))
    with steadily(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Got `batch_size`")
        if not starts:
            return replace(tested(learner, {}, folds_of(problem, recipe)), study={"mode": mode})
        files = np.searchsorted(starts, problem.table.frame.index, side="right")
        splits = problem.splits(recipe)

        def knowing(file: int) -> list[Fold]:
            known = [Split(split.train[files[split.train] <= file], split.test) for split in splits]
            if min(len(split.train) for split in known) < FEWEST_TO_LEARN_FROM:
                raise UserError(
                    "The first table has too few rows to start a model from. Add the files together instead."
                )
            return on_all_cores(lambda split: Fold(problem, split, recipe), known)

        folds = knowing(0)
        members = on_all_cores(lambda fold: {"named": learner.predictor({}, fold)}, folds)
        model, updates = blend(folds, members), []
        for file in range(1, len(starts) + 1):
            before = model
            if mode == "batch":
                model = tested(learner, {}, knowing(file))
            else:
                for member, split in zip(members, splits, strict=True):
                    _go_on(member["named"], problem, split.train[files[split.train] == file])
                model = blend(folds, members)
            source = files[model.rows]
            updates.append(
                {"new": _change(before, model, source == file), "old": _change(before, model, source < file)}
            )
    return replace(model, study={"mode": mode, "updates": updates})


def _go_on(predictor: Any, problem: Problem, rows: np.ndarray) -> None:
    """Learns from these rows alone, prepared as the first table's were."""
    if not len(rows):
        return
    x, y, model = predictor["prepare"].transform(problem.x[rows]), problem.y[rows], predictor["model"]
    if not problem.classes:
        y, model = model.transformer_.transform(y[:, None])[:, 0], model.regressor_
    for _ in range(min(_passes(len(rows)), MOST_PASSES_AN_UPDATE)):
        model.partial_fit(x, y)


def _change(before: Model, after: Model, chosen: np.ndarray) -> dict[str, Any]:
    """On the chosen tested rows: the share right or the average error of each, and which way the loss clearly went."""
    problem, rows = after.problem, after.rows[chosen]
    if not len(rows):
        return {"rows": 0}
    y, groups = problem.y[rows], problem.groups[rows]
    old, new = (losses(problem, rows, model.predicted[chosen]) for model in (before, after))
    scores = [
        float((model.decided[chosen] == y if problem.classes else np.abs(model.decided[chosen] - y)).mean())
        for model in (before, after)
    ]
    trend = int(clearly_above(old, new, groups, Z_95)) - int(clearly_above(new, old, groups, Z_95))
    return {"rows": len(rows), "before": scores[0], "after": scores[1], "trend": trend}
