"""What a filled sketch says in a roundabout way, or cannot mean."""

from dataclasses import replace

from engine.daw.syntax import Constant, Name, Step, conjuncts
from engine.tables.schema import Kind
from nlu.translator.building.attempt import Attempt, Misfit
from nlu.translator.building.columns import timeline
from nlu.translator.building.comparisons import call, equality
from nlu.translator.building.defaults import FINAL, outcomes_by_name
from nlu.translator.building.steps import has

FUTURE = {"next", "current", "remaining"}


def tidied(attempt: Attempt, steps: list[Step]) -> list[Step]:
    return _as_figure(_still_to_come(attempt, _with_series(attempt, steps)))


def _with_series(attempt: Attempt, steps: list[Step]) -> list[Step]:
    """Where each date has one row, a forecast that names nothing is of the last answer's column, not of the rows."""
    bare = next((each for each in steps if each.name == "forecast" and not each.arguments), None)
    schema, dates = attempt.scene.schema, attempt.linker.targets.dates
    if not (bare and dates and dates[0].distinct == schema.rows and timeline(dates[0]) == Name(dates[0].name)):
        return steps
    before = attempt.earlier[-1].columns if attempt.earlier else []
    numbers = [name for name in before if name in schema.names(Kind.NUMBER)][:1] or schema.names(Kind.NUMBER)
    return [replace(each, arguments=(Name(attempt.guess(numbers)),)) if each is bare else each for each in steps]


def _still_to_come(attempt: Attempt, steps: list[Step]) -> list[Step]:
    """Those who have left already cannot leave next."""
    named = {each.name: each for each in steps}
    if not ("rankRows" in named and "label" in named and FUTURE & set(attempt.linker.words)) or has(steps, "subject"):
        return steps
    facts = attempt.scene.schema[named["label"].columns[0]]
    others = [value for value in facts.values if value != facts.yes]
    if facts.yes is None or len(others) != 1 or facts.name not in outcomes_by_name(attempt, *FINAL):
        return steps
    return [*steps, Step("among", (call("=", Name(facts.name), others[0]),))]


def _as_figure(steps: list[Step]) -> list[Step]:
    named = {each.name: each for each in steps}
    if "filter" in named and "groupBy" in named and has(steps, "combine"):
        limits = filter(None, map(equality, conjuncts(named["filter"].arguments[0])))
        pinned = [subject for subject, values in limits if len(values) == 1]
        if set(named["groupBy"].arguments) <= set(pinned):
            # One group cannot be set against another that was filtered away.
            raise Misfit
    order, shown = named.get("sortBy"), named.get("showRows")
    if not (order and shown and shown.arguments == order.arguments):
        return steps
    if dict(shown.options).get("limit") == Constant(1):
        # One cell of the sorted column is a figure.
        end = Step("max" if dict(order.options).get("descending") else "min", order.arguments)
        return [end if each is shown else each for each in steps if each is not order]
    # A list of the sorted column alone would not say whose the values are.
    return [replace(each, arguments=()) if each is shown else each for each in steps]
