"""Whether a column holds dates, and in which order its days and months stand."""

from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.names import is_birth_name, is_code_name, is_date_name, words_of
from engine.files.grid import flags, matching, sample_of
from engine.files.options import Doubt
from engine.files.values.context import Context
from engine.files.values.dates import NOT_A_DATE, QUARTER_FORMS, Dates, dates_in
from engine.files.values.number_columns import note_strays

EXCEL_DAY_ZERO = np.datetime64("1899-12-30", "us")
# From 1970: smaller numbers are as likely to be the days since 1960 or 1970 that statistics programs count.
EXCEL_DAYS = (25_569, 60_000)
UNIX_SECONDS = (6e8, 2.6e9)
FEW_QUARTERS = 8


def written_dates(
    name: str, texts: pa.Array, counts: np.ndarray, context: Context, insist: bool
) -> tuple[np.ndarray, np.ndarray | None] | None:
    """The dates and, if any states its zone, their offsets from UTC. None where the column is better left as words."""
    sample = sample_of(texts)
    if matching(sample, r"\d{4}-\d\d-\d\d(?:[T ][\d:.]+)?").all():
        try:
            return texts.cast(pa.timestamp("us")).to_numpy(zero_copy_only=False), None
        except pa.ArrowInvalid:
            pass  # Some cell further on is of another form.
    if not insist and (is_code_name(name) or _are_periods(sample)):
        return None
    dates = dates_in(texts, last_year=date.today().year if is_birth_name(name) else 2049)
    day_first = _day_first(name, texts, dates, context) if dates.unsure.any() else None
    values = dates.month_first if day_first is False else dates.day_first
    if dates.found.any() and (serials := matching(texts, r"[1-5]\d{4}(?:\.\d+)?")).any():
        values[serials] = _excel_dates(texts.filter(serials).cast(pa.float64()).to_numpy())
    strays = flags(texts.is_valid()) & np.isnat(values) & ~matching(texts, "0[-0/.: ]+")
    if not _are_dates(texts, counts, dates.found, strays, insist):
        return None
    if day_first is not None:
        context.remarks.note("read the dates in", name, "day first" if day_first else "month first")
    note_strays(name, texts, counts, strays, context)
    return values, None if np.isnan(dates.offsets).all() else dates.offsets


def _are_dates(texts: pa.Array, counts: np.ndarray, found: np.ndarray, strays: np.ndarray, insist: bool) -> bool:
    rows, stray_rows = counts[found].sum(), counts[strays].sum()
    words = texts.filter(strays).unique()
    if matching(words, r".*\d.*").any():
        # These may be dates of a form that we lack, which are not to be lost in bulk.
        few = rows >= (4 if stray_rows <= 2 else 10) * stray_rows
    else:
        few = rows >= (1 if len(words) <= 3 else 4) * stray_rows
    return bool(rows and (insist or few))


def _are_periods(sample: pa.Array) -> bool:
    """Whether these are years like 2010-11, or so few quarters that they serve better as groups."""
    texts = pc.utf8_lower(sample.unique())
    if matching(texts, r"\d{4}[-/]\d\d").all():
        return all((int(text[:4]) + 1) % 100 == int(text[5:]) for text in texts.to_pylist())
    return len(texts) <= FEW_QUARTERS and any(matching(texts, form).all() for form in QUARTER_FORMS)


def _day_first(name: str, texts: pa.Array, dates: Dates, context: Context) -> bool:
    if bool(dates.only_day_first) != bool(dates.only_month_first):
        return bool(dates.only_day_first)
    if context.options.day_first is not None:
        return context.options.day_first
    unsure = texts.filter(dates.unsure)
    if dates.only_day_first:
        likelier = dates.only_day_first >= dates.only_month_first
    elif len(context.day_orders) == 1:
        return next(iter(context.day_orders))
    elif matching(unsure, r"\D*\d+\..*").all():
        return True
    else:
        likelier = _likelier_order(dates, context)
    assumed = context.remarks.assumed("day_first")
    first = likelier if assumed is None else bool(assumed)
    place = int(dates.unsure.argmax())
    days = {True: pd.Timestamp(dates.day_first[place]), False: pd.Timestamp(dates.month_first[place])}
    spelt = {order: f"{day.day} {day.month_name()} {day.year}" for order, day in days.items()}
    context.remarks.doubt(
        Doubt(
            columns=(name,),
            question=f"In {name}, is {unsure[0].as_py()} {spelt[first]} or {spelt[not first]}?",
            option="day_first",
            choices={"Day first" if order else "Month first": order for order in (first, not first)},
        )
    )
    return first


def _likelier_order(dates: Dates, context: Context) -> bool:
    """The order that leaves the smaller hole between dates; failing that, the habit that the file's marks suggest."""
    by_day, by_month = (
        np.diff(np.unique(reading[dates.found].astype("datetime64[D]"))).astype(int)
        for reading in (dates.day_first, dates.month_first)
    )
    if len(by_day) > 1 and max(by_day.max(), by_month.max()) > 3 * min(by_day.max(), by_month.max()):
        # The first of each month in one year would otherwise be taken for the first days of January.
        months = [bool(np.all((gaps >= 28) & (gaps <= 31))) and len(gaps) == 11 for gaps in (by_day, by_month)]
        return months[0] if any(months) else bool(by_day.max() < by_month.max())
    return context.delimiter == ";" or "," in context.decimal_marks


def numbered_dates(name: str, values: np.ndarray, context: Context, insist: bool) -> np.ndarray | None:
    """The dates that these numbers stand for, if the column is named like dates and every number fits one scheme."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    named = insist or is_date_name(name)
    if named and 1800_01_01 <= low <= high <= 2200_12_31:
        dates, scheme = _from_digits(values, "%Y%m%d"), "digits"
    elif (named or "month" in words_of(name)) and 1900_01 <= low <= high <= 2100_12:
        dates, scheme = _from_digits(values, "%Y%m"), "digits"
    elif insist and 1000 <= low <= high <= 2200:
        dates, scheme = _from_digits(values, "%Y"), "years"
    elif (
        named
        and low > 0
        and (insist or EXCEL_DAYS[0] <= (high if is_birth_name(name) else low))
        and high <= EXCEL_DAYS[1]
    ):
        dates, scheme = _excel_dates(values), "Excel's day numbers"
    elif named or {"time", "ts", "epoch"} & set(words_of(name)):
        per_second = next((k for k in (1, 1e3) if UNIX_SECONDS[0] <= low / k <= high / k <= UNIX_SECONDS[1]), None)
        if per_second is None:
            return None
        dates, scheme = np.datetime64(0, "us") + _span(values * (1e3 / per_second), "ms"), "Unix times"
    else:
        return None
    if (np.isnat(dates) & ~np.isnan(values)).any():
        return None
    context.remarks.note(f"read the {scheme} in", name, "as dates")
    return dates


def _from_digits(values: np.ndarray, form: str) -> np.ndarray:
    digits = np.where(values % 1 == 0, values, 0).astype(int).astype(str)
    return pd.to_datetime(digits, format=form, errors="coerce").to_numpy().astype(NOT_A_DATE.dtype)


def _excel_dates(days: np.ndarray) -> np.ndarray:
    return EXCEL_DAY_ZERO + _span(days * 86_400, "s")


def _span(amount: np.ndarray, unit: str) -> np.ndarray:
    return np.round(amount).astype(f"timedelta64[{unit}]")
