"""A dot for each row: one column against another, several in pairs, or the map that a projection made."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.analyses.patterns.products import Clusters, Projection
from engine.analyses.plots.distributions import with_medians
from engine.analyses.plots.links import link, strongest_link
from engine.analyses.plots.parts import (
    MOST_SPLITS,
    axis_for,
    charted,
    is_measured,
    measured,
    planned,
    presented,
    split,
    unused,
)
from engine.analyses.preparation.recipe import recipe_of
from engine.core.chart import MOST_PAIRED, NO_GROUP, Chart
from engine.core.errors import UserError
from engine.core.schema import Kind, Schema
from engine.core.wording import counted, listing
from engine.daw.arguments import Expression, NumberColumn
from engine.daw.expressions import outline
from engine.daw.registry import operation
from engine.daw.syntax import Name, Node
from engine.daw.work import Scene, Work

NO_MAP = "A scatter plot needs two columns, as in scatterplot(age, income). Name them, or ask for a map of the rows."


def _check_scatter(
    scene: Scene, x: Node | None, y: Node | None, colour: Node | None, facet: Node | None, **_: object
) -> Scene:
    if x and y:
        if not any([is_measured(x, scene.schema), is_measured(y, scene.schema)]):
            raise UserError(f"{x} and {y} both hold groups, so the dots would hide each other. Ask for a heatmap.")
    # Enrichment adds the projection to a sentence that finds clusters.
    elif x or y or not {Projection, Clusters} & scene.made:
        raise UserError(NO_MAP)
    return planned(scene, "scatter", x, y, colour, facet)


@operation(
    parent="plot",
    description="draw a dot for each row[, {y} against {x}][, coloured by {colour}][, with a panel for each {facet}]",
    explanation="Draws each row as a dot, placed by two of its values, to show whether they go together. With no "
    "columns named it draws the map of all the columns, on which similar rows lie close together.",
    illustration="If taller people weigh more, their dots slope upwards from left to right.",
    example="scatterplot(age, income, colour: plan)",
    check=_check_scatter,
)
def scatterplot(
    work: Work,
    x: Expression | None = None,
    y: Expression | None = None,
    *,
    colour: Expression | None = None,
    facet: Expression | None = None,
    trend: bool = False,
) -> Work:
    table, clusters = work.table, work.find(Clusters)
    marks = [split(colour, table), clusters.labels.reindex(table.frame.index) if clusters else None]
    if x is None or y is None:
        return _map(work, marks, split(facet, table))
    amounts = [is_measured(node, outline(table, node)) for node in (x, y)]
    across, up = (measured(n, table) if amount else split(n, table) for n, amount in zip((x, y), amounts, strict=True))
    parts = {"x": across, "y": up, **_marked(marks), "facet": split(facet, table)}
    axes = {"x_axis": axis_for(x, table), "y_axis": axis_for(y, table)}
    work, chart = charted(work, "scatter", parts, trend=trend and all(amounts), **axes)
    if all(amounts):
        work, finding, support = link(work, chart, x, y)
        return presented(work, chart, finding, support)
    amount, axis, groups = (chart.x, chart.x_axis, chart.y) if amounts[0] else (chart.y, chart.y_axis, chart.x)
    return with_medians(work, chart, amount, axis, {groups: MOST_SPLITS - 1 if chart.facet else 2 * MOST_SPLITS})


def _marked(marks: list[pd.Series | None]) -> dict[str, pd.Series]:
    """The first grouping as colour and the second as shape."""
    return dict(zip(("colour", "shape"), (each for each in marks if each is not None), strict=False))


def _map(work: Work, marks: list[pd.Series | None], facet: pd.Series | None) -> Work:
    projection, clusters = work.find(Projection), work.find(Clusters)
    if projection is None:
        raise UserError(NO_MAP)
    appended = work.label if recipe_of(work).label_appended else None
    if shape := projection.shape or (clusters and clusters.matched) or appended:
        marks = [*marks, split(Name(shape), work.table)]
    place = projection.coordinates
    parts = {**_marked(marks), "facet": facet}
    parts = {role: _with_gaps_named(cells.reindex(place.index)) for role, cells in parts.items() if cells is not None}
    work, chart = charted(work, "scatter", {"x": place.iloc[:, 0], "y": place.iloc[:, 1], **parts})
    subtitle = f"Each dot is a row, and similar rows lie close together ({chart.subtitle})"
    return work.show(replace(chart, title=(clusters or projection).finding, subtitle=subtitle))


def _with_gaps_named(groups: pd.Series) -> pd.Series:
    """A row stays on the map even where it has no group."""
    if not groups.hasnans:
        return groups
    return groups.cat.add_categories({NO_GROUP} - set(groups.cat.categories)).fillna(NO_GROUP)


def _paired(schema: Schema, columns: tuple[str, ...], colour: Node | None) -> list[str]:
    return list(dict.fromkeys(columns)) or [name for name in schema.names(Kind.NUMBER) if Name(name) != colour]


def _check_pairs(scene: Scene, columns: tuple[str, ...], colour: Node | None) -> Scene:
    names = _paired(scene.schema, columns, colour)
    if len(names) < 2:
        raise UserError("A pair plot needs at least two different columns of numbers. For one, ask for a histogram.")
    return planned(scene, "pairs", *map(Name, names[:MOST_PAIRED]), colour)


@operation(
    parent="plot",
    description="draw each pair of number columns[ among {columns}] against each other[, coloured by {colour}]",
    explanation=f"Draws a small scatter plot for each pair of up to {MOST_PAIRED} columns, and each one's spread.",
    illustration="See at once how the length, width and weight of three kinds of fish go together.",
    example="pairPlot(age, income, spend, colour: plan)",
    check=_check_pairs,
)
def pair_plot(work: Work, *columns: NumberColumn, colour: Expression | None = None) -> Work:
    table = work.table
    names = _paired(outline(table, *map(Name, table.names())), columns, colour)
    if rest := names[MOST_PAIRED:]:
        work = work.remark(
            f"Left out {listing(rest)}: there is room for {MOST_PAIRED} columns. Name the ones you want."
        )
    data, groups = table.frame[names[:MOST_PAIRED]], split(colour, table)
    # A row with a gap still shows in the pairs that it has.
    usable = (data.count(axis=1) >= 2) & (np.True_ if groups is None else groups.notna())
    if not usable.any():
        raise UserError(f"There is nothing to draw: no row{work.scope} has two of these values. Try other columns.")
    if lost := int((~usable).sum()):
        work = work.remark(f"Left out {counted(lost, 'row')} with too many gaps to draw.")
    if gappy := int(data[usable].isna().any(axis=1).sum()):
        work = work.remark(f"Rows with gaps ({gappy:,}) appear only in the pairs that they have values for.")
    finding, support = strongest_link(data[usable], work.table)
    name = None if groups is None else unused(str(groups.name), data.columns)
    data = data.assign(**{name: groups}) if name else data
    chart = Chart("pairs", "", data[usable], colour=name, subtitle=counted(int(usable.sum()), "row"))
    return presented(work, chart, finding, support)
