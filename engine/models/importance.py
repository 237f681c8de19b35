"""How much the tested model relies on each column: how much worse it does on unseen rows with it shuffled."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.models.bag import Model, outputs
from engine.models.effects import Effect, effect_of
from engine.models.fitting import steadily
from engine.models.fold import on_all_cores
from engine.models.quality import mean_and_error
from engine.models.twins import near_duplicates

PREDICTIONS = 40_000
MOST_PREDICTIONS = 200_000
MOST_SHUFFLES = 8
MOST_MEASURED = 40
MOST_CELLS_AT_ONCE = 4_000_000
CELLS_TO_SCREEN = 30_000_000
Z_CLEAR = 2.5
SMALLEST_CLEAR_SHARE = 0.01


@dataclass(frozen=True)
class Driver:
    columns: tuple[str, ...]
    """Several where they are near-duplicates: shuffled one at a time, each would cover for the others."""
    share: float
    """Its part of the harm that shuffling does, over all the drivers."""
    clear: bool
    """Whether that is more than luck would explain."""
    effect: Effect
    """Of the first column."""


def drivers_of(model: Model) -> list[Driver]:
    """The most important first. Of very many columns, only those that move the predictions most are measured."""
    problem = model.problem
    sets = near_duplicates(problem, {name for fold in model.folds for name in fold.columns})
    # Each class has trees of its own to walk.
    budget = int(np.clip(2 * len(problem.y), PREDICTIONS, MOST_PREDICTIONS) / max(1, len(problem.classes) / 3))
    with steadily():
        if len(sets) > MOST_MEASURED:
            # Screened without the outcome, so that the measure that follows is not flattered by the choice.
            trial = _Trial(model, min(budget // 2, CELLS_TO_SCREEN // problem.x.shape[1]) // len(sets))
            moved = [((shuffled - trial.predicted) ** 2).sum() for shuffled in trial.shuffling(sets)]
            sets = [sets[place] for place in np.argsort(moved)[::-1][:MOST_MEASURED]]
        trial = _Trial(model, budget // len(sets))
        shuffles = trial.shuffling(sets)
    truth = problem.truth[trial.rows]
    before = ((trial.predicted - truth) ** 2).sum(axis=1)
    harms = [
        mean_and_error(((shuffled - truth) ** 2).sum(axis=1) - before, problem.groups[trial.rows], trial.weights)
        for shuffled in shuffles
    ]
    total = sum(max(harm, 0) for harm, _ in harms) or 1.0
    drivers = [
        Driver(
            tuple(columns),
            max(harm, 0) / total,
            harm > Z_CLEAR * error and harm / total >= SMALLEST_CLEAR_SHARE,
            effect_of(problem, columns[0], trial.rows, trial.donors, trial.predicted, shuffled, trial.weights),
        )
        for columns, (harm, error), shuffled in zip(sets, harms, shuffles, strict=True)
    ]
    return sorted(drivers, key=lambda driver: -driver.share)


class _Trial:
    """So many tested rows, each with a donor of its fold whose cells stand in for its own."""

    def __init__(self, model: Model, size: int) -> None:
        self.model, problem = model, model.problem
        random = np.random.default_rng(problem.seed)
        tested = model.rows
        # A rare class gets more than its share of the places, and a weight that undoes this.
        strata = problem.y[tested] if problem.classes else np.zeros(len(tested), int)
        sizes = np.bincount(strata)
        wanted = (
            np.ceil(max(size, 1) * np.sqrt(sizes) / np.sqrt(sizes).sum()).astype(int).clip(max=MOST_SHUFFLES * sizes)
        )
        drawn = [np.resize(random.permutation(np.flatnonzero(strata == at)), count) for at, count in enumerate(wanted)]
        places = np.sort(np.concatenate(drawn))
        self.rows, self.predicted = tested[places], model.predicted[places]
        self.weights = sizes[strata[places]] / wanted[strata[places]]
        self.folds = np.repeat(np.arange(len(model.folds)), [len(fold.test) for fold in model.folds])[places]
        self.donors = np.concatenate(
            [np.resize(random.permutation(fold.test), (self.folds == at).sum()) for at, fold in enumerate(model.folds)]
        )
        for at in range(len(model.folds)):
            self.donors[self.folds == at] = random.permutation(self.donors[self.folds == at])

    def shuffling(self, sets: Sequence[Sequence[str]]) -> np.ndarray:
        """For each set of columns, the predictions for the rows when those columns come from the donors."""
        problem = self.model.problem
        places = [problem.places(columns) for columns in sets]
        found = np.empty((len(sets), *self.predicted.shape))

        def predict(task: tuple[int, np.ndarray]) -> None:
            at, batch = task
            own = np.flatnonzero(self.folds == at)
            x, given = np.tile(problem.x[self.rows[own]], (len(batch), 1, 1)), problem.x[self.donors[own]]
            for copy, each in zip(x, batch, strict=True):
                copy[:, places[each]] = given[:, places[each]]
            predicted = outputs(self.model.folds[at].predictor, x.reshape(-1, x.shape[-1]))
            found[np.ix_(batch, own)] = predicted.reshape(len(batch), len(own), -1)

        cells = len(sets) * np.bincount(self.folds).max() * problem.x.shape[1]
        batches = np.array_split(np.arange(len(sets)), min(len(sets), 2 + cells // MOST_CELLS_AT_ONCE))
        on_all_cores(predict, [(at, batch) for at in np.unique(self.folds) for batch in batches])
        return found
