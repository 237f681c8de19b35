"""The figures that can be asked for, each with its words."""

from typing import Annotated

from pydantic import Field

from engine.core.errors import UserError
from engine.core.schema import Kind, Schema
from engine.core.wording import label, listing
from engine.daw.arguments import Condition, Expression, NewName, Ordered, Quantity
from engine.daw.expressions import has_shape, outside_aggregates, types_of, words
from engine.daw.functions import Shape, Type
from engine.daw.syntax import Call, Name, Node
from engine.query.as_table import kind_of
from engine.query.grouping import figure
from engine.query.result import ROW_COUNT, Measure
from engine.query.wording.context import share_where
from engine.query.wording.phrases import statement


def _amount(schema: Schema, x: Node) -> str:
    """An amount in words. Identifiers are refused: they may be numbers, but arithmetic on them means nothing."""
    if isinstance(x, Name) and schema[x.name].kind is Kind.IDENTIFIER:
        raise UserError(
            f"{x.name} identifies rows, so adding or averaging it means nothing. "
            "I can count its different values; or, if it is an amount, tell me that it is a number."
        )
    return words(x)


def _is(schema: Schema, x: Node, wanted: Type) -> bool:
    return wanted in types_of(x, schema)


@figure(description="count the rows", example="groupBy(region) count")
def count(schema: Schema) -> Measure:
    return ROW_COUNT


@figure(description="count the rows where {condition}", example="groupBy(region) countWhere(age > 60)")
def count_where(schema: Schema, condition: Condition) -> Measure:
    return Measure("countWhere", f"number of rows where {statement(condition)}", condition=condition, additive=True)


@figure(description="count the different values of {x}", example="distinct(region)")
def distinct(schema: Schema, x: Expression) -> Measure:
    return Measure("distinct", f"number of different values of {words(x)}", x)


@figure(description="list the different values of {x}", example="values(plan)")
def values(schema: Schema, x: Expression) -> Measure:
    return Measure("values", f"values of {words(x)}", x, kind=Kind.TEXT)


@figure(description="add up {x}", example="groupBy(year(signed_up)) sum(spend)")
def sum_(schema: Schema, x: Quantity) -> Measure:
    return Measure("sum", f"total {_amount(schema, x)}", x, additive=True)


@figure(description="work out the average {x}", example='filter(plan = "Plus") mean(spend)')
def mean(schema: Schema, x: Quantity) -> Measure:
    if _is(schema, x, Type.TRUTH):
        return Measure("mean", f"share where {statement(x)}", condition=x, fraction=True)
    return Measure("mean", f"average {_amount(schema, x)}", x)


@figure(
    description="work out the average {x}, weighted by {weight}",
    explanation="Each row counts in proportion to its weight, so a large order counts for more than a small one.",
    example="weightedMean(spend, months)",
)
def weighted_mean(schema: Schema, x: Quantity, weight: Quantity) -> Measure:
    name = f"average {_amount(schema, x)} weighted by {_amount(schema, weight)}"
    return Measure("weightedMean", name, x, divisor=weight)


@figure(
    description="divide the total {x} by the total {per}",
    explanation="One total over another, from the rows that have both. Unlike the average of each row's own ratio, it "
    "is not swayed by small rows.",
    example="groupBy(plan) rate(support_calls, months)",
)
def rate(schema: Schema, x: Quantity, per: Quantity) -> Measure:
    return Measure("rate", f"total {_amount(schema, x)} over total {_amount(schema, per)}", x, divisor=per)


@figure(
    description="find the median {x}",
    explanation="The median is the middle value: half the rows are below it and half above. Unlike the average, a few "
    "extreme values hardly move it.",
    example="median(income)",
)
def median(schema: Schema, x: Quantity) -> Measure:
    return Measure("median", f"median {_amount(schema, x)}", x)


@figure(description="find the lowest {x}", example="min(signed_up)")
def min_(schema: Schema, x: Ordered) -> Measure:
    dated = _is(schema, x, Type.DATE)
    return Measure("min", f"{'first' if dated else 'minimum'} {words(x)}", x, kind=Kind.DATE if dated else Kind.NUMBER)


@figure(description="find the highest {x}", example="groupBy(plan) max(spend)")
def max_(schema: Schema, x: Ordered) -> Measure:
    dated = _is(schema, x, Type.DATE)
    return Measure("max", f"{'last' if dated else 'maximum'} {words(x)}", x, kind=Kind.DATE if dated else Kind.NUMBER)


@figure(
    description="work out the standard deviation of {x}",
    explanation="The standard deviation is how far a value typically lies from the average. This is the sample one, "
    "as a spreadsheet's STDEV gives.",
    example="std(age)",
)
def std(schema: Schema, x: Quantity) -> Measure:
    return Measure("std", f"standard deviation of {_amount(schema, x)}", x)


