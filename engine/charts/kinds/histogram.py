"""How many rows fall in each stretch of a number, counted from every row."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from engine.charts.page import Page
from engine.charts.panels import facet_panels
from engine.charts.scales import Scale, positions, scale_of
from engine.charts.series import coloured, draw_guides, facets_of, guided, note_hidden
from engine.charts.theme import Look
from engine.charts.ticks import round_places
from engine.core.chart import Chart

MOST_BINS = 50


def edges_for(values: np.ndarray, scale: Scale, bins: int | None) -> np.ndarray:
    """So many equal bins, or else round ones. Each bin of whole numbers covers equally many of them."""
    count = bins or int(np.clip(2 * len(values) ** (1 / 3), 5, MOST_BINS))
    if scale.axis.log or bins:
        return (np.geomspace if scale.axis.log else np.linspace)(scale.low, scale.high, count + 1)
    if scale.whole and scale.high - scale.low <= max(count, 30):
        return np.arange(math.ceil(scale.low) - 0.5, math.floor(scale.high) + 1)
    if scale.grain is not None and scale.high - scale.low > 180:
        return _calendar_edges(scale, count)
    edges = round_places(scale.low, scale.high, round(count * 1.4), whole=scale.whole)
    # The last bin takes in its upper edge, which would give it one whole number more than the others.
    short = edges[-1] < scale.high or (scale.whole and edges[-1] == scale.high)
    return np.append(edges, 2 * edges[-1] - edges[-2]) if short else edges


def _calendar_edges(scale: Scale, count: int) -> np.ndarray:
    """Whole months, quarters or years."""
    first, last = np.floor([scale.low, scale.high]).astype("datetime64[D]").astype("datetime64[M]").astype(int)
    step = next((step for step in (1, 3, 6) if (last - first) / step <= 1.5 * count), 0)
    step = step or 12 * math.ceil((last - first) / (18 * count))
    months = np.arange(first // step, last // step + 2) * step
    return months.astype("datetime64[M]").astype("datetime64[D]").astype(float)


def draw(page: Page, chart: Chart) -> None:
    series, looks = coloured(page, chart, "line" if chart.greyscale and not chart.stacked else "fill")
    facets = facets_of(chart)
    cells = chart.data[chart.x]
    values = positions(cells, chart.x_axis)
    asked = scale_of(chart.x_axis, cells)
    shown = asked.holds(values) & (series.codes >= 0) & (facets.codes >= 0)
    edges = edges_for(values[shown], asked, chart.bins)
    cell = facets.codes * len(series) + series.codes
    counts = np.array(
        [np.histogram(values[shown & (cell == each)], edges)[0] for each in range(len(facets) * len(series))]
    )
    counts = counts.reshape(len(facets), len(series), -1)
    tops = counts.cumsum(axis=1) if chart.stacked else counts

    x_scale = replace(asked, low=min(edges[0], asked.low), high=max(edges[-1], asked.high)).widened(0.02, 0.02)
    floor = 0.7 if chart.y_axis.log else 0
    y_scale = scale_of(chart.y_axis, pd.Series(tops.ravel(), name="Rows"), [floor, 1], guided(chart)).widened(0, 0.05)
    for facet, panel in enumerate(facet_panels(page, facets, x_scale, y_scale)):
        draw_guides(panel.axes, chart)
        for lane in reversed(range(len(looks))):
            draw_counts(panel.axes, edges, tops[facet, lane], looks[lane], solid=chart.stacked or len(looks) == 1)
    note_hidden(page, "row", (cells, asked))


def draw_counts(axes: Axes, edges: np.ndarray, counts: np.ndarray, look: Look, *, solid: bool) -> None:
    """Solid bars, or an outline that lets other series show through."""
    x, y = np.repeat(edges, 2), np.pad(np.repeat(counts, 2), 1)
    if solid:
        axes.fill(x, y, **look.fill)
        # The edge keeps a bin of a few rows visible beside one of thousands.
        axes.plot(x, np.where(y > 0, y, np.nan), color=look.colour, linewidth=1, solid_capstyle="butt", zorder=3)
        if len(counts) <= 2 * MOST_BINS:
            axes.vlines(edges[1:-1], 0, np.minimum(counts[1:], counts[:-1]), color="white", linewidth=0.6)
    else:
        axes.fill(x, y, color=look.colour, alpha=0.16, linewidth=0)
        axes.plot(x, y, linewidth=1.6, **look.stroke)
