"""Every pair of a few columns as points, with each column's own spread on the diagonal."""

from dataclasses import replace

import numpy as np

from engine.charts.kinds.histogram import draw_counts, edges_for
from engine.charts.kinds.scatter import draw_dots, largest_first, sample
from engine.charts.page import ROOM, Page
from engine.charts.panels import grid
from engine.charts.scales import positions, scale_of
from engine.charts.series import coloured
from engine.charts.theme import REST
from engine.core.chart import MOST_PAIRED, Axis, Chart

MOST_POINTS = 1500


def draw(page: Page, chart: Chart) -> None:
    names = [name for name in chart.data.columns if name != chart.colour]
    if len(names) > MOST_PAIRED:
        page.note(f"Showing the first {MOST_PAIRED} of {len(names)} columns.")
    names = names[:MOST_PAIRED]
    series, looks = coloured(page, chart, "dot")
    values = [positions(chart.data[name]) for name in names]
    exact = [scale_of(Axis(), chart.data[name]) for name in names]
    scales = [scale.widened(0.07, 0.07) for scale in exact]
    drawn = sample(page, np.arange(len(chart.data)), series, MOST_POINTS, values)
    cells = {(row, column): "" for row in range(len(names)) for column in range(row + 1)}
    # The first row holds only a histogram, whose height is not on that column's scale.
    ys = [replace(scales[0], title="", low=0.25, high=0.75, whole=True), *scales[1:]]
    panels = grid(page, scales, ys, cells, min(150, (ROOM - 70) / len(names) - 14))
    for (row, column), panel in zip(cells, panels, strict=True):
        if row == column:
            edges = edges_for(values[row], exact[row], None)
            counts = [np.histogram(values[row][series.codes == lane], edges)[0] for lane in range(len(looks))]
            panel.axes.set(yticks=[], ylim=(0, 1.05 * max(1, np.max(counts))))
            for heights, look in zip(counts, looks, strict=True):
                draw_counts(panel.axes, edges, heights, look, solid=len(looks) == 1)
            continue
        for lane in largest_first(series.codes[drawn]):
            rows, look = drawn[series.codes[drawn] == lane], looks[lane] if lane >= 0 else REST
            draw_dots(panel.axes, values[column][rows], values[row][rows], look, len(drawn) * len(names) ** 2)
    page.note("The plots on the diagonal count the rows along the column named below them.")
