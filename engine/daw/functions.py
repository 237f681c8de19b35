"""The operators and functions of expressions, each with its types, its words and its arithmetic."""

import calendar
import operator
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from engine.core.errors import UserError
from engine.core.wording import label

MOST_BINS = 200


class Type(StrEnum):
    NUMBER = "a number"
    WORDS = "words"
    DATE = "a date"
    PERIOD = "a period"
    TRUTH = "a condition"
    LIST = "a list"


@dataclass(frozen=True)
class Function:
    words: str
    signatures: dict[tuple[Type, ...], Type]
    apply: Callable[..., Any]
    """Takes a Series for the first operand, and a Series, a plain value or a list for each of the others."""


def _known(result: pd.Series, *operands: Any) -> pd.Series:
    """The result as true, false or unknown: a comparison with a missing value is neither true nor false."""
    result = result.astype("boolean")
    for operand in operands:
        if isinstance(operand, pd.Series):
            result = result.mask(operand.isna())
    return result


def _period(text: str) -> pd.Period:
    try:
        return pd.Period(text)
    except ValueError:
        raise UserError(f'I can\'t read "{text}" as a date. Write it like 2025-03-31, 2025-03 or 2025.') from None


def _ordering(compare: Callable[[Any, Any], Any], edge: str) -> Callable[[pd.Series, Any], pd.Series]:
    def apply(left: pd.Series, right: Any) -> pd.Series:
        # A written date is a span: "after 2024" starts in 2025, and "up to 31 March" includes its evening.
        bound = getattr(_period(right), edge) if isinstance(right, str) else right
        return _known(compare(left, bound), left, right)

    return apply


_at_least, _at_most = _ordering(operator.ge, "start_time"), _ordering(operator.le, "end_time")


def _between(cells: pd.Series, low: Any, high: Any) -> pd.Series:
    return _at_least(cells, low) & _at_most(cells, high)


def _equals(left: pd.Series, right: Any) -> pd.Series:
    if isinstance(right, pd.Series):
        same = left.astype(object) == right.astype(object)
    elif pd.api.types.is_datetime64_any_dtype(left):
        return _between(left, right, right)
    elif isinstance(right, str):
        same = left == right
        if not same.any():
            same = left.astype(str).str.casefold() == right.casefold()
    else:
        same = left == right
    return _known(same, left, right)


def _among(cells: pd.Series, values: list[Any]) -> pd.Series:
    found = _known(pd.Series(False, cells.index), cells)
    for value in values:
        found |= _equals(cells, value)
    return found


def _subtract(left: pd.Series, right: Any) -> pd.Series:
    if pd.api.types.is_datetime64_any_dtype(left):
        return (left - (_period(right).start_time if isinstance(right, str) else right)) / pd.Timedelta(days=1)
    return left.astype(float) - right


def _finite(values: pd.Series) -> pd.Series:
    return values.where(np.isfinite(values))


def _bins(cells: pd.Series, wanted: float | list[float]) -> pd.Series:
    """Bands that include their lower edge: at the given edges, or about so many at round ones."""
    low, high = cells.min(), cells.max()
    if isinstance(wanted, list):
        edges = sorted(set(wanted))
    elif not 2 <= wanted <= MOST_BINS:
        raise UserError(f"I can make from 2 to {MOST_BINS} bands.")
    elif low < high:
        rough = (high - low) / wanted
        power = 10.0 ** np.floor(np.log10(rough))
        return _bands(cells, min((power * k for k in (1, 2, 2.5, 5, 10)), key=lambda width: abs(width - rough)))
    else:
        edges = [0 if pd.isna(low) else low]
    if not edges:
        raise UserError("Give at least one edge for the bands, such as [30, 50].")
    whole = (cells.dropna() % 1 == 0).all() and all(edge % 1 == 0 for edge in edges)
    names = [
        f"under {label(edges[0])}",
        *(f"{label(a)} to {label(b - 1) if whole else 'under ' + label(b)}" for a, b in pairwise(edges)),
        f"{label(edges[-1])} and over",
    ]
    return pd.cut(cells, [-np.inf, *edges, np.inf], right=False, labels=names).cat.remove_unused_categories()


