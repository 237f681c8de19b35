"""Bars that spread out both ways from the middle of a scale, as for answers from disagree to agree."""

from typing import Any

import numpy as np

from engine.charts import text
from engine.charts.groups import groups_of
from engine.charts.kinds.slots import lying_slots
from engine.charts.page import Page
from engine.charts.scales import positions, scale_of
from engine.charts.series import facets_of
from engine.charts.theme import MUTED, SMALL, Look, ink_on, looks
from engine.core.chart import Chart


def draw(page: Page, chart: Chart) -> None:
    slots, levels = lying_slots(chart), groups_of(chart.data, chart.colour)
    widths, starts = (positions(chart.data[name]) for name in (chart.y, chart.low))
    chosen = looks(chart, len(levels))
    chosen += [Look(MUTED)] * (len(levels) - len(chosen))
    page.legend(chart.colour, ((name, look, "fill") for name, look in zip(levels.names, chosen, strict=True)))
    scale = scale_of(chart.y_axis, chart.data[chart.low], starts + widths, [0]).widened(0.02, 0.02)
    (panel,) = slots.panels(page, chart, facets_of(chart), scale)
    # A share to the left of the middle is no less than one to the right.
    ticks = panel.axes.get_xticks()
    panel.axes.set_xticks(ticks, [f"{abs(tick):.0%}" for tick in ticks])
    panel.axes.axvline(0, color=MUTED, linewidth=0.8, zorder=0.8)
    places = slots.groups.codes.astype(float)
    for level, look in enumerate(chosen):
        own = levels.codes == level
        slots.boxes(panel.axes, places[own], starts[own], (starts + widths)[own], **look.fill)
        for place, start, width in zip(places[own], starts[own], widths[own], strict=True):
            room = np.ptp(scale.along(np.array([start, start + width]))) * panel.width
            if not look.hatch and text.width(share := f"{width:.0%}", SMALL) + 4 <= room:
                style: dict[str, Any] = {"size": SMALL, "color": ink_on(look.colour), "ha": "center", "va": "center"}
                panel.axes.text(start + width / 2, place, share, **style)
