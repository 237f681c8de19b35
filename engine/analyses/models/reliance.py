"""Whether a model's score rests on a few columns, which may have been recorded after the outcome."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from engine.analyses.models.bag import Model, Reliance
from engine.analyses.models.collinearity import near_duplicates
from engine.analyses.models.problem import Problem
from engine.analyses.models.quality import Quality, area_under_curve
from engine.analyses.models.splits import random_splits
from engine.core.names import words_of

VERY_HIGH = 0.9
# It is more suspect for a few columns among many to carry a score, so a lower one is looked into.
MANY_INPUTS, HIGH = 20, 0.85
MOST_CLASSES = 6
MOST_ROWS, ROWS_IF_WIDE, MOST_CELLS = 4_000, 1_200, 200_000
FEWEST_ROWS = 100
FOLDS = 3
MOST_REMOVALS = 3
MOST_SIBLINGS = 5
COMMON_STEMS = {"avg", "has", "is", "max", "mean", "min", "n", "num", "number", "total"}
# Of the way from guessing to the score with every column.
LOSS_THAT_MATTERS, LOSS_TO_A_CLOCK = 1 / 3, 0.15
ROUNDS = 15
BOOSTER = {"learning_rate": 0.35, "num_leaves": 8, "max_bin": 63, "min_data_in_leaf": 10, "lambda_l2": 5.0}
STEADY = {"num_threads": 1, "deterministic": True, "force_col_wise": True, "verbose": -1}


def score_name(problem: Problem) -> str:
    return "roc_auc" if problem.classes else "r2"


def reliance_of(model: Model, quality: Quality, clocks: Sequence[str], trusted: Collection[str]) -> Reliance | None:
    """The few columns that carry a very high score, or else the possible `clocks` if the score owes much to them."""
    problem, inputs = model.problem, model.inputs
    clocks = [name for name in clocks if name in inputs]
    name = score_name(problem)
    very_high = quality.metrics.get(name, 0) >= (HIGH if len(inputs) >= MANY_INPUTS else VERY_HIGH)
    if not quality.signal or not (very_high or clocks) or len(inputs) < 2 or set(inputs) <= set(trusted):
        return None
    if len(problem.classes) > MOST_CLASSES or len(problem.y) < FEWEST_ROWS or problem.groups.max() < 2 * FOLDS:
        return None
    from engine.analyses.models.fold import on_all_cores

    trial = _Trial(problem, inputs)
    removals = [(), clocks] if 0 < len(clocks) < len(inputs) else [()]
    (whole, gains), *unclocked = on_all_cores(trial.without, removals)
    guessing = 0.5 if problem.classes else 0.0

    def matters(score: float, loss: float) -> bool:
        return score < min(whole - loss * (whole - guessing), quality.metrics[name] - loss / 2 * (whole - guessing))

    for score, _ in unclocked:
        if matters(score, LOSS_TO_A_CLOCK):
            return Reliance(tuple(clocks), score)
    if not very_high:
        return None
    removed: list[str] = []
    sets = near_duplicates(problem, set(inputs))
    for _ in range(MOST_REMOVALS):
        leading = max(sets, key=lambda columns: gains.reindex(columns).sum())
        if set(leading) & set(trusted):
            break
        removed += [each for each in _with_siblings(leading, inputs) if each not in {*removed, *trusted}]
        if 2 * len(removed) > len(inputs):
            break
        score, gains = trial.without(removed)
        if matters(score, LOSS_THAT_MATTERS):
            return Reliance(tuple(removed), score)
    return None


def _with_siblings(leading: Sequence[str], columns: Sequence[str]) -> list[str]:
    """With the few columns that are named alike, as paid_total and paid_interest are: they were recorded together."""
    stem = words_of(leading[0])[:1]
    if set(stem) & COMMON_STEMS:
        return list(leading)
    siblings = [name for name in columns if words_of(name)[:1] == stem and len(words_of(name)) > 1]
    return list(dict.fromkeys([*leading, *(siblings if len(siblings) <= MOST_SIBLINGS else [])]))


class _Trial:
    """A small booster, tested on rows that it has not seen. A fit takes hundredths of a second."""

    def __init__(self, problem: Problem, inputs: Sequence[str]) -> None:
        rows = np.random.default_rng(problem.seed).permutation(len(problem.y))
        # AUC does not depend on the classes' shares, so a rare class keeps all its rows.
        strata = problem.y[rows] if problem.classes else np.zeros(len(rows))
        most = np.clip(MOST_CELLS // len(inputs), ROWS_IF_WIDE, MOST_ROWS)
        rows = rows[pd.Series(rows).groupby(strata).cumcount() < most // max(len(problem.classes), 1)]
        self.problem, self.inputs, self.x, self.y = problem, inputs, problem.x[rows], problem.y[rows]
        self.splits = random_splits(self.y, pd.factorize(problem.groups[rows])[0], problem.seed, FOLDS)

    def without(self, columns: Collection[str]) -> tuple[float, pd.Series]:
        """The score, and how much the trees gained from each column."""
        import lightgbm

        problem, classes = self.problem, len(self.problem.classes)
        places = problem.places(set(self.inputs) - set(columns))
        x, features = self.x[:, places], [problem.features[place] for place in places]
        categories = [at for at, feature in enumerate(features) if feature.part == "category"]
        objective = {0: {}, 2: {"objective": "binary"}}.get(classes, {"objective": "multiclass", "num_class": classes})
        settings = BOOSTER | STEADY | objective
        every_row = lightgbm.Dataset(x, self.y, categorical_feature=categories, params=settings)
        predicted, gains = np.empty((len(x), classes if classes > 2 else 1)), np.zeros(len(places))
        for train, test in self.splits:
            booster = lightgbm.train(settings, every_row.subset(train.tolist()), ROUNDS)
            predicted[test] = np.reshape(booster.predict(x[test], num_threads=1), (len(test), -1))
            gains += booster.feature_importance("gain")
        return self._score(predicted), pd.Series(gains).groupby([each.column for each in features]).sum()

    def _score(self, predicted: np.ndarray) -> float:
        if not self.problem.classes:
            return float(1 - ((predicted[:, 0] - self.y) ** 2).mean() / (self.y.var() or 1))
        if len(self.problem.classes) == 2:
            return area_under_curve(self.y == 1, predicted[:, 0])
        return float(np.mean([area_under_curve(self.y == at, predicted[:, at]) for at in np.unique(self.y)]))
