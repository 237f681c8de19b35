"""Estimates with their 95% intervals, and corrections for asking many questions at once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from engine.core.wording import number

ALPHA = 0.05
NORMAL_QUANTILE = 1.959963984540054
LOW, HIGH = "95% low", "95% high"
"""What an interval's ends are called in a table of results."""


def rounded(value: float, unit: str = "") -> str:
    """An estimate to four significant digits: more would claim a precision that it lacks."""
    return number(float(f"{value:.4g}"), unit)


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    p: float

    @property
    def clear(self) -> bool:
        """Whether chance alone is an unlikely explanation."""
        return self.p < ALPHA

    def interval(self, written: Callable[[float], str] = number) -> str:
        return f"95% interval {written(self.low)} to {written(self.high)}"

    def mapped(self, monotone: Callable[[float], float]) -> "Estimate":
        """The same estimate on another scale."""
        low, high = sorted([float(monotone(self.low)), float(monotone(self.high))])
        return Estimate(float(monotone(self.value)), low, high, self.p)

    def metrics(self, name: str) -> dict[str, float]:
        named = {name: self.value, "low": self.low, "high": self.high, "p": self.p}
        return {key: float(value) for key, value in named.items() if np.isfinite(value)}


def margin(error: Any, freedom: Any) -> Any:
    """Half the width of the interval, from a standard error and its degrees of freedom."""
    return scipy.special.stdtrit(freedom, 1 - ALPHA / 2) * error


def wald(value: float, error: float, freedom: float = np.inf) -> Estimate:
    """An estimate from its standard error."""
    if error == 0:
        return Estimate(value, value, value, float(value == 0))
    half = margin(error, freedom)
    return Estimate(value, value - half, value + half, float(2 * scipy.special.stdtr(freedom, -abs(value / error))))


def wilson(share: Any, rows: Any) -> tuple[Any, Any]:
    """The interval of a share; it stays within 0 and 1, and holds for small counts."""
    pull = NORMAL_QUANTILE**2 / rows
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = ((share + pull / 2 + sign * half) / (1 + pull) for sign in (-1, 1))
    return np.clip(low, 0, share), np.clip(high, share, 1)


def holm(p: Any) -> np.ndarray:
    """The p values raised so that, over all of them, the chance of any false finding stays at the nominal level."""
    p = np.asarray(p, float)
    order = np.argsort(p)
    corrected = np.empty_like(p)
    corrected[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)))
    return corrected
