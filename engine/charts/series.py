"""What most kinds of chart share: coloured series, facets, guide lines, and saying what is out of view."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from engine.charts.groups import Groups, groups_of
from engine.charts.page import Mark, Page
from engine.charts.panels import MOST_FACETS
from engine.charts.scales import Scale, group_scale, positions, scale_of
from engine.charts.theme import GUIDE, MOST_COLOURS, REST, Look, looks
from engine.core.chart import NO_GROUP, Axis, Chart, is_continuous
from engine.core.wording import counted

MOST_NAMES = 25
MOST_GRADED = 12


def coloured(page: Page, chart: Chart, mark: Mark, sizes: np.ndarray | None = None) -> tuple[Groups, list[Look]]:
    """The leading series and their looks, with the legend put on the page."""
    series = groups_of(chart.data, chart.colour)
    series = series.leading(most_colours(chart, series), sizes)
    chosen = looks(chart, len(series), graded=series.ordered)
    chosen = [REST if name == NO_GROUP else look for name, look in zip(series.names, chosen, strict=True)]
    page.note(series.note)
    if chart.colour and chart.colour != chart.x:
        page.legend(chart.colour, ((name, look, mark) for name, look in zip(series.names, chosen, strict=True)))
    if chart.reference:
        page.legend(None, [(chart.reference[1], GUIDE, "line")])
    return series, chosen


def most_colours(chart: Chart, series: Groups) -> int:
    """Shades in order can tell apart more series, such as the months of a year, than unrelated colours can."""
    return MOST_GRADED if series.ordered and not (chart.greyscale or chart.colours) else MOST_COLOURS


def facets_of(chart: Chart, sizes: np.ndarray | None = None, most: int = MOST_FACETS) -> Groups:
    return groups_of(chart.data, chart.facet).leading(most, sizes)


def placed(
    page: Page, chart: Chart, column: str | None, axis: Axis, *also: np.ndarray | list[float], downward: bool = False
) -> tuple[np.ndarray, Scale]:
    """Each row's position along an axis of numbers, dates or groups, and that axis with a little room at its ends."""
    if is_continuous(cells := chart.data[column]):
        return positions(cells, axis), scale_of(axis, cells, *also).widened(0.04, 0.04)
    most = (7 if downward else 9) if chart.facet else 16 if downward else MOST_NAMES
    groups = groups_of(chart.data, column).legible(most)
    page.note(groups.note)
    return np.where(groups.codes < 0, np.nan, groups.codes), group_scale(axis, groups, downward=downward)


def interval(chart: Chart) -> list[np.ndarray]:
    """The lower and upper ends, or nothing."""
    return [positions(chart.data[end]) for end in (chart.low, chart.high)] if chart.low and chart.high else []


def guided(chart: Chart) -> list[float]:
    """What the y axis must reach for the reference line to show."""
    return [chart.reference[0]] if chart.reference else []


def draw_guides(axes: Axes, chart: Chart, *, lying: bool = False) -> None:
    if chart.reference:
        (axes.axvline if lying else axes.axhline)(chart.reference[0], linewidth=1.3, zorder=3, **GUIDE.stroke)
    if chart.diagonal:
        ends = sorted([*axes.get_xlim(), *axes.get_ylim()])[1:3]
        axes.plot(ends, ends, linewidth=1.2, zorder=1, **GUIDE.stroke)


def note_hidden(page: Page, noun: str, *drawn: tuple[pd.Series, Scale]) -> None:
    """Says how many rows have no place on a log scale, or lie past limits that were asked for."""
    unplaced = beyond = np.zeros(len(drawn[0][0]), bool)
    for cells, scale in drawn:
        if is_continuous(cells) and (scale.axis.log or scale.axis.low is not None or scale.axis.high is not None):
            values = positions(cells)
            unplaced = unplaced | ((values <= 0) & scale.axis.log)
            beyond = beyond | (~scale.holds(values) & ~np.isnan(values))
    if count := int(unplaced.sum()):
        page.note(f"Not shown: {counted(count, noun)} of zero or less, which a log scale has no place for.")
    if count := int((beyond & ~unplaced).sum()):
        page.note(f"Beyond the limits of the axes: {counted(count, noun)}.")
