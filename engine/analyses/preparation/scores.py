"""How much each column is worth keeping, by several measures. Each goes by the rows that it is given, and no others."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.analyses.preparation.matrix import Prepared, as_numbers, matrix_of
from engine.analyses.preparation.recipe import Recipe
from engine.core.characteristics import STRONG_CORRELATION
from engine.core.grain import clusters
from engine.core.schema import Kind
from engine.core.table import Table

MOST_ROWS = 20_000
MOST_ROWS_AS_NEIGHBOURS = 3_000
NEIGHBOURS = 5
MOST_CLASSES = 10
STANDARD = Recipe(scaling="standard")


def sample(table: Table, rows: int, seed: int) -> Table:
    return table if len(table) <= rows else replace(table, frame=table.frame.sample(rows, random_state=seed))


def _by_column(prepared: Prepared, scores: np.ndarray) -> pd.Series:
    """The best score among each column's parts, highest first."""
    return pd.Series(scores, prepared.sources, float).groupby(level=0).max().sort_values(ascending=False, kind="stable")


def _supervised(table: Table, columns: Sequence[str], label: str, seed: int) -> tuple[Prepared, np.ndarray, np.ndarray]:
    """The inputs and the outcome (a column for each common class), all standardised."""
    table = sample(table.rows(table.frame[label].notna()), MOST_ROWS, seed)
    prepared = matrix_of(table, columns, STANDARD, seed)
    outcome = matrix_of(table, [label], STANDARD, seed).matrix[:, :MOST_CLASSES]
    inputs, outcome = ((each - each.mean(axis=0)) / each.std(axis=0) for each in (prepared.matrix, outcome))
    return prepared, inputs, outcome


def explained(table: Table, columns: Sequence[str], label: str, seed: int) -> pd.Series:
    """The share of the outcome's variation that each column explains alone. It ranks as the F-test does."""
    prepared, inputs, outcome = _supervised(table, columns, label, seed)
    return _by_column(prepared, ((inputs.T @ outcome / len(inputs)) ** 2).sum(axis=1) / max(outcome.shape[1], 1))


def lasso_weights(table: Table, columns: Sequence[str], label: str, seed: int) -> pd.Series:
    """The size of each column's standardised weight, at the hardest penalty within a standard error of the best."""
    from sklearn.linear_model import Lasso, LassoCV
    from sklearn.model_selection import GroupKFold, KFold

    prepared, inputs, outcome = _supervised(table, columns, label, seed)
    weights = np.zeros(inputs.shape[1])
    folds = KFold(5, shuffle=True, random_state=seed)
    together = clusters(table, label)
    groups = None if together is None else together.loc[prepared.index]
    if groups is not None and groups.nunique() >= folds.n_splits:
        parts = list(GroupKFold(folds.n_splits, shuffle=True, random_state=seed).split(inputs, groups=groups))
    else:
        parts = folds
    for target in outcome.T if inputs.size and len(inputs) >= folds.n_splits else ():
        path = LassoCV(alphas=25, eps=0.01, cv=parts, tol=1e-3).fit(inputs, target)
        errors = path.mse_path_.mean(axis=1)
        margin = path.mse_path_[errors.argmin()].std() / np.sqrt(folds.n_splits)
        penalty = path.alphas_[errors <= errors.min() + margin].max()
        weights = np.maximum(weights, np.abs(Lasso(penalty, tol=1e-3).fit(inputs, target).coef_))
    return _by_column(prepared, weights.round(6))


def smoothness(table: Table, columns: Sequence[str], seed: int) -> pd.Series:
    """One minus the Laplacian score: near 1 for a column in which rows that are alike have like values."""
    from sklearn.neighbors import kneighbors_graph

    prepared = matrix_of(sample(table, MOST_ROWS_AS_NEIGHBOURS, seed), columns, STANDARD, seed)
    if not prepared.sources:
        return pd.Series(dtype=float)
    near = kneighbors_graph(prepared.matrix, min(NEIGHBOURS, len(prepared.matrix) - 1))
    near = near.maximum(near.T)
    degrees = np.asarray(near.sum(axis=1)).ravel()
    centred = prepared.matrix - np.average(prepared.matrix, axis=0, weights=degrees)
    return _by_column(prepared, (centred * (near @ centred)).sum(axis=0) / (degrees @ centred**2))


def commonest_share(table: Table, columns: Sequence[str]) -> pd.Series:
    """The share of the rows that each column's commonest value fills."""
    return pd.Series({name: table.frame[name].value_counts(normalize=True, dropna=False).max() for name in columns})


def echoes(table: Table, columns: Sequence[str], seed: int) -> dict[str, str]:
    """Each column of numbers that is strongly correlated with an earlier one that is kept, and that earlier one."""
    numbers = [name for name in columns if table.kinds[name] is Kind.NUMBER]
    frame = sample(table, MOST_ROWS, seed).frame
    groups = alike(pd.DataFrame({name: as_numbers(frame[name]) for name in numbers}))
    return {echo: first for first, *rest in groups for echo in rest}


def alike(numbers: pd.DataFrame) -> list[list[str]]:
    """The columns in groups: each group's first, then the later ones that are strongly correlated with it."""
    scores = ((numbers - numbers.mean()) / numbers.std(ddof=0)).fillna(0).to_numpy(np.float32)
    known = numbers.notna().to_numpy(np.float32)
    free = np.ones(numbers.shape[1], bool)
    groups = []
    for first in range(numbers.shape[1]):
        if free[first]:
            # Over the rows where either is known, so that two columns with different gaps are not called the same.
            either = known[:, first].sum() + (1 - known[:, first]) @ known
            same = free & (np.abs(scores[:, first] @ scores) > STRONG_CORRELATION * either)
            same[first] = True
            groups.append(list(numbers.columns[same]))
            free &= ~same
    return groups
