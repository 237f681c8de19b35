"""The operations that draw figures: as bars, lines, a pie or a heatmap."""

from dataclasses import replace

import pandas as pd

from engine.analyses.plots.figure_charts import (
    Layout,
    Sort,
    chart_of,
    ranking_title,
    sharing_charts,
    stack_totals,
    title_for,
)
from engine.analyses.plots.figure_checks import (
    along_first,
    check_any,
    check_heatmap,
    check_line,
    check_named,
    check_pie,
    fitting_kind,
)
from engine.analyses.plots.parts import coarsened
from engine.core.schema import Kind, Schema
from engine.core.table import Table
from engine.core.wording import listing
from engine.daw.arguments import Expression
from engine.daw.expressions import outline
from engine.daw.registry import operation
from engine.daw.syntax import Name, Node, columns_in
from engine.daw.work import Work
from engine.query.ranking import Contenders
from engine.query.result import Figures, Key
from engine.query.stages import MOST_KEYS_DRAWN, selected_by
from engine.query.tabulation import key_of, tabulate
from engine.query.wording import findings

RUNNERS_UP = 10
MOST_CHARTS = 3
IN_PANELS = "[, with a panel for each {facet}]"


@operation(
    parent="plot",
    description="chart the result",
    explanation="Draws the figures in the way that suits them: a line over dates or a long run of numbers, and "
    "otherwise bars. A second grouping becomes colours, and a third becomes panels.",
    example="groupBy(month(signed_up)) count figurePlot",
    needs=[Figures],
    check=check_any,
)
def figure_plot(work: Work) -> Work:
    figures = work.get(Figures)
    alone = figures.keys and len(figures.frame) == 1 and (figures.rows.sum() == figures.total or not figures.ranked)
    if alone or figures.frame.empty or len(figures.keys) > MOST_KEYS_DRAWN:
        return work
    schema = _schema_of_keys(work, figures)
    kind = fitting_kind(figures, schema)
    return _drawn(work, figures, Layout(kind, along_first(figures.keys, schema) if kind == "line" else figures.keys))


@operation(
    parent="figurePlot",
    description=f"draw the result as bars{IN_PANELS}",
    explanation="Draws a bar for each group, starting from zero. With a second grouping the bars stand side by side, "
    "or are stacked if the figures add up.",
    example="groupBy(region, plan) count barPlot(stacked: true)",
    check=lambda scene, facet, **_: check_named(scene, "bar", facet),
)
def bar_plot(work: Work, *, stacked: bool = False, facet: Expression | None = None, sort: Sort | None = None) -> Work:
    figures, keys, panels = _faceted(work, facet)
    if stacked and (lone := next((each for each in figures.measures if not each.additive), None)):
        work = work.remark(f"I didn't stack the bars, because the {lone.name} does not add up across groups.")
    return _asked_for(work, figures, Layout("bar", keys, panels, stacked, sort))


@operation(
    parent="figurePlot",
    description=f"draw the result as a line{IN_PANELS}",
    explanation="Joins each group's figure to the next, to show how it changes over time or along a number. A second "
    "grouping gives a line for each of its groups.",
    illustration="Follow sales from month to month, with a line for each shop.",
    example="groupBy(quarter(signed_up), plan) mean(spend) linePlot",
    check=check_line,
)
def line_plot(work: Work, *, facet: Expression | None = None) -> Work:
    figures, keys, panels = _faceted(work, facet)
    return _asked_for(work, figures, Layout("line", along_first(keys, _schema_of_keys(work, figures)), panels))


@operation(
    parent="figurePlot",
    description="draw the result as a pie",
    explanation="Draws each group as its slice of the whole. It suits counts and totals, which add up.",
    illustration="What part of the budget goes to each department?",
    example="groupBy(plan) sum(spend) piePlot",
    check=check_pie,
)
def pie_plot(work: Work) -> Work:
    figures = work.get(Figures)
    values = figures.frame[figures.measures[0].name]
    if (values < 0).any() or not (values > 0).any() or (not figures.keys and (values > 1).any()):
        work = work.remark("I drew bars, because these figures are not the parts of a whole that a pie needs.")
        return _asked_for(work, figures, Layout("bar", figures.keys))
    if figures.ranked and len(values) > 1:
        work = work.remark(f"The slices are shares of these {len(values):,} groups, not of all the rows.")
    return _asked_for(work, replace(figures, measures=figures.measures[:1]), Layout("pie", figures.keys))


