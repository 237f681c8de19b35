"""Numbers and dates such as -999 that stand for a missing value, told from a real 999 or -1 by the other values."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from engine.core.names import is_code_name, words_of
from engine.core.wording import label, listing
from engine.files.options import Doubt, ReadOptions
from engine.files.remarks import Remarks, counted

NINES = [10**digits - 1 for digits in range(2, 11)]
# Surveys give each reason for a gap its own code: 97, 98 and 99, or 777, 888 and 999.
CODES = np.array(
    [code for nines in NINES for code in (nines, nines - 1, nines - 2, nines // 9 * 8, nines // 9 * 7)]
    + [round(nines + fraction, 3) for nines in NINES for fraction in (0.9, 0.99, 0.999)]
    + [999.25, 32767, 32768, 65535, 2**31 - 1, 2**31]
)
SMALL_CODES = (-1, -2, -3, -7, -8, -9)
FIRST_DAYS = np.array(["0001-01-01", "1753-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "1970-01-01"], "M8[us]")
LAST_DAYS = np.datetime64("2999-01-01", "us")
PRICES = {"price", "prices", "cost", "fee", "fare", "mrp", "msrp", "rent", "charge", "premium", "spend", "paid"}
SIGNED = {"amount", "amt", "balance", "profit", "net", "total", "debit", "credit", "payment", "revenue", "sales"}
SIGNED |= {"change", "delta", "diff", "difference", "variance", "growth", "adjustment", "refund", "gain", "loss"}
COUNTS = {"quantity", "qty", "units", "stock", "count", "views", "clicks"}
FEWEST_OTHERS = 10


@dataclass(frozen=True)
class _Suspects:
    cells: np.ndarray
    """Which of the column's cells hold them."""
    verdict: Literal["missing", "likely missing", "likely real"]


def without_stand_ins(name: str, cells: pd.Series, unit: str, options: ReadOptions, remarks: Remarks) -> pd.Series:
    told = options.stand_ins.get(name)
    if told == "real" or cells.dtype.kind not in "ifM" or not isinstance(cells.dtype, np.dtype) or is_code_name(name):
        return cells
    values = cells.to_numpy()
    found = _dates(values) if cells.dtype.kind == "M" else _numbers(values, set(words_of(name)), unit)
    if found is None and told and cells.dtype.kind != "M":
        ends = np.isin(values, [np.fmin.reduce(values), np.fmax.reduce(values)])
        found = _Suspects(ends & (np.isin(np.abs(values), CODES) | np.isin(values, SMALL_CODES)), "missing")
    if found is None or not found.cells.any():
        return cells
    codes = listing(map(label, cells[found.cells].drop_duplicates().sort_values()), "or")
    rows = counted(int(found.cells.sum()), "row")
    if not told and found.verdict != "missing":
        choices: dict[str, bool | str] = {"Missing": "missing", "A real value": "real"}
        remarks.doubt(
            Doubt(
                columns=(name,),
                question=f"{name} is {codes} in {rows}, unlike its other values. Does that mean missing?",
                option="stand_ins",
                choices=choices if found.verdict == "likely missing" else dict(reversed(choices.items())),
            )
        )
    if not told and found.verdict == "likely real":
        remarks.caveat(f"I took {codes} in {name} as real ({rows}), though it may mean missing.", name)
        return cells
    remarks.note(f"treated {codes} as missing in", name)
    remarks.caveat(f"I took {codes} in {name} to mean missing ({rows}).", name)
    return cells.mask(found.cells)


