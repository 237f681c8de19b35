"""Each group's spread as a shape that is widest where its values are commonest."""

import numpy as np
from matplotlib.patches import Polygon

from engine.charts.kinds.slots import lying_slots
from engine.charts.page import Page
from engine.charts.scales import positions, scale_of
from engine.charts.series import facets_of
from engine.charts.theme import INK, looks
from engine.core.chart import Chart

POINTS = 80


def draw(page: Page, chart: Chart) -> None:
    slots, values = lying_slots(chart), positions(chart.data[chart.y])
    scale = scale_of(chart.y_axis, chart.data[chart.y]).widened(0.02, 0.04)
    (panel,) = slots.panels(page, chart, facets_of(chart), scale, label_height=44)
    for place in range(len(slots.groups)):
        own = values[slots.groups.codes == place]
        along = np.linspace(own.min(), min(own.max(), scale.high), POINTS)
        smoothing = (scale.high - scale.low) / 40
        density = np.exp(-0.5 * ((along[:, None] - own) / smoothing) ** 2).sum(axis=1)
        half = 0.45 * density / (density.max() or 1)
        outline = np.column_stack([np.r_[along, along[::-1]], place + np.r_[half, -half[::-1]]])
        panel.axes.add_patch(Polygon(outline, alpha=0.55, **looks(chart, 1)[0].fill))
        lower, median, upper = np.quantile(own, [0.25, 0.5, 0.75])
        panel.axes.plot([lower, upper], [place, place], color=INK, linewidth=4, solid_capstyle="butt")
        panel.axes.plot(median, place, "o", color="white", markeredgecolor=INK, markersize=7)
    page.note("The bar spans the middle half of the values, and the dot is their median.")
