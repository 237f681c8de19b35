"""Numbers cut into named bands, each of which includes its lower edge."""

import math
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from engine.core.errors import UserError
from engine.core.wording import label

MOST_BINS = 200


@dataclass(frozen=True)
class Bands:
    edges: list[float]
    names: list[str]


def edges_of_bins(low: float, high: float, wanted: float | list[float]) -> list[float]:
    """The given edges, or round ones that make about so many bands."""
    if isinstance(wanted, list):
        if not wanted:
            raise UserError("Give at least one edge for the bands, such as [30, 50].")
        return sorted(set(wanted))
    if not 2 <= wanted <= MOST_BINS:
        raise UserError(f"I can make from 2 to {MOST_BINS} bands.")
    if low == high:
        return [low]
    rough = (high - low) / wanted
    power = 10.0 ** math.floor(math.log10(rough))
    return edges_of_width(low, high, min((power * k for k in (1, 2, 2.5, 5, 10)), key=lambda width: abs(width - rough)))


def edges_of_width(low: float, high: float, width: float) -> list[float]:
    if width <= 0 or (high - low) / width > MOST_BINS:
        raise UserError(f"A width of {label(width)} doesn't give from 1 to {MOST_BINS} bands. Try a wider one.")
    return sorted({float(f"{k * width:.12g}") for k in range(int(low // width), int(high // width) + 3)})


def bands_at(edges: list[float], *, whole: bool) -> Bands:
    """Bands of whole numbers are named by their last number: "30 to 39", not "30 to under 40"."""
    whole = whole and all(edge % 1 == 0 for edge in edges)
    inner = [f"{label(a)} to {label(b - 1) if whole else 'under ' + label(b)}" for a, b in pairwise(edges)]
    return Bands(edges, [f"under {label(edges[0])}", *inner, f"{label(edges[-1])} and over"])


def banded(cells: pl.Expr, bands: Bands) -> pl.Expr:
    place = pl.lit(pl.Series(bands.edges, dtype=pl.Float64)).search_sorted(cells.cast(pl.Float64), side="right")
    return named(pl.when(cells.is_not_null()).then(place), bands.names)


def named(places: pl.Expr, names: list[str]) -> pl.Expr:
    """The name at each place, as words that keep this order."""
    kind = pl.Enum(names)
    return places.cast(pl.Series([], dtype=kind).to_physical().dtype).cat.to(kind)
