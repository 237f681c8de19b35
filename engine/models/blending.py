"""Combines each fold's members. A fold's weights and cut-off come from the other folds' test rows, never its own."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.ensemble import VotingClassifier, VotingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import precision_recall_curve

from engine.models.bag import Bag, Model, TestedFold, decide, outputs
from engine.models.fold import Fold, on_all_cores
from engine.models.problem import Problem
from engine.models.quality import Z_95, agreement

PICKS = 15
MOST_ROWS_WEIGHED = 30_000
SMALLEST_CHANCE = 1e-6


def fits(problem: Problem, rows: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """For each row, the chance given to its true class, or the error of its amount. Both blend by averaging."""
    y = problem.y[rows]
    return predicted[np.arange(len(rows)), y] if problem.classes else predicted[:, 0] - y


def loss(problem: Problem, fit: np.ndarray) -> np.ndarray:
    """Log-loss or mean squared error, over the last axis."""
    return (-np.log(np.maximum(fit, SMALLEST_CHANCE)) if problem.classes else fit**2).mean(axis=-1)


def greedy_weights(problem: Problem, members: np.ndarray) -> np.ndarray:
    """Picks, again and again, the member (a row of `fits`) that most improves the average of those picked."""
    members = members[:, :: 1 + members.shape[1] // MOST_ROWS_WEIGHED]
    picked = np.zeros(len(members))
    for count in range(1, PICKS + 1):
        picked[loss(problem, (picked @ members + members) / count).argmin()] += 1
    return picked / PICKS


def blend(folds: Sequence[Fold], members: Sequence[Mapping[str, Any]]) -> Model:
    problem, places = folds[0].problem, range(len(folds))
    tested = on_all_cores(
        lambda at: np.stack([outputs(member, problem.x[folds[at].test]) for member in members[at].values()]), places
    )
    fitted = [np.stack([fits(problem, folds[at].test, each) for each in tested[at]]) for at in places]
    done, predicted, decided = [], [], []
    for at, fold in enumerate(folds):
        others = [other for other in places if other != at]
        weights = greedy_weights(problem, np.hstack([fitted[other] for other in others]))
        blended = [np.tensordot(weights, each, 1) for each in tested]
        cutoff = _cutoff(problem, [folds[other] for other in others], [blended[other] for other in others])
        used = {name: float(weight) for name, weight in zip(members[at], weights, strict=True) if weight}
        predictor = _average(problem, {name: members[at][name] for name in used}, list(used.values()))
        done.append(TestedFold(predictor, fold.test, fold.columns, used))
        predicted.append(blended[at])
        decided.append(decide(blended[at], cutoff) if problem.classes else blended[at][:, 0])
    whole = _average(problem, {f"fold{at}": fold.predictor for at, fold in enumerate(done)}, None)
    bag = Bag(problem.features, problem.classes, whole, _cutoff(problem, folds, predicted))
    return Model(problem, bag, tuple(done), np.vstack(predicted), np.concatenate(decided))


def _average(problem: Problem, members: Mapping[str, Any], weights: list[float] | None) -> Any:
    frozen = [(name, FrozenEstimator(member)) for name, member in members.items()]
    if not problem.classes:
        return VotingRegressor(frozen, weights=weights).fit(problem.x[:2], problem.y[:2])
    # Frozen members learn nothing here: the call only tells the voter its classes.
    classes = np.arange(len(problem.classes))
    return VotingClassifier(frozen, voting="soft", weights=weights).fit(problem.x[: len(classes)], classes)


def _cutoff(problem: Problem, folds: Sequence[Fold], predicted: Sequence[np.ndarray]) -> float | None:
    """For a rare class, where catching it is best balanced against false alarms (F1), as the second class's chance."""
    rare = problem.rare
    if rare is None:
        return None
    rows = np.concatenate([fold.test for fold in folds])
    cases, given = problem.y[rows] == rare, np.vstack(predicted)[:, rare]
    if agreement(cases, given, problem.groups[rows]) < Z_95:
        return None
    precision, recall, chances = precision_recall_curve(cases, given)
    best = int((precision * recall / np.maximum(precision + recall, SMALLEST_CHANCE))[:-1].argmax())
    # Halfway to the next lower chance, or else cleanly separated classes would put it hard against the rare one.
    cutoff = min(float(chances[max(best - 1, 0) : best + 1].mean()), 0.5)
    return cutoff if rare == 1 else 1 - cutoff
