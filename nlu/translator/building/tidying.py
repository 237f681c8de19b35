"""What a filled sketch says in a roundabout way, or cannot mean."""

import re
from dataclasses import replace
from itertools import permutations

from engine.core.schema import Kind
from engine.daw.syntax import Call, Constant, Name, Node, Sentence, Step, conjuncts
from nlu.translator.building.attempt import Attempt, Misfit
from nlu.translator.building.columns import timeline
from nlu.translator.building.comparisons import call, equality, joined
from nlu.translator.building.defaults import FINAL, outcomes_by_name
from nlu.translator.building.merit import by_merit
from nlu.translator.building.quotients import divided, totalled
from nlu.translator.building.recasting import keys_of
from nlu.translator.building.steps import conditions_of, has, is_a, narrowed, pinned

FUTURE = {"next", "current", "remaining"}
KINDS = {"different", "distinct", "unique", "values", "levels", "categories"}
PREDICTING = re.compile(r"\b(predicting|diagnosing|you predict|predictions about|their \w+ risk)\b")
IN_TRUTH = re.compile(r"\b(actual|real|tru[el]|in fact|did|already|known|who\b)")
GAP = re.compile(r"\bwhy\b.* (higher|lower|better|worse|more|less|fewer)\b")
STAYING = re.compile(r"\b(do|many( \w+)?) we still have\b(?! to\b)|\bstill (with us|here|on the books)\b")


def tidied(attempt: Attempt, steps: list[Step]) -> list[Step]:
    steps = _still_here(attempt, _as_count(attempt, _with_series(attempt, steps)))
    steps = by_merit(attempt, _still_to_come(attempt, _whatever_the_outcome(attempt, steps)))
    steps = _as_description(attempt, [_forwards(attempt, each) for each in steps])
    _require_two_groups(steps)
    _require_some_rows(steps)
    steps = totalled(attempt, divided(attempt, _as_gap(attempt, steps)))
    return _as_figure(attempt, _as_pair([_like_the_table(attempt, each) for each in steps]))


def _like_the_table(attempt: Attempt, step: Step) -> Step:
    """Where there is a table, rows of nothing in particular are rows like its own."""
    bare = step.name == "invent" and dict(step.options).keys() <= {"rows"}
    return replace(step, name="synthesize") if bare and attempt.scene.schema.rows else step


def _whatever_the_outcome(attempt: Attempt, steps: list[Step]) -> list[Step]:
    """In "errors when predicting over-40s for churn", churn is what is predicted, and picks no rows."""
    named, said = {each.name: each for each in steps}, " ".join(attempt.linker.words)
    # "Churners" and "those who churned" do pick rows.
    people = any(attempt.linker.words[at].endswith("ers") for at, (role, _) in attempt.used.items() if role == "where")
    predicting = "cutoff" in named or (PREDICTING.search(said) and not people and not IN_TRUTH.search(said))
    if not ("among" in named and "label" in named and predicting):
        return steps
    facts = attempt.scene.schema[named["label"].columns[0]]
    outcome = (Name(facts.name), [] if facts.yes is None else [Constant(facts.yes)])
    if parts := [part for part in conjuncts(named["among"].arguments[0]) if equality(part) != outcome]:
        return [Step("among", (joined("and", parts),)) if each.name == "among" else each for each in steps]
    return [each for each in steps if each.name != "among" or "cutoff" not in named]


def _forwards(attempt: Attempt, step: Step) -> Step:
    """A change between two times runs from the earlier to the later, unless the question says where from."""
    timely = step.name == "change" and all(re.match(r'"?(19|20)\d\d\b', str(each)) for each in step.arguments)
    if not timely or {"from", "back"} & set(attempt.linker.words):
        return step
    return replace(step, arguments=tuple(sorted(step.arguments, key=str, reverse=True)))


def _as_count(attempt: Attempt, steps: list[Step]) -> list[Step]:
    """A yes/no column is not added up: its yeses are counted."""
    flags = attempt.scene.schema.names(Kind.YES_NO)
    adding = ("sum", "distinct") if KINDS.isdisjoint(attempt.linker.words) else ("sum",)
    totals = [each for each in steps if each.name in adding]
    summed = next((name for name in flags if any(each.arguments == (Name(name),) for each in totals)), None)
    if summed is None or sum(is_a(each, "figure", "groupBy") for each in steps) > 1:
        return steps
    counted = [Step("count") if each in totals else each for each in steps]
    return narrowed(counted, last=[call("=", Name(summed), attempt.scene.schema[summed].yes)])


def _not_gone(attempt: Attempt, name: str) -> Node | None:
    """The condition for those who have not left, if the column says who has."""
    facts = attempt.scene.schema[name]
    others = [value for value in facts.values if value != facts.yes]
    if facts.yes is None or len(others) != 1 or name not in outcomes_by_name(attempt, *FINAL):
        return None
    return call("=", Name(name), others[0])


