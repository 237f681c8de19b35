"""A grid of shaded cells, with their numbers where those fit."""

from dataclasses import replace

import numpy as np
from matplotlib.colors import Colormap, LinearSegmentedColormap

from engine.charts import text
from engine.charts.groups import Groups, groups_of
from engine.charts.page import ROOM, Page
from engine.charts.panels import Panel, facet_panels
from engine.charts.scales import WIDEST_NAME, Scale, group_scale, positions, scale_of
from engine.charts.series import facets_of
from engine.charts.theme import BODY, MARGIN, MUTED, SMALL, TINY, ink_on
from engine.charts.ticks import in_full, in_short
from engine.core.chart import Axis, Chart

MOST_EACH_WAY = 20
MOST_NUMBERED = 170
BAR = 220


def draw(page: Page, chart: Chart) -> None:
    values = positions(chart.data[chart.value], chart.value_axis)
    facets = facets_of(chart, values, most=4)
    columns, rows = (_leading(page, chart, name, np.abs(values)) for name in (chart.x, chart.y))
    known = (columns.codes >= 0) & (rows.codes >= 0) & (facets.codes >= 0)
    cells = np.full((len(facets), len(rows), len(columns)), np.nan)
    cells[facets.codes[known], rows.codes[known], columns.codes[known]] = values[known]

    scale = scale_of(chart.value_axis, chart.data[chart.value][known])
    diverges = float(chart.value_axis.low or 0) < 0 or scale.low < 0 < scale.high
    if diverges:
        reach = max(-scale.low, scale.high)
        scale = replace(scale, low=-reach, high=reach)
    shades = _shades(chart, diverges)
    _draw_key(page, scale, shades)

    long = any(text.width(name) > WIDEST_NAME for name in rows.names)
    height = float(np.clip(len(rows) * (34 if long else 26), 200 if len(facets) == 1 else 90, 420 / len(facets) ** 0.3))
    x, y = group_scale(chart.x_axis, columns), group_scale(chart.y_axis, rows, downward=True)
    for grid, panel in zip(cells, facet_panels(page, facets, x, y, height=height, columns=1), strict=True):
        edges = (np.arange(len(groups) + 1) - 0.5 for groups in (columns, rows))
        fine = max(grid.shape) > 2 * MOST_EACH_WAY
        rules = {"rasterized": True} if fine else {"edgecolor": "white", "linewidth": 0.8}
        panel.axes.pcolormesh(*edges, np.ma.masked_invalid(scale.along(grid)), cmap=shades, vmin=0, vmax=1, **rules)
        panel.axes.spines["bottom"].set_visible(False)
        if cells.size <= MOST_NUMBERED:
            _write_numbers(panel, grid, scale, shades)
    if np.isnan(cells).any():
        page.note("A blank cell has no value.")


def _leading(page: Page, chart: Chart, column: str | None, sizes: np.ndarray) -> Groups:
    groups = groups_of(chart.data, column).legible(MOST_EACH_WAY, sizes)
    page.note(groups.note)
    return groups


def _shades(chart: Chart, diverges: bool) -> Colormap:
    if chart.greyscale:
        stops = ["#f0f0f0", "#1a1a1a"]
    elif len(chart.colours) == 1:
        stops = [*([MUTED] if diverges else []), "#f0f0f0", chart.colours[0]]
    elif chart.colours:
        stops = [chart.colours[0], "#f0f0f0", chart.colours[1]] if diverges else list(chart.colours)
    else:
        stops = (
            ["#b34700", "#f0b27a", "#f0f0f0", "#7db8dd", "#005a8f"] if diverges else ["#e8f1f8", "#5aa5d4", "#003f66"]
        )
    return LinearSegmentedColormap.from_list("shades", stops)


def _draw_key(page: Page, scale: Scale, shades: Colormap) -> None:
    labels = scale.labels(BAR, SMALL, across=True)
    title = text.wrap(scale.title, ROOM - BAR - 60, lines=2)
    left = MARGIN + text.width(title) + max(12, labels.widest / 2 + 4)
    page.write(MARGIN, page.top, title, color=MUTED)
    axes = page.axes(left, page.top + 1, BAR, 10)
    axes.pcolormesh(
        np.linspace(0, 1, 65), [0, 1], [np.linspace(0, 1, 64)], cmap=shades, edgecolor="face", linewidth=0.2
    )
    axes.set_axis_off()
    for place, name in labels.ticks.items():
        page.write(left + BAR * float(scale.along(place)), page.top + 14, name, SMALL, ha="center")
    page.top += 32


def _write_numbers(panel: Panel, grid: np.ndarray, scale: Scale, shades: Colormap) -> None:
    wide, tall = panel.width / grid.shape[1] * 0.87, panel.height / grid.shape[0]
    spots = list(zip(*np.nonzero(~np.isnan(grid)), strict=True))
    for say, size in ((say, size) for say in (_two_places, in_short) for size in (BODY, SMALL, TINY)):
        words = [say(grid[spot], scale.axis) for spot in spots]
        if all(text.width(word, size) <= wide and text.height(word, size) <= tall for word in words):
            for (row, column), word in zip(spots, words, strict=True):
                ink = ink_on(shades(float(scale.along(grid[row, column]))))
                panel.axes.text(column, row, word, size=size, color=ink, ha="center", va="center")
            return


def _two_places(value: float, axis: Axis) -> str:
    """On a scale from -1 to 1, as of correlations, small values need no more digits than large ones."""
    return (
        f"{round(value, 2) + 0:.2f}"
        if (axis.low, axis.high) == (-1, 1) and not axis.fractions
        else in_full(value, axis)
    )
