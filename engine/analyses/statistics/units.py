"""The independent units behind an analysis: its rows, or the people, orders or schools that they belong to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
import pandas as pd

from engine.analyses.statistics.clustered import likeness
from engine.analyses.statistics.variables import complete, variable_of
from engine.core.answer import Pause, Question
from engine.core.errors import UserError
from engine.core.grain import Entity, Grain, people, units
from engine.core.key_names import is_time_name
from engine.core.keys import entities_of
from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import counted, listing
from engine.daw.arguments import ColumnOf
from engine.daw.syntax import Items, Name
from engine.daw.work import Work

Cluster = tuple[Annotated[str, ColumnOf("the column whose rows belong together, or [] for none")], ...] | None
FEWEST_CLUSTERS = 3
NOTABLE_INFLATION = 1.5


@dataclass(frozen=True, eq=False)
class Units:
    table: Table
    """The rows to analyse."""
    row: Entity | None = None
    """What a row is, if the table was cut to one row for each."""
    entity: Entity | None = None
    """What the rows are clustered in."""

    def clusters(self, rows: pd.Index) -> np.ndarray | None:
        """The cluster of each of these rows, or None if no two share one."""
        if self.entity is None:
            return None
        codes = units(self.table.frame[self.entity.key].loc[rows]).to_numpy()
        return None if len(codes) == 0 or codes.max() + 1 == len(codes) else codes

    def counted(self, rows: int) -> str:
        return self.row.counted(rows) if self.row else counted(rows, "row")

    def size(self, rows: pd.Index) -> str:
        """Such as "400 rows", "312 patients" or "1,945 rows from 312 patients"."""
        clusters = self.clusters(rows)
        if self.entity is None or clusters is None:
            return self.counted(len(rows))
        return f"{self.counted(len(rows))} from {self.entity.counted(clusters.max() + 1)}"

    def per_group(self, groups: pd.Series) -> pd.Series:
        """How many independent units each group has."""
        clusters = self.clusters(groups.index)
        if clusters is None:
            return groups.value_counts(sort=False)
        return pd.Series(clusters, groups.index).groupby(groups, observed=False).nunique()

    def fewest_people(self, groups: pd.Series) -> int:
        """How many people, or else rows, the smallest of these groups has."""
        who = people(self.table)
        sizes = groups.value_counts() if who is None else who[groups.index].groupby(groups, observed=True).nunique()
        return int(sizes[sizes > 0].min())

    def require_enough(self, rows: pd.Index) -> None:
        clusters = self.clusters(rows)
        if self.entity and clusters is not None and clusters.max() + 1 < FEWEST_CLUSTERS:
            raise UserError(
                f"These are {self.size(rows)}, and it takes at least {self.entity.counted(FEWEST_CLUSTERS)} to tell a "
                f"finding from chance. Use more of them, or keep to one {self.entity.noun}."
            )


def units_for(
    work: Work, columns: Sequence[str], cluster: Cluster, deciding: Sequence[str] | None = None
) -> tuple[Work, Units]:
    """The units for an analysis of these columns, and the work saying what they are.

    Where the columns (or the `deciding` ones) only repeat a fact about each person, each person counts once.
    """
    table = settled(work.table, columns, cluster)
    fixed = set(columns if deciding is None else deciding)
    row = next((each for each in table.grain.entities[::-1] if fixed and fixed <= set(each.constant)), None)
    return units_of(work, table, columns, row)


def units_of(work: Work, table: Table, columns: Sequence[str], row: Entity | None) -> tuple[Work, Units]:
    """The same, on one row for each `row` entity if one is given."""
    if row:
        table = one_row_each(table, row)
        changing = listing(name for name in columns if name not in (*row.constant, row.key))
        work = work.remark(
            f"Counted each {row.noun} once, however many rows they have."
            if row.person
            else f"Counted each {row.noun} once, however many rows it has.",
            f"Took {changing} from each {row.noun}'s first row." if changing else "",
        )
    entity = table.grain.unit(*columns)
    if entity and entity.count == 1:
        # The question is about this one alone, so its rows are all that there is to go by.
        finer = table.grain.model_copy(update={"entities": tuple(e for e in table.grain.entities if e.count > 1)})
        entity = finer.unit(*columns)
    if entity:
        work = work.remark(f"Rows of one {entity.noun} tend to be alike, and the intervals and tests allow for that.")
    return work, Units(table, row, entity)


def settled(table: Table, columns: Sequence[str], cluster: Cluster) -> Table:
    """The table with the keys that the step names, or else its own. Asks if those are unclear and it matters."""
    if cluster is None:
        _ask_if_unclear(table, columns)
        return table
    if len(cluster) > 1:
        raise UserError("Name one column whose rows belong together: the broadest, such as the school, not the pupil.")
    if cluster and cluster[0] in columns:
        raise UserError(f"{cluster[0]} can't be both part of the question and what the rows are clustered in.")
    entities = entities_of(table.frame, table.names(), cluster, most_distinct=1)
    return replace(table, known_grain=Grain(entities=entities, stated=True))


def _ask_if_unclear(table: Table, columns: Sequence[str]) -> None:
    """It matters only if two of the columns are both alike within the key (Moulton's factor)."""
    for entity in table.grain.possible:
        if entity.key in columns:
            continue
        alike = [0.0, 0.0]
        for name in columns:
            (variable,), _ = complete(variable_of(Name(name), table))
            if len(variable):
                alike.append(likeness(variable, units(table.frame[entity.key][variable.index]).to_numpy()))
        if 1 + (len(table) / entity.count - 1) * np.prod(sorted(alike)[-2:]) >= NOTABLE_INFLATION:
            together = "Yes, they belong together"
            raise Pause(
                Question(
                    text=f"Rows with the same {entity.key} are much alike. Are they repeated records of one person or "
                    "thing? If so, they are less evidence than they seem.",
                    argument="cluster",
                    choices={together: str(Name(entity.key)), "No, each row stands alone": str(Items(()))},
                    recommended=(together,),
                )
            )


def one_row_each(table: Table, entity: Entity) -> Table:
    """The first row of each, by the table's date or visit if it has one, with gaps in its fixed columns filled."""
    varying = [name for name in table.names(Kind.DATE, Kind.NUMBER) if name not in (*entity.constant, entity.key)]
    clocks = [name for name in varying if table.kinds[name] is Kind.DATE] + list(filter(is_time_name, varying))
    codes = units(table.frame[entity.key])
    in_order = codes.loc[table.frame[clocks[0]].sort_values(kind="stable").index] if clocks else codes
    first = table.rows(~in_order.duplicated().reindex(codes.index))
    frame = first.frame.copy(deep=False)
    for name in entity.constant:
        if frame[name].hasnans:
            frame[name] = table.frame[name].groupby(codes).transform("first")
    return replace(first, frame=frame)
