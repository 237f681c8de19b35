"""Each row's time and whether it ended in the event, asking which code is the event where that is not evident."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.analyses.statistics.telling import event_noun
from engine.analyses.statistics.units import Cluster, Units, units_for
from engine.analyses.statistics.variables import complete, groups_of, numbers_of, require_rows, scale_of
from engine.core import grain
from engine.core.answer import Pause, Question
from engine.core.errors import UserError
from engine.core.schema import ColumnFacts, Kind, Value
from engine.core.table import Table
from engine.core.wording import counted, label, listing
from engine.daw.syntax import Constant, Name, Node, columns_in
from engine.daw.work import ChartPlan, Scene, Work

MOST_CODES = 8
FEWEST_ROWS = 3
FEWEST_ENDS = 5
EVENTS = {"dead", "died", "death", "deceased", "failed", "failure", "event", "churned", "cancelled", "canceled", "left"}
EVENTS |= {"relapse", "relapsed", "recurred", "recurrence", "defaulted", "quit", "broke", "broken"}
NOT_YET = {"alive", "living", "censored", "active", "ongoing", "current", "stayed", "survived"}
EVENT_NAMES = re.compile(
    r"status|event|dead|death|died|fail|churn|attrit|cancel|left|quit|relaps|recur|arrest|default", re.I
)
NOT_YET_NAMES = re.compile(r"cens|alive|living|active|surviv|retain|stay|still|free|(\b|_)no[tn]?(\b|_)", re.I)


@dataclass(frozen=True, eq=False)
class FollowUp:
    times: pd.Series
    events: pd.Series
    others: list[pd.Series]
    event: str
    """In words, such as "death", or just "the event"."""
    code: str
    """Such as "status = 2"."""
    lost: str
    units: Units

    @property
    def clusters(self) -> np.ndarray | None:
        return self.units.clusters(self.times.index)

    @property
    def free(self) -> str:
        """How to say that the event has not happened yet."""
        return "still alive" if self.event == "death" else f"still without {self.event}"

    @property
    def size(self) -> str:
        return f"{self.units.size(self.times.index)}, {counted(int(self.events.sum()), 'event')}"


def check_follow_up(scene: Scene, time: Node, status: str, others: list[Node], chart: str) -> Scene:
    facts = scene.schema[status]
    if facts.kind not in (Kind.NUMBER, Kind.CATEGORY, Kind.YES_NO) or (facts.distinct or 0) > MOST_CODES:
        raise UserError(
            f"{status} can't say whether the event happened. Name a column with a few codes, such as 0 and 1."
        )
    if time == Name(status) or time in others or Name(status) in others:
        raise UserError("The time, the status and the columns to compare must all be different columns.")
    for node in others:
        scale_of(node, scene.schema)
    plan = ChartPlan(kind=chart, columns=tuple(columns_in(time, Name(status), *others)))
    return replace(scene, label=next(iter(columns_in(time)), status)).put(plan)


def follow_up_units(work: Work, time: Node, status: str, others: Sequence[str], cluster: Cluster) -> tuple[Work, Units]:
    """A follow-up that is repeated on each of a patient's visits counts once: or else survivors would count most."""
    outcome = [*columns_in(time), status]
    ended = _with_ends(work.table, time, status) if cluster is None else work.table
    if ended is not work.table:
        work = work.remark(f"Took {listing(outcome)} from each one's latest row, as the earlier ones are only visits.")
    told, found = units_for(work.having(ended), [*outcome, *others], cluster, deciding=outcome)
    return told.having(work.table), found


def _with_ends(table: Table, time: Node, status: str) -> Table:
    """Where the status changes only in a patient's latest row, the table with that row's time and status in all."""
    if not table.grain.entities:
        return table
    times = numbers_of(time, table).sort_values(kind="stable", na_position="first")
    frame = table.frame.loc[times.index]
    who = grain.units(frame[table.grain.entities[0].key])
    earlier = who.duplicated(keep="last")
    waiting = frame[status][earlier].dropna().unique()
    if len(waiting) != 1 or (frame[status][~earlier & who.duplicated()].dropna() != waiting[0]).sum() < FEWEST_ENDS:
        return table
    ends = {name: frame[name].groupby(who).transform("last") for name in (*columns_in(time), status)}
    return replace(table, frame=frame.assign(**ends), known_grain=table.grain)


def follow_up(
    work: Work, units: Units, time: Node, status: str, event: Value | None, others: list[pd.Series]
) -> tuple[Work, FollowUp]:
    times, codes = numbers_of(time, units.table), groups_of(Name(status), units.table)
    if negative := int((times < 0).sum()):
        work = work.remark(f"Counted {counted(negative, 'negative value')} of {times.name} as missing.")
    (times, codes, *others), lost = complete(times.where(times >= 0), codes, *others)
    require_rows(len(times), FEWEST_ROWS, "follow over time")
    units.require_enough(times.index)
    facts = work.table.schema[status]
    event = _evident(facts) if event is None else facts.yes if event is True and facts.yes else event
    if event is None:
        counts = units.table.frame[status].value_counts()
        choices = {f"{label(v)} ({units.counted(counts[v])})": str(Constant(_plain(v))) for v in facts.values}
        text = f"Which value of {status} means that the event, such as a death or a cancellation, has happened?"
        raise Pause(Question(text=text, argument="event", choices=choices))
    spelt = next((code for code in codes.cat.categories if code.casefold() == label(event).casefold()), None)
    if spelt is None:
        raise UserError(
            f"None of the rows I can use has {status} = {label(event)}, so there are no events to time. "
            f"They have {listing(codes.cat.categories)}."
        )
    if waiting := listing((code for code in codes.cat.categories if code != spelt), "or"):
        work = work.remark(f"Took {status} = {spelt} as the event, and {status} = {waiting} as none yet.")
    rows = FollowUp(times, codes == spelt, others, _in_words(facts, spelt), f"{status} = {spelt}", lost, units)
    return work.decide(event=_plain(event)).put(rows), rows


def _in_words(status: ColumnFacts, value: str) -> str:
    is_yes = status.kind is Kind.YES_NO and not status.codes and value == label(status.yes)
    word = status.name if is_yes else value
    if event_noun(word) != word or (_has_ended(word) and not word.endswith("ed")):
        return event_noun(word)
    return "the event"


def _plain(value: Value) -> Value:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _evident(facts: ColumnFacts) -> Value | None:
    """Codes such as 1 and 2 are used both ways round, and so is yes in a column named "censored"."""
    if facts.kind is Kind.YES_NO and not facts.codes:
        return facts.yes if EVENT_NAMES.search(facts.name) and not NOT_YET_NAMES.search(facts.name) else None
    ended = [value for value in facts.values if _has_ended(str(value))]
    unclear = [value for value in facts.values if _has_ended(str(value)) is None]
    if len(facts.values) == 2:
        ended = ended or unclear
    elif unclear:
        return None
    return ended[0] if len(ended) == 1 else None


def _has_ended(value: str) -> bool | None:
    """None where the word does not tell."""
    word = value.casefold()
    if word.startswith("not "):
        opposite = _has_ended(word.removeprefix("not "))
        return None if opposite is None else not opposite
    word = word.removeprefix("still ")
    return True if word in EVENTS else False if word in NOT_YET else None
