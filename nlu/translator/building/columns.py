"""Builds what a sentence measures and what it groups by."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import pandas as pd

from engine.core.schema import ColumnFacts, Kind
from engine.daw.syntax import Call, Constant, Name, Node, node
from nlu.translator.building.attempt import Attempt, Misfit
from nlu.translator.building.comparisons import among, call, equality, is_operand, joined, time_column
from nlu.translator.building.conditions import clause_condition, is_quantity
from nlu.translator.building.mentions import Clause
from nlu.translator.linking.amounts import amount
from nlu.translator.linking.dates import DAYS
from nlu.translator.linking.targets import Target, is_year
from nlu.translator.words import spelt, stem

ARITHMETIC = {"plus": "+", "minus": "-", "times": "*", "over": "/"}
MOST_GROUPS = 30
"""A column of numbers with more distinct values than this is grouped in bands."""
MOST_POINTS = 600
IN_TIME = {"most", "recent", "latest", "newest", "earliest"}
TIME_ITSELF = {"time", "period", "years"}
TIED = 0.08
ADDITIVE = ("charge", "cost", "fee", "spend", "expense", "sales", "revenue", "minutes")
NO_PART = ("total", "net", "gross", "per", "unit", "average", "monthly", "annual", "last", "previous", "planned")
"""A column whose name alone has one of these is another view of the same amount, not a part of it."""


def is_column(target: Target) -> bool:
    return target.value is None


def expression(attempt: Attempt, clause: Clause, fits: Callable[[Target], bool]) -> Node:
    """A column, or a formula. A value stands for its column, as "who survived" does for the status."""
    first, *rest = clause
    if first.relation in ("bins", "bands"):
        return key(attempt, clause)
    if not rest and set(first.words) <= IN_TIME and not attempt.linker.matches(first.places, is_column):
        return Name(time_column(attempt).name)
    if not any(each.relation in (*ARITHMETIC, "until") for each in rest):
        if len(parts := _parts(attempt, clause, fits)) > 1 and attempt.guess([True, False]):
            return joined("+", parts)
        whole = [each for each in clause if not attempt.find([each], lambda target: target.facts.kind is Kind.DATE)]
        built = attempt.link(whole or clause[:1], fits).target.node
        built = _of_date(attempt, built, clause)
        return call("log", built) if first.relation == "log" else built
    dated = rest[0].relation == "until"
    operand = (lambda target: is_column(target) and isinstance(target.node, Name)) if dated else is_quantity
    built = attempt.link([first], operand).target.node
    for each in rest:
        number = amount(each.words)
        other = attempt.link([each], operand).target.node if number is None else Constant(number)
        if (each.relation not in ARITHMETIC and not dated) or (other == built and each.relation != "times"):
            raise Misfit
        built = call("-", other, built) if dated else call(ARITHMETIC[each.relation], built, other)
    return built


def _parts(attempt: Attempt, clause: Clause, fits: Callable[[Target], bool]) -> list[Node]:
    """The columns that a word may mean the sum of, as "cost" may of fuel_cost, toll_cost and repair_cost."""
    links = attempt.find(clause, fits) if fits is is_quantity else []
    tied = [each.target for each in links if each.score > links[0].score - TIED]
    names = [set(map(stem, spelt(each.facts.name))) for each in tied]
    if len(tied) < 2 or not set.intersection(*names) & set(map(stem, ADDITIVE)):
        return []
    if (set.union(*names) - set.intersection(*names)) & set(map(stem, NO_PART)):
        return []
    parts: list[Node] = [*map(Name, attempt.scene.schema.names(Kind.NUMBER))]
    return [part for part in parts if any(each.node == part for each in tied)]


def _of_date(attempt: Attempt, built: Node, clause: Clause) -> Node:
    """A part of a date, of the date column that the clause goes on to name."""
    if isinstance(built, Call) and len(clause) > 1:
        return call(built.function, attempt.link(clause[1:], lambda target: isinstance(target.node, Name)).target.node)
    return built


def key(attempt: Attempt, clause: Clause) -> Node:
    numbers = [number for each in clause if (number := amount(each.words)) is not None]
    names = [each for each in clause if not is_operand(each)] or clause
    relations = {each.relation for each in clause}
    if (TIME_ITSELF & set(names[0].words) and names[0].words[0] in ("over", "through", "across")) or "by" in names[
        0
    ].words:
        words = names[0].words
        grain = next((word.removesuffix("s") for word in words if word.removesuffix("s") in DAYS), None)
        return timeline(time_column(attempt), grain)
    first = attempt.find(names[:1], is_column)
    part = bool(first) and isinstance(first[0].target.node, Call)
    target = attempt.link(names[:1] if part else names, lambda target: True).target
    built, facts = _of_date(attempt, target.node, names), target.facts
    if facts.kind is Kind.DATE:
        return timeline(facts) if isinstance(built, Name) else built
    if numbers and facts.kind is Kind.NUMBER:
        if len(numbers) > 1:
            return call("bins", built, numbers)
        if not {"bands", "bins"} & relations:
            raise Misfit
        return call("bands" if "bands" in relations else "bins", built, numbers[0])
    return banded(attempt, built, 8 if {"bins", "bands"} & relations else MOST_GROUPS)


def banded(attempt: Attempt, key: Node, most: int = MOST_GROUPS) -> Node:
    """The key, in bands if it is a column of numbers with too many values to be groups."""
    if not isinstance(key, Name) or (facts := attempt.scene.schema[key.name]).kind is not Kind.NUMBER:
        return key
    return call("bins", key, 5) if (facts.distinct or 0) > most and not is_year(facts) else key


def days_covered(facts: ColumnFacts) -> float:
    return (pd.Timestamp(facts.high) - pd.Timestamp(facts.low)) / pd.Timedelta(days=1) if facts.low else 0


def timeline(facts: ColumnFacts, grain: str | None = None) -> Node:
    """The key to follow something over time by: the dates themselves if they are few or far apart."""
    dates, column = facts.distinct or 1, Name(facts.name)
    if facts.kind is not Kind.DATE:
        return column
    if grain is None:
        days = days_covered(facts)
        if dates <= MOST_GROUPS or (dates <= MOST_POINTS and days / dates > 6):
            return column
        grain = "day" if days < 120 else "month" if days < 15 * DAYS["year"] else "year"
    return call(grain, column)


@dataclass
class Groups:
    """Groups that the question names one by one, such as "men vs women"."""

    keys: list[Node] = field(default_factory=list)
    labels: list[Node] = field(default_factory=list)
    """The one that others are measured from comes last."""
    only: Node | None = None
    """The condition that leaves out the groups not named."""


def _end_of_time(attempt: Attempt, clause: Clause) -> Node | None:
    """The table's first or last date, as in "from the first month to the last"."""
    said = set(clause[0].words)
    first = bool(said & {"first", "start", "beginning"}) and not any(map(str.isdigit, said))
    if not (first and clause[0].relation == "base") and not said <= {"last", "latest", "end", "one"}:
        return None
    return _at_end(attempt, first=first)


