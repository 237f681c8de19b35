"""Turns dated rows into one number a period, minding gaps and periods that the data only partly covers."""

import calendar
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from engine.core.errors import UserError
from engine.core.wording import counted, listing

Every = Literal["day", "week", "month", "quarter", "year"]
Combine = Literal["sum", "mean"]

DAYS: dict[Every, float] = {"day": 1, "week": 7, "month": 30.4, "quarter": 91.3, "year": 365.25}
SEASONS: dict[Every, int] = {"day": 7, "week": 52, "month": 12, "quarter": 4, "year": 1}
FEWEST_PERIODS = 6
MOST_PERIODS = 1500
MOSTLY = 0.8


@dataclass(frozen=True, eq=False)
class History:
    values: pd.Series
    """A number for each period, missing where it is not known."""
    every: Every
    weekdays: list[int]
    """The days of the week that a daily series has at all, as business days are; empty for other series."""
    remarks: list[str]

    @property
    def season(self) -> int:
        return len(self.weekdays) or SEASONS[self.every]

    def following(self, count: int) -> pd.PeriodIndex:
        periods = pd.period_range(self.values.index[-1] + 1, periods=7 * count)
        return (periods[periods.day_of_week.isin(self.weekdays)] if self.weekdays else periods)[:count]


def period_name(period: pd.Period) -> str:
    if period.freqstr.startswith("W"):
        return f"the week of {period.start_time:%Y-%m-%d}"
    return period.strftime({"M": "%B %Y", "Q": "Q%q %Y", "Y": "%Y"}.get(period.freqstr[0], "%Y-%m-%d"))


def spacing(dates: pd.Series) -> Every:
    """The shortest period that most of these dates do not skip."""
    gap = dates.dt.normalize().drop_duplicates().sort_values().diff().dt.days.median()
    return next((every for every, days in DAYS.items() if not gap > 1.1 * days), "year")


def are_readings(dates: pd.Series) -> bool:
    """Whether the rows come on a schedule, the same number each time, as opposed to when something happens."""
    rows = periods_of(dates, spacing(dates)).value_counts()
    return bool((rows == rows.mode()[0]).mean() >= MOSTLY)


def natural_period(dates: pd.Series, counting: bool) -> Every:
    """The readings' own spacing; events are pooled as far as their span allows."""
    own, span = spacing(dates), (dates.max() - dates.min()).days
    if are_readings(dates) and not counting:
        return own
    pooled: Every = "month" if span >= 700 else "week" if span >= 180 else "day"
    return max(own, pooled, key=DAYS.__getitem__)


def periods_of(dates: pd.Series, every: Every) -> pd.Series:
    if every != "week":
        return dates.dt.to_period(every[0].upper())
    # Weekly figures keep their own weekday as the week's start.
    start = dates.dt.day_of_week.iloc[0] if dates.dt.day_of_week.nunique() == 1 else 0
    return dates.dt.to_period("W-" + ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"][start])


def without_strays(dates: pd.Series) -> pd.Series:
    """The dates without a few that lie further off than all the rest span, as a mistyped year does."""
    while len(ordered := dates.sort_values()) > 2 * FEWEST_PERIODS:
        gaps = ordered.diff().iloc[1:]
        place = int(gaps.argmax()) + 1
        kept = max(ordered.iloc[:place], ordered.iloc[place:], key=len)
        if len(kept) < 0.9 * len(dates) or gaps.max() <= np.ptp(kept) or kept.nunique() < FEWEST_PERIODS:
            break
        dates = kept
    return dates


def history(dates: pd.Series, amounts: pd.Series | None, every: Every, combine: Combine) -> History:
    """With no amounts, the count of rows. Raises `UserError` where too little of the past is known."""
    periods = periods_of(dates, every)
    grouped = (pd.Series(1.0, dates.index) if amounts is None else amounts).groupby(periods)
    whole = pd.period_range(periods.min(), periods.max())
    values, remarks = grouped.agg(combine).where(grouped.count() > 0), []
    readings = amounts is not None and are_readings(dates)
    if combine == "sum" and (partial := _partial(dates, grouped.size(), every, readings)):
        whole = whole[~whole.isin(partial)]
        remarks.append(f"Left out {listing(map(period_name, partial))}, which the data only partly covers.")
    weekdays = sorted(set(dates.dt.day_of_week) if len(whole) >= 21 else range(7)) if every == "day" else []
    if 0 < len(weekdays) < 7:
        whole = whole[whole.day_of_week.isin(weekdays)]
        closed = listing((calendar.day_name[day] for day in range(7) if day not in weekdays), "or")
        remarks.append(f"There are never rows for a {closed}, so I skip those days.")
    if len(whole) > MOST_PERIODS:
        whole = whole[-MOST_PERIODS:]
        remarks.append(f"Used the latest {MOST_PERIODS:,} {every}s.")

    empty = ~whole.isin(values.index)
    values = values.reindex(whole)
    if combine == "sum" and not readings and empty.any():
        values[empty] = 0
        remarks.append(f"Counted {counted(empty.sum(), every)} with no rows as zero.")
    if values.count() < FEWEST_PERIODS:
        raise UserError(
            f"I need at least {FEWEST_PERIODS} whole {every}s to forecast from, and there "
            f"{'is' if values.count() == 1 else 'are'} {values.count()}. Try a shorter period, or a longer history."
        )
    values = values.loc[values.first_valid_index() : values.last_valid_index()]
    if values.count() < 0.6 * len(values):
        raise UserError(f"Too many {every}s have no value to forecast by {every}. Try a longer period.")
    if values.hasnans:
        remarks.append(f"Bridged {counted(values.isna().sum(), every)} with no value from the {every}s around.")
    return History(values, every, weekdays, remarks)


def _partial(dates: pd.Series, rows: pd.Series, every: Every, readings: bool) -> list[pd.Period]:
    """The first and the last period, if rows are missing from them for longer than is ever usual."""
    first, last = rows.index[[0, -1]]
    stamps = dates.drop_duplicates().sort_values()
    if len(stamps) == len(rows):
        short = [period for period in (first, last) if readings and rows[period] < rows.mode()[0]]
    else:
        usual = stamps.diff().quantile(0.99, interpolation="higher")
        uncovered = {first: stamps.iloc[0] - first.start_time, last: last.end_time - stamps.iloc[-1]}
        short = [period for period, stretch in uncovered.items() if stretch >= usual]
    return list(dict.fromkeys(short))
