"""Keeps a date that few people share, such as a birthday, from coming out by chance."""

import numpy as np
import pandas as pd

from engine.analyses.synthesis.numbers import Calendar, Grid
from engine.core.rare import holders

REACH = 15
FULL = 2 / 3
"""Where more of the nearby dates than this are taken, a date is just the calendar's, and says nothing of anybody."""


class RareDates:
    """Dates are counts here, as their `Calendar` gives them."""

    def __init__(
        self, counts: pd.Series, calendar: Calendar, weekdays: np.ndarray | None, crowd: int, people: pd.Series | None
    ) -> None:
        shared = holders(counts, people)
        self.rare = shared.index[shared < crowd].to_numpy()
        self.calendar, self.weekdays = calendar, weekdays
        self.step = Grid.of(counts.to_numpy()).step
        self.low, self.high = counts.min(), counts.max()

    def avoided(self, counts: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Each rare date moved to the nearest that is nobody's, or many people's."""
        hits = np.flatnonzero(np.isin(counts, self.rare))
        steps = np.arange(-REACH, REACH + 1)
        nearby = counts[hits, None] + steps * self.step
        possible = (nearby >= self.low) & (nearby <= self.high)
        if self.weekdays is not None:
            days = pd.DatetimeIndex(self.calendar.dated(nearby.ravel())).day_of_week
            possible &= np.isin(days, self.weekdays).reshape(nearby.shape)
        free = possible & ~np.isin(nearby, self.rare)
        telling = free.sum(axis=1) > (1 - FULL) * possible.sum(axis=1)
        distances = np.where(free, np.abs(steps + random.uniform(-0.4, 0.4, (len(hits), 1))), np.inf)
        moved = counts.copy()
        moved[hits[telling]] = nearby[np.arange(len(hits)), distances.argmin(axis=1)][telling]
        return moved
