"""A sentence restated as a colleague would: "Total Revenue by Region, in 2026"."""

import re
from collections.abc import Sequence

from engine.core.schema import Kind, Schema
from engine.core.wording import listing
from engine.daw.checker import CheckedStep
from engine.daw.expressions import words
from engine.daw.planning import Plan
from engine.daw.registry import Goal
from engine.daw.syntax import Call, Name, Node
from engine.query.wording.phrases import capital, noun_of, plural, scope_of, shortened, statement

PERIODS = ("year", "quarter", "month", "week", "day")
FIGURES = {
    "count": "number of rows",
    "countWhere": "number of rows where {condition}",
    "distinct": "number of different {x}",
    "values": "the values of {x}",
    "sum": "total {x}",
    "mean": "average {x}",
    "weightedMean": "average {x}, weighted by {weight}",
    "rate": "total {x} over total {per}",
    "median": "median {x}",
    "min": "lowest {x}",
    "max": "highest {x}",
    "std": "standard deviation of {x}",
    "variance": "variance of {x}",
    "spread": "range of {x}",
    "percentile": "percentile {rank} of {x}",
    "mode": "most common {x}",
    "share": "share of rows where {condition}",
    "shareOfSum": "share of {x} from rows where {condition}",
}
_METHOD = re.compile(r", and (test (it|the method) on|which way each)[^,]*")
_VERBS = ("work out the ", "work out ", "find the ", "find ", "keep a ", "keep the ", "take the ", "draw ")


def restated(plan: Plan) -> str:
    schema, steps = plan.asked.start.schema, list(plan.new_steps)
    if plan.fitted:
        steps[:0] = [each for each in plan.asked.steps[: -len(steps) or None] if each.symbol.name == "filter"]
    first = next((at for at, each in enumerate(steps) if each.symbol.is_a("figure")), len(steps))
    filters = [each for each in steps[:first] if each.symbol.name == "filter"]
    filters = [each for each in filters if not each.arguments.arguments["by"]]
    rest = [each for each in steps if not any(each is other for other in filters)]
    if plan.goal in (Goal.DRIVERS, Goal.EXPLAIN, Goal.WHATIF):
        # The usual model is only the means.
        rest = [each for each in rest if not each.symbol.name.startswith("auto") or each.step.options]
    clauses = [*_clauses(rest, schema), _scope(filters, schema)]
    if plan.fitted:
        clauses.append(f"with the model of {plan.target}")
    return capital(shortened(", ".join(filter(None, clauses)), schema.names()))


def _clauses(steps: Sequence[CheckedStep], schema: Schema) -> list[str]:
    clauses: list[str] = []
    by, figures, summed_up = "", list[str](), False
    for place, each in enumerate(steps):
        if each.symbol.name == "groupBy":
            by = f" by {listing(_key(key, schema) for key in each.arguments.arguments['keys'])}"
        elif each.symbol.is_a("figure"):
            figures.append(_figure(each, schema))
            if not (steps[place + 1 :] and steps[place + 1].symbol.is_a("figure")):
                clauses.append(f"{'and of those the ' * summed_up}{listing(figures, most=len(figures))}{by}")
                by, figures, summed_up = "", [], True
        elif each.symbol.name == "backToRows":
            summed_up = False
        elif each.symbol.name != "overall" and (said := _other(each, schema)):
            clauses.append(said + by)
            by = ""
    return [*clauses, by.strip()]


def _key(key: Node, schema: Schema) -> str:
    if isinstance(key, Call) and key.function in PERIODS and len(key.operands) == 1:
        return key.function if len(schema.names(Kind.DATE)) == 1 else f"{key.function} of {words(key.operands[0])}"
    return words(key)


def _figure(figure: CheckedStep, schema: Schema) -> str:
    given, name = figure.arguments.arguments, figure.symbol.name
    if name == "shareOfTotal":
        return _without_verb(figure.description).removeprefix("each group's ")
    if name not in FIGURES:
        return _without_verb(figure.description)
    said = {key: words(value) if isinstance(value, Node) else value for key, value in given.items()}
    if "condition" in given:
        said["condition"] = statement(given["condition"])
    phrase = FIGURES[name].format_map(said)
    if name == "distinct" and isinstance(given["x"], Name) and (noun := noun_of(given["x"].name)):
        phrase = f"number of {plural(noun)}"
    return phrase if given["where"] is None else phrase + scope_of([(given["where"], ())], schema)


def _other(each: CheckedStep, schema: Schema) -> str:
    given = each.arguments.arguments
    if each.symbol.name == "filter" and not given["by"]:
        return f"only {_scope([each], schema)}"
    if each.symbol.name in ("top", "bottom") and not given["by"]:
        within = f" in each {listing(_several(given['within']))}" if given["within"] else ""
        return f"{each.symbol.name} {given['n']}{within}"
    return _without_verb(_METHOD.sub("", each.description))


def _scope(filters: Sequence[CheckedStep], schema: Schema) -> str:
    given = [each.arguments.arguments for each in filters]
    return scope_of([(each["condition"], _several(each["within"])) for each in given], schema).strip()


def _several(given: Node | tuple[Node, ...] | None) -> tuple[Node, ...]:
    return given if isinstance(given, tuple) else (given,) if given else ()


def _without_verb(description: str) -> str:
    return next((description.removeprefix(verb) for verb in _VERBS if description.startswith(verb)), description)
