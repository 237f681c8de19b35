"""Lays out a chart's plots on the page, with their ticks and the titles of their axes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from engine.charts import text
from engine.charts.groups import Groups
from engine.charts.page import Page
from engine.charts.scales import GroupScale, Labels, Scale
from engine.charts.theme import BODY, MARGIN, MUTED, PLOT_HEIGHT, SMALL, WIDTH

GUTTER = 18
MOST_FACETS = 9


@dataclass(frozen=True)
class Panel:
    axes: Axes
    width: float
    height: float


def columns_for(facets: Groups) -> int:
    return 2 if len(facets) == 4 else min(len(facets), 3)


def facet_panels(
    page: Page, facets: Groups, x: Scale, y: Scale, *, height: float | None = None, columns: int | None = None
) -> list[Panel]:
    """A plot for each facet, all on the same scales."""
    columns = columns or columns_for(facets)
    rows = math.ceil(len(facets) / columns)
    page.note(facets.note)
    if facets.column:
        page.paragraph(f"A panel for each {facets.column}", BODY, lines=1, colour=MUTED)
    cells = {divmod(place, columns): name for place, name in enumerate(facets.names)}
    height = height or (PLOT_HEIGHT if len(facets) == 1 else (200, 130, 105)[min(rows, 3) - 1])
    return grid(page, [x] * columns, [y] * rows, cells, height)


def grid(
    page: Page, xs: Sequence[Scale], ys: Sequence[Scale], cells: Mapping[tuple[int, int], str], height: float
) -> list[Panel]:
    """A plot under its heading in each of these cells, by row and column. Only the outer plots carry labels."""
    size = BODY if len(cells) == 1 and height / _slots(ys[0]) >= 16 and _slots(xs[0]) <= 12 else SMALL
    down = [y.labels(height, size, across=False) for y in ys]
    y_titles = _titles(ys, height)
    title_room = max(text.height(title, BODY) for title in y_titles)
    left = MARGIN + title_room + (6 if title_room else 0) + max(labels.widest for labels in down) + 7
    left, width, gutter, across = _across(xs, left, size)
    headings = {cell: text.wrap(name, width, size, lines=2, bold=True) for cell, name in cells.items()}
    heading = max(text.height(name, size) for name in headings.values())
    pitch = height + heading + 16
    first = page.top + 8 + (heading + 2 if heading else 0)

    panels = []
    for (row, column), name in headings.items():
        x, y = left + column * (width + gutter), first + row * pitch
        page.write(x, y - 5, name, size, weight="bold", va="bottom")
        axes = page.axes(x, y, width, height)
        _mark(axes, "x", xs[column], across[column], named=(row + 1, column) not in cells)
        _mark(axes, "y", ys[row], down[row], named=column == 0)
        standing_on_groups = isinstance(ys[row], GroupScale)
        axes.grid(not standing_on_groups, axis="y")
        axes.grid(not isinstance(xs[column], GroupScale) and standing_on_groups, axis="x")
        panels.append(Panel(axes, width, height))

    bottom = first + (len(ys) - 1) * pitch + height
    for row, title in enumerate(y_titles):
        middle = (first + bottom) / 2 if len(y_titles) == 1 else first + row * pitch + height / 2
        page.write(MARGIN, middle, title, BODY if len(y_titles) == 1 else SMALL, color=MUTED, rotation=90, va="center")
    page.top = bottom + 12 + max(labels.widest if labels.turned else labels.tallest for labels in across)
    x_titles = _titles(xs, width)
    for column, title in enumerate(x_titles):
        spanned = len(xs) if len(x_titles) == 1 else 1
        middle = left + column * (width + gutter) + (spanned * (width + gutter) - gutter) / 2
        page.write(middle, page.top, title, BODY if len(x_titles) == 1 else SMALL, color=MUTED, ha="center")
    page.top += max(text.height(title, BODY) for title in x_titles)
    return panels


def _slots(scale: Scale) -> int:
    return len(scale.groups) if isinstance(scale, GroupScale) else 1


def _titles(scales: Sequence[Scale], length: float) -> list[str]:
    """One title along a scale that the plots share, or else one for each."""
    if all(scale is scales[0] for scale in scales):
        return [text.wrap(scales[0].title, length * len(scales) + 16)]
    return [text.wrap(scale.title, length, SMALL) for scale in scales]


def _across(xs: Sequence[Scale], left: float, size: float) -> tuple[float, float, float, list[Labels]]:
    """The left edge, the plots' width and gutter, and their labels, with room for labels that pass a plot's ends."""
    right: float = MARGIN
    gutter: float = GUTTER
    while True:
        width = (WIDTH - left - right - gutter * (len(xs) - 1)) / len(xs)
        across = [x.labels(width, size, across=True) for x in xs]
        spans = [
            (float(x.along(place)) * width, (text.height if labels.turned else text.width)(name, size) / 2)
            for x, labels in zip(xs, across, strict=True)
            for place, name in labels.ticks.items()
        ]
        before = max((half - middle for middle, half in spans), default=0)
        after = max((middle + half - width for middle, half in spans), default=0)
        if width < 40 or (before + 6 <= left and after + 6 <= right and (len(xs) == 1 or before + after + 4 <= gutter)):
            return left, width, gutter, across
        left, right, gutter = max(left, before + 8), max(right, after + 8), max(gutter, before + after + 6)


def _mark(axes: Axes, which: str, scale: Scale, labels: Labels, *, named: bool) -> None:
    axis = axes.xaxis if which == "x" else axes.yaxis
    if scale.axis.log:
        axes.set(**{f"{which}scale": "log"})
        axis.set_minor_locator(NullLocator())
    axis.set_tick_params(labelsize=labels.size, labelrotation=90 if labels.turned else 0, label1On=named)
    axis.set_ticks(list(labels.ticks), list(labels.ticks.values()))
    (axes.set_xlim if which == "x" else axes.set_ylim)(scale.low, scale.high)
