"""Reads a date or a stretch of time as the first and last period that it covers, in DAW's spelling."""

import calendar
import re
from collections.abc import Sequence

import pandas as pd

from engine.core.errors import UserError
from nlu.translator.linking.amounts import NAMED, amount

GRAINS = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
DAYS = {"day": 1, "week": 7, "month": 30.44, "quarter": 91.31, "year": 365.25, "decade": 3652.5}
MONTHS = {
    name.lower(): place for names in (calendar.month_name, calendar.month_abbr) for place, name in enumerate(names)
} | {"sept": 9}
YEAR = re.compile(r"(1[6-9]|2[01])\d\d")
LATEST = {"last", "past", "latest", "recent", "final", "previous", "this", "current"}
Span = tuple[str, str]


def decade(words: Sequence[str]) -> int | None:
    """The start of "the 1990s", "their 30s" or "the eighties"."""
    for word in words:
        if digits := re.fullmatch(r"(\d{1,3}0)'?s", word):
            return int(digits[1])
        if word.endswith("ties") and word[:-3] + "y" in NAMED:
            return int(NAMED[word[:-3] + "y"])
    return None


def stretch(words: Sequence[str]) -> tuple[float, str] | None:
    """A length of time, such as (6, "month")."""
    for place, word in enumerate(words):
        if (grain := word.removesuffix("s")) in DAYS:
            counts = (amount(words[start:place]) for start in range(place))
            return next(filter(None, counts), 1), grain
    return None


def span(words: Sequence[str], latest: str | None) -> Span | None:
    """None if the words name no time. "Last month" and its like count back from `latest`, where the data ends."""
    year = next((word for word in words if YEAR.fullmatch(word)), None)
    if (start := decade(words)) is not None:
        start += 0 if start > 100 else 1900 if start >= 30 else 2000
        return str(start), str(start + 9)
    if written := next((word for word in words if re.fullmatch(r"\d+[-/]\d+([-/]\d+)?", word)), None):
        return (_written(written),) * 2
    if year:
        return _within(year, [word for word in words if word != year and word not in ("of", "the", ",", "in")])
    if latest and LATEST & set(words) and (length := stretch(words)):
        return _before(pd.Timestamp(latest), *length, words)
    return None


def _written(text: str) -> str:
    parts = [int(part) for part in re.split("[-/]", text)]
    if "/" in text:
        first, second, year = parts
        if first != second and max(first, second) <= 12:
            raise UserError(f"{text} could be either of two days. Write it like 2025-03-31, or name the month.")
        parts = [year + 2000 * (year < 100), min(first, second), max(first, second)]
    return _real("-".join(f"{part:02}" for part in parts))


def _real(date: str) -> str:
    try:
        pd.Period(date)
    except ValueError:
        raise UserError(f"There is no such date as {date}. Write it like 2025-03-31.") from None
    return date


def _within(year: str, rest: list[str]) -> Span | None:
    counts = (amount([word]) for word in rest if word != "half")
    number = int(next(filter(None, counts), 0))
    if month := next((MONTHS[word] for word in rest if word in MONTHS), None):
        return (_real(f"{year}-{month:02}" + (f"-{number:02}" if number else "")),) * 2
    if {"q", "quarter"} & set(rest) and number <= 4:
        return (f"{year}Q{number or 4}",) * 2
    if {"h", "half"} & set(rest):
        return (f"{year}-01", f"{year}-06") if number == 1 else (f"{year}-07", f"{year}-12")
    return None if set(rest) - {"year"} else (year, year)


def _before(latest: pd.Timestamp, count: float, grain: str, words: Sequence[str]) -> Span:
    if grain == "decade":
        count, grain = 10 * count, "year"
    if count * DAYS[grain] > 200 * DAYS["year"]:
        raise UserError("That reaches back further than any date I can hold. Name a shorter time.")
    if count == 1 and not {"past", "1", "one"} & set(words):
        period = pd.Period(latest, GRAINS[grain]) - int(bool({"last", "previous"} & set(words)))
        return (str(period),) * 2 if grain != "week" else (str(period.start_time.date()), str(period.end_time.date()))
    length = {"months": round(3 * count)} if grain == "quarter" else {f"{grain}s": round(count)}
    return str((latest - pd.DateOffset(**length) + pd.Timedelta(days=1)).date()), str(latest.date())
