"""What the figure steps hand on: a `FigurePlan` while a sentence is checked, and `Figures` while it runs."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from engine.core.spelling import spelt
from engine.core.wording import label, listing, number, percent
from engine.daw.syntax import Node, columns_in


@dataclass(frozen=True)
class Key:
    """What the rows are grouped by."""

    node: Node
    name: str
    """In words, such as "region" or "month of signed_up". It is also the key's column in `Figures.frame`."""
    dated: bool = False
    """Whether the groups are points in time: dates, weeks, months, quarters or years."""
    ordered: bool = False
    """Whether the groups have an order of their own: dates, numbers, bands, weekdays."""


@dataclass(frozen=True)
class Measure:
    """What is worked out for each group."""

    aggregate: str
    """The operation's name in DAW: "count", "sum", "mean", "share" and so on."""
    name: str
    """In words, such as "average age". It is also the measure's column in `Figures.frame`."""
    subject: Node | None = None
    condition: Node | None = None
    rank: float | None = None
    """Which percentile."""
    unit: str = ""
    fraction: bool = False
    """Whether the values are fractions, to be shown as percentages."""
    additive: bool = False
    """Whether the groups' values add up to a whole, as stacked bars and pies need."""
    numeric: bool = True
    """False for the earliest date or the commonest word, which cannot be drawn."""
    divisor: Node | None = None
    """What a rate is per, or an average is weighted by."""

    @property
    def operands(self) -> list[Node]:
        return [node for node in (self.subject, self.condition, self.divisor) if node is not None]

    @property
    def of_rows(self) -> bool:
        """Whether it is the share of each group's rows that meet the condition."""
        return self.aggregate in ("share", "mean") and self.condition is not None

    def said(self, value: object) -> str:
        """One of this measure's values, for a person to read."""
        if isinstance(value, tuple):
            return listing(map(label, value), most=20)
        if not isinstance(value, int | float) or not self.numeric:
            return label(value)
        if self.aggregate == "difference" and (self.fraction or self.unit == "%"):
            return number(value * 100 if self.fraction else value, "percentage points")
        return percent(value) if self.fraction else number(value, self.unit)


@dataclass(frozen=True)
class CutShort:
    """A first or last period that the rows cover only in part, whose totals are therefore low."""

    key: str
    group: str
    warning: str


@dataclass(frozen=True)
class FigurePlan:
    """The keys and the measures so far. It is in the scene from `groupBy` or the first figure on."""

    keys: tuple[Key, ...] = ()
    measures: tuple[Measure, ...] = ()

    @property
    def columns(self) -> list[str]:
        """The table's columns that the keys and the measures read."""
        measured = (node for each in self.measures for node in each.operands)
        return columns_in(*(key.node for key in self.keys), *measured)


@dataclass(frozen=True, eq=False, kw_only=True)
class Figures(FigurePlan):
    """`tabulation.tabulate(table, keys, measures)` makes one, so a chart can regroup by one more key."""

    frame: pd.DataFrame
    """A row for each group (one row when there is no key) and a column for each key and each measure, by its name.

    Keys hold raw values: words, numbers, timestamps, or `pd.Period` for months and quarters; `wording.label`
    spells any of them. Rows are in the order of the keys, or by rank after `top` or `bottom`. A measure is missing
    where a group has nothing to work it out from.
    """
    rows: pd.Series
    """How many of the table's rows each group has, on the frame's index."""
    counted: pd.DataFrame
    """For each measure, how many of those rows had a value: its denominator."""
    total: int
    """How many rows are in any group, those that a ranking leaves out included."""
    ungrouped: int = 0
    """How many rows were left out because a key is missing."""
    finding: str = ""
    """The headline, fit to be a chart's title."""
    ranked: bool = False
    cut_short: tuple[CutShort, ...] = ()

    @property
    def is_series(self) -> bool:
        """Whether each group is one dated row, so that its figure is the table's own value."""
        return len(self.keys) == 1 and self.keys[0].dated and len(self.rows) > 1 and bool(self.rows.max() == 1)

    def comparable(self, measure: Measure) -> pd.Series:
        """The figures among which to look for the lowest: not the totals of incomplete periods, unless all are."""
        values = whole = self.frame[measure.name].dropna()
        for each in self.cut_short if measure.additive else ():
            if each.key in self.frame:
                whole = whole[spelt(self.frame.loc[whole.index, each.key]) != each.group]
        return whole if len(whole) else values

    def taken(self, index: pd.Index) -> "Figures":
        """Only these groups, in this order."""
        return replace(self, frame=self.frame.loc[index], rows=self.rows.loc[index], counted=self.counted.loc[index])

    def group_names(self) -> list[str]:
        """Each group's labels, in the frame's order."""
        labels = (spelt(self.frame[key.name]).tolist() for key in self.keys)
        return [" / ".join(group) for group in zip(*labels, strict=True)]

    def group_name(self, place: int) -> str:
        """The labels of the group at this place in the frame's index."""
        return self.taken(pd.Index([place])).group_names()[0]

    def value(self, place: int, measure: Measure) -> Any:
        """One figure as a Python value; None where it is missing."""
        value = self.frame.loc[[place], measure.name].tolist()[0]
        return None if pd.isna(value) else value
