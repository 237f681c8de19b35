"""Plain counts beside a model that has too few rows to be steady."""

import numpy as np
import pandas as pd

from engine.analyses.models.prediction.verdict import observed_name
from engine.analyses.models.problem import Problem
from engine.core.estimates import ALPHA
from engine.core.schema import Kind
from engine.core.wording import having, listing, number

FEW_ROWS = 200
FEWEST_A_SIDE = 10
MOST_TOLD = 3


def plain_contrasts(problem: Problem) -> str:
    """The splits of the rows that most separate two outcomes, each with its counts."""
    if len(problem.y) > FEW_ROWS or len(problem.classes) != 2 or problem.entity:
        return ""
    from scipy.stats import fisher_exact

    outcome, found = problem.y == 1, []
    for name in problem.columns:
        known, splits = problem.table.frame[name].notna().to_numpy(), []
        for words, inside in _splits(problem, name):
            sides = [outcome[known & inside], outcome[known & ~inside]]
            if min(map(len, sides)) >= FEWEST_A_SIDE and sides[0].mean() > sides[1].mean():
                counts = " against ".join(f"{side.sum():,} of {len(side):,}" for side in sides)
                p = fisher_exact([[side.sum(), (~side).sum()] for side in sides]).pvalue
                splits.append((p, f"{words} ({counts})"))
        found += sorted(splits)[:1]
    told = [words for p, words in sorted(found)[:MOST_TOLD] if p < ALPHA]
    if not told:
        return ""
    return (
        f"Counting the rows themselves, the {observed_name(problem, 1)} is highest where {listing(told)}. "
        f"These are the best of {len(problem.columns):,} columns, so some may be luck."
    )


def _splits(problem: Problem, name: str) -> list[tuple[str, np.ndarray]]:
    cells: pd.Series = problem.table.frame[name]
    if problem.table.kinds[name] is Kind.NUMBER:
        middle = cells.median()
        said = number(middle, problem.table.units.get(name, ""))
        sides = {f"{name} is over {said}": cells > middle, f"{name} is at most {said}": cells <= middle}
    elif problem.table.kinds[name] in (Kind.CATEGORY, Kind.YES_NO):
        sides = {having(name, value): cells == value for value in cells.dropna().unique()}
    else:
        sides = {}
    return [(words, inside.to_numpy(bool)) for words, inside in sides.items()]
