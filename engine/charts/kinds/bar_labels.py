"""The numbers or words at the ends of bars, and inside the parts of a stack."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from engine.charts import text
from engine.charts.kinds.slots import Slots
from engine.charts.page import ROOM
from engine.charts.panels import Panel
from engine.charts.scales import WIDEST_NAME, Scale
from engine.charts.theme import BODY, PLOT_HEIGHT, SMALL, TINY, Look, ink_on
from engine.charts.ticks import in_full, in_short
from engine.core.chart import Axis, Chart
from engine.core.wording import label

MOST_LABELLED = 60
TOO_LONG = 1e6
"""Once a bar reaches this, every label is written in short."""


@dataclass(frozen=True, eq=False)
class Tips:
    """A label for each bar, past its end and its whisker; or for each whole stack, its total."""

    spots: pd.DataFrame
    """With the columns facet, middle, tip and value, and then the labels in full and in short."""
    share: float
    """How much of the axis a label takes."""

    @property
    def tallest(self) -> float:
        return max(map(text.height, self.spots.full), default=0)

    def with_room(self, scale: Scale, *, dots: bool) -> Scale:
        """The scale, lengthened so that the labels end inside the plot."""
        values = self.spots.value
        before = self.share if (values < 0).any() else 0.05 if dots or scale.low < 0 else 0
        after = self.share if (values >= 0).any() else 0.05 if dots or scale.high > 0 else 0
        longer = scale.widened(before / (1 - before - after), after / (1 - before - after))
        # The room for labels should not suggest that a share can pass 100%.
        return replace(longer, last_tick=1) if scale.axis.fractions and scale.high <= 1 + 1e-9 else longer

    def write(self, panel: Panel, slots: Slots, scale: Scale, facet: int, *, pad: float, backed: bool) -> None:
        """Labels this facet's bars in the fullest way that fits those of every facet, if any way does."""
        spots = self.spots[scale.holds(self.spots.tip.to_numpy())]
        along = scale.along(spots.tip.to_numpy())
        spare = np.where(spots.value < 0, along, 1 - along)
        for wording, size in [*product(("full", "short"), (BODY, SMALL)), ("short", TINY)]:
            if all(_fits(panel, slots, *each, size, pad - 4) for each in zip(spots[wording], spare, strict=True)):
                break
        else:
            return
        backing = {"facecolor": "white", "linewidth": 0, "pad": 0.5} if backed else None
        style: dict[str, Any] = {"textcoords": "offset points", "size": size, "bbox": backing, "zorder": 4}
        for spot in spots[spots.facet == facet].itertuples():
            falls = spot.value < 0
            across = ("right" if falls else "left") if slots.lying else "center"
            down = "center" if slots.lying else "top" if falls else "bottom"
            place, offset = slots.xy(spot.middle, spot.tip), slots.xy(0, -pad if falls else pad)
            panel.axes.annotate(getattr(spot, wording), place, offset, ha=across, va=down, **style)


def tips_of(bars: pd.DataFrame, chart: Chart, slots: Slots, facets: int, *, stacked: bool) -> Tips:
    if stacked:
        spots = bars.groupby(["facet", "middle"], as_index=False).value.sum()
        spots = spots.assign(tip=spots.value).head(0 if (bars.value < 0).any() else len(spots))
    else:
        ends = bars[["end", "low", "high"]]
        spots = bars.assign(tip=ends.min(axis=1).where(bars.value < 0, ends.max(axis=1)))
    spots = spots.head(len(spots) if len(spots) <= MOST_LABELLED else 0)
    names = min(WIDEST_NAME, max(map(text.width, slots.groups.names))) if slots.lying else 0
    length = (ROOM - names - 40) / min(facets, 3)
    most = 0.3 if (spots.value < 0).any() else 0.45
    if "words" in spots:
        full = short = [text.wrap(label(each), most * length - 10) if pd.notna(each) else "" for each in spots.words]
    else:
        full, short = ([say(value, chart.y_axis) for value in spots.value] for say in (in_full, in_short))
        full = short if spots.value.abs().max() >= TOO_LONG else full
    if slots.lying:
        share = min(most, (max(map(text.width, full if facets == 1 else short), default=0) + 10) / length)
    else:
        share = 22 / PLOT_HEIGHT * (1 if facets == 1 else 1.8)
    return Tips(spots.assign(full=full, short=short), share)


def write_inside(panel: Panel, slots: Slots, scale: Scale, parts: pd.DataFrame, look: Look, axis: Axis) -> None:
    """Gives each part of a stack its number, where that fits and no hatching would cross it."""
    if look.hatch or len(parts) > MOST_LABELLED:
        return
    for part in parts.itertuples():
        words, ends = in_short(part.value, axis), scale.along(np.array([part.end - part.value, part.end]))
        if (
            ends.min() >= 0
            and ends.max() <= 1 + 1e-9
            and _fits(panel, slots, words, np.ptp(ends), SMALL, 4, inside=True)
        ):
            place = slots.xy(part.middle, part.end - part.value / 2)
            panel.axes.text(*place, words, size=SMALL, color=ink_on(look.colour), ha="center", va="center")


def _fits(panel: Panel, slots: Slots, words: str, share: float, size: float, pad: float, inside: bool = False) -> bool:
    """Whether the words fit within this share of the axis, without touching the next bar's."""
    breadth, length = slots.xy(panel.width, panel.height)
    crosswise, lengthwise = slots.xy(text.width(words, size) + 3 * (not slots.lying), text.height(words, size))
    pitch = breadth / len(slots.groups) * (slots.breadth if inside or slots.lanes > 1 else 1)
    return crosswise <= pitch and lengthwise + pad <= share * length
