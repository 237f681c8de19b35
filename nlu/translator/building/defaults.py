"""What a sentence needs and the question left unsaid."""

import math
from collections.abc import Callable, Sequence

import pandas as pd

from engine.analyses.models.prediction.automatic import HARDER_SECONDS
from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.daw.expressions import words
from engine.daw.syntax import Constant, Name, Node, Step, columns_in
from nlu.translator.building.attempt import Attempt, Misfit
from nlu.translator.building.columns import days_covered, is_column, timeline
from nlu.translator.building.comparisons import call, column_called, time_column
from nlu.translator.building.definitions import last_subject
from nlu.translator.building.mentions import Clause
from nlu.translator.building.steps import latest
from nlu.translator.linking import dates
from nlu.translator.linking.amounts import in_unit_of, unit_of
from nlu.translator.linking.targets import is_year
from nlu.translator.words import spelt, stem

ADDED_UP = {"sales", "revenue", "profit", "quantity", "qty", "units", "amount", "spend", "takings", "turnover"}
ADDED_UP |= {"clicks", "impressions", "views", "visits", "orders", "goals", "gross", "expenses", "cases", "sold"}
AVERAGED = {"per", "rate", "ratio", "average", "avg", "mean", "price", "pct", "percent", "margin", "index", "monthly"}
"""Words in a column's name that say whether "sales by region" means the total or the average."""
FINAL = ("churn", "died", "default", "failed", "fraud")


def usual(attempt: Attempt, quantity: Node) -> Step:
    """The figure that people mean when they name only a column."""
    if isinstance(quantity, Name) and (facts := attempt.scene.schema[quantity.name]).kind is Kind.YES_NO:
        return Step("share", (call("=", quantity, facts.yes),))
    said = {stem(word) for name in columns_in(quantity) for word in spelt(name)}
    total = said & set(map(stem, ADDED_UP)) and not said & set(map(stem, AVERAGED))
    return Step("sum" if total else "mean", (quantity,))


def default(attempt: Attempt, slot: str, read: Callable[[str], list[Node]]) -> Node:
    """The argument for a slot that must be filled and that no mention fills."""
    scene = attempt.scene
    match slot:
        case "target":
            known = scene.label or _mentioned_outcome(attempt) or _last_label(attempt)
            return Name(known or attempt.guess(_likely_targets(attempt)))
        case "date":
            facts = time_column(attempt)
            return Name(facts.name) if facts.distinct == scene.schema.rows else timeline(facts)
        case "series" if (facts := time_column(attempt)).distinct == scene.schema.rows:
            return Name(facts.name)
        case "day":
            return Name(time_column(attempt).name)
        case "that":
            return last_subject(attempt)
        case "message":
            return Constant(attempt.question)
        case "seconds":
            return Constant(HARDER_SECONDS)
        case "time" | "status":
            return _survival_column(attempt, slot)
        case "text":
            return Constant(" ".join(map(words, read("x") + read("when"))))
        case "file":
            others = [name for name, schema in scene.files.items() if schema != scene.schema]
            if not others:
                raise UserError("There is only one file in this thread. Attach the other, then ask again.")
            return Constant(attempt.guess(others[::-1]))
    raise Misfit


def _mentioned_outcome(attempt: Attempt) -> str | None:
    """A column that the question names outright and gives no other part."""
    linker = attempt.linker
    spare = [place for place in range(len(linker.words)) if place not in attempt.used]
    pairs = [[place, place + 1] for place in spare if place + 1 in spare]
    for places in [*([place] for place in spare), *pairs]:
        links = linker.matches(places, is_column)
        if links and links[0].score > (0.9 if len(places) == 1 else 0.85):
            facts = links[0].target.facts
            if facts.kind in (Kind.NUMBER, Kind.CATEGORY, Kind.YES_NO) and facts.name not in attempt.linked:
                return facts.name
    return None


def _last_label(attempt: Attempt) -> str | None:
    steps = attempt.last.steps if attempt.last else ()
    return next((each.columns[0] for each in steps if each.name == "label"), None)


def outcomes_by_name(attempt: Attempt, *words: str) -> list[str]:
    found = (
        target.facts.name
        for word in words
        for target in column_called(attempt, word, lambda target: isinstance(target.node, Name))
        if len(target.words) == 1 or target.facts.kind is Kind.YES_NO
    )
    return list(dict.fromkeys(found))


