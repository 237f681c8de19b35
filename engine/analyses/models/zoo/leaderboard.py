"""Sets models against each other on the same rows, and scores the winner in a way that allows for its being picked."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.stats import norm, spearmanr
from sklearn.metrics import precision_recall_fscore_support

from engine.analyses.models.bag import Model
from engine.analyses.models.fitting import steadily
from engine.analyses.models.problem import Problem
from engine.analyses.models.quality import Z_95, Quality, mean_and_error, quality_of
from engine.analyses.models.zoo.learner import Learner, clearly_above, losses, readable
from engine.analyses.models.zoo.search import CannotLearn, tested, trial_and_rest, tuned
from engine.analyses.preparation.recipe import Recipe


def fit_best(learners: Sequence[Learner], method: str, trials: int | None, problem: Problem, recipe: Recipe) -> Model:
    """The winner, with `study["board"]`: a record for each model that could be fitted, best first.

    The best of many scores is partly luck. So each fold is scored by the model that did best on the other folds, and
    the winner of all the folds together is what predicts new rows.
    """
    models: dict[str, Model] = {}
    with steadily():
        trial, folds = trial_and_rest(problem, recipe)
        for learner in learners:
            with suppress(CannotLearn):
                models[learner.name] = tested(learner, tuned(learner, {}, method, trials, trial), folds)
    if not models:
        raise CannotLearn("None of these models can learn from these rows. Try another kind.")
    entrants = list(models.values())
    lost = np.stack([losses(problem, model.rows, model.predicted) for model in entrants])
    order = np.argsort(lost.mean(axis=1), kind="stable")
    fold_of = np.repeat(np.arange(len(folds)), [len(fold.test) for fold in folds])
    picks = [entrants[lost[:, fold_of != at].mean(axis=1).argmin()] for at in range(len(folds))]
    winner = entrants[order[0]]
    titles = {learner.name: learner.title for learner in learners}
    # The winner was picked from all the pairs, so all of them count against the chance of a false gap.
    sure = norm.isf(0.05 / max(len(entrants) * (len(entrants) - 1), 2))
    board = [_record(entrants[at], titles, lost[at], lost[order[0]], sure) for at in order]
    return replace(
        winner,
        folds=tuple(pick.folds[at] for at, pick in enumerate(picks)),
        predicted=np.vstack([pick.predicted[fold_of == at] for at, pick in enumerate(picks)]),
        decided=np.concatenate([pick.decided[fold_of == at] for at, pick in enumerate(picks)]),
        study={
            **winner.study,
            "board": board,
            "picks": [titles[pick.study["learner"]] for pick in picks],
            "failed": [title for name, title in titles.items() if name not in models],
        },
    )


def _record(model: Model, titles: dict[str, str], lost: np.ndarray, best: np.ndarray, sure: float) -> dict[str, Any]:
    problem, quality = model.problem, quality_of(model)
    groups = problem.groups[model.rows]
    mean, error = mean_and_error(lost, groups, np.ones(len(lost)))
    low, high = sorted(readable(problem, mean + sign * Z_95 * error) for sign in (-1, 1))
    return {
        **model.study,
        "title": titles[model.study["learner"]],
        "merit": readable(problem, mean),
        "low": low,
        "high": high,
        "score": quality.score.value,
        "behind": clearly_above(lost, best, groups, sure),
        "cut_to": model.cut_to,
        "measures": _measures(model, quality),
    }


def _measures(model: Model, quality: Quality) -> dict[str, float]:
    """Several views of its quality, each from 0 (worst) to 1 (best)."""
    y, metrics = model.problem.y[model.rows], quality.metrics
    if model.problem.classes:
        precision, recall, f1, _ = precision_recall_fscore_support(y, model.decided, average="macro", zero_division=0)
        found = {"Accuracy": metrics["accuracy"], "Precision": precision, "Recall": recall, "F1": f1}
        return found | {"Ranking (AUC)": metrics.get("roc_auc", 0.5)}
    errors, guessed = np.abs(model.decided - y), np.abs(quality.guess - y)

    def saved(error: float, of_guess: float) -> float:
        return 1 - error / of_guess if of_guess else 0.0

    found = {
        "Variation explained": metrics["r2"],
        "Average error saved": saved(metrics["mae"], metrics["baseline_mae"]),
        "Large errors saved": saved(np.quantile(errors, 0.95), np.quantile(guessed, 0.95)),
        "Ranking": spearmanr(y, model.decided).statistic if np.ptp(model.decided) and np.ptp(y) else 0.0,
    }
    return {name: float(np.clip(value, 0, 1)) for name, value in found.items()}
