"""Finds the columns that tell the outcome by themselves, as one recorded after the event does."""

import numpy as np
import pandas as pd

from engine.analyses.models.problem import Problem

MOST_ROWS_A_CLASS = 5_000
# Of the variation between neighbours that chance would give. For two even classes, 4% means 99% right.
CLASS_VARIATION_LEFT = 0.04
RANK_VARIATION_LEFT = 0.002
FEWEST_CHANCE_CHANGES = 12


def leaking_columns(problem: Problem) -> list[str]:
    """The columns that, alone, all but settle the outcome; being empty or not counts as a value.

    With the rows in the order of such a column, neighbours nearly always share their outcome.
    """
    # Rows that must share their outcome count once, or any column that tells people apart would seem to settle it.
    outcomes = pd.DataFrame({"group": problem.groups, "y": problem.y})
    rows = np.random.default_rng(problem.seed).permutation(np.flatnonzero(~outcomes.duplicated()))
    strata = problem.y[rows] if problem.classes else np.zeros(len(rows))
    rows = rows[pd.Series(rows).groupby(strata).cumcount() < MOST_ROWS_A_CLASS]
    y = problem.y[rows] if problem.classes else pd.Series(problem.y[rows]).rank().to_numpy()
    by_chance = 1 - ((np.bincount(y) / len(y)) ** 2).sum() if problem.classes else 2 * y.var()
    most_left = CLASS_VARIATION_LEFT if problem.classes else RANK_VARIATION_LEFT
    found = []
    for place, feature in enumerate(problem.features):
        cells = np.nan_to_num(problem.x[rows, place], nan=np.inf)
        order = np.argsort(cells, kind="stable")
        cells, steps = cells[order], np.diff(y[order])
        tied = cells[1:] == cells[:-1]
        if feature.levels:
            steps = steps[tied]
        # Even a perfect column of numbers must pass from each outcome to the next.
        borders = 0 if feature.levels else min(int((steps[~tied] != 0).sum()), len(problem.classes) - 1)
        if problem.classes:
            left, enough = (steps != 0).sum() - borders, len(steps) * by_chance >= FEWEST_CHANCE_CHANGES
        else:
            left, enough = (steps**2).sum() - (0 if feature.levels else len(steps)), len(steps) >= FEWEST_CHANCE_CHANGES
        if enough and len(steps) > len(rows) / 2 and left < most_left * by_chance * len(steps):
            found.append(feature.column)
    return list(dict.fromkeys(found))
