"""A date for a table that has its years in one column and its months in another."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.core.names import words_of
from engine.core.schema import Kind
from engine.core.table import Table
from engine.files.remarks import Remarks, listed
from engine.files.values.dates import MONTH_NUMBERS

NAMES = {
    "year": {"year", "yr", "yyyy", "jahr", "année", "annee", "año", "ano", "anno", "jaar"},
    "month": {"month", "mon", "mo", "mth", "mm", "monat", "mois", "mes", "mês", "mese", "maand", "period"},
    "day": {"day", "dd", "dayofmonth", "tag", "jour", "día", "dia", "giorno", "dag"},
}
# A fiscal year's January may lie in the calendar year before or after.
FISCAL = {"fiscal", "financial", "fy", "tax", "academic", "school"}
FILLER = {"name", "number", "no", "num", "of", "calendar", "the"}


def with_a_date(table: Table, remarks: Remarks) -> Table:
    """Adds a column, and leaves the parts as they are."""
    if table.names(Kind.DATE):
        return table
    for year, theme in _named(table, "year").items():
        month = next((name for name, other in _named(table, "month").items() if other == theme), None)
        day = next((name for name, other in _named(table, "day").items() if other == theme), None)
        name = " ".join([*theme, "date"])
        if month and name not in table.kinds and not FISCAL.intersection(theme):
            for parts in [[year, month, day], [year, month]] if day else [[year, month]]:
                if (dates := _dates(table, *parts)) is not None:
                    remarks.note(f"put {listed(parts)} together as", name)
                    frame, kinds = table.frame.assign(**{name: dates}), {**table.kinds, name: Kind.DATE}
                    return replace(table, frame=frame, kinds=kinds, derived=frozenset([name]))
    return table


def _named(table: Table, part: str) -> dict[str, list[str]]:
    """The columns named after this part of a date, each with the rest of its name: "order" for "order year"."""
    words = {name: [word for word in words_of(name) if word not in FILLER] for name in table.names()}
    if part == "day":
        words = {name: [word for word in own if word != "month"] for name, own in words.items()}
    return {
        name: [word for word in own if word not in NAMES[part]]
        for name, own in words.items()
        if NAMES[part].intersection(own)
    }


def _dates(table: Table, year: str, month: str, day: str | None = None) -> pd.Series | None:
    years, months = table.frame[year], table.frame[month]
    days = table.frame[day] if day else pd.Series(1, years.index)
    if table.kinds[month] is Kind.CATEGORY:
        numbers = [_month_number(word) for word in months.cat.categories]
        months = pd.Series(np.array([*numbers, np.nan])[months.cat.codes], years.index)
    elif "period" in words_of(month):
        return None  # Numbered periods need not be months.
    if not all(map(pd.api.types.is_numeric_dtype, (years, months, days))):
        return None
    given = (years.notna() & months.notna() & days.notna()).to_numpy()
    fitting = years.between(1700, 2200) & months.isin(range(1, 13)) & days.isin(range(1, 32)) & (years % 1 == 0)
    if not given.any() or not fitting[given].all() or (day and days.max() <= 7):
        return None
    starts = ((years - 1970) * 12 + months - 1).to_numpy(float).astype("timedelta64[M]") + np.datetime64("1970-01")
    dates = starts.astype("datetime64[D]") + (days - 1).to_numpy(float).astype("timedelta64[D]")
    if (dates.astype("datetime64[M]") != starts)[given].any():
        return None
    return pd.Series(dates.astype("datetime64[us]"), years.index)


def _month_number(word: str) -> int:
    """0 if it is no month."""
    plain = word.casefold().rstrip(".")
    return MONTH_NUMBERS.get(plain) or (int(digits) if (digits := plain.removeprefix("m")).isdecimal() else 0)
