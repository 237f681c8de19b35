"""What is compared, and how its values are put into words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from engine.analyses.statistics.telling import rate_name
from engine.analyses.statistics.units import Units
from engine.analyses.statistics.variables import Scale, group_name, groups_of, name_of, numbers_of, scale_of
from engine.core.chart import Axis
from engine.core.wording import having, listing, number, percent
from engine.daw.expressions import unit_of, words
from engine.daw.syntax import Name, Node

FEW_ROWS = 20
MOST_GROUPS = 60


@dataclass(frozen=True, eq=False)
class Outcome:
    values: pd.Series
    """Numbers, 0 and 1 for a share, or groups where there are more than two."""
    measure: str
    """Such as "average pay" or "churn rate"."""
    units: Units
    share: bool = False
    unit: str = ""

    @cached_property
    def clusters(self) -> np.ndarray | None:
        return self.units.clusters(self.values.index)

    @property
    def size(self) -> str:
        return self.units.size(self.values.index)

    def level(self, value: float) -> str:
        return percent(value) if self.share else number(value, self.unit)

    def gap(self, value: float) -> str:
        if not self.share:
            return number(value, self.unit)
        return number(float(f"{value * 100:.{2 if abs(value) < 0.1 else 3}g}"))

    def gap_in_full(self, value: float) -> str:
        return self.gap(value) + (" percentage points" if self.share else "")

    @property
    def axis(self) -> Axis:
        return Axis(self.measure, self.unit, fractions=self.share)


def outcome_of(node: Node, units: Units) -> Outcome:
    table = units.table
    scale = scale_of(node, table.schema)
    if scale is Scale.AMOUNT:
        return Outcome(numbers_of(node, table), f"average {name_of(node)}", units, unit=unit_of(node, table))
    if scale is Scale.YES_NO:
        measure = rate_name(node.name, table) if isinstance(node, Name) else f"share where {words(node)}"
        return Outcome(numbers_of(node, table), measure, units, share=True)
    groups = groups_of(node, table)
    if len(groups.cat.categories) != 2:
        return Outcome(groups, f"mix of {groups.name}", units)
    rarer = groups.value_counts().index[-1]
    values = (groups == rarer).astype(float).where(groups.notna())
    return Outcome(values, f"share where {having(groups.name, rarer)}", units, share=True)


def small_groups(groups: pd.Series, units: Units) -> str:
    """A caution about the groups with few independent units, if there are any."""
    sizes = units.per_group(groups).sort_values()
    few = listing((f"{group_name(groups.name, g)} ({rows})" for g, rows in sizes[sizes < FEW_ROWS].items()), most=4)
    unit = units.entity or units.row
    return f"Few {unit.plural if unit else 'rows'}, so read with care: {few}." if few else ""
