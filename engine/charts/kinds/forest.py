"""Estimates from the top down, each a point on its interval, with its figures beside it."""

from dataclasses import replace

import numpy as np

from engine.charts import text
from engine.charts.kinds.slots import lying_slots
from engine.charts.page import ROOM, Page
from engine.charts.scales import WIDEST_NAME, positions, scale_of
from engine.charts.series import facets_of, guided, interval
from engine.charts.theme import GUIDE, SMALL, looks
from engine.core.chart import Chart

PAD = 10


def draw(page: Page, chart: Chart) -> None:
    cells, words = chart.data[chart.y], chart.data[chart.text].tolist()
    values, places, (low, high) = positions(cells, chart.y_axis), np.arange(len(cells)), interval(chart)
    slots = lying_slots(chart)
    labels = max(text.width(word, SMALL) for word in words) + 2 * PAD
    narrowest = ROOM - min(WIDEST_NAME, max(map(text.width, slots.groups.names))) - 20
    reach = scale_of(chart.y_axis, cells, low, high, guided(chart)).widened(0.05, 0.05)
    scale = replace(reach.widened(0, labels / max(narrowest - labels, 40)), last_tick=reach.high)
    if chart.reference:
        page.legend(None, [(chart.reference[1], GUIDE, "line")])
    (panel,) = slots.panels(page, chart, facets_of(chart), scale)
    (look,) = looks(chart, 1)
    slots.strokes(panel.axes, (places, low), (places, high), color=look.colour, linewidth=2, zorder=4)
    panel.axes.plot(values, places, "s", color=look.colour, markersize=7, zorder=5)
    for place, word in zip(places, words, strict=True):
        panel.axes.annotate(word, (scale.high, place), ha="right", va="center", fontsize=SMALL, annotation_clip=False)
