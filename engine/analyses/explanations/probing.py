"""The rows asked about, as the black box that the explaining methods take."""

import numpy as np

from engine.analyses.explanations.methods.probe import HELD, Probe, evenly
from engine.analyses.models.collinearity import input_sets
from engine.analyses.models.using.subject import UNTESTED, Subject

MOST_IN_POOL = 2_000
FEWEST_IN_GROUP = 30
ROWS_EXPLAINED = 160
MOST_PLAYERS = 30
# The whole bag runs every fold's predictor.
EFFORT_ON_BAG = 0.4


def is_group(subject: Subject) -> bool:
    """Whether the rows are enough to be compared with one another."""
    return len(subject) >= FEWEST_IN_GROUP


def is_tested_group(subject: Subject) -> bool:
    """Whether the model's errors on the rows can be measured: they are all that it was tested on, or enough of them."""
    return bool((subject.tests != UNTESTED).all()) and (is_group(subject) or len(subject) == len(subject.model.rows))


def probe_of(subject: Subject, seed: int, *, rows: int = ROWS_EXPLAINED, within: bool = True) -> tuple[Subject, Probe]:
    """Up to so many rows that stand for the subject, from the lowest prediction to the highest, and their probe.

    Near-duplicate columns are one player. Rows are compared `within` their group, or else with all the tested rows.
    """
    model, problem = subject.model, subject.model.problem
    if within and is_group(subject):
        x, places, levels = subject.x, np.arange(len(subject)), subject.outputs[:, subject.focus]
    else:
        x, places, levels = problem.x, model.rows, model.predicted[:, subject.focus]
    # One at random from each stretch of the ranking, so that the pool's mean prediction is that of all.
    drawn = np.argsort(levels, kind="stable")
    if len(drawn) > MOST_IN_POOL:
        spots = np.arange(MOST_IN_POOL) + np.random.default_rng(seed).random(MOST_IN_POOL)
        drawn = drawn[(spots * len(drawn) / MOST_IN_POOL).astype(int)]
    chosen = subject.take(evenly(subject.outputs[:, subject.focus], rows), aim=subject.focus)
    players = tuple(map(tuple, input_sets(model)))
    owner = {column: player for player, columns in enumerate(players) for column in columns}
    return chosen, Probe(
        chosen.predict,
        chosen.x,
        chosen.folds,
        x[places[drawn]],
        levels[drawn],
        players,
        owners=np.array([owner.get(feature.column, HELD) for feature in problem.features]),
        named=np.array([feature.part == "category" or bool(feature.wording) for feature in problem.features]),
        focus=subject.focus,
        effort=(EFFORT_ON_BAG if UNTESTED in chosen.folds else 1) / max(1, len(problem.classes) / 3),
    )


def sizes(contributions: np.ndarray) -> np.ndarray:
    """Each player's share of all that the predictions are moved by, from contributions by row, player and output."""
    moved = np.abs(contributions).sum(axis=(0, 2))
    return moved / (moved.sum() or 1)