def _bands(cells: pd.Series, width: float) -> pd.Series:
    if width <= 0 or (cells.max() - cells.min()) / width > MOST_BINS:
        raise UserError(f"A width of {label(width)} doesn't give from 1 to {MOST_BINS} bands. Try a wider one.")
    first, last = (int(end // width) for end in np.nan_to_num([cells.min(), cells.max()]))
    return _bins(cells, [float(f"{k * width:.12g}") for k in range(first, last + 3)])


def _named(positions: pd.Series, names: list[str]) -> pd.Series:
    return pd.Series(pd.Categorical.from_codes(positions.fillna(-1).astype(int), names, ordered=True), positions.index)


def _choose(condition: pd.Series, then: Any, otherwise: Any) -> pd.Series:
    chosen = pd.Series(np.where(condition.fillna(False).astype(bool), then, otherwise), condition.index)
    return chosen.mask(condition.isna())


N, W, D, P, T, L = Type
Signatures = dict[tuple[Type, ...], Type]
SAME: Signatures = {(kind, kind): T for kind in (N, W, D, T)}
ORDERED: Signatures = {(N, N): T, (D, D): T}
ARITHMETIC: Signatures = {(N, N): N}

FUNCTIONS: dict[str, Function] = {
    "and": Function("{} and {}", {(T, T): T}, operator.and_),
    "or": Function("{} or {}", {(T, T): T}, operator.or_),
    "not": Function("not {}", {(T,): T}, operator.invert),
    "=": Function("{} is {}", SAME, _equals),
    "!=": Function("{} is not {}", SAME, lambda left, right: ~_equals(left, right)),
    "<": Function("{} is under {}", ORDERED, _ordering(operator.lt, "start_time")),
    "<=": Function("{} is at most {}", ORDERED, _at_most),
    ">": Function("{} is over {}", ORDERED, _ordering(operator.gt, "end_time")),
    ">=": Function("{} is at least {}", ORDERED, _at_least),
    "between": Function("{} is between {} and {}", {(N, N, N): T, (D, D, D): T}, _between),
    "in": Function("{} is {}", {(kind, L): T for kind in (N, W, D)}, _among),
    "contains": Function(
        "{} contains {}",
        {(W, W): T},
        lambda cells, part: _known(cells.astype(str).str.contains(str(part), case=False, regex=False), cells),
    ),
    "missing": Function("{} is missing", {(kind,): T for kind in (N, W, D, T)}, lambda x: x.isna().astype("boolean")),
    "+": Function("{} + {}", ARITHMETIC, lambda left, right: left.astype(float) + right),
    "-": Function("{} - {}", {**ARITHMETIC, (D, D): N}, _subtract),
    "*": Function("{} × {}", ARITHMETIC, lambda left, right: _finite(left.astype(float) * right)),
    "/": Function("{} / {}", ARITHMETIC, lambda left, right: _finite(left / right)),
    "abs": Function("the size of {}", {(N,): N}, abs),
    "log": Function("the logarithm of {}", {(N,): N}, lambda cells: np.log(cells.where(cells > 0))),
    "if": Function("{1} if {0}, else {2}", {(T, N, N): N, (T, W, W): W}, _choose),
    "mean": Function("the average {}", {(N,): N}, lambda cells: cells.mean()),
    "median": Function("the median {}", {(N,): N}, lambda cells: cells.median()),
    "min": Function("the lowest {}", {(N,): N, (D,): D}, lambda cells: cells.min()),
    "max": Function("the highest {}", {(N,): N, (D,): D}, lambda cells: cells.max()),
    "percentile": Function(
        "percentile {1} of {0}", {(N, N): N}, lambda cells, rank: cells.quantile(np.clip(rank, 0, 100) / 100)
    ),
    "year": Function("year of {}", {(D,): N}, lambda dates: dates.dt.year),
    "quarter": Function("quarter of {}", {(D,): P}, lambda dates: dates.dt.to_period("Q")),
    "month": Function("month of {}", {(D,): P}, lambda dates: dates.dt.to_period("M")),
    "week": Function("week of {}", {(D,): D}, lambda dates: dates.dt.to_period("W").dt.start_time),
    "day": Function("day of {}", {(D,): D}, lambda dates: dates.dt.normalize()),
    "monthName": Function("month of {}", {(D,): W}, lambda dates: _named(dates.dt.month - 1, calendar.month_name[1:])),
    "weekday": Function("weekday of {}", {(D,): W}, lambda dates: _named(dates.dt.day_of_week, calendar.day_name[:])),
    "hour": Function("hour of {}", {(D,): N}, lambda dates: dates.dt.hour),
    "bins": Function("{} band", {(N, N): W, (N, L): W}, _bins),
    "bands": Function("{} band", {(N, N): W}, _bands),
}

WRITTEN_OUT = {"bins": 1, "bands": 1, "percentile": 1, "contains": 1, "in": 1}
"""The place of the operand that must be a plain value or list, not a column."""
