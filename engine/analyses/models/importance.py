"""How much the tested model relies on each column: how much worse it does on unseen rows with it shuffled."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from engine.analyses.models.bag import Model, outputs
from engine.analyses.models.collinearity import input_sets
from engine.analyses.models.effects import Effect, effect_of
from engine.analyses.models.quality import mean_and_error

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


def drivers_of(model: Model, among: np.ndarray, seed: int, asked: Collection[str] = ()) -> list[Driver]:
    """The most important first, `among` the rows at these places in `model.rows`.

    Of very many columns, only those `asked` about and those that move the predictions most are measured.
    """
    from engine.analyses.models.fitting import steadily

    problem = model.problem
    sets = input_sets(model)
    # Each class has trees of its own to walk.
    budget = int(np.clip(2 * len(among), PREDICTIONS, MOST_PREDICTIONS) / max(1, len(problem.classes) / 3))
    with steadily():
        if len(sets) > MOST_MEASURED:
            # Screened without the outcome, so that the measure that follows is not flattered by the choice.
            trial = _Trial(model, among, min(budget // 2, CELLS_TO_SCREEN // problem.x.shape[1]) // len(sets), seed)
            moved = [((shuffled - trial.predicted) ** 2).sum() for shuffled in trial.shuffling(sets)]
            leading = np.argsort(moved)[::-1][:MOST_MEASURED]
            sets = [each for at, each in enumerate(sets) if at in leading or set(each) & set(asked)]
        trial = _Trial(model, among, budget // len(sets), seed)
        shuffles = trial.shuffling(sets)
    truth, own, given = problem.truth[trial.rows], problem.x[trial.rows], problem.x[trial.donors]
    before = ((trial.predicted - truth) ** 2).sum(axis=1)
    harms = [
        mean_and_error(((shuffled - truth) ** 2).sum(axis=1) - before, problem.groups[trial.rows], trial.weights)
        for shuffled in shuffles
    ]
    effects = [
        effect_of(problem, columns[0], own, given, trial.predicted, shuffled, trial.weights)
        for columns, shuffled in zip(sets, shuffles, strict=True)
    ]
    return ranked(sets, harms, effects)


def ranked(
    sets: Sequence[Sequence[str]], harms: Sequence[tuple[float, float]], effects: Sequence[Effect]
) -> list[Driver]:
    """The drivers, most important first, from the harm that losing each set of columns does and its standard error."""
    total = sum(max(harm, 0) for harm, _ in harms) or 1.0
    drivers = [
        Driver(
            tuple(columns),
            max(harm, 0) / total,
            harm > Z_CLEAR * error and harm / total >= SMALLEST_CLEAR_SHARE,
            effect,
        )
        for columns, (harm, error), effect in zip(sets, harms, effects, strict=True)
    ]
    return sorted(drivers, key=lambda driver: -driver.share)


class _Trial:
    """So many of the tested rows, each with a donor among them whose cells stand in for its own."""

    def __init__(self, model: Model, among: np.ndarray, size: int, seed: int) -> None:
        self.model, problem = model, model.problem
        random = np.random.default_rng(seed)
        among, tested = np.sort(among), model.rows
        # A rare class gets more than its share of the places, and a weight that undoes this.
        strata = problem.y[tested] if problem.classes else np.zeros(len(tested), int)
        sizes = np.bincount(strata[among])
        wanted = (
            np.ceil(max(size, 1) * np.sqrt(sizes) / np.sqrt(sizes).sum()).astype(int).clip(max=MOST_SHUFFLES * sizes)
        )
        drawn = [np.resize(random.permutation(among[strata[among] == at]), count) for at, count in enumerate(wanted)]
        places = np.sort(np.concatenate(drawn))
        self.rows, self.predicted = tested[places], model.predicted[places]
        self.weights = sizes[strata[places]] / wanted[strata[places]]
        folds = np.repeat(np.arange(len(model.folds)), [len(fold.test) for fold in model.folds])
        self.folds, self.donors = folds[places], np.empty_like(places)
        for at in np.unique(self.folds):
            own, peers = self.folds == at, tested[among[folds[among] == at]]
            self.donors[own] = random.permutation(np.resize(random.permutation(peers), own.sum()))

    def shuffling(self, sets: Sequence[Sequence[str]]) -> np.ndarray:
        """For each set of columns, the predictions for the rows when those columns come from the donors."""
        from engine.analyses.models.fold import on_all_cores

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
