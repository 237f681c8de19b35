"""How alike two tables are, column by column and pair by pair."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.preparation.matrix import as_numbers

MOST_CORRELATED, MOST_ROWS_RANKED = 40, 20_000
CUTS = (0.1, 0.25, 0.5, 0.75, 0.9)


@dataclass(frozen=True, eq=False)
class Likeness:
    """`shares`, `spreads` and `correlations` have a row for each fact: its `name`, `real` and `new`."""

    columns: pd.DataFrame
    shares: pd.DataFrame
    """Of each category."""
    spreads: pd.DataFrame
    """The share of rows at or below each of a number's real quantiles."""
    correlations: pd.DataFrame


def side_by_side(real: pd.DataFrame, new: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both with floats for numbers and dates, and with the same categories for everything else."""
    both = pd.concat([real, new[list(real)]], ignore_index=True)
    for name, cells in real.items():
        if isinstance(cells.dtype, pd.CategoricalDtype):
            both[name] = pd.Categorical.from_codes(*pd.factorize(both[name].astype(object)))
        else:
            both[name] = as_numbers(both[name])
    return both.iloc[: len(real)], both.iloc[len(real) :]


def likeness(real: pd.DataFrame, new: pd.DataFrame) -> Likeness:
    """Of two frames from `side_by_side`."""
    from scipy.stats import ks_2samp

    columns, shares, spreads = [], [], []
    for name, cells in real.items():
        row = {"column": name, "real gaps": cells.isna().mean(), "new gaps": new[name].isna().mean()}
        ours, theirs = cells.dropna(), new[name].dropna()
        if ours.empty or theirs.empty:
            row["difference"] = float(len(ours) + len(theirs) > 0)
        elif isinstance(cells.dtype, pd.CategoricalDtype):
            first, second = (each.value_counts(normalize=True, sort=False) for each in (ours, theirs))
            shares += [(f"{name} = {value}", *pair) for value, *pair in zip(first.index, first, second, strict=True)]
            row["difference"] = np.abs(first.to_numpy() - second.to_numpy()).sum() / 2
        else:
            test = ks_2samp(ours, theirs, method="asymp")
            spreads += [(name, (ours <= cut).mean(), (theirs <= cut).mean()) for cut in ours.quantile(CUTS).unique()]
            row |= {"difference": test.statistic, "KS p": test.pvalue, "real mean": ours.mean()}
            row |= {"new mean": theirs.mean(), "real sd": ours.std(), "new sd": theirs.std()}
        columns.append(row)
    facts = (pd.DataFrame(each, columns=["name", "real", "new"]) for each in (shares, spreads, _links(real, new)))
    return Likeness(pd.DataFrame(columns), *facts)


def _links(real: pd.DataFrame, new: pd.DataFrame) -> list[tuple[str, float, float]]:
    """Spearman's correlation of each pair of numbers and two-valued columns."""
    flags = [name for name, cells in real.select_dtypes("category").items() if len(cells.cat.categories) == 2]
    names = [*real.select_dtypes("number"), *flags][:MOST_CORRELATED]

    def matrix(frame: pd.DataFrame) -> np.ndarray:
        frame = frame[names].sample(min(len(frame), MOST_ROWS_RANKED), random_state=0)
        coded = {name: frame[name].cat.codes.where(frame[name].notna()) for name in names if name in flags}
        return pd.DataFrame({**dict(frame.items()), **coded}).rank().corr().to_numpy()

    first, second = matrix(real), matrix(new)
    return [
        (f"{names[row]} and {names[column]}", first[row, column], second[row, column])
        for row, column in zip(*np.triu_indices(len(names), 1), strict=True)
        if np.isfinite(first[row, column] + second[row, column])
    ]
