"""Lines, with a band for an interval."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from engine.charts.page import Page
from engine.charts.panels import facet_panels
from engine.charts.scales import Scale, positions, scale_of
from engine.charts.series import coloured, draw_guides, facets_of, guided, interval, note_hidden, placed
from engine.core.chart import Chart

STRIPS = 700
MOST_MARKED = 40


def draw(page: Page, chart: Chart) -> None:
    cells = chart.data[chart.y]
    y = positions(cells, chart.y_axis)
    series, looks = coloured(page, chart, "line", y)
    facets = facets_of(chart, y)
    x, x_scale = placed(page, chart, chart.x, chart.x_axis)
    shown = (series.codes >= 0) & (facets.codes >= 0) & ~np.isnan(x)
    in_view = shown & x_scale.holds(x)
    band = interval(chart)
    strands = [positions(chart.data[name], chart.y_axis) for name in chart.strands]
    reach = (each[in_view] for each in band + strands)
    y_scale = scale_of(chart.y_axis, cells[in_view], guided(chart), *reach).widened(0.05, 0.05)

    for facet, panel in enumerate(facet_panels(page, facets, x_scale, y_scale)):
        draw_guides(panel.axes, chart)
        for lane, look in enumerate(looks):
            rows = np.flatnonzero(shown & (facets.codes == facet) & (series.codes == lane))
            if chart.ticked:
                ticked = rows[chart.data[chart.ticked].to_numpy(bool)[rows]]
                panel.axes.plot(x[ticked], y[ticked], "|", color=look.colour, markersize=7, markeredgewidth=0.9)
            rows = _outline(rows[np.argsort(x[rows], kind="stable")], x, y, x_scale)
            for strand in strands:
                panel.axes.plot(x[rows], strand[rows], color=look.colour, alpha=0.22, linewidth=0.8)
            if band:
                step: Literal["post"] | None = "post" if chart.steps else None
                shade: dict[str, Any] = {"color": look.colour, "alpha": 0.18, "linewidth": 0}
                panel.axes.fill_between(x[rows], band[0][rows], band[1][rows], step=step, **shade)
            known = np.pad(~np.isnan(y[rows]), 1)
            alone = known[1:-1] & ~known[:-2] & ~known[2:]
            few = in_view.sum() / len(looks) <= MOST_MARKED and not (chart.steps or chart.diagonal)
            panel.axes.plot(
                x[rows],
                y[rows],
                drawstyle="steps-post" if chart.steps else "default",
                linewidth=2 if len(rows) < 300 or chart.steps or chart.diagonal else 1,
                marker=look.marker,
                markersize=4.5,
                clip_on=not (x_scale.holds(x[rows]).all() and y_scale.holds(y[rows]).all()),
                markevery=None if few else alone,
                **look.stroke,
            )
    note_hidden(page, "point", (chart.data[chart.x], x_scale), (cells, y_scale))


def _outline(rows: np.ndarray, x: np.ndarray, y: np.ndarray, scale: Scale) -> np.ndarray:
    """The rows that decide how a long line looks: the first, last, lowest and highest of each thin upright strip."""
    if len(rows) <= 4 * STRIPS:
        return rows
    strips = np.clip(np.floor(scale.along(x[rows]) * STRIPS), -1, STRIPS)
    edges = np.flatnonzero(np.diff(strips))
    heights = pd.Series(y[rows]).dropna()
    grouped = heights.groupby(strips[heights.index])
    return rows[np.unique(np.concatenate([[0, len(rows) - 1], edges, edges + 1, grouped.idxmin(), grouped.idxmax()]))]
