"""Dated series in which nothing happens, of each kind that misleads a careless test."""

import numpy as np
import pandas as pd
import scipy

KINDS = ["independent", "carried over", "wandering", "seasonal", "trending", "curving"]


def nothing_happens(kind, dates, random):
    """Around 100, with fresh surprises of 1."""
    count = len(dates)
    surprises = random.normal(size=count)
    if kind == "carried over":
        return 100 + scipy.signal.lfilter([1], [1, -0.7], surprises)
    if kind == "wandering":
        return 100 + surprises.cumsum()
    if kind == "curving":
        return 100 + surprises + 10 * np.linspace(0, 1, count) ** random.uniform(1.5, 3)
    if kind == "seasonal":
        year = 3 * np.sin(dates.day_of_year.to_numpy() / 58.1 + random.uniform(0, 6.3)) + 3 * (dates.month == 12)
        daily = (dates[1] - dates[0]).days == 1
        return 100 + surprises + year + 3 * daily * (dates.day_of_week > 4)
    return 100 + surprises + (kind == "trending") * np.linspace(0, 10, count)


def series(kind, count, freq, random, start="2021-01-01"):
    dates = pd.date_range(start, periods=count, freq=freq)
    return pd.DataFrame({"date": dates, "sold": nothing_happens(kind, dates, random)})
