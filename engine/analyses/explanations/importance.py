"""The columns' importance by each method: shuffling, SHAP, refitting without a column, and MEDLEY's Algorithm 3."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.analyses.explanations.methods.probe import dealt
from engine.analyses.explanations.methods.shapley import shapley
from engine.analyses.explanations.probing import MOST_PLAYERS, probe_of, sizes
from engine.analyses.models.bag import Model
from engine.analyses.models.effects import effect_of
from engine.analyses.models.importance import Driver, ranked
from engine.analyses.models.prediction.training import Trained
from engine.analyses.models.quality import mean_and_error
from engine.analyses.models.using.subject import Subject
from engine.analyses.preparation.columns import names
from engine.analyses.preparation.recipe import amend, exclude
from engine.analyses.preparation.scores import sample
from engine.core.errors import UserError
from engine.daw import arguments
from engine.daw.registry import symbol
from engine.daw.syntax import step
from engine.daw.work import Work

SHUFFLES_FOR_DIRECTION = 12_000
MOST_SHUFFLES_A_COLUMN = 1_000
SHARE_OF_TOP_CLEAR = 0.15
MOST_REFITS = 10
MOST_ROWS_REFITTED = 5_000


def by_shap(subject: Subject, seed: int, asked: Sequence[str]) -> list[Driver]:
    """By the mean size of the rows' contributions, the most important first."""
    probe = probe_of(subject, seed)[1].leading(MOST_PLAYERS, seed, asked)
    shares = sizes(shapley(probe, seed))
    count = min(MOST_SHUFFLES_A_COLUMN, int(SHUFFLES_FOR_DIRECTION * probe.effort) // len(probe.players))
    rows, donors, (before, *shuffles) = probe.swaps(probe.all_but_each, count, seed)
    own, given, problem = probe.x[rows], probe.pool[donors], subject.model.problem
    drivers = [
        Driver(
            columns,
            float(share),
            bool(share > SHARE_OF_TOP_CLEAR * shares.max()),
            effect_of(problem, columns[0], own, given, before, after, np.ones(count)),
        )
        for columns, share, after in zip(probe.players, shares, shuffles, strict=True)
    ]
    return sorted(drivers, key=lambda driver: -driver.share)


def by_refitting(
    work: Work, subject: Subject, shuffled: Sequence[Driver], asked: Sequence[str], *, medley: bool
) -> tuple[Work, list[Driver]]:
    """The leading drivers and those asked about, ranked by how much worse a model fitted without each one does.

    MEDLEY goes by accuracy, and adds what shuffling the column costs the model that has it.
    """
    from engine.analyses.models.fitting import steadily
    from engine.analyses.models.fold import on_all_cores

    if len(shuffled) < 2:
        raise UserError("Without its only input there is no model to compare with. Ask for the usual importance.")
    drivers = [each for at, each in enumerate(shuffled) if at < MOST_REFITS or set(each.columns) & set(asked)]
    if len(drivers) < len(shuffled):
        work = work.remark(f"I refitted the model for {len(drivers)} columns only: those that lead when shuffled.")
    problem = subject.model.problem
    table = sample(problem.table, MOST_ROWS_REFITTED, work.seed)
    if len(table) < len(problem.table):
        work = work.remark(f"Those fits use a random {len(table):,} of the {len(problem.table):,} rows.")
    # Each refit has the same inputs as the model, less one, and has no doubts of its own to look into.
    unused = [name for name in table.names() if name not in problem.columns]
    ready = exclude(amend(work, narrowed=None, trusted=frozenset(problem.columns)), unused).having(table)

    def errors(dropped: tuple[str, ...]) -> pd.Series:
        model = subject.model if not dropped and table is problem.table else _refitted(ready, dropped)
        y, rows = model.problem.y[model.rows], model.problem.table.frame.index[model.rows]
        if medley and problem.classes:
            return pd.Series(model.decided != y, rows, float)
        return pd.Series(((model.predicted - model.problem.truth[model.rows]) ** 2).sum(axis=1), rows)

    with steadily():
        whole, *without = on_all_cores(errors, [(), *(each.columns for each in drivers)])
    harms = pd.concat([each - whole for each in without], axis=1).reindex(subject.frame.index).to_numpy()
    known = ~np.isnan(harms).any(axis=1)
    if not known.any():
        raise UserError("Too few of these rows were in the refitted models. Ask about a larger group, or filter first.")
    subject, harms = subject.take(known), harms[known]
    weights = np.ones(len(subject))
    if medley:
        harms = harms + _shuffling_harms(subject, drivers, work.seed)
        if problem.rare is not None:
            # Plain accuracy would hardly notice a column that finds the rare class.
            weights /= np.bincount(subject.truth.astype(int))[subject.truth.astype(int)]
    groups = problem.groups[subject.model.rows[subject.tests]]
    measured = [mean_and_error(harm, groups, weights) for harm in harms.T]
    return work, ranked([each.columns for each in drivers], measured, [each.effect for each in drivers])


def _refitted(work: Work, dropped: tuple[str, ...]) -> Model:
    """The model's own step, with its settings, run again without these columns."""
    made = work.get(Trained).step
    operation = symbol(made.name)
    assert operation.run is not None
    settings = {
        each.name: arguments.read(node, each.annotation, work.table.schema)
        for key, node in made.options
        for each in [operation.parameters[key]]
    }
    work = replace(exclude(work, dropped), so_far=(*work.so_far, step("ignore", *names(dropped))))
    given = [arguments.read(node, str, work.table.schema) for node in made.arguments]
    return operation.run(work, *given, **settings).get(Trained).model


def _shuffling_harms(subject: Subject, drivers: Sequence[Driver], seed: int) -> np.ndarray:
    """By row and driver, how much more often the class is wrong, or the rise in squared error, with it shuffled."""
    from engine.analyses.models.fitting import steadily
    from engine.analyses.models.fold import on_all_cores

    problem, random = subject.model.problem, np.random.default_rng(seed)

    def errors(outputs: np.ndarray) -> np.ndarray:
        decided = subject.decide(outputs)
        return (decided != subject.truth).astype(float) if problem.classes else (decided - subject.truth) ** 2

    def harm(task: tuple[Driver, np.ndarray]) -> np.ndarray:
        x, places = subject.x.copy(), problem.places(task[0].columns)
        x[:, places] = x[task[1]][:, places]
        return errors(subject.predict(x, np.arange(len(x)))) - errors(subject.outputs)

    with steadily():
        return np.column_stack(
            on_all_cores(harm, [(each, dealt(random, len(subject), len(subject))) for each in drivers])
        )
