"""Who was in an experiment: a row for each person, with their arm and their outcome."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from engine.analyses.statistics.comparison.outcome import Outcome, outcome_of
from engine.analyses.statistics.units import Units, one_row_each
from engine.analyses.statistics.variables import groups_of, name_of
from engine.core.errors import UserError
from engine.core.grain import Entity, units
from engine.core.key_names import PEOPLE, key_name
from engine.core.keys import entities_of
from engine.core.names import words_of
from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import CURRENCIES, counted, percent
from engine.daw.expressions import words
from engine.daw.syntax import Call, Constant, Name, Node
from engine.daw.work import Work

Each = Literal["total", "average"]
ADDED_UP = {"revenue", "sales", "spend", "spent", "amount", "profit", "gmv", "paid", "value", "quantity", "units"}
ADDED_UP |= {"orders", "purchases", "clicks", "views", "pageviews", "sessions", "visits", "bookings", "donation"}
EVENTS = {"event", "action", "activity", "step", "stage"}
BLANK_FOR_NOTHING = 0.2
"""With more blanks than this and no zero, a column of takings is blank for those who bought nothing."""


@dataclass(frozen=True, eq=False)
class Enrolment:
    units: Units
    arms: pd.Series
    """For each of the units' rows. Nobody is without one."""
    rows: Table
    whose: pd.Series | None = None
    """If people had several `rows`: for each of those, the one of the units' rows that stands for its person."""
    caution: str = ""

    def sizes(self) -> pd.Series:
        """How many were put in each arm: people, or else whole schools or shops if each was in one."""
        whole = self.units.entity and self.arms.name in self.units.entity.constant
        return self.units.per_group(self.arms) if whole else self.arms.value_counts(sort=False)

    def counted(self, count: int) -> str:
        entity = self.units.entity
        return entity.counted(count) if entity and self.arms.name in entity.constant else self.units.counted(count)


def enrolled(work: Work, by: str) -> tuple[Work, Enrolment]:
    table, person = work.table, _person(work.table, by)
    arms, caution, whose = groups_of(Name(by), table), "", None
    if person and person.count < table.frame[person.key].count():
        people = units(table.frame[person.key])
        seen = arms.groupby(people).nunique()
        crossed, returning = int((seen > 1).sum()), int((arms.groupby(people).count() > 1).sum())
        if crossed > max(returning / 3, len(seen) / 5):
            caution = (
                f"{person.counted(crossed)} of {len(seen):,} were in more than one arm, so I compared rows, "
                f"allowing for each {person.noun}'s being alike."
            )
            return work, _enrolment(Units(table, None, person), arms, table, None, caution)
        if crossed:
            were = "was" if crossed == 1 else "were"
            caution = (
                f"I left out {person.counted(crossed)} ({percent(crossed / len(seen))}) who {were} in more than one "
                f"arm. Check how {person.plural} are assigned."
            )
        firsts = one_row_each(table, person)
        whose = people.map(pd.Series(firsts.frame.index, people[firsts.frame.index]))
        # The arm may be written only on the row where it was assigned.
        arms = arms.groupby(people).transform("first").where(people.map(seen) == 1)[firsts.frame.index]
        work = work.remark(f"Counted each {person.noun} once, however many rows they have.")
        if unassigned := int((seen == 0).sum()):
            work = work.remark(f"Left out {person.counted(unassigned)} with no {by}.")
        table = firsts
    elif arms.hasnans:
        work = work.remark(f"Left out {counted(int(arms.isna().sum()), 'row')} with no {by}.")
    cluster = next((each for each in table.grain.entities[::-1] if by in each.constant), None)
    if cluster:
        work = work.remark(f"Whole {cluster.plural} were in one arm, and the intervals allow for that.")
    return work, _enrolment(Units(table, person, cluster), arms, work.table, whose, caution)


def _enrolment(found: Units, arms: pd.Series, rows: Table, whose: pd.Series | None, caution: str) -> Enrolment:
    enrolment = Enrolment(found, arms.dropna().cat.remove_unused_categories(), rows, whose, caution)
    if len(enrolment.arms.cat.categories) < 2:
        raise UserError(f"A test needs two arms or more, and these rows have fewer in {arms.name}. Try other rows.")
    return enrolment


def _person(table: Table, by: str) -> Entity | None:
    """Also a key that repeats seldom or never: a handful of users in both arms is worth knowing of."""
    for name in table.names(Kind.IDENTIFIER):
        key = key_name(name)
        if name != by and key.known and key.noun in PEOPLE:
            repeating = entities_of(table.frame, table.names(), [name], most_distinct=1)
            found = repeating[0] if repeating else Entity(key=name, count=len(table), noun=key.noun, person=True)
            return max(filter(None, [found, table.grain.person]), key=lambda each: each.count)
    person = table.grain.person
    return person if person and person.key != by else None


def measured(work: Work, enrolment: Enrolment, node: Node, each: Each | None) -> tuple[Work, Outcome]:
    """Each person's outcome: whether it ever happened, or the total or the average of their rows."""
    outcome = outcome_of(node, Units(enrolment.rows))
    values, name, person = outcome.values, name_of(node), enrolment.units.row
    money = bool(outcome.unit) and outcome.unit[-1] in CURRENCIES
    adds_up = not outcome.share and (each == "total" if each else money or bool(ADDED_UP & set(words_of(name))))
    if adds_up and values.isna().mean() > BLANK_FOR_NOTHING and not (values == 0).any():
        work = work.remark(f"Counted a blank {name} as 0, since it is often blank and never 0.")
        values = values.fillna(0)
    measure = f"{name} per {person.noun}" if adds_up and person else outcome.measure
    if enrolment.whose is not None and person:
        own = values.groupby(enrolment.whose)
        if own.nunique().max() == 1 and not adds_up:
            values = own.first()
        elif outcome.share and each != "average":
            values = own.max()
            measure = measure if isinstance(node, Name) else _ever(node, person)
            work = work.remark(f"Counted a {person.noun} as a yes if any of their rows is.")
        elif adds_up and (each or not _is_restated(values, enrolment.whose)):
            values = own.sum(min_count=1)
            work = work.remark(f"Added up each {person.noun}'s {name}.")
        else:
            values = own.mean()
            outcome = replace(outcome, share=False) if outcome.share else outcome
            work = work.remark(f"Took the average of each {person.noun}'s rows.")
    values = values.reindex(enrolment.arms.index)
    if values.hasnans:
        work = work.remark(f"Left out {enrolment.units.counted(int(values.isna().sum()))} with no {name}.")
    return work, replace(outcome, values=values.dropna(), measure=measure, units=enrolment.units)


def _ever(condition: Node, person: Entity) -> str:
    """Such as "purchase rate", for the share of users with any row whose event is a purchase."""
    match condition:
        case Call("=", (Name(column), Constant(str(value)))) if EVENTS & set(words_of(column)):
            return f"{value} rate"
    return f"share of {person.plural} for whom {words(condition)} at least once"


def _is_restated(values: pd.Series, whose: pd.Series) -> bool:
    """Whether each of a person's rows repeats their total, which must not be added up again."""
    own = values.groupby(whose)
    repeated = (own.count() > 1) & (own.max() != 0)
    return bool(np.any(repeated) and own.nunique().max() == 1)
