"""What the figure steps hand on: a `FigurePlan` while a sentence is checked, and `Figures` while it runs."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from engine.core.schema import Kind
from engine.core.spelling import spelt
from engine.core.wording import counted, label, listing, number, percent
from engine.daw.syntax import Call, Constant, Name, Node, columns_in

COUNTS = ("count", "countWhere")
"""The figures that are 0, not missing, in a group with no rows."""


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
    kind: Kind = Kind.CATEGORY

    def is_among(self, nodes: tuple[Node, ...]) -> bool:
        """Whether any of these names it: as it was written, or by the one column that it is made from."""
        read = columns_in(self.node)
        return self.node in nodes or (len(read) == 1 and Name(read[0]) in nodes)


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
    kind: Kind = Kind.NUMBER
    divisor: Node | None = None
    """What a rate is per, an average is weighted by, or a first or last value goes by."""
    where: Node | None = None
    """It is worked out from the rows that meet this."""
    within: tuple[Node, ...] = ()
    """For a share of a total: the keys within each of whose groups the shares add up to 1."""
    of_totals: bool = False
    """Whether it was made from totals, so that an incomplete period distorts it too."""
    of_figures: bool = False
    """Whether it was made from other figures, not from the rows."""
    phrase: str = ""
    """What a sentence calls it, where there are plainer words than its name: "churn rate"."""
    supporting: bool = False
    """Whether it is only there because a later figure was made from it. It is in the table, and not told or drawn."""

    @property
    def numeric(self) -> bool:
        """False for the earliest date or the commonest word, which cannot be drawn."""
        return self.kind is Kind.NUMBER

    @property
    def spoken(self) -> str:
        return self.phrase or self.name

    @property
    def grows_with_time(self) -> bool:
        """Whether a period that is only partly covered gives too low a figure."""
        return self.additive or self.of_totals or self.aggregate == "distinct"

    @property
    def can_be_ranked(self) -> bool:
        return self.kind in (Kind.NUMBER, Kind.DATE) and self.aggregate not in ("mode", "values")

    @property
    def operands(self) -> list[Node]:
        return [node for node in (self.subject, self.condition, self.divisor) if node is not None]

    @property
    def call(self) -> Call:
        """The figure as it is written in a sentence or an expression, such as sum(spend)."""
        return Call(self.aggregate, (*self.operands, *([] if self.rank is None else [Constant(self.rank)])))

    @property
    def of_rows(self) -> bool:
        """Whether it is the share of each group's rows that meet the condition."""
        return self.aggregate in ("share", "mean") and self.condition is not None

    def said(self, value: object) -> str:
        """One of this measure's values, for a person to read."""
        if isinstance(value, tuple):
            return listing(map(label, value), most=20)
        if isinstance(value, bool):
            return "yes" if value else "no"
        if not isinstance(value, int | float) or not self.numeric:
            return label(value)
        if self.aggregate == "difference" and (self.fraction or self.unit == "%"):
            return number(value * 100 if self.fraction else value, "percentage points")
        return percent(value) if self.fraction else number(value, self.unit)


ROW_COUNT = Measure("count", "number of rows", additive=True)


@dataclass(frozen=True)
class CutShort:
    """A period that the rows cover only in part, whose totals are therefore low."""

    key: str
    group: str
    warning: str


@dataclass(frozen=True)
class FigurePlan:
    """The keys and the measures so far. It is in the scene from `groupBy` or the first figure on."""

    keys: tuple[Key, ...] = ()
    measures: tuple[Measure, ...] = ()
    """The first is the one that is ranked by, and that the answer leads with."""
    ranked: bool = False
    """Whether the groups are the highest or the lowest few."""
    ordered: bool = False
    """Whether the groups are in an order that was asked for."""
    reworked: bool = False
    """Whether it is more than these measures of the rows, and so cannot simply be worked out again by other keys."""

    @property
    def in_given_order(self) -> bool:
        return self.ranked or self.ordered

    @property
    def told(self) -> tuple[Measure, ...]:
        return tuple(each for each in self.measures if not each.supporting)

    def led_by(self, measure: Measure) -> Self:
        """With a figure that was made from the others."""
        others = (replace(each, supporting=True) for each in self.measures if each.name != measure.name)
        return replace(self, measures=(replace(measure, supporting=False), *others), ranked=False, reworked=True)

    @property
    def columns(self) -> list[str]:
        """The table's columns that the keys and the measures read."""
        measured = (node for each in self.measures if not each.of_figures for node in each.operands)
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
    cut_short: tuple[CutShort, ...] = ()
    chosen: tuple[str, ...] = ()
    """What the groups that are left have in common, as clauses: "whose total spend is over 500"."""
    partial: bool = False
    """Whether groups have been left out."""
    out_of: int = 0
    """How many groups there were before any were chosen."""
    nouns: tuple[str, str] = ("row", "rows")
    """What the counted rows are."""
    key_nouns: tuple[str, ...] = ()
    group_nouns: tuple[str, str] = ("group", "groups")

    @property
    def is_series(self) -> bool:
        """Whether each group is one dated row, so that its figure is the table's own value."""
        return len(self.keys) == 1 and self.keys[0].dated and len(self.rows) > 1 and bool(self.rows.max() == 1)

    def comparable(self, measure: Measure) -> pd.Series:
        """The figures among which to look for the lowest: not the totals of incomplete periods, unless all are."""
        values = whole = self.frame[measure.name].dropna()
        for key in {each.key for each in self.cut_short} & set(self.frame) if measure.grows_with_time else ():
            groups = [each.group for each in self.cut_short if each.key == key]
            whole = whole[~spelt(self.frame.loc[whole.index, key]).isin(groups)]
        return whole if len(whole) else values

    def taken(self, index: pd.Index) -> "Figures":
        """Only these groups, in this order."""
        return replace(self, frame=self.frame.loc[index], rows=self.rows.loc[index], counted=self.counted.loc[index])

    def choosing(self, index: pd.Index, clause: str) -> "Figures":
        """Only these groups, of which the clause is true."""
        return replace(self.taken(index), chosen=(*self.chosen, clause), ranked=False, partial=True)

    def so_many(self, rows: int) -> str:
        """Such as "63 rows" or "12 months"."""
        return counted(rows, *self.nouns)

    def so_many_groups(self, groups: int) -> str:
        return counted(groups, *self.group_nouns)

    def group_names(self) -> list[str]:
        """Each group's labels, in the frame's order."""
        labels = (spelt(self.frame[key.name]).tolist() for key in self.keys)
        return [" / ".join(group) for group in zip(*labels, strict=True)]

    def group_name(self, place: int) -> str:
        """The labels of the group at this place in the frame's index."""
        return self.taken(pd.Index([place])).group_names()[0]

    def value(self, place: int, measure: Measure) -> Any:
        """One figure as a Python value; None where it is missing."""
        value = self.frame.at[place, measure.name]
        value = value.item() if isinstance(value, np.generic) else value
        return None if not isinstance(value, tuple) and pd.isna(value) else value
