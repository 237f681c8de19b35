"""The frame that bars and boxes share: a slot for each group, standing or, when the names need it, lying down."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from engine.charts import text
from engine.charts.groups import Groups, groups_of
from engine.charts.page import ROOM, Page
from engine.charts.panels import Panel, columns_for, facet_panels
from engine.charts.scales import WIDEST_NAME, GroupScale, Scale, group_scale, positions, scale_of
from engine.charts.series import MOST_NAMES, draw_guides, note_hidden
from engine.charts.theme import BODY, FAINT, LEADING, PLOT_HEIGHT, SMALL
from engine.core.chart import Chart, is_continuous

TALLEST = 620
FILLED = 0.78


@dataclass(frozen=True)
class Slots:
    groups: Groups
    lanes: int
    """How many marks stand side by side in a slot."""
    lying: bool
    scale: GroupScale

    @property
    def breadth(self) -> float:
        """Of one mark, where a slot is 1."""
        return min(FILLED, 0.2 * len(self.groups) * self.lanes + 0.1) / self.lanes

    def middles(self, places: np.ndarray, lane: int) -> np.ndarray:
        return places + (min(lane, self.lanes - 1) - (self.lanes - 1) / 2) * self.breadth

    def xy(self, place: Any, value: Any) -> tuple[Any, Any]:
        return (value, place) if self.lying else (place, value)

    def boxes(self, axes: Axes, middles: np.ndarray, starts: Any, ends: Any, share: float = 1, **style: Any) -> None:
        near, far = middles - share * self.breadth / 2, middles + share * self.breadth / 2
        corners = [(near, starts), (near, ends), (far, ends), (far, starts)]
        axes.add_collection(PolyCollection(self._paths(corners), **style), autolim=False)

    def strokes(self, axes: Axes, *ends: tuple[Any, Any], **style: Any) -> None:
        """A line for each mark, through these pairs of place and value."""
        axes.add_collection(LineCollection(self._paths(ends), **style), autolim=False)

    def _paths(self, corners: Sequence[tuple[Any, Any]]) -> Any:
        return np.stack([np.column_stack(np.broadcast_arrays(*self.xy(*corner))) for corner in corners], axis=1)

    def panels(self, page: Page, chart: Chart, facets: Groups, values: Scale, label_height: float = 0) -> list[Panel]:
        if self.lying:
            long = any(text.width(name) > WIDEST_NAME for name in self.groups.names)
            slot = max(24, max(15, label_height) * self.lanes + 6, (2 * BODY * LEADING + 4) * long)
            columns = min(len(facets), 2 if long or len(facets) == 4 else 3)
            least = PLOT_HEIGHT * 0.75 if len(facets) == 1 else 80
            tallest = max(TALLEST / -(-len(facets) // columns), len(self.groups) * SMALL * LEADING + 1)
            height = float(np.clip(slot * len(self.groups), least, tallest))
            panels = facet_panels(page, facets, values, self.scale, height=height, columns=columns)
        else:
            panels = facet_panels(page, facets, self.scale, values)
        for panel in panels:
            draw_guides(panel.axes, chart, lying=self.lying)
            if self.lanes > 1 and self.lying:
                between = np.arange(1, len(self.groups)) - 0.5
                self.strokes(panel.axes, (between, values.low), (between, values.high), color=FAINT, linewidth=0.5)
        return panels


def slots_for(
    page: Page, chart: Chart, series: Groups, facets: Groups, sizes: np.ndarray | None, *, abreast: bool
) -> Slots:
    """`abreast` puts the series side by side, unless each group has only one."""
    data = chart.data
    if chart.x and is_continuous(cells := data[chart.x]) and (chart.x_axis.low, chart.x_axis.high) != (None, None):
        asked = scale_of(chart.x_axis, cells)
        note_hidden(page, "value", (cells, asked))
        data = data.assign(**{chart.x: cells.where(asked.holds(positions(cells)))})
    groups = groups_of(data, chart.x)
    known = (groups.codes >= 0) & (series.codes >= 0)
    mixed = len(np.unique(groups.codes[known] * len(series) + series.codes[known])) > len(groups)
    lanes = len(series) if abreast and mixed else 1
    crowded = len(facets) > 2 or lanes > 3
    groups = groups.legible(MOST_NAMES // (2 if crowded else 1), sizes)
    page.note(groups.note)
    upright = group_scale(chart.x_axis, groups)
    length = (ROOM - 70) / columns_for(facets) - (14 if len(facets) > 1 else 0)
    fits = upright.level(length, BODY if len(facets) == 1 else SMALL)
    named = chart.text is not None and chart.kind == "bar"
    lying = not groups.is_sequence and (named or not fits)
    return Slots(groups, lanes, lying, group_scale(chart.x_axis, groups, downward=lying))


def lying_slots(chart: Chart) -> Slots:
    """A slot for every group, from the top down."""
    groups = groups_of(chart.data, chart.x)
    return Slots(groups, 1, True, group_scale(chart.x_axis, groups, downward=True))
