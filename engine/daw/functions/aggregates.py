"""The functions that make one value of many rows. The figure steps are defined by these."""

from collections.abc import Callable
from typing import Any

import polars as pl

from engine.daw.functions.declaring import D, Function, N, Shape, Signatures, T, W, finite, real

OF_NUMBERS: Signatures = {(N,): N}
OF_ORDERED: Signatures = {(N,): N, (D,): D}
OF_CONDITIONS: Signatures = {(T,): T}
BY_AN_ORDER: Signatures = {(kind, order): kind for kind in (N, W, D) for order in (D, N)}


def _aggregate(words: str, takes: Signatures, apply: Callable[..., pl.Expr], meaning: str, **more: Any) -> Function:
    return Function(words, takes, apply, meaning, Shape.AGGREGATE, **more)


def _total(cells: pl.Expr) -> pl.Expr:
    """With no values there is no total, which is not the same as a total of 0."""
    return pl.when(cells.count() > 0).then(real(cells).sum())


def _beside(cells: pl.Expr, other: pl.Expr) -> pl.Expr:
    """The cells of the rows that have the other value too."""
    return pl.when(other.is_not_null()).then(real(cells))


def _rate(above: pl.Expr, below: pl.Expr) -> pl.Expr:
    return finite(_beside(above, below).sum() / _beside(below, above).sum())


def _percentile(cells: pl.Expr, rank: float) -> pl.Expr:
    return real(cells).quantile(min(max(rank, 0), 100) / 100, "linear")


def _at_end(cells: pl.Expr, order: pl.Expr, *, last: bool) -> pl.Expr:
    """Of rows that tie, the first in the table is first, and the last is last."""
    known = cells.is_not_null() & order.is_not_null()
    in_order = cells.filter(known).sort_by(order.filter(known), maintain_order=True)
    return in_order.last() if last else in_order.first()


def _before(earlier: pl.Expr, later: pl.Expr, order: pl.Expr) -> pl.Expr:
    return (pl.when(earlier).then(order).min() < pl.when(later).then(order).max()).fill_null(False)


def _count(counting: pl.Expr) -> pl.Expr:
    return counting.cast(pl.Int64)


FUNCTIONS: dict[str, Function] = {
    "count": _aggregate("the number of rows", {(): N}, lambda: _count(pl.len()), "`count()`: how many rows"),
    "countWhere": _aggregate(
        "the number of rows where {}", {(T,): N}, lambda x: _count(x.sum()), "`countWhere(condition)`: how many meet it"
    ),
    "distinct": _aggregate(
        "the number of different values of {}",
        {(kind,): N for kind in (N, W, D, T)},
        lambda x: _count(x.n_unique()) - _count(x.null_count() > 0),
        "`distinct(x)`: how many different values",
    ),
    "sum": _aggregate("the total {}", OF_NUMBERS, _total, "`sum(x)`: the total", totals=(0,), keeps_unit=True),
    "mean": _aggregate("the average {}", OF_NUMBERS, pl.Expr.mean, "`mean(x)`: the average", keeps_unit=True),
    "median": _aggregate("the median {}", OF_NUMBERS, pl.Expr.median, "`median(x)`: the middle value", keeps_unit=True),
    "min": _aggregate("the lowest {}", OF_ORDERED, pl.Expr.min, "`min(x)`: the lowest or earliest", keeps_unit=True),
    "max": _aggregate("the highest {}", OF_ORDERED, pl.Expr.max, "`max(x)`: the highest or latest", keeps_unit=True),
    "std": _aggregate(
        "the standard deviation of {}", OF_NUMBERS, pl.Expr.std, "`std(x)`: a sample's, as STDEV", keeps_unit=True
    ),
    "variance": _aggregate("the variance of {}", OF_NUMBERS, pl.Expr.var, "`variance(x)`: a sample's, as VAR"),
    "percentile": _aggregate(
        "percentile {1} of {0}",
        {(N, N): N},
        _percentile,
        "`percentile(x, 90)`: the value that 90% are below",
        written_out={1: ()},
        keeps_unit=True,
    ),
    "share": _aggregate(
        "the share where {}", {(T,): N}, lambda x: real(x).mean(), "`share(condition)`: the fraction that meet it"
    ),
    "shareOfSum": _aggregate(
        "the share of total {} where {}",
        {(N, T): N},
        lambda x, meets: _rate(real(x) * real(meets), x),
        "`shareOfSum(x, condition)`: the fraction of the total from rows that meet it",
        totals=(0,),
    ),
    "rate": _aggregate(
        "total {} over total {}", {(N, N): N}, _rate, "`rate(x, y)`: one total over another", totals=(0, 1)
    ),
    "weightedMean": _aggregate(
        "the average {} weighted by {}",
        {(N, N): N},
        lambda x, weight: _rate(real(x) * weight, weight),
        "`weightedMean(x, weight)`: the weighted average",
        keeps_unit=True,
    ),
    "first": _aggregate(
        "the first {} by {}",
        BY_AN_ORDER,
        lambda x, order: _at_end(x, order, last=False),
        "`first(x, date)`: x in the earliest row that has it",
        keeps_unit=True,
    ),
    "last": _aggregate(
        "the last {} by {}",
        BY_AN_ORDER,
        lambda x, order: _at_end(x, order, last=True),
        "`last(x, date)`: x in the latest row that has it",
        keeps_unit=True,
    ),
    "any": _aggregate("{} at least once", OF_CONDITIONS, pl.Expr.any, "`any(condition)`: whether some row meets it"),
    "all": _aggregate(
        "{} every time",
        OF_CONDITIONS,
        lambda x: pl.when(x.count() > 0).then(x.all()),
        "`all(condition)`: whether every row does that can be judged",
    ),
    "before": _aggregate(
        "{} before {} (by {})",
        {(T, T, D): T, (T, T, N): T},
        _before,
        "`before(a, b, date)`: whether a row that meets a is earlier than one that meets b",
    ),
}
