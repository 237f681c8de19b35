"""Parts of a whole, named in a list beside the pie so that thin slices need no room for words."""

import numpy as np
from matplotlib.patches import Wedge

from engine.charts import text
from engine.charts.groups import groups_of
from engine.charts.page import SWATCH, Page
from engine.charts.scales import positions
from engine.charts.theme import BODY, MARGIN, MOST_COLOURS, MUTED, PLOT_HEIGHT, REST, WIDTH, ink_on, looks
from engine.core.chart import Chart
from engine.core.wording import counted, percent

SMALLEST_LABELLED = 0.07


def draw(page: Page, chart: Chart) -> None:
    values = np.nan_to_num(positions(chart.data[chart.y]))
    if negative := int((values < 0).sum()):
        page.note(f"Not shown: {counted(negative, 'value')} below zero.")
    values = values.clip(0)
    if not values.any():
        page.paragraph("There is nothing to draw: no part is above zero.", BODY)
        return
    groups = groups_of(chart.data, chart.x)
    if len(groups) > MOST_COLOURS:
        groups = groups.leading(MOST_COLOURS - 1, values)
    rest, *sizes = np.bincount(groups.codes + 1, values, len(groups) + 1) / values.sum()
    slices = list(zip(groups.names, sizes, looks(chart, len(groups)), strict=True))
    if groups.note:
        slices.append((f"{groups.out_of - len(groups):,} others", rest, REST))

    left, right = MARGIN + PLOT_HEIGHT + 14, float(WIDTH - MARGIN)
    room = right - left - SWATCH - max(text.width(percent(share)) for _, share, _ in slices) - 10
    names = [text.wrap(name, room, lines=2) for name, _, _ in slices]
    heading = text.wrap(str(chart.x) if chart.x_axis.label is None else chart.x_axis.label, right - left, lines=2)
    right -= max(0, room - max(map(text.width, names)) - 10)
    listed = sum(max(text.height(name), BODY) + 8 for name in [heading, *names])
    height = max(PLOT_HEIGHT, listed)
    axes = page.axes(MARGIN, page.top + (height - PLOT_HEIGHT) / 2, PLOT_HEIGHT, PLOT_HEIGHT)
    axes.set(xlim=(-1.03, 1.03), ylim=(-1.03, 1.03))
    axes.set_axis_off()
    y = page.top + (height - listed) / 2
    page.write(left + 4, y, heading, color=MUTED)
    y += text.height(heading) + 8
    start = 90.0
    for name, (_, share, look) in zip(names, slices, strict=True):
        middle = y + text.height(name) / 2
        page.key(left, middle, name, look, "fill")
        page.write(right, middle, percent(share), ha="right", va="center", color=MUTED)
        y += max(text.height(name), BODY) + 8
        axes.add_patch(Wedge((0, 0), 1, start - 360 * share, start, **{**look.fill, "linewidth": 1.2 * (share < 1)}))
        if share >= SMALLEST_LABELLED:
            angle = np.radians(start - 180 * share)
            backing = {"facecolor": look.colour, "linewidth": 0, "pad": 1} if look.hatch else None
            spot = 0.7 * np.cos(angle), 0.7 * np.sin(angle)
            axes.text(*spot, percent(share), color=ink_on(look.colour), ha="center", va="center", bbox=backing)
        start -= 360 * share
    page.top += height
