"""A table as a log: who did what, and when."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.business.timeline import Timeline, date_columns, dated
from engine.core.chart import NO_GROUP
from engine.core.errors import UserError, unknown
from engine.core.grain import MADE_OF_LINES, Entity
from engine.core.names import words_of
from engine.core.schema import Kind, Schema
from engine.core.spelling import spelt
from engine.core.wording import counted
from engine.daw.compiler import evaluate
from engine.daw.expressions import types_of, words
from engine.daw.functions import Type
from engine.daw.syntax import Call, Constant, Name, Node
from engine.daw.work import Selection, Work
from engine.query.wording.phrases import noun_of

EVENTS = 'An event is a value of the table, such as "purchase", or a condition.'
EVENT_WORDS = {"event", "action", "activity", "step", "stage", "type", "page", "status"}
PEOPLE = {"user", "customer", "client", "member", "visitor", "patient", "student", "player", "account", "subscriber"}
SECONDS_A_DAY = 86_400
MOST_GROUPS = 50


def user_of(schema: Schema, given: str | None) -> Entity | None:
    """Who the rows belong to: the people if there are any, or else the accounts, devices or sessions."""
    known = schema.grain.entities + schema.grain.possible
    if given is not None:
        return next((each for each in known if each.key == given), _entity(given))
    owners = [each for each in schema.grain.entities if each.noun not in MADE_OF_LINES]
    named = [name for name in schema.names(Kind.IDENTIFIER, Kind.CATEGORY) if PEOPLE & set(words_of(name)[:1])]
    keys = [name for name in named if words_of(name)[1:] in ([], ["id"], ["name"])]
    return schema.grain.person or next(map(_entity, keys), None) or next(iter(owners), None)


def _entity(key: str) -> Entity:
    return Entity(key=key, count=0, noun=noun_of(key) or f"{key} value")


def required_user(schema: Schema, given: str | None) -> Entity:
    if (user := user_of(schema, given)) is None:
        raise UserError("This needs a column that says whose each row is, such as a user or a customer. Name it.")
    return user


def condition_of(event: Node, schema: Schema) -> Node:
    """An event as a condition, or as the column of the dates on which it happened."""
    if isinstance(event, Constant) and isinstance(event.value, str):
        held = {name: {str(value).casefold(): value for value in schema[name].values} for name in event_columns(schema)}
        for name, values in held.items():
            if event.value.casefold() in values:
                return Call("=", (Name(name), Constant(values[event.value.casefold()])))
        raise unknown("an event", event.value, [str(value) for values in held.values() for value in values.values()])
    if not {Type.TRUTH, Type.DATE} & set(types_of(event, schema)):
        raise UserError(f"{words(event)} is not an event. {EVENTS}")
    return event


def event_columns(schema: Schema) -> list[str]:
    """The columns of words, those that are named like events first."""
    names = [name for name in schema.names(Kind.CATEGORY, Kind.YES_NO) if not schema[name].numeric]
    return sorted(names, key=lambda name: not EVENT_WORDS & set(words_of(name)))


def event_name(event: Node) -> str:
    match event:
        case Call("=", (Name(column), Constant(value))) if EVENT_WORDS & set(words_of(column)):
            return str(value)
    return words(event)


@dataclass(frozen=True, eq=False)
class Log:
    work: Work
    schema: Schema
    """Of the table before any filter, which knows every event and which keys repeat."""
    user: Entity
    users: np.ndarray
    """Each row's user as a code from 0, or -1."""
    timeline: Timeline | None

    @property
    def size(self) -> int:
        return int(self.users.max(initial=-1)) + 1

    def require_repeats(self, advice: str) -> None:
        facts = self.schema[self.user.key]
        if facts.distinct == self.schema.rows - facts.missing:
            raise UserError(
                f"The table has one row for each {self.user.noun}, so it can't show who came back. {advice}"
            )

    def events(self, event: Node | None) -> pd.DataFrame:
        """The user, time (in seconds) and row of each occurrence, in order of time. With no event, of every row."""
        table = self.work.table
        condition = None if event is None else condition_of(event, self.schema)
        dates = self.timeline.dates if self.timeline else None
        happened = self.users >= 0
        if condition is not None and Type.TRUTH in types_of(condition, self.schema):
            happened &= evaluate(condition, table, Type.TRUTH).fillna(False).to_numpy(bool)
        elif condition is not None:
            dates = evaluate(condition, table)
        times = np.zeros(len(table))
        if dates is not None:
            times = ((dates - pd.Timestamp(0)) / pd.Timedelta(seconds=1)).to_numpy(float)
        rows = np.flatnonzero(happened & ~np.isnan(times))
        found = pd.DataFrame({"user": self.users[rows], "time": times[rows], "row": rows})
        return found.sort_values("time", kind="stable", ignore_index=True)

    def occasions(self, event: Node | None) -> tuple[pd.DataFrame, str]:
        """The events with the lines of one order as one, and what one is called."""
        events = self.events(event)
        for order in self.schema.grain.entities:
            if order.noun in MADE_OF_LINES and order.key != self.user.key and order.key in self.work.table.kinds:
                keys = pd.factorize(self.work.table.frame[order.key])[0][events["row"]]
                again = events.assign(key=keys).duplicated(["user", "key"]) & (keys >= 0)
                return events[~again], order.noun
        if event is not None:
            return events, event_name(event)
        orders = (set(words_of(name)[:1]) & MADE_OF_LINES for name in self.schema.names(Kind.IDENTIFIER))
        return events, next((found.pop() for found in orders if found), "row")

    def groups(self, by: str | None, rows: pd.Series) -> pd.Series:
        """The group of each of these rows, on their index."""
        if by is None:
            return pd.Series("All", rows.index)
        labels = spelt(self.work.table.frame[by].iloc[rows]).fillna(NO_GROUP).set_axis(rows.index)
        if labels.nunique() > MOST_GROUPS:
            raise UserError(f"{by} has {labels.nunique():,} values, and I can compare {MOST_GROUPS}. Use another.")
        return labels

    @property
    def end(self) -> float:
        """The time at which the log stops."""
        assert self.timeline is not None
        return (self.timeline.covered.stop - pd.Timestamp(0)).total_seconds()


def log_of(work: Work, user: str | None, date: str | None, *, timed: bool = True) -> Log:
    """Without a user, each row is one. Its `work` holds the choices of user and date."""
    selection = work.find(Selection)
    same_columns = selection is not None and set(selection.whole.kinds) == set(work.table.kinds)
    schema = selection.whole.schema if selection and same_columns else work.table.schema
    who, timeline = user_of(schema, user), None
    if timed and (date or date_columns(schema)):
        work, timeline = dated(work, date)
    if who is None:
        return Log(work, schema, Entity(key="", count=0, noun="row"), np.arange(len(work.table)), timeline)
    users = pd.factorize(work.table.frame[who.key])[0]
    unusable = (users < 0) | (timeline.dates.isna().to_numpy() if timeline else False)
    if unusable.any():
        lacking = f"{who.key} or no {timeline.column}" if timeline else who.key
        work = work.remark(f"Left out {counted(int(unusable.sum()), 'row')} with no {lacking}.")
    return Log(work.decide(user=Name(who.key)), schema, who, users, timeline)


def next_after(earlier: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """Each user's first event at or after their one in `earlier`."""
    since = earlier.set_index("user").reindex(events["user"])
    later = events["time"].to_numpy() >= since["time"].to_numpy()
    return events[later].drop_duplicates("user")
