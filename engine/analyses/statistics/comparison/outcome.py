"""What is compared, and how its values are put into words."""

from dataclasses import dataclass

import pandas as pd

from engine.analyses.statistics.variables import Scale, group_name, groups_of, name_of, numbers_of, scale_of
from engine.core.chart import Axis
from engine.core.table import Table
from engine.core.wording import listing, number, percent
from engine.daw.expressions import unit_of, words
from engine.daw.syntax import Name, Node

FEW_ROWS = 20
MOST_GROUPS = 60
CAUTION = "This shows a link, not a cause: other things may differ too."


@dataclass(frozen=True, eq=False)
class Outcome:
    values: pd.Series
    """Numbers, 0 and 1 for a share, or groups where there are more than two."""
    measure: str
    """Such as "average pay" or "share with churn = yes"."""
    share: bool = False
    unit: str = ""

    def level(self, value: float) -> str:
        return percent(value) if self.share else number(value, self.unit)

    def gap(self, value: float) -> str:
        return number(float(f"{value * 100:.3g}")) if self.share else number(value, self.unit)

    def gap_in_full(self, value: float) -> str:
        return self.gap(value) + (" percentage points" if self.share else "")

    @property
    def axis(self) -> Axis:
        return Axis(self.measure, self.unit, fractions=self.share)


def outcome_of(node: Node, table: Table) -> Outcome:
    scale = scale_of(node, table.schema)
    if scale is Scale.AMOUNT:
        return Outcome(numbers_of(node, table), f"average {name_of(node)}", unit=unit_of(node, table))
    if scale is Scale.YES_NO:
        what = f"with {node.name} = {table.yes(node.name)}" if isinstance(node, Name) else f"where {words(node)}"
        return Outcome(numbers_of(node, table), f"share {what}", share=True)
    groups = groups_of(node, table)
    if len(groups.cat.categories) != 2:
        return Outcome(groups, f"mix of {groups.name}")
    rarer = groups.value_counts().index[-1]
    values = (groups == rarer).astype(float).where(groups.notna())
    return Outcome(values, f"share with {groups.name} = {rarer}", share=True)


def small_groups(groups: pd.Series) -> str:
    """A caution about the groups with few rows, if there are any."""
    sizes = groups.value_counts(ascending=True)
    few = listing((f"{group_name(groups.name, g)} ({rows})" for g, rows in sizes[sizes < FEW_ROWS].items()), most=4)
    return f"Few rows, so read with care: {few}." if few else ""