@operation(
    parent="figurePlot",
    description="draw the result as a grid of shaded cells",
    explanation="Draws one grouping down the side and another along the bottom, and shades each cell by its figure.",
    illustration="Which hours of which weekdays are the busiest?",
    example="groupBy(region, plan) mean(spend) heatmap",
    check=check_heatmap,
)
def heatmap(work: Work) -> Work:
    figures = work.get(Figures)
    return _asked_for(work, figures, Layout("heatmap", figures.keys))


def _schema_of_keys(work: Work, figures: Figures) -> Schema:
    names = columns_in(*(key.node for key in figures.keys))
    # Only of a plain number does it matter how many values it has, and the groups tell that without reading the rows.
    groups = {
        key.name: figures.frame[key.name] for key in figures.keys if key.kind is Kind.NUMBER and key.name in names
    }
    numbers = Table(pd.DataFrame(groups), dict.fromkeys(groups, Kind.NUMBER))
    return outline(work.table, *map(Name, names)).plus(*map(numbers.facts, groups))


def _faceted(work: Work, facet: Node | None) -> tuple[Figures, tuple[Key, ...], Key | None]:
    """The figures, worked out afresh if the facet is a new grouping; their other keys; and the facet's key."""
    figures = work.get(Figures)
    if facet is None:
        return figures, figures.keys, None
    key = next((each for each in figures.keys if each.node == facet), None)
    if key is None:
        node = coarsened(facet, work.table)
        key = key_of(node, outline(work.table, node))
        keys = tuple(dict.fromkeys([*figures.keys, key]))
        split = tabulate(work.table, keys, figures.measures, selected_by(work))
        if figures.partial or figures.ordered:
            ranks = pd.Index(figures.group_names()).get_indexer(replace(split, keys=figures.keys).group_names())
            ranks = pd.Series(ranks, split.frame.index)
            split = replace(
                split.taken(ranks[ranks >= 0].sort_values(kind="stable").index), ranked=figures.in_given_order
            )
        figures = replace(split, cut_short=figures.cut_short, nouns=figures.nouns)
    others = tuple(each for each in figures.keys if each != key)
    return (figures, others, key) if others else (figures, (key,), None)


def _asked_for(work: Work, figures: Figures, layout: Layout) -> Work:
    drawn = _drawn(work, figures, layout).remark(*findings.left_out(figures))
    return drawn if drawn.answer.charts != work.answer.charts else work.remark("There are no numbers to draw.")


def _drawn(work: Work, figures: Figures, layout: Layout) -> Work:
    """The work with a chart for each set of measures that can share one; with none if there is nothing to draw."""
    title = figures.finding.removesuffix(".") if _says_more(figures, work.scope) else ""
    if figures.chosen and not figures.ranked:
        title = f"The {figures.so_many_groups(len(figures.frame))} {' and '.join(figures.chosen)}{work.scope}"
    elif figures.ranked and figures.reworked and len(figures.keys) > 1:
        title = f"The leaders by {figures.measures[0].spoken}{work.scope}"
    elif figures.ranked and len(figures.frame) == 1:
        figures = _among_the_rest(work, figures)
    elif figures.ranked and figures.finding and figures.measures[0].numeric:
        title = ranking_title(figures, work.scope)
    sets = sharing_charts(figures, layout)
    for measures in sets[:MOST_CHARTS]:
        told = stack_totals(replace(figures, measures=(measures[0],)), layout) if len(measures) == 1 else figures
        finding = title if title and measures is sets[0] else title_for(told, measures[0], work.scope)
        work = work.show(chart_of(work, figures, measures, layout, finding))
    if left := [each.name for measures in sets[MOST_CHARTS:] for each in measures]:
        work = work.remark(f"Not drawn, to keep to {MOST_CHARTS} charts: the {listing(left)}.")
    return work


def _says_more(figures: Figures, scope: str) -> bool:
    """Whether the headline holds something other than the highest and lowest groups, which a title can say in less."""
    if figures.ranked or not figures.keys or not figures.finding:
        return len(figures.frame) == 1
    extremes = findings.across_groups(figures, figures.measures[0], scope)[0].removesuffix(".")
    return not figures.chosen and not figures.finding.startswith(extremes.split(", leaving aside")[0])


def _among_the_rest(work: Work, figures: Figures) -> Figures:
    """The one group that a ranking kept, followed by its runners-up: a lone bar would show nothing."""
    contenders = work.find(Contenders)
    return contenders.figures.taken(contenders.figures.frame.index[:RUNNERS_UP]) if contenders else figures
