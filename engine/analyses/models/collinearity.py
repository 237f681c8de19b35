"""Finds the inputs that say nearly the same as one another."""

import pandas as pd

from engine.analyses.models.bag import Model
from engine.analyses.models.problem import Problem
from engine.analyses.preparation.scores import alike
from engine.core.characteristics import STRONG_CORRELATION

ROWS_TO_COMPARE_COLUMNS = 2_000
FEWEST_ROWS_A_VALUE = 20


def input_sets(model: Model) -> list[list[str]]:
    """The columns that any fold uses, with near-duplicates together."""
    return near_duplicates(model.problem, set(model.inputs))


def near_duplicates(problem: Problem, used: set[str]) -> list[list[str]]:
    """The columns in sets that say nearly the same: numbers that rank alike, and categories that pair off."""
    texts = [[name] for name in problem.texts if name in used]
    used = used - set(problem.texts)
    if not used:
        return texts
    x = problem.x[:: 1 + len(problem.x) // ROWS_TO_COMPARE_COLUMNS]
    first = {each.column: at for at, each in reversed(list(enumerate(problem.features))) if each.column in used}
    cells = pd.DataFrame({name: x[:, first[name]] for name in problem.columns if name in used})
    named = [name for name in cells if len(problem.features[first[name]].levels) > 2]
    ranks = cells.drop(columns=named).rank()
    sets = alike(ranks)
    # A code and its name split the rows in the same way, whatever they are called.
    splits = {hash(pd.factorize(cells[columns[0]])[0].tobytes()): columns for columns in sets}
    for name in named:
        unclaimed = [columns for columns in sets if columns[0] in ranks]
        banded = _all_but_fixed(ranks[[columns[0] for columns in unclaimed]], cells[name])
        closest = next((columns for columns in unclaimed if columns[0] == banded), [])
        same = splits.setdefault(hash(pd.factorize(cells[name])[0].tobytes()), closest)
        if not same:
            sets.append(same)
        same.insert(0, name)
    return sets + texts


def _all_but_fixed(ranks: pd.DataFrame, category: pd.Series) -> str | None:
    """The column, if any, that the category all but fixes, as an age band does age."""
    if ranks.columns.empty or category.nunique() * FEWEST_ROWS_A_VALUE > len(category):
        return None
    ratios = (ranks.groupby(category, dropna=False).transform("mean").std() / ranks.std()).fillna(0)
    return str(ratios.idxmax()) if ratios.max() > STRONG_CORRELATION else None
