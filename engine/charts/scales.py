"""An axis's range, title and ticks. Every value is drawn as a float: a date as its day, a group as its place."""

import calendar
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count, pairwise

import numpy as np
import pandas as pd

from engine.charts import text
from engine.charts.groups import Groups
from engine.charts.theme import BODY, LEADING, SMALL, WIDTH
from engine.charts.ticks import DAY, Ticks, date_ticks, is_sign, number_ticks
from engine.core.chart import Axis, is_dated
from engine.core.wording import label, magnitude

GAP = 8
WIDEST_NAME = 0.36 * WIDTH
ABBREVIATED = {name: name[:3] for name in (*calendar.month_name, *calendar.day_name)}


@dataclass(frozen=True)
class Labels:
    ticks: Ticks
    size: float = BODY
    turned: bool = False

    @property
    def widest(self) -> float:
        return max((text.width(name, self.size) for name in self.ticks.values()), default=0)

    @property
    def tallest(self) -> float:
        return max((text.height(name, self.size) for name in self.ticks.values()), default=0)


@dataclass(frozen=True, eq=False)
class Scale:
    title: str
    low: float
    high: float
    axis: Axis = field(default_factory=Axis)
    whole: bool = False
    grain: float | None = None
    """For dates: the days from one possible value to the next."""
    quarters: bool = False
    last_tick: float = math.inf

    def along(self, values: np.ndarray | float) -> np.ndarray:
        """How far along the axis these values lie, from 0 to 1."""
        spaced = np.log if self.axis.log else np.asarray
        return (spaced(values) - spaced(self.low)) / (spaced(self.high) - spaced(self.low))

    def holds(self, values: np.ndarray) -> np.ndarray:
        return (values >= self.low) & (values <= self.high)

    def widened(self, before: float, after: float) -> "Scale":
        """With these shares of its length added at each end whose limit was not asked for."""
        spaced, back = (np.log, np.exp) if self.axis.log else (float, float)
        span = spaced(self.high) - spaced(self.low)
        low = back(spaced(self.low) - before * span) if self.axis.low is None else self.low
        high = back(spaced(self.high) + after * span) if self.axis.high is None else self.high
        return replace(self, low=float(low), high=float(high))

    def labels(self, length: float, size: float, *, across: bool) -> Labels:
        """The most ticks that have room on an axis so long."""
        if self.grain is None:
            choices = number_ticks(self.low, min(self.high, self.last_tick), self.axis, whole=self.whole)
        else:
            choices = date_ticks(self.low, self.high, self.grain, quarters=self.quarters)
        sets = list(filter(None, choices))
        # One tick alone gives no sense of scale, so a fuller set's two ends come before it.
        ends = [{place: ticks[place] for place in (min(ticks), max(ticks))} for ticks in sets if self.grain is None]
        for ticks in sorted(sets + ends, key=lambda ticks: len(ticks) < 2):
            if self._has_room(ticks, length, size, across, gap=size if size == BODY else GAP):
                return Labels(ticks, size)
        return Labels(dict(list(sets[-1].items())[:1]) if sets else {}, size)

    def _has_room(self, ticks: Ticks, length: float, size: float, across: bool, gap: float) -> bool:
        extent = text.width if across else text.height
        spots = [(float(self.along(place)) * length, extent(name, size) / 2) for place, name in ticks.items()]
        return all(abs(there - here) >= one + other + gap for (here, one), (there, other) in pairwise(spots))


