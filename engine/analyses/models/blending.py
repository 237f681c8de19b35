"""Combines each fold's members. A fold's weights and cut-off come from the other folds' test rows, never its own."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_curve

from engine.analyses.models.assembly import average, by_view, pool, weighted_mean
from engine.analyses.models.bag import Bag, Model, TestedFold, decide, outputs
from engine.analyses.models.fold import Fold, on_all_cores
from engine.analyses.models.pooling import pool_weights, pooled
from engine.analyses.models.problem import Problem
from engine.analyses.models.quality import Z_95, agreement

PICKS = 15
MOST_OUTPUTS_WEIGHED = 60_000
SMALLEST_CHANCE = 1e-6


def fits(problem: Problem, rows: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """For each row, the chance given to its true class, or the error of its amount."""
    y = problem.y[rows]
    return predicted[np.arange(len(rows)), y] if problem.classes else predicted[:, 0] - y


def loss(problem: Problem, fit: np.ndarray) -> np.ndarray:
    """Log-loss or mean squared error, over the last axis."""
    return (-np.log(np.maximum(fit, SMALLEST_CHANCE)) if problem.classes else fit**2).mean(axis=-1)


def greedy_weights(problem: Problem, members: np.ndarray) -> np.ndarray:
    """Picks, again and again, the member (a row of `fits`) that most improves the average of those picked."""
    picked = np.zeros(len(members))
    for count in range(1, PICKS + 1):
        picked[loss(problem, (picked @ members + members) / count).argmin()] += 1
    return picked / PICKS


def blend(
    folds: Sequence[Fold], members: Sequence[Mapping[str, Any]], barred: Sequence[Collection[str]] | None = None
) -> Model:
    """The model made of each fold's members, less those `barred` for that fold. A lone member is taken as it is."""
    problem, places, names = folds[0].problem, range(len(folds)), list(members[0])
    tested = on_all_cores(lambda at: _outputs(members[at], problem.x[folds[at].test]), places)
    pooling = bool(problem.classes) and len(names) > 1

    def blend_one(at: int) -> tuple[TestedFold, np.ndarray, np.ndarray]:
        fold, others = folds[at], [other for other in places if other != at]
        allowed = np.array([not barred or name not in barred[at] for name in names])
        weights = _weights(fold, [folds[other] for other in others], [tested[other] for other in others], allowed)

        def mixed(place: int) -> np.ndarray:
            return pooled(weights, tested[place], fold.shares) if pooling else np.tensordot(weights, tested[place], 1)

        # A pool that trusts nobody still needs one member to stand on.
        used = {name: float(weight) for name, weight in zip(names, weights, strict=True) if weight} or {names[0]: 0.0}
        parts = {name: members[at][name] for name in used}
        if len(names) == 1:
            predictor = average(problem, parts)
        else:
            predictor = pool(problem, parts, used, fold.shares) if pooling else weighted_mean(problem, parts, used)
        predicted, cutoff = mixed(at), _cutoff(problem, [folds[other] for other in others], map(mixed, others))
        decided = decide(predicted, cutoff) if problem.classes else predicted[:, 0]
        return TestedFold(predictor, fold.test, fold.columns, used), predicted, decided

    done, predicted, decided = zip(*on_all_cores(blend_one, places), strict=True)
    whole = average(problem, {f"fold{at}": fold.predictor for at, fold in enumerate(done)})
    bag = Bag(problem.features, problem.classes, whole, _cutoff(problem, folds, predicted))
    return Model(problem, bag, done, np.vstack(predicted), np.concatenate(decided))


def _outputs(members: Mapping[str, Any], x: np.ndarray) -> np.ndarray:
    """By member, row and class."""
    if len(members) == 1:
        return np.stack([outputs(member, x) for member in members.values()])
    found: dict[str, np.ndarray] = {}
    for transformer, models in by_view(members):
        prepared = transformer.transform(x)
        found |= {name: outputs(model, prepared) for name, model in models.items()}
    return np.stack([found[name] for name in members])


def _weights(fold: Fold, others: Sequence[Fold], tested: Sequence[np.ndarray], allowed: np.ndarray) -> np.ndarray:
    problem, weights = fold.problem, allowed.astype(float)
    if len(allowed) == 1:
        return weights
    y = problem.y[np.concatenate([other.test for other in others])]
    every = 1 + len(y) * max(len(problem.classes), 1) // MOST_OUTPUTS_WEIGHED
    given, y = np.concatenate(tested, axis=1)[allowed, ::every], y[::every]
    weights[allowed] = (
        pool_weights(given, y, fold.shares) if problem.classes else greedy_weights(problem, given[..., 0] - y)
    )
    return weights


def _cutoff(problem: Problem, folds: Sequence[Fold], predicted: Iterable[np.ndarray]) -> float | None:
    """For a rare class, where catching it is best balanced against false alarms (F1), as the second class's chance."""
    rare = problem.rare
    if rare is None:
        return None
    rows = np.concatenate([fold.test for fold in folds])
    cases, given = problem.y[rows] == rare, np.vstack(list(predicted))[:, rare]
    if agreement(cases, given, problem.groups[rows]) < Z_95:
        return None
    precision, recall, chances = precision_recall_curve(cases, given)
    best = int((precision * recall / np.maximum(precision + recall, SMALLEST_CHANCE))[:-1].argmax())
    # Halfway to the next lower chance, or else cleanly separated classes would put it hard against the rare one.
    cutoff = min(float(chances[max(best - 1, 0) : best + 1].mean()), 0.5)
    return cutoff if rare == 1 else 1 - cutoff
