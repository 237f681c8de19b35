"""Four ways to look for the settings with the least loss. Each does a fixed amount of work."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from sklearn.model_selection import ParameterGrid, ParameterSampler

from engine.analyses.models.fold import on_all_cores
from engine.analyses.models.zoo.learner import Settings, Space

FACTOR = 3
USUAL_TRIALS = {"halving": 12, "grid": 36, "random": 20, "bayesian": 20}


@dataclass(frozen=True)
class Trial:
    """What a search needs to know."""

    loss: Callable[[Settings, int], float]
    """Of these settings, after learning from so many rows."""
    space: Space
    rows: int
    fewest_rows: int
    seed: int

    def ranked(self, candidates: Sequence[Settings], rows: int) -> list[Settings]:
        losses = on_all_cores(lambda settings: self.loss(settings, rows), candidates)
        return [candidates[place] for place in np.argsort(losses, kind="stable")]

    def drawn(self, count: int) -> list[Settings]:
        return list(ParameterSampler(self.space, count, random_state=self.seed))


def search(trial: Trial, method: str, trials: int | None) -> Settings:
    """The best of at most so many candidates."""
    size = len(ParameterGrid(trial.space))
    count = min(trials or USUAL_TRIALS[method], size)
    if count == 1:
        return trial.drawn(1)[0]
    return {"halving": _halving, "grid": _grid, "random": _random, "bayesian": _bayesian}[method](trial, count)


def _halving(trial: Trial, count: int) -> Settings:
    """Tries every candidate on a few rows, then the best third on three times as many, until one is left."""
    candidates = trial.drawn(count)
    while len(candidates) > 1:
        later_rounds = math.ceil(math.log(len(candidates), FACTOR) - 1e-9) - 1
        rows = max(trial.fewest_rows, trial.rows // FACTOR**later_rounds)
        kept = 1 if rows >= trial.rows else math.ceil(len(candidates) / FACTOR)
        candidates = trial.ranked(candidates, rows)[:kept]
    return candidates[0]


def _random(trial: Trial, count: int) -> Settings:
    return trial.ranked(trial.drawn(count), trial.rows)[0]


def _grid(trial: Trial, count: int) -> Settings:
    """Every combination, once the longest lists of values have been thinned until there are few enough."""
    sizes = {name: len(values) for name, values in trial.space.items()}
    while math.prod(sizes.values()) > count:
        sizes[max(sizes, key=sizes.__getitem__)] -= 1
    grid = {name: spread(values, sizes[name]) for name, values in trial.space.items()}
    return trial.ranked(list(ParameterGrid(grid)), trial.rows)[0]


def spread(values: Sequence[object], count: int) -> list[object]:
    """At most so many of the values, evenly from the first to the last; the middle one, if only one."""
    places = np.linspace(0, len(values) - 1, count) if count > 1 else np.array([len(values) // 2])
    return [values[place] for place in np.unique(places.round().astype(int))]


def _bayesian(trial: Trial, count: int) -> Settings:
    """Optuna's tree-structured Parzen estimator. Numbers are searched by their place, so that it knows their order."""
    import optuna

    def suggested(asked: optuna.trial.BaseTrial, name: str) -> object:
        values = trial.space[name]
        if isinstance(values[0], str):
            return asked.suggest_categorical(name, values)
        return values[asked.suggest_int(name, 0, len(values) - 1)]

    @cache
    def loss(*values: object) -> float:
        return trial.loss(dict(zip(trial.space, values, strict=True)), trial.rows)

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(n_startup_trials=max(2, count // 3), seed=trial.seed)
    study = optuna.create_study(sampler=sampler)
    study.optimize(lambda asked: loss(*map(partial(suggested, asked), trial.space)), count)
    return {name: suggested(study.best_trial, name) for name in trial.space}