@figure(description="work out the variance of {x}", example="variance(age)")
def variance(schema: Schema, x: Quantity) -> Measure:
    return Measure("variance", f"variance of {_amount(schema, x)}", x)


@figure(description="find the distance from the lowest {x} to the highest", example="spread(age)")
def spread(schema: Schema, x: Ordered) -> Measure:
    return Measure("spread", f"range of {_amount(schema, x)}", x, unit="days" if _is(schema, x, Type.DATE) else "")


@figure(
    description="find the {x} that {rank}% of the rows are below",
    explanation="The 90th percentile is the value that 90% of the rows are below. Between two rows it is "
    "interpolated in a straight line, as a spreadsheet's PERCENTILE does.",
    example="percentile(income, 90)",
)
def percentile(schema: Schema, x: Quantity, rank: Annotated[float, Field(ge=0, le=100)]) -> Measure:
    ending = "th" if rank in (11, 12, 13) else {1.0: "st", 2.0: "nd", 3.0: "rd"}.get(rank % 10, "th")
    return Measure("percentile", f"{label(rank)}{ending} percentile of {_amount(schema, x)}", x, rank=rank)


@figure(description="find the most common {x}", example="mode(plan)")
def mode(schema: Schema, x: Expression) -> Measure:
    return Measure("mode", f"most common {words(x)}", x, kind=Kind.CATEGORY)


@figure(
    description="work out the share of rows where {condition}",
    explanation="Counts the rows that meet the condition, out of all the rows, or out of each group's. A row where a "
    "missing value leaves it unknown is in neither count.",
    example='groupBy(plan) share(churned = "yes")',
)
def share(schema: Schema, condition: Condition) -> Measure:
    return share_where(condition)


@figure(
    description="work out each group's share of the total[ {x}][ within each {within}]",
    explanation="Each group's part of all the rows, or of a column's total. The parts add up to 100%: of all, or "
    "`within` each group of some of the keys.",
    example="groupBy(plan) shareOfTotal(spend)",
)
def share_of_total(schema: Schema, x: Quantity | None = None, *, within: tuple[Expression, ...] = ()) -> Measure:
    whole = "all rows" if x is None else f"total {_amount(schema, x)}"
    whole += f" within its {listing(map(words, within))}" if within else ""
    return Measure("shareOfTotal", f"share of {whole}", x, fraction=True, additive=not within, within=within)


@figure(
    description="work out how much of the total {x} comes from rows where {condition}",
    explanation="Adds a column up over the rows that meet the condition, and divides by its total over all the rows.",
    example='shareOfSum(spend, plan = "Premium")',
)
def share_of_sum(schema: Schema, x: Quantity, condition: Condition) -> Measure:
    name = f"share of total {_amount(schema, x)} from rows where {statement(condition)}"
    return Measure("shareOfSum", name, x, condition, fraction=True)


def _at_end(end: str, schema: Schema, x: Node, by: Node) -> Measure:
    kind = kind_of(x, schema)
    return Measure(end, f"{end} {words(x)} by {words(by)}", x, divisor=by, kind=kind)


@figure(description="find the {x} that comes first by {by}", example="groupBy(region) first(plan, signed_up)")
def first(schema: Schema, x: Expression, by: Ordered) -> Measure:
    return _at_end("first", schema, x, by)


@figure(description="find the {x} that comes last by {by}", example="groupBy(region) last(spend, signed_up)")
def last(schema: Schema, x: Expression, by: Ordered) -> Measure:
    return _at_end("last", schema, x, by)


def _require_aggregates(expression: Node) -> None:
    if loose := outside_aggregates(expression):
        raise UserError(
            f"{loose[0]} has a value in each row, and a figure is one value. Use its sum, mean or the like."
        )
    if not has_shape(expression, Shape.AGGREGATE):
        raise UserError(f"{expression} doesn't depend on the rows. Use a sum, a mean or the like in it.")


@figure(
    description='work out "{name}" as {expression}',
    explanation="A figure of your own: any expression whose columns are all inside aggregate functions.",
    illustration="The average order is the total revenue over the number of different orders.",
    example='groupBy(plan) summarize("calls a year", 12 * sum(support_calls) / sum(months))',
)
def summarize(schema: Schema, name: NewName, expression: Expression) -> Measure:
    _require_aggregates(expression)
    return Measure("summarize", name, expression, kind=kind_of(expression, schema), phrase=name)


@figure(
    description="find whether {condition}",
    explanation="Answers yes or no. The condition is on aggregates, such as `sum(spend) > 1000`; one on single rows "
    "asks whether any row meets it.",
    illustration="Did we take more than last year? Did this customer ever complain?",
    example="whether(mean(spend) > 40)",
)
def whether(schema: Schema, condition: Condition) -> Measure:
    asked = Call("any", (condition,)) if outside_aggregates(condition) else condition
    _require_aggregates(asked)
    return Measure("whether", f"whether {statement(condition)}", asked, kind=Kind.YES_NO)