@dataclass(frozen=True, eq=False, kw_only=True)
class GroupScale(Scale):
    groups: Groups

    def labels(self, length: float, size: float, *, across: bool) -> Labels:
        slot = length / len(self.groups)
        if across and (level := self.level(length, size) or self.level(length, SMALL)):
            return level
        if self.groups.is_sequence and (across or slot < size * LEADING):
            thinned = (ticks for ticks in self._thinned(size) if self._has_room(ticks, length, size, across, GAP))
            return Labels(next(thinned), size)
        lines = int(np.clip(slot // (size * LEADING + 1), 1, 3))
        room = WIDEST_NAME * (0.7 if across else 1)
        names = (text.wrap(name, room, size, lines=lines) for name in self.groups.names)
        return Labels({float(place): name for place, name in enumerate(names)}, size, turned=across)

    def level(self, length: float, size: float) -> Labels | None:
        """Every name, whole and side by side, if they fit."""
        room = length / len(self.groups) - size / 2
        if room < size / 2:
            return None
        full = self.groups.names
        for names in (full, [ABBREVIATED[name] for name in full] if ABBREVIATED.keys() >= set(full) else full):
            wrapped = [text.wrap(name, room, size) for name in names]
            if all(map(text.is_intact, wrapped, names)):
                return Labels({float(place): name for place, name in enumerate(wrapped)}, size)
        return None

    def _thinned(self, size: float) -> Iterator[Ticks]:
        values = self.groups.values
        *steps, base = (1, 2, 3, 4, 6, 12) if is_dated(values) else (1, 2, 5, 10)
        for every in (step * base**power for power in count() for step in steps):
            if len(values) / every <= 24:
                places = range(0, len(values), every)
                yield {float(at): text.wrap(label(values[at]), WIDEST_NAME / 2, size, lines=2) for at in places}


def positions(cells: pd.Series, axis: Axis | None = None) -> np.ndarray:
    """Numbers, or dates as days since 1970; NaN for whatever has no place on the axis."""
    if is_dated(cells):
        moments = cells.dt.start_time if isinstance(cells.dtype, pd.PeriodDtype) else cells
        return np.where(cells.isna(), np.nan, moments.to_numpy("datetime64[ms]").astype(float) / (1000 * DAY))
    values = cells.to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(values) & (values > 0 if axis and axis.log else True), values, np.nan)


def _limits(axis: Axis, *, dated: bool) -> tuple[float | None, float | None]:
    """The limits that were asked for, as positions. A date such as "2024" reaches to its end."""

    def position(limit: float | str | None, edge: str) -> float | None:
        if limit is None or not dated:
            return None if limit is None else float(limit)
        return float(positions(pd.Series([getattr(pd.Period(label(limit)), edge)]))[0])

    return position(axis.low, "start_time"), position(axis.high, "end_time")


def title_of(axis: Axis, column: str | None) -> str:
    name = (column or "") if axis.label is None else axis.label
    # The ticks are multiplied out, so "thousands" would count twice.
    unit = magnitude(axis.unit)[1]
    unit = "" if is_sign(unit) or f"({unit})" in name else unit
    extras = ", ".join(filter(None, [unit, "log scale" if axis.log else ""]))
    return f"{name} ({extras})".strip() if extras else name


def scale_of(axis: Axis, cells: pd.Series, *also: np.ndarray | list[float]) -> Scale:
    """An axis that just holds these numbers or dates and any further positions, unless its limits were asked for."""
    own = positions(cells, axis)
    own = own[~np.isnan(own)]
    values = np.concatenate([own, *(positions(pd.Series(more, dtype=float), axis) for more in also)])
    values = values[~np.isnan(values)]
    least, most = (values.min(), values.max()) if len(values) else (1, 1)
    low, high = _limits(axis, dated=is_dated(cells))
    start = min(least, math.inf if high is None else high) if low is None else low
    end = max(most, start) if high is None else high
    if end - start <= abs(end) * 1e-12:
        reach = 1 if is_dated(cells) or not end or end in range(1800, 2200) else abs(end) / 10
        start, end = start - (reach if low is None else 0), end + (reach if high is None or low is not None else 0)
    whole = bool(np.all(own == np.round(own)))
    scale = Scale(title_of(axis, str(cells.name)), float(start), float(end), axis, whole and not axis.fractions)
    if not is_dated(cells):
        return scale
    return replace(scale, grain=_grain(own) if whole else 0, quarters="Q" in str(cells.dtype))


def _grain(days: np.ndarray) -> float:
    """A year, a quarter or a month, if every date is the first of one; otherwise a day."""
    dates = pd.unique(days).astype("datetime64[D]")
    months = dates.astype("datetime64[M]")
    if np.any(months != dates):
        return 1
    return next(28 * step for step in (12, 3, 1) if np.all(months.astype(int) % step == 0))


def group_scale(axis: Axis, groups: Groups, *, downward: bool = False) -> GroupScale:
    ends = (-0.5, len(groups) - 0.5)
    plain = Axis(axis.label, axis.unit)
    return GroupScale(title_of(plain, groups.column), *(ends[::-1] if downward else ends), groups=groups)
