"""A column's precision and range, and how its rare and extreme numbers are hidden."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.core.rare import head_count, holders

MOST_DECIMALS = 10
FEWEST_FOR_A_STEP = 8
COMMON = 3
"""A number that this many people share is nobody's own, and may come out as it is."""
DAY = 86_400


@dataclass(frozen=True)
class Grid:
    """The numbers that a column can hold: whole ones, cents, fifties."""

    decimals: int | None
    step: float = 0.0
    origin: float = 0.0

    @classmethod
    def of(cls, values: np.ndarray) -> "Grid":
        known = np.unique(values[np.isfinite(values)])
        for decimals in range(MOST_DECIMALS + 1):
            scaled = known * 10.0**decimals
            if len(known) and np.abs(scaled).max() > 2**53:
                break
            if np.allclose(known.round(decimals), known, rtol=1e-14, atol=1e-13):
                if len(known) < FEWEST_FOR_A_STEP:
                    return cls(decimals, 10.0**-decimals)
                units = int(np.gcd.reduce(np.diff(scaled.round().astype(np.int64)))) or 1
                return cls(decimals, units / 10**decimals, round(scaled[0]) % units / 10**decimals)
        return cls(None)

    def rounded(self, values: np.ndarray) -> np.ndarray:
        if self.decimals is None:
            return values
        # Adding zero turns -0 into 0.
        return (((values - self.origin) / self.step).round() * self.step + self.origin).round(self.decimals) + 0.0


def inner_range(cells: pd.Series, crowd: int, people: pd.Series | None = None) -> tuple[float, float]:
    """The range without its extremes: a crowd lies at or beyond each end, and a rare end is nobody's value."""
    known = cells.dropna()
    if known.empty:
        return np.nan, np.nan
    own = None if people is None else known.groupby(people.loc[known.index])
    lows, highs = (known, known) if own is None else (own.min(), own.max())
    depth = min(crowd - 1, (len(lows) - 1) // 2)
    low, high = np.sort(lows)[depth], np.sort(highs)[-1 - depth]
    inside = known[(known > low) & (known < high)]
    if inside.empty:
        return low, high
    ends = [
        end if head_count(known[known == end], people) >= COMMON else (end + by) / 2
        for end, by in ((low, inside.min()), (high, inside.max()))
    ]
    low, high = Grid.of(known.to_numpy()).rounded(np.array(ends))
    return low, high


class Numbers:
    """Makes a method's numbers look like a column's own, without handing on any that is rare."""

    def __init__(self, cells: pd.Series, crowd: int, people: pd.Series | None = None) -> None:
        self.grid = Grid.of(cells.to_numpy())
        self.low, self.high = inner_range(cells, crowd, people)
        counts = holders(cells.clip(self.low, self.high), people).sort_index()
        self.values, self.rare = counts.index.to_numpy(float), counts.to_numpy() < COMMON
        # A blurred number is as round as the one that it hides, but no rounder than most.
        places = np.arange(-6, MOST_DECIMALS + 1)
        exact = [np.isclose(self.values.round(each), self.values, rtol=1e-14, atol=1e-13) for each in places]
        own = np.where(np.any(exact, axis=0), places[np.argmax(exact, axis=0)], 15)
        self.scales = 10.0 ** np.maximum(own, np.quantile(own, 0.5, method="higher") if len(own) else 0)

    def clipped(self, values: np.ndarray) -> np.ndarray:
        return np.clip(values, self.low, self.high)

    def settled(self, values: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """The nearest real number if it is common, which keeps round ones round; else one between its neighbours."""
        if not len(self.values):
            return np.full(len(values), np.nan)
        places = np.searchsorted((self.values[1:] + self.values[:-1]) / 2, np.nan_to_num(values))
        blurred = np.interp(places + random.uniform(-1, 1, len(places)), np.arange(len(self.values)), self.values)
        blurred = self.clipped((blurred * self.scales[places]).round() / self.scales[places])
        settled = np.where(self.rare[places], self.grid.rounded(blurred), self.values[places])
        return np.where(np.isnan(values), np.nan, settled)


@dataclass(frozen=True)
class Calendar:
    """Dates as a count of months, days or seconds, whichever is the coarsest that fits them all."""

    unit: str
    month_ends: bool = False

    @classmethod
    def of(cls, cells: pd.Series) -> "Calendar":
        dates = cells.dropna().dt
        if not dates.normalize().equals(cells.dropna()):
            return cls("s")
        if dates.is_month_start.all() or dates.is_month_end.all():
            return cls("M", month_ends=not dates.is_month_start.all())
        return cls("D")

    def counted(self, cells: pd.Series) -> np.ndarray:
        return np.where(cells.isna(), np.nan, cells.to_numpy().astype(f"datetime64[{self.unit}]").astype(np.int64))

    def dated(self, counts: np.ndarray) -> np.ndarray:
        dates = (np.nan_to_num(counts).round().astype(np.int64) + self.month_ends).astype(f"datetime64[{self.unit}]")
        dates = dates.astype("datetime64[s]") - np.timedelta64(DAY * self.month_ends, "s")
        return np.where(np.isnan(counts), np.datetime64("NaT", "s"), dates)
