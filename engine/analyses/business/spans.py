"""Stretches of time as people name them: a month, a quarter, a year to date."""

import re
from dataclasses import dataclass
from datetime import date

import pandas as pd

from engine.core.calendar import Every
from engine.core.errors import UserError
from engine.daw.expressions import PERIODS

DAY = pd.Timedelta(days=1)
WRITTEN = re.compile(r"\d{4}(-?Q[1-4]|-\d\d(-\d\d)?)?", re.IGNORECASE)
ISO_WEEK = re.compile(r"(\d{4})-?W(\d\d)", re.IGNORECASE)


@dataclass(frozen=True, order=True)
class Span:
    start: pd.Timestamp
    stop: pd.Timestamp
    """The first moment after it."""

    @staticmethod
    def around(moment: pd.Timestamp, every: Every) -> "Span":
        """The calendar period that holds this moment. Weeks start on Monday."""
        return Span.of(moment.to_period(PERIODS[every]))

    @staticmethod
    def of(period: pd.Period) -> "Span":
        return Span(period.start_time, (period + 1).start_time)

    @staticmethod
    def read(text: str) -> "Span":
        try:
            if week := ISO_WEEK.fullmatch(text):
                return Span.around(pd.Timestamp(date.fromisocalendar(int(week[1]), int(week[2]), 1)), "week")
            if WRITTEN.fullmatch(text):
                return Span.of(pd.Period(text))
        except ValueError:
            pass
        raise UserError(
            f'I can\'t read "{text}" as a period. Write it like "2026", "2026Q3", "2026-10", "2026-W41" or '
            '"2026-10-05", or give a first and a last one in square brackets.'
        )

    @property
    def months(self) -> int:
        """Its length, if it is made of whole calendar months; otherwise 0."""
        if not all(end == end.normalize() and end.day == 1 for end in (self.start, self.stop)):
            return 0
        return 12 * (self.stop.year - self.start.year) + self.stop.month - self.start.month

    @property
    def days(self) -> float:
        return (self.stop - self.start) / DAY

    @property
    def last_day(self) -> pd.Timestamp:
        return self.stop.ceil("D") - DAY

    @property
    def every(self) -> Every | None:
        """The kind of calendar period that it is exactly one of."""
        kinds: tuple[Every, ...] = ("year", "quarter", "month", "week", "day")
        return next((every for every in kinds if Span.around(self.start, every) == self), None)

    def holds(self, dates: pd.Series) -> pd.Series:
        return (dates >= self.start) & (dates < self.stop)

    def earlier(self, *, months: int = 0, days: float = 0) -> "Span":
        offset = pd.DateOffset(months=months) if months else pd.Timedelta(days=days)
        return Span(self.start - offset, self.stop - offset)

    def previous(self) -> "Span":
        return self.earlier(months=self.months, days=self.days)

    def last_year(self) -> "Span":
        """A week keeps its weekdays."""
        return self.earlier(days=364) if self.every == "week" else self.earlier(months=12)

    @property
    def written(self) -> str | list[str]:
        """As a sentence gives it."""
        forms = {"year": "%Y", "quarter": f"%YQ{self.start.quarter}", "month": "%Y-%m", "week": "%G-W%V"}
        if self.every:
            return self.start.strftime(forms.get(self.every, "%Y-%m-%d"))
        return [end.strftime("%Y-%m" if self.months else "%Y-%m-%d") for end in (self.start, self.last_day)]

    @property
    def label(self) -> str:
        """For a table's cell or heading."""
        written = self.written
        return written if isinstance(written, str) else " to ".join(written)

    @property
    def name(self) -> str:
        """Such as "October 2026" or "1 to 15 October 2026"."""
        first, last = self.start, self.last_day
        match self.every:
            case "year":
                return f"{first:%Y}"
            case "quarter":
                return f"Q{first.quarter} {first:%Y}"
            case "month":
                return f"{first:%B %Y}"
            case "week":
                return f"the week of {day_name(first)}"
        year = "" if first.year == last.year else f" {first:%Y}"
        if self.months and (first.month, last.month) == (1, 12):
            return f"{first:%Y} to {last:%Y}"
        if self.months:
            return f"{first:%B}{year} to {last:%B %Y}"
        until = "" if self.stop == self.stop.normalize() else f" until {self.stop:%H:%M}"
        if first.normalize() == last:
            return day_name(last) + until
        month = "" if (first.year, first.month) == (last.year, last.month) else f" {first:%B}"
        return f"{first.day}{month}{year} to {day_name(last)}{until}"

    @property
    def during(self) -> str:
        """Such as "in October 2026" or "on 5 October 2026"."""
        if self.days <= 1:
            return f"on {self.name}"
        return f"in {self.name}" if self.every else f"over {self.name}"


def day_name(day: pd.Timestamp) -> str:
    return f"{day.day} {day:%B %Y}"
