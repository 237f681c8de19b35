"""Bars from zero: alone, side by side or stacked. On an axis that leaves zero out they become dots."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from engine.charts import text
from engine.charts.groups import groups_of
from engine.charts.kinds.slots import Slots, slots_for
from engine.charts.page import ROOM, Page
from engine.charts.panels import Panel
from engine.charts.scales import WIDEST_NAME, Scale, positions, scale_of
from engine.charts.series import coloured, facets_of, guided, interval, most_colours, note_hidden
from engine.charts.spec import Chart
from engine.charts.theme import BODY, INK, MOST_COLOURS, MUTED, PLOT_HEIGHT, SMALL, TINY
from engine.charts.ticks import in_full, in_short
from engine.wording import label

MOST_LABELLED = 60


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
    tips = _tips(bars, stacked)
    scale = _with_room(scale, tips, slots, chart, len(facets), dots)
    for facet, panel in enumerate(slots.panels(page, chart, facets, scale)):
        for lane, part in bars[bars.facet == facet].groupby("lane"):
            look, middles = looks[lane], part.middle.to_numpy()
            if dots:
                panel.axes.plot(*slots.xy(middles, part.end), markersize=8, **look.dots)
            else:
                slots.boxes(panel.axes, middles, part.end - part.value, part.end, **look.fill)
            if chart.low:
                slots.strokes(panel.axes, (middles, part.low), (middles, part.high), color=INK, linewidth=1.3)
        if not dots:
            (panel.axes.axvline if slots.lying else panel.axes.axhline)(0, color=MUTED, linewidth=0.8, clip_on=False)
        if len(tips) <= MOST_LABELLED:
            _write(panel, slots, scale, chart, tips, facet, dots)
    if dots:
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


def _tips(bars: pd.DataFrame, stacked: bool) -> pd.DataFrame:
    """Where each label goes: past the bar and its whisker, or past a whole stack, which shows its total."""
    if stacked:
        totals = bars.groupby(["facet", "middle"], as_index=False).value.sum()
        return totals.assign(tip=totals.value).iloc[: 0 if (bars.value < 0).any() else None]
    ends = bars[["end", "low", "high"]]
    return bars.assign(tip=ends.min(axis=1).where(bars.value < 0, ends.max(axis=1)))


def _wordings(tips: pd.DataFrame, chart: Chart) -> list[list[str]]:
    """The labels, in full and then in short."""
    if "words" in tips:
        return [[text.wrap(label(each), WIDEST_NAME * 0.7, lines=1) if pd.notna(each) else "" for each in tips.words]]
    return [[say(value, chart.y_axis) for value in tips.value] for say in (in_full, in_short)]


def _with_room(scale: Scale, tips: pd.DataFrame, slots: Slots, chart: Chart, facets: int, dots: bool) -> Scale:
    """The scale, lengthened so that the labels end inside the plot."""
    share = 22 / PLOT_HEIGHT * (1 if facets == 1 else 1.8)
    if slots.lying and len(tips) <= MOST_LABELLED:
        names = min(WIDEST_NAME, max(map(text.width, slots.groups.names)))
        widest = max(map(text.width, _wordings(tips, chart)[0 if facets == 1 else -1]), default=0)
        share = min(0.3 if tips.value.min() < 0 else 0.45, (widest + 10) / ((ROOM - names - 40) / min(facets, 3)))
    before = share if tips.value.min() < 0 else 0.05 if dots or scale.low < 0 else 0
    after = share if tips.value.max() >= 0 or tips.empty else 0.05 if dots or scale.high > 0 else 0
    return scale.widened(before / (1 - before - after), after / (1 - before - after))


def _write(panel: Panel, slots: Slots, scale: Scale, chart: Chart, tips: pd.DataFrame, facet: int, dots: bool) -> None:
    """Labels the bars in the fullest way that fits all of them, if any does."""
    length, breadth = (panel.width, panel.height) if slots.lying else (panel.height, panel.width)
    pitch = breadth / len(slots.groups) * (1 if slots.lanes == 1 else slots.breadth)
    lengthwise, crosswise = (text.width, text.height) if slots.lying else (text.height, text.width)
    tips = tips[scale.holds(tips.tip.to_numpy())]
    along = scale.along(tips.tip.to_numpy())
    pad = 7 if dots else 3
    spare = np.where(tips.value < 0, along, 1 - along) * length - pad + 4
    wordings = _wordings(tips, chart)
    for words, size in [*product(wordings, (BODY, SMALL)), (wordings[-1], TINY)]:
        if all(
            crosswise(word, size) + (0 if slots.lying else 3) <= pitch and lengthwise(word, size) <= room
            for word, room in zip(words, spare, strict=True)
        ):
            break
    else:
        return
    backing = {"facecolor": "white", "linewidth": 0, "pad": 0.5} if chart.reference else None
    for word, tip in zip(words, tips.itertuples(), strict=True):
        if tip.facet == facet:
            falls = tip.value < 0
            side = {"ha": "right" if falls else "left", "va": "center"}
            side = side if slots.lying else {"ha": "center", "va": "top" if falls else "bottom"}
            offset = slots.xy(0, -pad if falls else pad)
            panel.axes.annotate(
                word,
                slots.xy(tip.middle, tip.tip),
                offset,
                textcoords="offset points",
                size=size,
                bbox=backing,
                zorder=4,
                **side,
            )
