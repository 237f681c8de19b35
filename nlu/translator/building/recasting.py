"""Turns the last answer into another kind, on the same columns: a figure into a test, a histogram into bars."""

from collections.abc import Sequence
from dataclasses import replace

from engine.core.errors import UserError
from engine.daw.syntax import Call, Name, Node, Step
from nlu.translator.building.comparisons import call
from nlu.translator.building.steps import has, is_a

OF_ROWS = ("histogram", "boxPlot", "scatterplot")


def keys_of(steps: Sequence[Step]) -> tuple[Node, ...]:
    return next((each.arguments for each in steps if each.name == "groupBy"), ())


def measured_by(steps: Sequence[Step]) -> list[Node]:
    """What the last sentence measured or drew."""
    found = [
        part
        for each in steps
        if is_a(each, "figure", *OF_ROWS)
        for part in each.arguments[: 1 + is_a(each, "scatterplot")]
    ]
    found += [Name(name) for each in steps if is_a(each, "correlation") for name in each.columns]
    return list(dict.fromkeys(found))


def recast(steps: list[Step], change: Step) -> list[Step]:
    """A test or a chart of the rows themselves, on the columns of the last figure or chart."""
    if change.name == "compare" and has(steps, "weightedMean", "rate"):
        raise UserError("I have no test for a weighted average or a ratio of totals. I can test the plain averages.")
    measured = measured_by(steps)
    drawn = [
        value for each in steps if is_a(each, *OF_ROWS) for name, value in each.options if name in ("by", "colour")
    ]
    keys = [*keys_of(steps), *drawn]
    if change.name == "compare" and len(measured) == 2 and not keys and has(steps, "figure"):
        return [*(each for each in steps if each.name == "filter"), Step("pairedTest", tuple(measured))]
    if change.name == "compare" and not measured and len(keys) == 2:
        measured = [keys.pop()]
    if not measured or (change.name == "compare" and not keys):
        raise UserError("The last answer has no such columns to work from. Ask the whole question, naming the columns.")
    if change.name == "compare" and isinstance(measured[0], Call) and measured[0].function == "=":
        measured = [measured[0].operands[0]]
    grouping = {"by" if change.name in ("compare", "boxPlot") else "colour": key for key in keys[:1]}
    other = replace(change, arguments=tuple(measured[: 1 + (change.name == "scatterplot")])).having(**grouping)
    return [
        *(each for each in steps if is_a(each, "filter") or (is_a(each, "style") and change.name != "compare")),
        other,
    ]


def as_figure_chart(steps: list[Step], chart: Step) -> list[Step]:
    if has(steps, "featureImportance"):
        drawn = Step("featureImportancePlot").having(pie=chart.name == "piePlot")
        return [*(each for each in steps if each.name != drawn.name), drawn]
    if chart.name == "figurePlot":
        return steps
    kept = [each for each in steps if is_a(each, "filter", "style")]
    for old in (each for each in steps if is_a(each, "histogram", "boxPlot", "compare")):
        if by := dict(old.options).get("by"):
            return [*kept, Step("groupBy", (by,)), Step("mean", old.arguments[:1]), chart]
        return [*kept, Step("groupBy", (call("bins", old.arguments[0], 5),)), Step("count"), chart]
    raise UserError("The last answer can't be drawn that way. Ask for a count, a total or an average by group first.")