def _likely_targets(attempt: Attempt) -> list[str]:
    schema = attempt.scene.schema
    named = outcomes_by_name(attempt, "outcome", "converted", *FINAL)
    if len(named) == 1 and schema[named[0]].kind is Kind.YES_NO and schema[named[0]].distinct == 2:
        # The plan names it, and waits for a yes.
        return named
    attempt.doubtful = True
    usable = schema.names(Kind.YES_NO)[::-1] + schema.names(Kind.NUMBER, Kind.CATEGORY)[::-1]
    found = [name for name in dict.fromkeys(named + usable) if name in usable and not is_year(schema[name])]
    if not (found := [name for name in found if schema[name].distinct != 1]):
        attempt.scene.required_label()
    return found


def _survival_column(attempt: Attempt, slot: str) -> Node:
    if earlier := latest(attempt.before, "survival"):
        return earlier.arguments[slot == "status"]
    if slot == "time":
        found = [
            target.facts.name
            for word in ("time", "tenure", "survival", "days", "weeks", "months", "years", "hours")
            for target in column_called(
                attempt, word, lambda each: each.facts.kind is Kind.NUMBER and not is_year(each.facts)
            )
            if not {"age", "times", "daily", "rate"} & set(target.words) and not _is_rate(target.facts.name)
        ]
        found = found[:1] if found and spelt(found[0]) == ("time",) else found
    else:
        found = [
            target.facts.name
            for word in ("status", "died", "churn", "failed")
            for target in column_called(attempt, word, lambda each: each.facts.distinct in (2, 3))
            if target.words[0] != "marital"
        ] or attempt.scene.schema.names(Kind.YES_NO)
    if not found:
        raise UserError(
            "For survival I need a column of durations and one that says whether the event happened. "
            'Name them, as in "survival using months and churned".'
        )
    return Name(attempt.guess(list(dict.fromkeys(found))))


def moment(attempt: Attempt, clauses: Sequence[Clause], time: Node) -> list[Node]:
    """The time at which survival is asked for, if it can be put into the unit of the durations."""
    length = dates.stretch([word for clause in clauses for each in clause for word in each.words])
    if not (length and isinstance(time, Name) and unit_of(facts := attempt.scene.schema[time.name])):
        return []
    return [Constant(in_unit_of(facts, *length))]


def horizon(attempt: Attempt, ahead: Sequence[Clause], every: Sequence[Clause]) -> dict[str, list[Node]]:
    """A forecast's `periods` and `every`: "next year" is twelve months where the table is finer than years."""
    asked = [name for clause in every for word in clause[0].words for name in dates.GRAINS if word[:2] == name[:2]]
    if not ahead:
        return {"every": [Constant(name) for name in asked[:1]]}
    facts, said = time_column(attempt), [word for clause in ahead for each in clause for word in each.words]
    if facts.kind is not Kind.DATE:
        raise UserError(f"A forecast needs a column of dates, and {facts.name} holds numbers. Tell me it is a date.")
    spacing = days_covered(facts) / max((facts.distinct or 2) - 1, 1)
    if length := dates.stretch(said):
        days, unit = length[0] * dates.DAYS[length[1]], length[1]
    elif until := dates.span(said, None):
        days, unit = (pd.Period(until[1]).end_time - pd.Timestamp(facts.high)).days, "month"
        if days <= 0:
            raise UserError(
                f"The table runs to {str(facts.high)[:10]}, past {until[1]}. Name a later time to forecast."
            )
    else:
        raise Misfit
    finest = next((name for name in dates.GRAINS if dates.DAYS[name] > 0.6 * spacing), "year")
    wanted = "month" if dates.DAYS[unit] > dates.DAYS["month"] else unit
    grain = asked[0] if asked else max(finest, wanted, key=dates.DAYS.__getitem__)
    if not length:
        # The table's last period is not one of those ahead.
        days -= (pd.Period(facts.high, grain[0].upper()).end_time - pd.Timestamp(facts.high)).days
    return {"periods": [Constant(max(1, math.floor(days / dates.DAYS[grain] + 0.1)))], "every": [Constant(grain)]}


def _is_rate(name: str) -> bool:
    """As VisitsPerMonth and steps_day, which end in a unit of time and are no durations."""
    *rest, last = spelt(name) or ("",)
    return "per" in rest or (bool(rest) and last in ("hour", "day", "week", "month"))
