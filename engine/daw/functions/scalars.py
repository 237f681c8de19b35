"""Logic, comparisons and arithmetic."""

import operator

import polars as pl

from engine.daw.functions.bands import banded
from engine.daw.functions.declaring import D, Function, L, N, Signatures, T, W, finite, real

SAME: Signatures = {(kind, kind): T for kind in (N, W, D, T)}
ORDERED: Signatures = {(N, N): T, (D, D): T}
ARITHMETIC: Signatures = {(N, N): N}
DAY_IN_MICROSECONDS = 86_400e6
MOST_DECIMALS = 15


def days_between(start: pl.Expr, end: pl.Expr) -> pl.Expr:
    return (end - start).dt.total_microseconds() / DAY_IN_MICROSECONDS


def _choose(condition: pl.Expr, then: pl.Expr, otherwise: pl.Expr | None = None) -> pl.Expr:
    return pl.when(condition).then(then).when(~condition).then(otherwise)


def _round(cells: pl.Expr, decimals: float = 0) -> pl.Expr:
    """Halves go away from zero, as in a spreadsheet. Fewer than no decimals rounds to tens, hundreds and so on."""
    scale = 10.0 ** max(-MOST_DECIMALS, min(int(decimals), MOST_DECIMALS))
    # 1.005 is stored as a little less, and would otherwise round down.
    return finite((real(cells) * scale).round(9).round(mode="half_away_from_zero") / scale)


FUNCTIONS: dict[str, Function] = {
    "and": Function("{} and {}", {(T, T): T}, operator.and_),
    "or": Function("{} or {}", {(T, T): T}, operator.or_),
    "not": Function("not {}", {(T,): T}, operator.invert),
    "=": Function("{} is {}", SAME, operator.eq),
    "!=": Function("{} is not {}", SAME, operator.ne),
    "<": Function("{} is under {}", ORDERED, operator.lt),
    "<=": Function("{} is at most {}", ORDERED, operator.le),
    ">": Function("{} is over {}", ORDERED, operator.gt),
    ">=": Function("{} is at least {}", ORDERED, operator.ge),
    "between": Function(
        "{} is between {} and {}", {(N, N, N): T, (D, D, D): T}, lambda x, low, high: (x >= low) & (x <= high)
    ),
    "in": Function("{} is {}", {(kind, L): T for kind in (N, W, D)}, pl.Expr.is_in, written_out={1: ()}),
    "+": Function("{} + {}", ARITHMETIC, lambda left, right: finite(real(left) + right)),
    "-": Function("{} - {}", {**ARITHMETIC, (D, D): N}, lambda left, right: finite(real(left) - right)),
    "*": Function("{} × {}", ARITHMETIC, lambda left, right: finite(real(left) * right)),
    "/": Function("{} / {}", ARITHMETIC, lambda left, right: finite(real(left) / right)),
    "missing": Function(
        "{} is missing", {(kind,): T for kind in (N, W, D, T)}, pl.Expr.is_null, "`missing(x)`: whether x has no value"
    ),
    "ifMissing": Function(
        "{} (or else {})",
        {(kind, kind): kind for kind in (N, W, D)},
        pl.coalesce,
        "`ifMissing(x, 0)`: x, or the second value where x has none",
        keeps_unit=True,
    ),
    "if": Function(
        {2: "{1} where {0}", 3: "{1} if {0}, else {2}"},
        {(T, *[kind] * branches): kind for branches in (2, 1) for kind in (N, W, D)},
        _choose,
        "`if(condition, a, b)`: a where it holds, and b where not. Without b, no value there.",
    ),
    "abs": Function("the size of {}", {(N,): N}, abs, "`abs(x)`: x without its sign"),
    "log": Function(
        "the logarithm of {}", {(N,): N}, lambda x: finite(real(x).log()), "`log(x)`: the natural logarithm"
    ),
    "sqrt": Function(
        "the square root of {}", {(N,): N}, lambda x: finite(real(x).sqrt()), "`sqrt(x)`: the square root"
    ),
    "power": Function(
        "{} to the power of {}", ARITHMETIC, lambda x, y: finite(real(x).pow(y)), "`power(x, 2)`: x squared"
    ),
    "round": Function(
        {1: "{} rounded", 2: "{} rounded to {} decimals"},
        {(N,): N, (N, N): N},
        _round,
        "`round(x, 2)`: to two decimals, or to a whole number without the 2. Halves go away from zero.",
        written_out={1: ()},
        keeps_unit=True,
    ),
    "floor": Function(
        "{} rounded down", {(N,): N}, lambda x: real(x).floor(), "`floor(x)`: rounded down", keeps_unit=True
    ),
    "ceiling": Function(
        "{} rounded up", {(N,): N}, lambda x: real(x).ceil(), "`ceiling(x)`: rounded up", keeps_unit=True
    ),
    "bins": Function(
        "{} band",
        {(N, N): W, (N, L): W},
        banded,
        "`bins(x, 5)` or `bins(x, [30, 50])`: about five round bands, or bands with these edges",
        written_out={1: ()},
    ),
    "bands": Function("{} band", {(N, N): W}, banded, "`bands(x, 10)`: bands that are 10 wide", written_out={1: ()}),
}
