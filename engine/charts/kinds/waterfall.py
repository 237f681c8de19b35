"""Steps from a starting level to a total, from the top down."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.charts import text
from engine.charts.kinds.slots import lying_slots
from engine.charts.page import ROOM, Page
from engine.charts.scales import WIDEST_NAME, positions, scale_of
from engine.charts.series import facets_of
from engine.charts.theme import FAINT, INK, looks
from engine.core.chart import Chart

PAD = 8


def draw(page: Page, chart: Chart) -> None:
    values = positions(chart.data[chart.y])
    ends = np.r_[values[:-1].cumsum(), values[-1]]
    starts = np.r_[ends[0], ends[:-1]]
    places, words = np.arange(len(values)), chart.data[chart.text].tolist()
    slots = lying_slots(chart)
    labels = max(map(text.width, words)) + 2 * PAD
    narrowest = ROOM - min(WIDEST_NAME, max(map(text.width, slots.groups.names))) - 20
    scale = scale_of(chart.y_axis, pd.Series(ends, name=chart.y))
    scale = scale.widened(0.05, 1.05 * labels / max(narrowest - labels, 40))
    if chart.y_axis.fractions:
        scale = replace(scale, last_tick=1)
    (panel,) = slots.panels(page, chart, facets_of(chart), scale)
    slots.strokes(panel.axes, (places[:-1], ends[:-1]), (places[1:], ends[:-1]), color=FAINT, linewidth=1, zorder=1)
    between = (places > 0) & (places < places[-1])
    for look, own in zip(looks(chart, 2), (between & (values >= 0), between & (values < 0)), strict=True):
        hairline = {"edgecolor": look.colour, "linewidth": 0.8}
        slots.boxes(panel.axes, places[own], starts[own], ends[own], 0.85, zorder=2, **look.fill | hairline)
    panel.axes.plot(ends[~between], places[~between], "o", color=INK, markersize=9)
    for place, reach, word in zip(places, np.maximum(starts, ends), words, strict=True):
        weight = "normal" if between[place] else "bold"
        panel.axes.annotate(word, (reach, place), (PAD, 0), textcoords="offset points", va="center", weight=weight)
