"""What the figure steps hand on: a `FigurePlan` while a sentence is checked, and `Figures` while it runs."""

from dataclasses import dataclass

import pandas as pd

from engine.daw.syntax import Node, columns_in
from engine.wording import label, number, percent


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

    def said(self, value: object) -> str:
        """One of this measure's values, for a person to read."""
        if not isinstance(value, int | float) or not self.numeric:
            return label(value)
        return percent(value) if self.fraction else number(value, self.unit)


@dataclass(frozen=True)
class FigurePlan:
    """The keys and the measures so far. It is in the scene from `groupBy` or the first figure on."""

    keys: tuple[Key, ...] = ()
    measures: tuple[Measure, ...] = ()

    @property
    def columns(self) -> list[str]:
        """The table's columns that the keys and the measures read."""
        measured = (node for each in self.measures for node in (each.subject, each.condition) if node is not None)
        return columns_in(*(key.node for key in self.keys), *measured)


@dataclass(frozen=True, eq=False, kw_only=True)
class Figures(FigurePlan):
    """`tabulation.tabulate(table, keys, measures)` makes one, so a chart can regroup by one more key."""

    frame: pd.DataFrame
    """A row for each group (one row when there is no key) and a column for each key and each measure, by its name.

    Keys hold raw values: words, numbers, timestamps, or `pd.Period` for months and quarters; `engine.wording.label`
    spells any of them. Rows are in the order of the keys, or by rank after `top` or `bottom`. A measure is missing
    where a group has nothing to work it out from.
    """
    rows: pd.Series
    """How many of the table's rows each group has, on the frame's index."""
    counted: pd.DataFrame
    """For each measure, how many of those rows had a value: its denominator."""
    ungrouped: int = 0
    """How many rows were left out because a key is missing."""
    finding: str = ""
    """The headline, fit to be a chart's title."""
    ranked: bool = False
