"""Holds a change against those that came before it: is it the season, or an ordinary swing?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.business.periods import Periods
from engine.analyses.business.spans import Span

MOST_YEARS = 5
FEWEST_CHANGES = 6
MAD_TO_SD = 1.4826


@dataclass(frozen=True)
class Precedent:
    """Changes are logarithms of the later figure over the earlier."""

    now: float
    same_season: tuple[float, ...]
    """Between the same periods of earlier years, the latest first."""
    others: tuple[float, ...]
    """Between periods as far apart, at other times."""
    noise: float
    """The standard deviation of a change, with the season taken out where there is enough history."""

    @property
    def is_seasonal(self) -> bool:
        """Whether earlier years moved the same way by about as much, and both stand clear of the noise and trend."""
        if not self.same_season or len(self.others) < FEWEST_CHANGES:
            return False
        trend = np.median(self.others)
        now, usual = self.now - trend, np.mean(self.same_season) - trend
        alike = usual != 0 and 0.6 <= now / usual <= 1.67 and self.now * np.mean(self.same_season) > 0
        return bool(
            alike and abs(now + usual) / 2 > 2 * self.noise and abs(now - usual) <= max(3 * self.noise, abs(now) / 4)
        )

    @property
    def as_large(self) -> int:
        """How many of the other changes, up or down, were at least this large."""
        return int((np.abs(self.others) >= abs(self.now)).sum())


def precedent(periods: Periods, amount: np.ndarray, base: np.ndarray | None) -> Precedent | None:
    """`amount` and `base` are those of every row of the timeline. None where changes have no percentage."""
    parts = pd.DataFrame({"amount": amount, "base": amount if base is None else base}, periods.timeline.dates)
    totals = parts.groupby(level=0).sum()
    running = np.vstack([[0, 0], totals.cumsum()])

    def figure(span: Span) -> float:
        start, stop = totals.index.searchsorted([span.start.ceil("s"), span.stop.ceil("s")])
        above, below = running[stop] - running[start]
        return above if base is None else above / below if below else np.nan

    weekly = periods.after.days <= 14 and periods.after.every in ("week", "day")
    a_year = 52 if weekly else 12

    def change(back: int) -> float:
        spans = [span.earlier(days=7 * back) if weekly else span.earlier(months=back) for span in periods.spans]
        if not all(map(periods.timeline.covers, spans)):
            return np.nan
        before, after = map(figure, spans)
        return np.log(after / before) if before > 0 and after > 0 else np.nan

    reach = min(MOST_YEARS * a_year, int(periods.timeline.covered.days / 365 * a_year))
    changes = np.array([change(back) for back in range(reach + 1)])
    if np.isnan(changes[0]):
        return None
    # Longer periods are compared only with others that do not overlap them.
    stride = 1 if weekly else max(1, round(periods.after.days / 30.4))
    backs = np.arange(len(changes))
    others = changes[(backs % a_year != 0) & (backs % stride == 0)]
    yearly = changes[1 + a_year :] - changes[1 : max(1, len(changes) - a_year)]
    others, yearly, same = (each[~np.isnan(each)] for each in (others, yearly, changes[a_year::a_year]))
    if len(yearly) >= FEWEST_CHANGES:
        noise = np.sqrt(np.mean(yearly**2) / 2)
    else:
        noise = MAD_TO_SD * np.median(np.abs(others - np.median(others))) if len(others) else np.inf
    within_a_year = (periods.after.start - periods.before.start).days % 365 > 1
    return Precedent(changes[0], tuple(same) if within_a_year else (), tuple(others), float(noise))