def _at_end(attempt: Attempt, *, first: bool) -> Node:
    facts = time_column(attempt)
    end = facts.low if first else facts.high
    length = 4 if "year" in attempt.linker.words else 7 if "month" in attempt.linker.words else 10
    return call("=", Name(facts.name), end[:length] if isinstance(end, str) else int(end or 0))


def groups(attempt: Attempt, clauses: Sequence[Clause]) -> Groups:
    if not clauses:
        return Groups()
    built: list[Node] = []
    for clause in sorted(clauses, key=lambda clause: clause[0].relation == "base"):
        earlier = built[-1].operands[0] if built and isinstance(built[-1], Call) else None
        built.append(_end_of_time(attempt, clause) or clause_condition(attempt, clause, earlier))
    onwards = attempt.linker.words[clauses[0][-1].places[-1] + 1 :]
    if built == [_end_of_time(attempt, clauses[0])] and {"last", "latest", "end"} & set(onwards):
        built.insert(0, _at_end(attempt, first=False))
    named = [found for each in built if (found := equality(each))]
    if len(named) < len(built) or len({subject for subject, _ in named}) > 1:
        subjects = {each.operands[0] for each in built if isinstance(each, Call)}
        attempt.doubtful |= len(subjects) > 1
        limits = {
            each.operands[1] for each in built if isinstance(each, Call) and each.function in ("<", "<=", ">", ">=")
        }
        # Those under 40 are set against those over 60, not against all the rest.
        apart = len(subjects) == 1 and len(built) == len(limits) == 2
        return Groups(built[:1], [node(True), node(False)], joined("or", built) if apart else None)
    subject, labels = named[0][0], list(dict.fromkeys(value for _, values in named for value in values))
    facts = attempt.scene.schema[subject.name] if isinstance(subject, Name) else None
    if facts and facts.distinct == 2:
        return Groups([subject], list(dict.fromkeys([*labels, *map(node, facts.values)])))
    if len(labels) == 1:
        return Groups(built[:1], [node(True), node(False)])
    only = None if facts and facts.distinct == len(labels) else among(subject, labels)
    if facts and facts.kind is Kind.DATE:
        written = str(labels[0]).strip('"')
        grain = "quarter" if "Q" in written else {4: "year", 7: "month"}.get(len(written), "day")
        subject = call(grain, subject)
    return Groups([subject], labels, only)