def _still_here(attempt: Attempt, steps: list[Step]) -> list[Step]:
    """As "how many are still with us", where the rows include those who have left."""
    if not (has(steps, "figure") and STAYING.search(" ".join(attempt.linker.words))):
        return steps
    outcomes = outcomes_by_name(attempt, "churn")
    if len(outcomes) != 1 or any(outcomes[0] in each.columns for each in steps):
        return steps
    return narrowed(steps, last=[staying]) if (staying := _not_gone(attempt, outcomes[0])) else steps


def _with_series(attempt: Attempt, steps: list[Step]) -> list[Step]:
    """Where each date has one row, a forecast that names nothing is of the last answer's column, not of the rows."""
    bare = next((each for each in steps if each.name == "forecast" and not each.arguments), None)
    schema, dates = attempt.scene.schema, attempt.linker.targets.dates
    if not (bare and dates and dates[0].distinct == schema.rows and timeline(dates[0]) == Name(dates[0].name)):
        return steps
    before = next((each.columns for each in attempt.earlier[::-1] if not has(each.steps, "overview")), [])
    numbers = [name for name in before if name in schema.names(Kind.NUMBER)][:1] or schema.names(Kind.NUMBER)
    return [replace(each, arguments=(Name(attempt.guess(numbers)),)) if each is bare else each for each in steps]


def _still_to_come(attempt: Attempt, steps: list[Step]) -> list[Step]:
    """Those who have left already cannot leave next."""
    named = {each.name: each for each in steps}
    if not ("rankRows" in named and "label" in named and FUTURE & set(attempt.linker.words)) or has(steps, "subject"):
        return steps
    staying = _not_gone(attempt, named["label"].columns[0])
    return [*steps, Step("among", (staying,))] if staying else steps


def _as_description(attempt: Attempt, steps: list[Step]) -> list[Step]:
    """Where only a column's name is given, the question is what that column is."""
    bare = re.fullmatch(r"what(?:'s|s| is) (.+?)\W*", attempt.question.strip(), re.I)
    columns = Sentence(tuple(steps)).columns
    if bare and has(steps, "figure") and [bare[1].casefold()] == [name.casefold() for name in columns]:
        return [Step("describe", (Name(columns[0]),))]
    return steps


def _require_two_groups(steps: list[Step]) -> None:
    """One group cannot be set against another that was filtered away."""
    named = {each.name: each for each in steps}
    grouped = "filter" in named and "groupBy" in named
    if grouped and has(steps, "combine") and set(named["groupBy"].arguments) <= set(pinned([named["filter"]])):
        raise Misfit


def _require_some_rows(steps: list[Step]) -> None:
    """Nothing is under 40 and over 60, or in one place and in another."""
    for one, other in permutations([*conditions_of(steps), *keys_of(steps)], 2):
        match one, other:
            case Call("<" | "<=", (x, Constant(int(high) | float(high)))), Call(
                ">" | ">=", (y, Constant(int(low) | float(low)))
            ):
                apart = x == y and high < low
            case _:
                left, right = equality(one), equality(other)
                apart = bool(left and right and left[0] == right[0] and set(left[1]).isdisjoint(right[1]))
        if apart:
            raise Misfit


def _as_gap(attempt: Attempt, steps: list[Step]) -> list[Step]:
    """To ask why the west is higher is to ask of its gap to the rest, as much as of what matters within it."""
    named = {each.name: each for each in steps}
    if not ({"label", "filter", "featureImportance"} <= named.keys() and GAP.search(" ".join(attempt.linker.words))):
        return steps
    gap = [Step("compare", named["label"].arguments).having(by=named["filter"].arguments[0])]
    return attempt.guess([gap, steps])


def _as_pair(steps: list[Step]) -> list[Step]:
    """A correlation that uses only two columns is the correlation of those two."""
    columns = Sentence(tuple(steps)).columns
    if {each.name for each in steps} == {"userFeatureSelection", "pearson"} and len(columns) == 2:
        return [Step("pearson", tuple(map(Name, columns)))]
    return steps


def _as_figure(attempt: Attempt, steps: list[Step]) -> list[Step]:
    named = {each.name: each for each in steps}
    order, shown = named.get("sortBy"), named.get("showRows")
    # "Age of the youngest" names the column once, for the order and for what is shown.
    leads = attempt.used.get(0, ("",))[0] == "x" and attempt.linker.words[1:2] == ["of"]
    if not (order and shown and (shown.arguments == order.arguments or (leads and not shown.arguments))):
        return steps
    if dict(shown.options).get("limit") == Constant(1):
        # One cell of the sorted column is a figure.
        end = Step("max" if dict(order.options).get("descending") else "min", order.arguments)
        return [end if each is shown else each for each in steps if each is not order]
    # A list of the sorted column alone would not say whose the values are.
    return [replace(each, arguments=()) if each is shown else each for each in steps]
