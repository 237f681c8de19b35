"""Boxes over the middle half of each group, worked out from every row."""

import numpy as np
import pandas as pd

from engine.charts.kinds.slots import slots_for
from engine.charts.page import Page
from engine.charts.scales import positions, scale_of
from engine.charts.series import coloured, facets_of, guided, note_hidden
from engine.charts.theme import INK, ink_on
from engine.core.chart import Chart

KEYS = ["facet", "lane", "place"]
WHISKER = 1.5
DOTS_ALONG = 400


def summarised(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each group's quartiles and whiskers, and the rows that lie beyond the whiskers."""
    grouped = rows.groupby(KEYS).value
    boxes = grouped.quantile([0.25, 0.5, 0.75]).unstack().set_axis(["lower", "median", "upper"], axis=1)
    own = grouped.ngroup().to_numpy()
    lower, upper = boxes.lower.to_numpy()[own], boxes.upper.to_numpy()[own]
    usual = rows.value.between(lower - WHISKER * (upper - lower), upper + WHISKER * (upper - lower))
    reach = rows.value.where(usual).groupby(own).agg(["min", "max"]).set_axis(boxes.index)
    boxes = boxes.assign(least=np.fmin(reach["min"], boxes.lower), most=np.fmax(reach["max"], boxes.upper))
    return boxes.reset_index(), rows[~usual]


def draw(page: Page, chart: Chart) -> None:
    series, looks = coloured(page, chart, "fill")
    facets = facets_of(chart)
    slots = slots_for(page, chart, series, facets, None, abreast=True)
    cells = chart.data[chart.y]
    rows = pd.DataFrame(dict(zip(KEYS, (facets.codes, series.codes, slots.groups.codes), strict=True)))
    # Quartiles come from all the values, even those that a log scale cannot show.
    rows = rows.assign(value=positions(cells))
    shown = ((rows[KEYS] >= 0).all(axis=1) & rows.value.notna()).to_numpy()
    boxes, odd = summarised(rows[shown])
    scale = scale_of(chart.y_axis, cells[shown], guided(chart)).widened(0.04, 0.04)
    odd = odd[scale.holds(odd.value.to_numpy())]
    # Dots that would land on one another are drawn once.
    odd = odd[~odd.assign(value=np.round(scale.along(odd.value.to_numpy()) * DOTS_ALONG)).duplicated()]

    for facet, panel in enumerate(slots.panels(page, chart, facets, scale)):
        for lane, part in boxes[boxes.facet == facet].groupby("lane"):
            look, at, half = looks[lane], slots.middles(part.place.to_numpy(), lane), 0.42 * slots.breadth
            slots.strokes(panel.axes, (at, part.least), (at, part.most), color=look.colour, linewidth=1.4, zorder=1)
            slots.boxes(panel.axes, at, part.lower, part.upper, 0.84, zorder=2, **look.fill)
            flat = (part.upper - part.lower < (scale.high - scale.low) / 50) & (not scale.axis.log)
            inks = [INK if squashed else ink_on(look.colour) for squashed in flat]
            slots.strokes(panel.axes, (at - half, part["median"]), (at + half, part["median"]), color=inks, zorder=3)
            beyond = odd[(odd.facet == facet) & (odd.lane == lane)]
            spots = slots.xy(slots.middles(beyond.place.to_numpy(), lane), beyond.value)
            panel.axes.plot(*spots, markersize=4, alpha=0.6, **look.dots)
    page.note("A box holds the middle half of the values, with a line at the median. Dots are unusually far out.")
    note_hidden(page, "value", (cells, scale))
