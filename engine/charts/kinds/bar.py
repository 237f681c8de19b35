"""Bars from zero: alone, side by side or stacked. On an axis that leaves zero out they become dots."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.charts.groups import groups_of
from engine.charts.kinds.bar_labels import tips_of, write_inside
from engine.charts.kinds.slots import slots_for
from engine.charts.page import Page
from engine.charts.scales import positions, scale_of
from engine.charts.series import coloured, facets_of, guided, interval, most_colours, note_hidden
from engine.charts.theme import INK, MOST_COLOURS, MUTED
from engine.core.chart import Chart


def draw(page: Page, chart: Chart) -> None:
    axis = chart.y_axis
    dots = axis.log or float(axis.low or 0) > 0 or float(axis.high or 0) < 0
    stacked = chart.stacked and chart.colour is not None and not dots
    chart = _with_rest_lumped(chart) if stacked else chart
    values = positions(chart.data[chart.y], axis)
    series, looks = coloured(page, chart, "dot" if dots else "fill", values)
    facets = facets_of(chart, values)
    slots = slots_for(page, chart, series, facets, values, abreast=not stacked)
    bars = pd.DataFrame({"facet": facets.codes, "place": slots.groups.codes, "lane": series.codes, "value": values})
    bars["low"], bars["high"] = interval(chart) or (np.nan, np.nan)
    if chart.text:
        bars["words"] = chart.data[chart.text].to_numpy()
    bars = bars[(bars[["facet", "place", "lane"]] >= 0).all(axis=1) & bars.value.notna()].sort_values("lane")
    bars["end"] = bars.groupby(["facet", "place", bars.value < 0]).value.cumsum() if stacked else bars.value
    bars["middle"] = slots.middles(bars.place.to_numpy(), 0) + np.minimum(bars.lane, slots.lanes - 1) * slots.breadth

    reach = bars[["end", "low", "high"]].to_numpy().ravel()
    scale = scale_of(axis, bars.end.rename(chart.y), reach, guided(chart), [] if dots else [0])
    if not dots and not bars.value.any():
        scale = replace(scale, low=0)
    tips = tips_of(bars, chart, slots, len(facets), stacked=stacked)
    scale = tips.with_room(scale, dots=dots)
    for facet, panel in enumerate(slots.panels(page, chart, facets, scale, tips.tallest)):
        for lane, part in bars[bars.facet == facet].groupby("lane"):
            look, middles = looks[lane], part.middle.to_numpy()
            # Bars thinner than a pixel would fade away without an edge.
            hairline = {"edgecolor": look.colour, "linewidth": 0.4} if len(slots.groups) * slots.lanes > 200 else {}
            if dots:
                panel.axes.plot(*slots.xy(middles, part.end), markersize=8, **look.dots)
            else:
                slots.boxes(panel.axes, middles, part.end - part.value, part.end, **look.fill | hairline)
            if stacked:
                write_inside(panel, slots, scale, part, look, axis)
            if chart.low:
                slots.strokes(panel.axes, (middles, part.low), (middles, part.high), color=INK, linewidth=1.3)
        if not dots:
            (panel.axes.axvline if slots.lying else panel.axes.axhline)(0, color=MUTED, linewidth=0.8, clip_on=False)
        tips.write(panel, slots, scale, facet, pad=7 if dots else 3, backed=chart.reference is not None)
    if dots and not chart.low:
        page.note("Drawn as dots, because bars must start at zero.")
    note_hidden(page, "value", (bars.end if stacked else chart.data[chart.y], scale))


def _with_rest_lumped(chart: Chart) -> Chart:
    """A stack keeps its height: the series that get no colour of their own become one."""
    series = groups_of(chart.data, chart.colour)
    if len(series) <= most_colours(chart, series):
        return chart
    series = series.leading(MOST_COLOURS - 1, np.abs(positions(chart.data[chart.y])))
    names = pd.Index([*series.names, f"{series.out_of - len(series):,} others"])
    lumped = pd.Categorical(names[series.codes], names.unique())
    keys = list(dict.fromkeys(filter(None, [chart.x, chart.facet, chart.colour])))
    data = chart.data.assign(**{str(chart.colour): lumped}).groupby(keys, observed=True, sort=False)[chart.y].sum()
    return replace(chart, data=data.reset_index(), text=None, low=None, high=None)
