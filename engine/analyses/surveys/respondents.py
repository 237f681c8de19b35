"""Who answered, and the groups that they are compared in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.analyses.statistics.clustered import design_effect
from engine.analyses.statistics.correlation import association
from engine.analyses.statistics.telling import BORDERLINE
from engine.analyses.statistics.units import Cluster, Units, units_for
from engine.analyses.statistics.variables import few_groups, group_name, scale_of
from engine.core.errors import UserError
from engine.core.table import Table
from engine.core.wording import counted, listing, p_value
from engine.daw.syntax import Node, columns_in
from engine.daw.work import ChartPlan, Scene, Selection, Work

MOST_GROUPS, MOST_NUMBERS_AS_GROUPS = 40, 12
EVERYBODY = "All"
FEW_ANSWERS = 20


@dataclass(frozen=True, eq=False)
class Respondents:
    units: Units
    groups: pd.Series
    """Each row's. Everybody is in one unless they are `compared`."""
    compared: bool

    def answering(self, rows: pd.Index) -> pd.Series:
        """The groups of those of these rows that have one."""
        return self.groups[rows].dropna().cat.remove_unused_categories()

    def size(self, rows: pd.Index) -> str:
        """Such as "640 answers", or "1,280 answers from 640 employees"."""
        clusters, entity = self.units.clusters(rows), self.units.entity
        whose = f" from {entity.counted(clusters.max() + 1)}" if entity and clusters is not None else ""
        return counted(len(rows), "answer") + whose

    def worth(self, values: pd.Series) -> float:
        """How many independent answers would be as telling as these."""
        clusters = self.units.clusters(values.index)
        return len(values) / (1 if clusters is None else design_effect(values.to_numpy(float), clusters))

    def p(self, values: pd.Series, seed: int) -> float:
        """For these values being the same in every group."""
        groups = self.answering(values.index)
        values = values[groups.index]
        if min(groups.nunique(), values.nunique()) < 2:
            return 1
        p = association(values, groups, seed, self.units.clusters(groups.index))[0].p
        return p if np.isfinite(p) else 1

    def name(self, group: object) -> str:
        return group_name(self.groups.name, str(group))

    def caution(self, rows: pd.Index) -> str:
        sizes = self.answering(rows).value_counts()
        few = listing((f"{self.name(group)} ({size})" for group, size in sizes[sizes < FEW_ANSWERS].items()), most=4)
        return f"Few answers, so read with care: {few}." if few and self.compared else ""


def planned(scene: Scene, kind: str, questions: Sequence[str], by: Node | None) -> Scene:
    if by:
        scale_of(by, scene.schema)
    return scene.put(ChartPlan(kind=kind, columns=(*questions, *(columns_in(by) if by else ()))))


def respondents_of(work: Work, questions: Sequence[str], by: Node | None, cluster: Cluster) -> tuple[Work, Respondents]:
    if not work.table.frame[list(questions)].notna().any(axis=None):
        raise UserError(f"Nobody{work.scope} answered {listing(questions, 'or', most=3)}. Try other rows.")
    work, units = units_for(work, [*questions, *(columns_in(by) if by else ())], cluster)
    rows = units.table.frame.index
    if by is None:
        return work, Respondents(units, pd.Series(EVERYBODY, rows, "category", "group"), compared=False)
    groups = few_groups(by, units.table, MOST_NUMBERS_AS_GROUPS)
    if not 0 < groups[units.table.frame[list(questions)].notna().any(axis=1)].nunique() <= MOST_GROUPS:
        raise UserError(f"{groups.name} has no groups with answers, or over {MOST_GROUPS}. Group by another column.")
    if groups.hasnans:
        work = work.remark(f"Left out {counted(int(groups.isna().sum()), 'row')} with no {groups.name}.")
        units = replace(units, table=units.table.rows(groups.notna()))
    return work, Respondents(units, groups.dropna(), compared=True)


def unfiltered(work: Work) -> Table:
    """A filter may leave only one end of a scale, so scales are read from every row that has these columns."""
    selection = work.find(Selection)
    return selection.whole if selection and set(work.table.kinds) <= set(selection.whole.kinds) else work.table


def on_the_gap(p: float) -> str:
    """Whether groups really differ, as a sentence."""
    if p < BORDERLINE[0]:
        return f"The groups differ by more than chance would give ({p_value(p)})."
    if p < BORDERLINE[1]:
        return f"The evidence that the groups differ is borderline ({p_value(p)})."
    return f"Chance alone could give these differences ({p_value(p)})."
