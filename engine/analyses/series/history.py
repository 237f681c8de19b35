"""Turns dated rows into one figure a period, minding what was not recorded and periods that are only partly covered."""

import calendar as english
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from engine.core.calendar import DAYS, Calendar, Every
from engine.core.calendar_words import date_name
from engine.core.errors import UserError
from engine.core.wording import counted, listing
from engine.daw.expressions import PERIODS

Combine = Literal["sum", "mean"]

SEASONS: dict[Every, int] = {"day": 7, "week": 52, "month": 12, "quarter": 4, "year": 1}
FEWEST_PERIODS = 6
LEAST_RECORDED = 0.25
"""The least part of a period from which its total is estimated."""
MOSTLY = 0.8


@dataclass(frozen=True, eq=False)
class DatedRows:
    dates: pd.Series
    amounts: pd.Series | None
    """None to count the rows."""
    calendar: Calendar
    covered: pd.Series
    """Each distinct date and time that the table has within the dates asked about, in order, whatever else is asked."""
    skipped: pd.DatetimeIndex
    """The days whose rows a condition on the dates has taken out."""
    holes: pd.DataFrame
    """The `date` and the `series` of each row that one series lacks."""
    series: pd.Series | None = None
    """Each row's series, where the calendar has several."""

    def only(self, index: pd.Index) -> "DatedRows":
        amounts, series = (None if each is None else each[index] for each in (self.amounts, self.series))
        return replace(self, dates=self.dates[index], amounts=amounts, series=series)

    def natural_period(self) -> Every:
        """The readings' own spacing; events are pooled as far as their span allows."""
        if self.calendar.scheduled and self.amounts is not None:
            return self.calendar.every
        span = (self.covered.iloc[-1] - self.covered.iloc[0]).days
        pooled: Every = "month" if span >= 700 else "week" if span >= 180 else "day"
        return max(self.calendar.every, pooled, self.shortest_period(), key=DAYS.__getitem__)

    def shortest_period(self) -> Every:
        """The shortest period that most of the table's dates do not skip."""
        if self.calendar.scheduled:
            return self.calendar.every
        gap = self.covered.dt.normalize().drop_duplicates().diff().dt.days.median()
        return next((every for every, days in DAYS.items() if not gap > 1.1 * days), "year")

    def periods_of(self, dates: pd.DatetimeIndex, every: Every) -> pd.PeriodIndex:
        if every != "week":
            return dates.to_period(PERIODS[every])
        # Weekly figures keep their own weekday as the week's start.
        start = self.calendar.dates_at(np.zeros(1, int)).day_of_week[0] if self.calendar.every == "week" else 0
        return dates.to_period("W-" + ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"][start])


@dataclass(frozen=True, eq=False)
class History:
    values: pd.Series
    """A number for each period, missing where it is not known."""
    every: Every
    rows: pd.Series
    """How many rows are behind each."""
    estimated: pd.PeriodIndex
    """The periods whose total allows for something that was not recorded."""
    unrecorded_days: int
    remarks: list[str]
    source: DatedRows
    weekday_shares: np.ndarray
    """How much of a total each day of the week brings, from Monday: 0 where it is always closed."""
    by_length: bool
    """Whether a period's figure grows with its number of days."""

    @property
    def dated(self) -> pd.Series:
        """The known figures, by the day on which each period starts."""
        known = self.values.dropna()
        return known.set_axis(known.index.start_time)

    @property
    def season(self) -> int:
        if self.every == "day":
            return int((self.weekday_shares > 0).sum()) if self.source.calendar.stride == 1 else 1
        stride = self.source.calendar.stride if self.every == self.source.calendar.every else 1
        return 1 if SEASONS[self.every] % stride else SEASONS[self.every] // stride

    def following(self, count: int) -> pd.PeriodIndex:
        calendar = self.source.calendar
        stride = calendar.stride if self.every == calendar.every else 1
        periods = pd.period_range(self.values.index[-1] + stride, periods=7 * count * stride)[::stride]
        return (periods[self.weekday_shares[periods.day_of_week] > 0] if self.every == "day" else periods)[:count]

    def lengths(self, periods: pd.PeriodIndex) -> np.ndarray:
        """Each period's open days, as a multiple of an average period's; all 1 unless the figure grows with them."""
        if not self.by_length:
            return np.ones(len(periods))
        days = pd.date_range(periods[0].start_time, periods[-1].end_time)
        shares = self.weekday_shares[days.day_of_week] * ~self.source.calendar.shut(days)
        lengths = pd.Series(shares).groupby(days.to_period(periods.freq)).sum().reindex(periods).to_numpy()
        return np.maximum(lengths / (DAYS[self.every] * self.weekday_shares.mean()), 0.01)


def period_name(period: pd.Period) -> str:
    """As a key of an answer's `value`."""
    if period.freqstr.startswith("W"):
        return f"the week of {period.start_time:%Y-%m-%d}"
    return period.strftime({"M": "%B %Y", "Q": "Q%q %Y", "Y": "%Y"}.get(period.freqstr[0], "%Y-%m-%d"))


def history(rows: DatedRows, every: Every, combine: Combine, latest: int) -> History:
    """At most the `latest` so many periods. Raises `UserError` where too little of the past is known."""
    slots, remarks = _slots(rows), []
    dates = pd.DatetimeIndex(slots.index)
    shares = _weekday_shares(slots, rows.calendar)
    if every == "day" and not shares.all():
        closed = listing((english.day_name[day] for day in range(7) if shares[day] == 0), "or")
        remarks.append(f"There are no regular rows for a {closed}, so I skip those days.")
        slots, dates = slots[shares[dates.day_of_week] > 0], dates[shares[dates.day_of_week] > 0]
    due = shares[dates.day_of_week] * ~rows.calendar.shut(dates)
    known = slots["total"].notna()
    slots = slots.assign(due=due, recorded=due * known, lacking=(due > 0) & ~known, count=slots["count"].where(known))
    periods = slots.groupby(rows.periods_of(dates, every)).sum()

    if combine == "sum":
        part = periods["recorded"] / periods["due"]
        values = (periods["total"] / part).where(part >= LEAST_RECORDED)
        if partial := _partly_covered(rows, periods["rows"], every):
            values = values.drop(partial)
            names = listing(date_name(period.start_time, every) for period in partial)
            remarks.append(f"Left out {names}, which the data only partly covers.")
    else:
        values = periods["total"] / periods["count"].where(periods["count"] > 0)
    if len(values) > latest:
        values = values.iloc[-latest:]
        remarks.append(f"Used the latest {latest:,} {every}s.")
    if values.count() < FEWEST_PERIODS:
        raise UserError(
            f"I need at least {FEWEST_PERIODS} whole {every}s to go by, and there "
            f"{'is' if values.count() == 1 else 'are'} {values.count()}. Try a shorter period, or a longer history."
        )
    values = values.loc[values.first_valid_index() : values.last_valid_index()]
    periods = periods.loc[values.index]
    allowed_for = (periods["lacking"] > 0) | (periods["count"] > periods["rows"])
    estimated = values.index[allowed_for & values.notna() & (combine == "sum")]
    remarks += _on_gaps(values, periods, estimated, every, combine)
    daily = (rows.calendar.every, rows.calendar.stride) == ("day", 1)
    by_length = combine == "sum" and daily and every != "day" and (slots["rows"] > 0)[due > 0].mean() >= MOSTLY
    lacking = int(periods["lacking"].sum()) if daily else 0
    return History(values, every, periods["rows"], estimated, lacking, remarks, rows, shares, bool(by_length))


def _on_gaps(
    values: pd.Series, periods: pd.DataFrame, estimated: pd.PeriodIndex, every: Every, combine: Combine
) -> list[str]:
    remarks = []
    if quiet := int(((periods["rows"] == 0) & (values == 0)).sum()):
        remarks.append(f"Counted {counted(quiet, every)} with no rows as zero.")
    if unknown := int((values.isna() & (periods["due"] > 0)).sum()):
        remarks.append(f"Took {counted(unknown, every)} with no value as unknown, rather than as zero.")
    if len(estimated) and combine == "sum":
        names = listing((date_name(start, every) for start in estimated.start_time), most=4)
        remarks.append(f"Rows are absent from {names}, so I scaled up what was recorded.")
    return remarks


def _slots(rows: DatedRows) -> pd.DataFrame:
    """For each date of the calendar: its `rows`, and their `total` and `count` had none been absent, if known."""
    calendar = rows.calendar
    places = calendar.places_of(rows.dates)
    # A log that goes on without these rows shows that they have stopped.
    last = places.max() if calendar.scheduled else calendar.places_of(rows.covered.tail(1))[0]
    grid = np.arange(places.min(), last + 1)
    dates = calendar.dates_at(grid)
    amounts = pd.Series(1.0, rows.dates.index) if rows.amounts is None else rows.amounts

    def by_date(where: np.ndarray, weights: pd.Series | np.ndarray | None = None) -> np.ndarray:
        inside = (where >= grid[0]) & (where <= last)
        sizes = None if weights is None else np.asarray(weights, float)[inside]
        return np.bincount(where[inside] - grid[0], sizes, len(grid)).astype(float)

    count, total = by_date(places, amounts.notna()), by_date(places, amounts.fillna(0))
    slots = pd.DataFrame({"rows": count, "count": count, "total": total}, index=dates)
    recorded = np.ones(len(grid))
    if calendar.scheduled:
        # A series that is absent or blank would have brought its usual part of the total.
        series = pd.Series(0, amounts.index) if rows.series is None else rows.series
        usual = amounts.abs().groupby(series).mean().dropna() + 1e-12
        holes = rows.holes[rows.holes["series"].isin(usual.index)]
        lacking, own = calendar.places_of(holes["date"]), series.map(usual).fillna(0)
        expected = by_date(places, own) + by_date(lacking, holes["series"].map(usual))
        np.divide(by_date(places, own * amounts.notna()), expected, out=recorded, where=expected > 0)
        slots["count"] = by_date(places) + by_date(lacking)
    if calendar.interval is not None:
        readings = pd.Series(by_date(calendar.places_of(rows.covered)))
        part = (readings / readings[readings > 0].groupby(dates.day_of_week[readings > 0]).transform("median")).fillna(
            1
        )
        whole_day = (part >= 0.95) | ((part >= MOSTLY) & (grid > grid[0]) & (grid < last))
        recorded *= np.where(whole_day, part.where(part < 0.95, 1), 0)
        slots["count"] /= part.where(part < 0.95, 1).to_numpy()
    absent = np.isin(grid, calendar.places_of(calendar.absent.append(rows.skipped).to_series())) & (count == 0)
    slots["total"] = (slots["total"] / np.where(recorded >= 0.5, recorded, np.nan)).mask(absent)
    return slots


def _weekday_shares(slots: pd.DataFrame, calendar: Calendar) -> np.ndarray:
    if (calendar.every, calendar.stride) != ("day", 1):
        return np.ones(7)
    weekday = pd.DatetimeIndex(slots.index).day_of_week
    opened = ~np.isin(np.arange(7), calendar.closed_weekdays)
    if len(slots) < 21:
        return opened.astype(float)
    # These rows may keep to fewer days than the whole table does.
    busy = (slots["rows"] > 0).groupby(weekday).mean().to_numpy()
    opened &= (busy > 0) | (np.median(busy[busy > 0]) < MOSTLY)
    means = slots["total"].groupby(weekday).mean().to_numpy()
    if not opened.any():
        return np.ones(7)
    return np.where(opened, means / means[opened].mean() if (means[opened] > 0).all() else 1, 0)


def _partly_covered(rows: DatedRows, counts: pd.Series, every: Every) -> list[pd.Period]:
    """The first and the last period, if rows are missing from them for longer than is ever usual."""
    first, last = counts.index[[0, -1]]
    stamps, calendar = rows.covered, rows.calendar
    if calendar.scheduled and every == calendar.every and calendar.interval is None:
        # The last date's rows may not all be in yet.
        seen = counts[counts > 0]
        return [last] if len(seen) > 2 and seen.iloc[-1] < seen.iloc[-3:-1].min() else []
    if calendar.scheduled:
        stamps = stamps[stamps.between(rows.dates.min(), rows.dates.max())]
    usual = stamps.diff().quantile(0.99, interpolation="higher")
    uncovered = [(first, stamps.iloc[0] - first.start_time), (last, last.end_time - stamps.iloc[-1])]
    # A busy log is not taken to be cut short for a quiet hour.
    allowed = max(usual, pd.Timedelta(hours=1))
    return list(dict.fromkeys(period for period, stretch in uncovered if stretch >= allowed))