def _numbers(values: np.ndarray, words: set[str], unit: str) -> _Suspects | None:
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    money = bool(set(unit) & set("$€£¥₹"))
    found = []
    if -low in CODES:
        found.append(_far_below(values, low, signed=money or bool(words & (SIGNED | PRICES))))
    elif low in SMALL_CODES and not words & SIGNED:
        found.append(_just_below_zero(values))
    if high in CODES and not (high < 99_999 and (money or words & (PRICES | SIGNED))):
        found.append(_far_above(values, high, is_count=bool(words & (COUNTS | PRICES | SIGNED))))
    suspects = [each for each in found if each]
    if len(suspects) == 2:
        sure = all(each.verdict == "missing" for each in suspects)
        return _Suspects(suspects[0].cells | suspects[1].cells, "missing" if sure else "likely missing")
    return suspects[0] if suspects else None


def _far_below(values: np.ndarray, low: float, signed: bool) -> _Suspects | None:
    coded = np.isin(-values, CODES)
    rest = values[~coded & ~np.isnan(values)]
    if not len(rest):
        return None if signed or low > -999 else _Suspects(coded, "likely missing")
    coded &= values < 1.5 * min(rest.min(), 0)
    if not coded.any():
        return None
    nearest = values[coded].max()
    far = rest.min() - nearest > 3 * np.ptp(rest)
    if signed:
        # The refund of something that cost 999 is no stand-in.
        if -nearest in rest:
            return None
        return _Suspects(coded, "likely missing" if far and rest.min() >= 0 else "likely real")
    if not (np.isin(np.floor(-values[coded]), NINES).any() or far):
        return None
    sure = coded.sum() >= 3 or (far and (nearest <= -999 or len(rest) >= FEWEST_OTHERS))
    return _Suspects(coded, "missing" if sure else "likely missing")


def _just_below_zero(values: np.ndarray) -> _Suspects | None:
    """In a run such as -1, 0, 1 it is real. A -1 that stands apart, or is far commoner than 0 and 1, may not be."""
    coded, rest = values < 0, values[values >= 0]
    if coded.sum() < 2 or len(rest) < FEWEST_OTHERS or not np.isin(values[coded], SMALL_CODES).all():
        return None
    levels, counts = np.unique(rest, return_counts=True)
    if len(levels) < 3 or (levels[-1] <= 2 * -values[coded].min() and values[coded].max() >= -3):
        return None
    if levels[0] >= 10 or (levels[0] >= 0 and values[coded].max() <= -7):
        return _Suspects(coded, "likely missing")
    skips_zero = levels[0] > 0 and coded.sum() >= 5
    towers = len(levels) > FEWEST_OTHERS and coded.sum() >= 5 * max(counts[:3].max(), 2)
    return _Suspects(coded, "likely real") if skips_zero or towers else None


def _far_above(values: np.ndarray, high: float, is_count: bool) -> _Suspects | None:
    coded = np.isin(values, CODES) & (values > 0.75 * high)
    rest = values[~coded & ~np.isnan(values) & ~np.isin(-values, CODES)]
    # Among 9, 29 and 199, a 999 is one more price.
    if len(rest) < 3 or rest.max() <= 0 or 3 * rest.max() > high or np.mean(np.ceil(rest) % 10 == 9) > 0.6:
        return None
    far, repeats = 5 * rest.max() <= high, int(coded.sum())
    if not np.isin(np.floor(values[coded]), NINES).any() and not (far and repeats >= 3):
        return None
    if far and repeats >= 3 and len(rest) >= FEWEST_OTHERS and not is_count:
        return _Suspects(coded, "missing")
    if high < 999 and len(rest) < FEWEST_OTHERS:
        return None
    if far or repeats > 1:
        return _Suspects(coded, "likely real" if is_count else "likely missing")
    return None


def _dates(values: np.ndarray) -> _Suspects | None:
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if high >= LAST_DAYS:
        # As a date, an open end at least stays in the future.
        return _Suspects(values >= LAST_DAYS, "likely real")
    if low not in FIRST_DAYS or low == high:
        return None
    rest = values[values > low]
    apart = rest.min() - low > max(np.ptp(rest), np.timedelta64(3650, "D"))
    return _Suspects(values == low, "likely missing") if apart else None
