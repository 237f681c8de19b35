"""Why a row is odd: an extreme value, one that does not fit the rest of its row, a rare category, or the whole mix."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.patterns.outliers.oddness import LONGEST_SCORE_TAIL, expectations, limit, oddness
from engine.analyses.preparation.matrix import as_numbers
from engine.core.estimates import rounded
from engine.core.table import Table
from engine.core.wording import counted, having, label, listing, number

RARE_SHARE = 0.002
TIMES_RARER = 30
LEAST_MISFIT = 0.25
MOST_REASONS = 3


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each frame has a row for each row and a column for each column. Oddness is scaled so that 1 is the limit."""

    table: Table
    extreme: pd.DataFrame
    misfit: pd.DataFrame
    expected: pd.DataFrame
    copies: pd.DataFrame
    """For the categories: how many rows share the value."""
    rare: pd.DataFrame
    usual: pd.DataFrame
    """The range of the middle 90% of each column."""
    mix: pd.Series
    """The oddness of the detector's score."""

    @property
    def strength(self) -> pd.Series:
        parts = [self.extreme.abs().max(axis=1), self.misfit.max(axis=1), self.rare.any(axis=1) * 1.0, self.mix]
        return pd.concat(parts, axis=1).max(axis=1)

    def leading(self, row: int) -> list[str]:
        """The number columns, from the most to the least telling for this row."""
        misfit = self.misfit.loc[row]
        return list(np.maximum(self.extreme.loc[row].abs(), misfit.where(misfit >= 1, 0)).nlargest(MOST_REASONS).index)

    def reason(self, row: int) -> str:
        extreme, misfit, leading = self.extreme.loc[row], self.misfit.loc[row], self.leading(row)
        reasons = [
            f"{self._cell(row, name)}, where most are {self._range(name)}"
            for name in leading
            if abs(extreme[name]) >= 1
        ]
        if not reasons and misfit.max() >= 1:
            name = misfit.idxmax()
            expected = rounded(self.expected.at[row, name], self.table.units.get(name, ""))
            reasons.append(f"{self._cell(row, name)}, where the rest of the row suggests about {expected}")
        reasons += [self._category(row, name) for name in self.rare.columns[self.rare.loc[row]]]
        if reasons:
            return "; ".join(reasons[:MOST_REASONS])
        parts = [
            f"{self._cell(row, name)} ({'high' if extreme[name] > 0 else 'low'})" for name in leading if extreme[name]
        ]
        parts = parts or [
            self._category(row, name) for name in self.copies.loc[row].dropna().nsmallest(MOST_REASONS).index
        ]
        return f"taken together, {listing(parts)}" if len(parts) > 1 else listing(parts) or "few rows are like it"

    def _written(self, name: str, value: float | pd.Timestamp) -> str:
        return label(value) if isinstance(value, pd.Timestamp) else number(value, self.table.units.get(name, ""))

    def _range(self, name: str) -> str:
        return " to ".join(dict.fromkeys(self._written(name, end) for end in self.usual[name]))

    def _cell(self, row: int, name: str) -> str:
        return f"{name} is {self._written(name, self.table.frame.at[row, name])}"

    def _category(self, row: int, name: str) -> str:
        return f"{having(name, self.table.frame.at[row, name])} (only {counted(int(self.copies.at[row, name]), 'row')})"


def gather(table: Table, numbers: list[str], categories: list[str], scores: pd.Series) -> Evidence:
    frame = table.frame
    values = pd.DataFrame({name: as_numbers(frame[name]) for name in numbers}, frame.index)
    bar = limit(len(frame), len(numbers) + 1)

    def scaled(cells: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame({name: oddness(each.to_numpy()) / bar for name, each in cells.items()}, frame.index)

    extreme = scaled(values)
    ordinary = ~(extreme.abs() >= 1).any(axis=1)
    plain = values.loc[:, [pd.api.types.is_numeric_dtype(frame[name]) for name in numbers]]
    expected = pd.DataFrame(expectations(plain.to_numpy(), ordinary.to_numpy()), frame.index, plain.columns)
    surprise = (plain - expected).where(ordinary, axis=0)
    misfit = scaled(surprise).abs().where(surprise.abs() > LEAST_MISFIT * plain[ordinary].std(), 0)

    two_valued = [name for name in numbers if table.schema[name].distinct == 2]
    counts = {name: frame[name].value_counts() for name in categories + two_valued}
    copies = pd.DataFrame(
        {name: frame[name].astype(object).map(each).astype(float) for name, each in counts.items()}, frame.index
    )
    # A column with a long tail of rare values, such as cities, has none that stands out.
    most = {
        name: min(max(1, RARE_SHARE * len(frame)), each[each > 0].median() / TIMES_RARER)
        for name, each in counts.items()
    }
    usual = pd.DataFrame({name: frame[name].quantile([0.05, 0.95], interpolation="nearest") for name in numbers})
    mix = pd.Series(oddness(scores.to_numpy(), LONGEST_SCORE_TAIL) / bar, frame.index)
    rare = copies <= pd.Series(most, dtype=float)
    return Evidence(table, extreme, misfit.reindex(columns=numbers, fill_value=0), expected, copies, rare, usual, mix)
