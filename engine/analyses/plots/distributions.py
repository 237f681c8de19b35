"""How a number is spread, over all the rows or within groups."""

from dataclasses import replace
from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from engine.analyses.plots.parts import (
    MOST_SPLITS,
    axis_for,
    charted,
    is_measured,
    measured,
    named,
    planned,
    presented,
    split,
)
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.wording import counted, label, listing, number
from engine.daw.arguments import Expression, Ordered, Quantity
from engine.daw.functions import MOST_BINS
from engine.daw.registry import operation
from engine.daw.syntax import Node, step
from engine.daw.work import Scene, Work

BUNCHED = 20
MOST_BOXES = 24


def _check_spread(scene: Scene, node: Node) -> None:
    if not is_measured(node, scene.schema):
        raise UserError(
            f"{node} is only ever yes or no, so it has no spread to draw. Ask for a bar chart of how many have each."
        )


def _check_histogram(scene: Scene, x: Node, colour: Node | None, facet: Node | None, **_: object) -> Scene:
    _check_spread(scene, x)
    return planned(scene, "histogram", x, colour, facet, aggregate="count")


@operation(
    parent="plot",
    description="draw how {x} is spread[, coloured by {colour}][, with a panel for each {facet}]",
    explanation="Cuts the range of a number into equal stretches, and draws how many rows fall in each. Every row is "
    "counted.",
    illustration="Are most orders small, with a few very large ones?",
    example="histogram(age, colour: churned)",
    check=_check_histogram,
)
def histogram(
    work: Work,
    x: Ordered,
    *,
    colour: Expression | None = None,
    facet: Expression | None = None,
    bins: Annotated[int, Field(ge=1, le=MOST_BINS)] | None = None,
) -> Work:
    table = work.table
    parts = {"x": measured(x, table), "colour": split(colour, table), "facet": split(facet, table)}
    work, chart = charted(work, "histogram", parts, x_axis=axis_for(x, table), bins=bins)
    if _is_bunched(chart.data[chart.x]):
        same = step("histogram", x, **{key: node for key, node in (("colour", colour), ("facet", facet)) if node})
        work = work.suggest("Show it on a log scale", same, step("style", xLog=True))
    return with_medians(work, chart, chart.x, chart.x_axis, {chart.colour: MOST_SPLITS, chart.facet: MOST_SPLITS})


def _is_bunched(values: pd.Series) -> bool:
    """Whether a few very large values squeeze most of the rows into the first bars."""
    return values.dtype == float and values.min() > 0 and values.max() > BUNCHED * values.quantile(0.75)


def _check_box(scene: Scene, y: Node, by: Node | None, colour: Node | None, facet: Node | None) -> Scene:
    _check_spread(scene, y)
    return planned(scene, "box", y, by, colour, facet)


@operation(
    parent="plot",
    description="draw the spread of {y} as boxes[, one for each {by}][, coloured by {colour}]"
    "[, with a panel for each {facet}]",
    explanation="Each box holds the middle half of a group's values, with a line at the median. Values that are "
    "unusually far out are dots.",
    illustration="Do salaries differ between departments, and in which are they most uneven?",
    example="boxPlot(spend, by: plan)",
    check=_check_box,
)
def box_plot(
    work: Work,
    y: Quantity,
    by: Expression | None = None,
    *,
    colour: Expression | None = None,
    facet: Expression | None = None,
) -> Work:
    table = work.table
    values, boxes = measured(y, table), split(by or colour, table, MOST_BOXES)
    if boxes is not None and not boxes.cat.ordered:
        highest_first = values.groupby(boxes, observed=False).median().sort_values(ascending=False, kind="stable")
        boxes = boxes.cat.reorder_categories(highest_first.index.tolist())
    colours = boxes if colour and by in (None, colour) else split(colour, table)
    parts = {"y": values, "x": boxes, "colour": colours, "facet": split(facet, table)}
    work, chart = charted(work, "box", parts, y_axis=axis_for(y, table))
    if chart.x and chart.colour == chart.x and chart.data[chart.x].nunique() > MOST_SPLITS:
        chart = replace(chart, colour=None)
    boxes_shown = MOST_BOXES // 2 if chart.facet or chart.colour else MOST_BOXES
    most = {chart.x: boxes_shown, chart.colour: MOST_SPLITS, chart.facet: MOST_SPLITS}
    return with_medians(work, chart, chart.y, chart.y_axis, most)


def with_medians(work: Work, chart: Chart, column: str | None, axis: Axis, most: dict[str | None, int]) -> Work:
    """The work with the chart and its finding. Only the `most` commonest groups of each key are kept, so that the
    finding names groups that can be seen."""
    keys, data, cut = [key for key in most if key], chart.data, []
    for key in keys:
        counts = data[key].value_counts()
        if (found := int((counts > 0).sum())) > most[key] and not data[key].cat.ordered:
            data = data[data[key].isin(counts.index[: most[key]])]
            cut.append(f"the {most[key]} commonest of the {found:,} {key} groups")
    finding = _medians(data, str(column), axis.unit, keys)
    if not cut:
        return presented(work, chart, finding)
    chart = replace(chart, data=data, subtitle=f"{counted(len(data), 'row')} in {listing(cut)}")
    return presented(work, chart, f"Of the commonest groups, t{finding[1:]}" if finding.startswith("The ") else finding)


def _medians(data: pd.DataFrame, column: str, unit: str, keys: list[str]) -> str:
    """The finding about a spread: its median and middle half, or the groups with the highest and lowest median."""
    values = data[column]
    dated = pd.api.types.is_datetime64_any_dtype(values)

    def said(value: Any) -> str:
        return label(value.normalize()) if dated else number(value, unit)

    if values.min() == values.max():
        return f"{column} is always {said(values.min())}"
    each = values.groupby([data[key] for key in keys], observed=True).median() if keys else values.iloc[:0]
    if len(each) < 2:
        lower, middle, upper = map(said, values.quantile([0.25, 0.5, 0.75]))
        half = f"is all at {lower}" if lower == upper else f"runs from {lower} to {upper}"
        return f"The median {column} is {middle}, and the middle half {half}"
    if each.min() == each.max():
        return f"The median {column} is {said(each.min())} in every {listing(keys)} group"

    def holders(value: Any) -> str:
        return f"{named(each.index[each == value].to_frame())} ({said(value)})"

    high, low = ("latest", "earliest") if dated else ("highest", "lowest")
    return f"The median {column} is {high} for {holders(each.max())} and {low} for {holders(each.min())}"
