"""Several series on several measures that each run from 0 to 1, a spoke for each measure."""

import numpy as np

from engine.charts import text
from engine.charts.groups import groups_of
from engine.charts.page import Page
from engine.charts.scales import positions
from engine.charts.series import coloured
from engine.charts.theme import BODY, FAINT, GRID, MARGIN, MUTED, PLOT_HEIGHT, TINY, WIDTH
from engine.core.chart import Chart
from engine.core.wording import percent

RADIUS = PLOT_HEIGHT / 2 + 15
GAP = 8
RINGS = 4


def draw(page: Page, chart: Chart) -> None:
    values = positions(chart.data[chart.y]).clip(0, 1)
    spokes = groups_of(chart.data, chart.x)
    series, looks = coloured(page, chart, "line", values)
    # From 0, close series would lie on top of one another.
    centre = max(0.0, np.floor(values.min() * 5 - 0.25) / 5)
    page.note(f"The centre is {percent(centre)}, and further out is better.")
    angles = np.pi / 2 - 2 * np.pi * np.arange(len(spokes)) / len(spokes)
    ends = np.column_stack([np.cos(angles), np.sin(angles)])
    names = [text.wrap(name, WIDTH / 2 - RADIUS - MARGIN - GAP, lines=2) for name in spokes.names]
    room = max(map(text.height, names)) + GAP
    middle = page.top + room + RADIUS + 4
    reach, depth = max(ends[:, 0].max(), 0.1), max(-ends[:, 1].min(), 0)
    axes = page.axes(WIDTH / 2 - reach * RADIUS, middle - RADIUS, 2 * reach * RADIUS, (1 + depth) * RADIUS)
    axes.set(xlim=(-reach, reach), ylim=(-depth, 1))
    axes.set_axis_off()
    for ring in np.arange(1, RINGS + 1) / RINGS:
        axes.fill(*(ring * ends).T, fill=False, edgecolor=FAINT if ring == 1 else GRID, clip_on=False)
        mark = percent(centre + ring * (1 - centre))
        axes.text(0.03, ring - 0.02, mark, size=TINY, color=MUTED, va="top", zorder=4)
    for name, (across, up) in zip(names, ends.round(6), strict=True):
        axes.plot([0, across], [0, up], color=GRID, linewidth=1, zorder=1)
        side = "center" if not across else "left" if across > 0 else "right"
        level = "center" if abs(up) < 0.5 else "bottom" if up > 0 else "top"
        page.write(WIDTH / 2 + across * (RADIUS + GAP), middle - up * (RADIUS + GAP), name, BODY, ha=side, va=level)
    for lane, look in reversed(list(enumerate(looks))):
        rows = np.flatnonzero(series.codes == lane)
        rows = rows[np.argsort(spokes.codes[rows])]
        points = ends[spokes.codes[rows]] * ((values[rows] - centre) / (1 - centre))[:, None]
        axes.plot(*np.vstack([points, points[:1]]).T, marker=look.marker, markersize=4.5, clip_on=False, **look.stroke)
    page.top = middle + depth * RADIUS + room
