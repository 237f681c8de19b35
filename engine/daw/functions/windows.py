"""The functions that look at a row's neighbours.

Each takes the rows in order, and after its operands `periods`: each row's place in the calendar, or None where the
rows simply follow one another.
"""

from collections.abc import Callable
from typing import Any

import polars as pl

from engine.core.errors import UserError
from engine.daw.functions.declaring import D, Function, N, Shape, Signatures, W, real

NEIGHBOURS: Signatures = {(kind, *distance): kind for kind in (N, W, D) for distance in ((), (N,))}
FURTHEST = 1_000_000


def _window(words: Any, takes: Signatures, apply: Callable[..., pl.Expr], meaning: str, **more: Any) -> Function:
    return Function(words, takes, apply, meaning, Shape.WINDOW, **more)


def _steps(count: float) -> int:
    if count % 1 or not 1 <= count <= FURTHEST:
        raise UserError(f"A number of rows or periods must be a whole number from 1 to {FURTHEST:,}.")
    return int(count)


def _shifted(cells: pl.Expr, back: int, periods: pl.Expr | None) -> pl.Expr:
    if periods is None:
        return cells.shift(back)
    place = periods.search_sorted(periods - back).clip(upper_bound=pl.len() - 1)
    return pl.when(periods.gather(place) == periods - back).then(cells.gather(place))


def _moving_average(cells: pl.Expr, count: float, *, periods: pl.Expr | None) -> pl.Expr:
    """There is none until a whole span has passed. Gaps within the span are skipped."""
    span = _steps(count)
    places = pl.int_range(pl.len()) if periods is None else periods
    total = real(cells).fill_null(0).rolling_sum_by(places, f"{span}i")
    known = real(cells.is_not_null()).rolling_sum_by(places, f"{span}i")
    return pl.when((places - places.min() >= span - 1) & (known > 0)).then(total / known)


FUNCTIONS: dict[str, Function] = {
    "previous": _window(
        {1: "the previous {}", 2: "{}, {} back"},
        NEIGHBOURS,
        lambda x, n=1, *, periods: _shifted(x, _steps(n), periods),
        "`previous(x)`: x in the row before; `previous(x, 12)`, twelve before",
        written_out={1: ()},
        keeps_unit=True,
    ),
    "next": _window(
        {1: "the next {}", 2: "{}, {} ahead"},
        NEIGHBOURS,
        lambda x, n=1, *, periods: _shifted(x, -_steps(n), periods),
        "`next(x)`: x in the row after",
        written_out={1: ()},
        keeps_unit=True,
    ),
    "runningTotal": _window(
        "the running total of {}",
        {(N,): N},
        lambda x, *, periods: real(x).fill_null(0).cum_sum(),
        "`runningTotal(x)`: the total up to and including the row",
        totals=(0,),
        keeps_unit=True,
    ),
    "movingAverage": _window(
        "the average of the last {1} of {0}",
        {(N, N): N},
        _moving_average,
        "`movingAverage(x, 3)`: the average of the row and the two before it",
        written_out={1: ()},
        keeps_unit=True,
    ),
    "rank": _window(
        "the rank by {}",
        {(N,): N, (D,): N},
        lambda x, *, periods: x.rank("min", descending=True).cast(pl.Int64),
        "`rank(x)`: 1 for the highest. Equal values share the best rank.",
    ),
    "position": _window(
        "the position", {(): N}, lambda *, periods: pl.int_range(1, pl.len() + 1), "`position()`: 1 for the first row"
    ),
}
