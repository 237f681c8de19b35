"""The parts of a date, and arithmetic on dates."""

import calendar

import polars as pl

from engine.daw.functions.bands import named
from engine.daw.functions.declaring import D, Function, N, P, W, real
from engine.daw.functions.scalars import days_between
from engine.daw.functions.text import lower

MONTHS, WEEKDAYS = list(calendar.month_name[1:]), list(calendar.day_name)
IN_A_DAY = {"seconds": 86_400, "minutes": 1_440, "hours": 24, "days": 1, "weeks": 1 / 7}
MONTHS_IN = {"months": 1, "quarters": 3, "years": 12}
UNITS = (*IN_A_DAY, *MONTHS_IN)
MOST_YEARS = 9999


def _whole(part: pl.Expr) -> pl.Expr:
    return part.cast(pl.Int64)


def _months_later(dates: pl.Expr, months: pl.Expr) -> pl.Expr:
    return dates.dt.offset_by(pl.format("{}mo", months))


def _duration(start: pl.Expr, end: pl.Expr, unit: str = "days") -> pl.Expr:
    """Months and years go by the calendar, so that a year has passed on each anniversary."""
    if unit in IN_A_DAY:
        return days_between(start, end) * IN_A_DAY[unit]
    months = _whole(end.dt.year() - start.dt.year()) * 12 + _whole(end.dt.month()) - _whole(start.dt.month())
    months -= _whole(_months_later(start, months) > end)
    reached, following = _months_later(start, months), _months_later(start, months + 1)
    return (months + days_between(reached, end) / days_between(reached, following)) / MONTHS_IN[unit]


def _add_time(dates: pl.Expr, amount: pl.Expr, unit: str = "days") -> pl.Expr:
    days = real(amount) * (MONTHS_IN[unit] * 31 if unit in MONTHS_IN else 1 / IN_A_DAY[unit])
    within_reach = days.abs() < MOST_YEARS * 365
    if unit in MONTHS_IN:
        moved = _months_later(dates, _whole(pl.when(within_reach).then(real(amount) * MONTHS_IN[unit]).round()))
    else:
        moved = dates + pl.duration(microseconds=_whole(pl.when(within_reach).then(days * 86_400e6).round()))
    return pl.when(moved.dt.year().is_between(1, MOST_YEARS)).then(moved)


def _date(year: pl.Expr, month: pl.Expr | None = None, day: pl.Expr | None = None) -> pl.Expr:
    """Missing where there is no such day."""

    def digits(part: pl.Expr) -> pl.Expr:
        return part.cast(pl.String).cast(pl.Float64, strict=False).cast(pl.Int64, strict=False)

    month, day = (pl.lit(1) if part is None else part for part in (month, day))
    numbers = {name[:3].lower(): place for place, name in enumerate(MONTHS, 1)}
    month = pl.coalesce(digits(month), lower(month).str.head(3).replace_strict(numbers, default=None))
    year = pl.when(digits(year).is_between(1, MOST_YEARS)).then(digits(year))
    return pl.format("{}-{}-{}", year, month, digits(day)).str.to_datetime("%Y-%m-%d", time_unit="us", strict=False)


FUNCTIONS: dict[str, Function] = {
    "year": Function("year of {}", {(D,): N}, lambda x: _whole(x.dt.year()), "`year(d)`: such as 2026"),
    "quarter": Function("quarter of {}", {(D,): P}, lambda x: x.dt.truncate("1q"), "`quarter(d)`: such as 2026Q1"),
    "month": Function("month of {}", {(D,): P}, lambda x: x.dt.truncate("1mo"), "`month(d)`: such as 2026-03"),
    "week": Function("week of {}", {(D,): D}, lambda x: x.dt.truncate("1w"), "`week(d)`: the Monday that it starts on"),
    "day": Function("day of {}", {(D,): D}, lambda x: x.dt.truncate("1d"), "`day(d)`: the date without its time"),
    "monthName": Function(
        "month of {}", {(D,): W}, lambda x: named(x.dt.month() - 1, MONTHS), "`monthName(d)`: March, of any year"
    ),
    "weekday": Function(
        "weekday of {}", {(D,): W}, lambda x: named(x.dt.weekday() - 1, WEEKDAYS), "`weekday(d)`: such as Monday"
    ),
    "dayOfMonth": Function(
        "day of the month of {}", {(D,): N}, lambda x: _whole(x.dt.day()), "`dayOfMonth(d)`: 1 to 31"
    ),
    "hour": Function("hour of {}", {(D,): N}, lambda x: _whole(x.dt.hour()), "`hour(d)`: 0 to 23"),
    "date": Function(
        {1: "{}", 2: "date of {} and {}", 3: "date of {}, {} and {}"},
        {(N,): D, **{(N, month, *day): D for month in (N, W) for day in ((), (N,))}},
        _date,
        "`date(year, month, day)`: the month is a number or an English name. A part left out is 1.",
    ),
    "duration": Function(
        {2: "days from {} to {}", 3: "{2} from {0} to {1}"},
        {(D, D): N, (D, D, W): N},
        _duration,
        f'`duration(start, end, "hours")`: the time between, with fractions, in {", ".join(UNITS)}',
        written_out={2: UNITS},
    ),
    "addTime": Function(
        {2: "{} plus {} days", 3: "{} plus {} {}"},
        {(D, N): D, (D, N, W): D},
        _add_time,
        '`addTime(d, -30, "days")`: a date so much later or earlier, in the same units',
        written_out={2: UNITS},
    ),
}
