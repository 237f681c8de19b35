"""Spends a time budget on further members for the default model, without flattering its score.

Candidates are drawn without a look at any result. Of each kind, a fold keeps the one that did best on the other folds'
test rows, so no row has a say in the choice of the model that is scored on it.
"""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from engine.analyses.models import smooth
from engine.analyses.models.bag import Model, outputs
from engine.analyses.models.blending import blend, fits, loss
from engine.analyses.models.boosting import boost
from engine.analyses.models.candidates import SPACES, Candidate, read, write
from engine.analyses.models.fitting import folds_of, steadily
from engine.analyses.models.fold import Fold, on_all_cores
from engine.analyses.models.portfolio import LARGE, boosting_settings, fit_portfolio, multiplying, rows_of
from engine.analyses.models.problem import Problem
from engine.analyses.preparation.recipe import Recipe

TURNS = ("trees", "kernel", "trees", "network")
# Slow, large boosters are the safest gain, and on a large table there may be time for no more than these.
OPENING = read(
    "trees leaves=48 leaf=10 pace=0.5 columns=0.6 rows=0.85 penalty=1 style=0;"
    "trees leaves=24 leaf=5 pace=0.5 columns=0.8 rows=0.85 penalty=1 style=2"
)
ROUNDS_AT_FULL_PACE = 1.5


class _Trial(NamedTuple):
    candidate: Candidate
    members: Sequence[Any]
    losses: np.ndarray
    """For each fold, over the other folds' test rows."""
    seconds_to_predict: float


class _Contest:
    """Each fold's best candidate of each kind so far."""

    def __init__(self, folds: Sequence[Fold]) -> None:
        self.folds = folds
        self.trees = [fold.for_trees() for fold in folds]
        self.scaled = on_all_cores(smooth.view_of, folds)
        self.leading: list[_Trial] = []
        self.longest_fit = 0.0
        """Of those that cannot be interrupted."""

    def winners(self, at: int) -> set[str]:
        best: dict[str, _Trial] = {}
        for trial in sorted(self.leading, key=lambda trial: trial.losses[at]):
            best.setdefault(trial.candidate.kind, trial)
        return {str(trial.candidate) for trial in best.values()}

    def enter(self, candidate: Candidate, deadline: float) -> None:
        folds, problem = self.folds, self.folds[0].problem
        fit = self._boosted if candidate.kind == "trees" else self._smooth
        members = fit(candidate, deadline)
        started = time.monotonic()
        given = on_all_cores(lambda at: outputs(members[at], problem.x[folds[at].test]), range(len(folds)))
        sums = [len(each) * loss(problem, fits(problem, f.test, each)) for f, each in zip(folds, given, strict=True)]
        losses = np.array([np.delete(sums, at).sum() for at in range(len(folds))])
        self.leading.append(_Trial(candidate, members, losses, time.monotonic() - started))
        wanted = set().union(*map(self.winners, range(len(folds))))
        self.leading = [trial for trial in self.leading if str(trial.candidate) in wanted]

    def _boosted(self, candidate: Candidate, deadline: float) -> list[Any]:
        usual, asked = boosting_settings(self.folds, self.trees), candidate.settings
        styles = [{}, {"extra_trees": True}, {"max_cat_to_onehot": 32, **multiplying(self.folds)}]
        settings = usual | {
            "n_estimators": int(usual["n_estimators"] * ROUNDS_AT_FULL_PACE / asked["pace"]),
            "learning_rate": usual["learning_rate"] * asked["pace"],
            "num_leaves": asked["leaves"],
            "min_child_samples": asked["leaf"],
            "colsample_bytree": asked["columns"],
            "subsample": asked["rows"],
            "subsample_freq": 1,
            "reg_lambda": asked["penalty"],
            "max_bin": 255,
        }
        return boost(self.folds, self.trees, deadline, **settings, **styles[int(asked["style"])])

    def _smooth(self, candidate: Candidate, deadline: float) -> list[Any]:
        learn: Any = smooth.kernel if candidate.kind == "kernel" else smooth.network

        def fit(at: int) -> Any:
            started = time.monotonic()
            if started + self.longest_fit / 2 > deadline:
                raise TimeoutError
            member = learn(self.folds[at], self.scaled[at], **candidate.settings)
            self.longest_fit = max(self.longest_fit, time.monotonic() - started)
            return member

        return on_all_cores(fit, range(len(self.folds)))


def fit_until(deadline: float, problem: Problem, recipe: Recipe) -> Model:
    """The best model found by then, on `time.monotonic`. The default model is finished however long it takes."""
    return _fit(problem, recipe, None, deadline)


def fit_found(found: str, problem: Problem, recipe: Recipe) -> Model:
    """The very model whose search wrote `found`."""
    return _fit(problem, recipe, read(found), math.inf)


def _fit(problem: Problem, recipe: Recipe, given: Iterable[Candidate] | None, deadline: float) -> Model:
    with steadily():
        folds = folds_of(problem, recipe)
        usual = fit_portfolio(folds)
        started = time.monotonic()
        default = replace(blend(folds, usual), settings={"found": write([])})
        deadline -= time.monotonic() - started
        contest = _Contest(folds)
        for candidate in _drawn(folds) if given is None else given:
            try:
                contest.enter(candidate, deadline - sum(trial.seconds_to_predict for trial in contest.leading))
            except TimeoutError:
                break
        if not contest.leading:
            return default
        added = {str(trial.candidate): trial.members for trial in contest.leading}
        members = [own | {name: each[at] for name, each in added.items()} for at, own in enumerate(usual)]
        tuned = blend(folds, members, [added.keys() - contest.winners(at) for at in range(len(folds))])
    before, after = (float(loss(problem, fits(problem, each.rows, each.predicted))) for each in (default, tuned))
    if after >= before:
        return default
    gain = 1 - (after / before) ** (1 if problem.classes else 0.5)
    return replace(tuned, settings={"found": write([each.candidate for each in contest.leading])}, study={"gain": gain})


def _drawn(folds: Sequence[Fold]) -> Iterator[Candidate]:
    import optuna
    from optuna.distributions import FloatDistribution, IntDistribution

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(folds[0].problem.seed))
    distributions: dict[type, Any] = {int: IntDistribution, float: FloatDistribution}
    yield from OPENING
    for kind in cycle(TURNS if rows_of(folds) <= LARGE else TURNS[:1]):
        trial = study.ask(
            {
                f"{kind} {name}": distributions[type(low)](low, high, log=log)
                for name, (low, high, log) in SPACES[kind].items()
            }
        )
        drawn = dict(zip(SPACES[kind], trial.params.values(), strict=True))
        # Rounded before it is tried, so that the sentence holds it exactly.
        yield Candidate(kind, {name: type(value)(float(f"{value:.2g}")) for name, value in drawn.items()})
