"""A swarm of dots for each group, as deep as they are crowded, and shaded from low to high."""

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap

from engine.charts.kinds.slots import lying_slots
from engine.charts.page import Page
from engine.charts.scales import positions, scale_of
from engine.charts.series import facets_of, note_hidden
from engine.charts.theme import MUTED, REST, Look, looks
from engine.core.chart import Chart

STRIPS = 70
DEPTH = 0.4
WIDEST_STEP = 0.09
SLOT = 34


def draw(page: Page, chart: Chart) -> None:
    cells = chart.data[chart.y]
    values, shades = positions(cells, chart.y_axis), positions(chart.data[chart.value])
    low, high = ("#c8c8c8", "#111111") if chart.greyscale else (look.colour for look in looks(chart, 2))
    keys = {"Low, or no": Look(low), "High, or yes": Look(high)} | ({"Empty": REST} if np.isnan(shades).any() else {})
    page.legend(chart.value_axis.label, [(name, look, "dot") for name, look in keys.items()])
    slots = lying_slots(chart)
    scale = scale_of(chart.y_axis, cells, [0]).widened(0.04, 0.04)
    (panel,) = slots.panels(page, chart, facets_of(chart), scale, SLOT)
    dots = pd.DataFrame({"place": slots.groups.codes, "strip": np.floor(scale.along(values) * STRIPS)})
    turn = dots.groupby(["place", "strip"]).cumcount()
    layer = (turn + 1) // 2
    step = (DEPTH / layer.groupby(dots.place).transform("max").clip(lower=1)).clip(upper=WIDEST_STEP)
    colours = LinearSegmentedColormap.from_list("shades", [low, high]).with_extremes(bad=REST.colour)(shades)
    panel.axes.axvline(0, color=MUTED, linewidth=0.8, zorder=1)
    panel.axes.scatter(values, dots.place + layer * step * (turn % 2 * 2 - 1), s=13, c=colours, linewidths=0, zorder=2)
    note_hidden(page, "dot", (cells, scale))
