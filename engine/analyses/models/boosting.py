"""Gradient boosting on all folds in step, so that each stops by what the others' test rows show, never its own."""

import math
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, BrokenBarrierError
from typing import Any

import lightgbm
import numpy as np
from sklearn.pipeline import Pipeline

from engine.analyses.models.fold import Fold, View

PATIENCE = 12
ROUNDS_BETWEEN_MEETINGS = 6
MOST_ROWS_WATCHED = 10_000


def best_round(losses: np.ndarray) -> int | None:
    """The best round, from 0, before the losses first stalled for `PATIENCE` rounds; None if they never did."""
    rounds = np.arange(len(losses))
    best = np.maximum.accumulate(np.where(losses < np.minimum.accumulate(np.r_[np.inf, losses[:-1]]), rounds, 0))
    stalled = np.flatnonzero(rounds - best >= PATIENCE)
    return int(best[stalled[0]]) if stalled.size else None


class _Lockstep:
    def __init__(self, folds: int, rounds: int, deadline: float) -> None:
        self.deadline = deadline
        self.losses = np.zeros((folds, rounds))
        self.reached = 0
        self.stops: list[int] = []
        self.meeting = Barrier(folds, action=self._decide)

    def _decide(self) -> None:
        self.reached = min(self.reached + ROUNDS_BETWEEN_MEETINGS, self.losses.shape[1])
        others = [np.delete(self.losses, fold, 0)[:, : self.reached].sum(axis=0) for fold in range(len(self.losses))]
        bests = [best_round(losses) for losses in others]
        if None not in bests or self.reached == self.losses.shape[1]:
            self.stops = [
                int(each.argmin()) if best is None else best for best, each in zip(bests, others, strict=True)
            ]

    def after_round(self, fold: int, state: Any) -> None:
        if time.monotonic() > self.deadline:
            raise TimeoutError
        self.losses[fold, state.iteration] = state.evaluation_result_list[0][2]
        done = state.iteration + 1
        if done % ROUNDS_BETWEEN_MEETINGS == 0 or done == self.losses.shape[1]:
            self.meeting.wait()
            if self.stops:
                raise lightgbm.EarlyStopException(self.stops[fold], state.evaluation_result_list)


def boost(folds: Sequence[Fold], views: Sequence[View], deadline: float = math.inf, **settings: Any) -> list[Pipeline]:
    """A fitted LightGBM model for each fold. Raises `TimeoutError` once `time.monotonic()` passes the deadline."""
    problem = folds[0].problem
    kind = lightgbm.LGBMClassifier if problem.classes else lightgbm.LGBMRegressor
    lockstep = _Lockstep(len(folds), settings["n_estimators"], deadline)

    def fit(place: int) -> Pipeline:
        fold, view = folds[place], views[place]
        watched = fold.test[:: 1 + len(fold.test) // MOST_ROWS_WATCHED]
        model = kind(n_jobs=1, verbose=-1, force_col_wise=True, random_state=problem.seed + place, **settings)
        try:
            model.fit(
                view.x,
                fold.y,
                eval_X=view.transformer.transform(problem.x[watched]),
                eval_y=problem.y[watched],
                categorical_feature=list(view.categorical),
                callbacks=[lambda state: lockstep.after_round(place, state)],
            )
        except BaseException:
            lockstep.meeting.abort()
            raise
        return view.before(model)

    with ThreadPoolExecutor(len(folds)) as pool:
        fits = [pool.submit(fit, place) for place in range(len(folds))]
    # One fold's failure breaks the meeting for the rest: raise the cause.
    for each in sorted(fits, key=lambda each: isinstance(each.exception(), BrokenBarrierError)):
        each.result()
    return [each.result() for each in fits]
