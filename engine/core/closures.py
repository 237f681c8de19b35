"""Why a date has no rows: it is always closed, it was merely quiet, or it was not recorded."""

import numpy as np
import pandas as pd

FEWEST_WEEKS = 3
FEWEST_TO_JUDGE = 8
LONGEST_HOLIDAY = 4
NEIGHBOURS = 28
"""How many dates with rows, on each side of a hole, tell how busy it should have been."""
FALSE_ALARMS = 0.002
"""The chance that a log with no fault is said to have a hole."""
PATCHY = 0.1
"""Beyond this many holes for each date with rows, holes are how the data is, and only an outsize one is a fault."""


def runs(flags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each stretch of true values starts, and where it stops, exclusive."""
    edges = np.flatnonzero(np.diff(flags.astype(np.int8), prepend=0, append=0))
    return edges[::2], edges[1::2]


def closed_weekdays(days: pd.DatetimeIndex, rows: np.ndarray) -> tuple[int, ...]:
    """The days of the week, from Monday as 0, that hardly ever have rows while others do."""
    weekday = days.day_of_week.to_numpy()
    seen = np.bincount(weekday, rows > 0, 7)
    if len(days) < 7 * FEWEST_WEEKS:
        return (5, 6) if seen[:5].min() >= 2 and not seen[5:].any() else ()
    rare = seen <= 0.1 * seen.max()
    # In a sparse log, a weekday may be empty by chance.
    usual = min(float((rows > 0)[~rare[weekday]].mean()), 0.99)
    if (1 - usual) ** (len(days) // 7) > 0.001:
        return ()
    return tuple(np.flatnonzero(rare).tolist())


def holidays(days: pd.DatetimeIndex, empty: np.ndarray) -> np.ndarray:
    """Which of the empty days are so every year: by their date, or as a public holiday that moves."""
    by_date = pd.Series(empty).groupby(days.month.to_numpy() * 100 + days.day.to_numpy())
    years = by_date.transform("size").to_numpy()
    always = (by_date.transform("mean").to_numpy() >= 0.8) & (years >= 2)
    # Where many single days are absent, some fall on the same date each year by chance.
    starts, stops = runs(empty)
    closed = always & ((len(starts) / len(days)) ** years * 365 < 0.5)
    brief = np.zeros(len(days), bool)
    brief[empty] = np.repeat(stops - starts <= LONGEST_HOLIDAY, stops - starts)
    # One hole of over a year takes in some dates twice.
    closed[empty] &= np.repeat((days[stops - 1] - days[starts]).days < 365, stops - starts)
    if brief.any():
        public = [days.isin(dates) for dates in public_holidays(days[0], days[-1]).values()]
        kept = [on for on in public if brief[on].any() and empty[on].mean() >= 0.75]
        # Whoever keeps several holidays may have taken up or dropped others over the years.
        closed |= np.any([closed, *kept], axis=0) | (np.any(public, axis=0) & brief & (len(kept) >= 4))
    return closed & empty


def recurrences(
    closed: pd.DatetimeIndex, seen: pd.DatetimeIndex, weekdays: tuple[int, ...], days: pd.DatetimeIndex
) -> np.ndarray:
    """Which of the days fall on a date or a holiday that was closed whenever it was seen."""
    seen = seen[~seen.day_of_week.isin(weekdays)]
    was_closed = seen.isin(closed)
    public = public_holidays(min(seen[0], days.min()), max(seen[-1], days.max())).values()
    kept = [dates for dates in public if (on := seen.isin(dates)).any() and was_closed[on].all()]
    by_date = pd.Series(was_closed).groupby(seen.strftime("%m-%d")).agg(["all", "size"])
    yearly = by_date.index[by_date["all"] & (by_date["size"] >= 2)]
    return np.any([days.strftime("%m-%d").isin(yearly), *map(days.isin, kept)], axis=0)


def public_holidays(first: pd.Timestamp, last: pd.Timestamp) -> dict[str, pd.DatetimeIndex]:
    """The dates of the main holidays of Europe and North America, with the weekdays that stand in for them."""
    years = range(first.year, last.year + 1)

    def each(month: int, day: int) -> pd.DatetimeIndex:
        return pd.DatetimeIndex([pd.Timestamp(year, month, day) for year in years])

    def next_weekday(month: int, day: int, weekday: int) -> pd.DatetimeIndex:
        dates = each(month, day)
        return dates + pd.to_timedelta((weekday - dates.day_of_week) % 7, "D")

    sundays = pd.DatetimeIndex([pd.Timestamp(year, 1, 1) + pd.offsets.Easter() for year in years])
    found = {
        "Good Friday": sundays - pd.Timedelta(days=2),
        "Easter Sunday": sundays,
        "Easter Monday": sundays + pd.Timedelta(days=1),
        "Martin Luther King Day": next_weekday(1, 15, 0),
        "Presidents' Day": next_weekday(2, 15, 0),
        "the first Monday of May": next_weekday(5, 1, 0),
        "the last Monday of May": next_weekday(5, 25, 0),
        "the last Monday of August": next_weekday(8, 25, 0),
        "Labor Day": next_weekday(9, 1, 0),
        "Columbus Day": next_weekday(10, 8, 0),
        "Thanksgiving": next_weekday(11, 22, 3),
        "Black Friday": next_weekday(11, 23, 4),
    }
    fixed = {
        "New Year's Day": (1, 1),
        "May Day": (5, 1),
        "Juneteenth": (6, 19),
        "the Fourth of July": (7, 4),
        "Christmas Eve": (12, 24),
        "Christmas Day": (12, 25),
        "Boxing Day": (12, 26),
        "New Year's Eve": (12, 31),
    }
    for name, (month, day) in fixed.items():
        found[name] = dates = each(month, day)
        weekends = dates[dates.day_of_week >= 5]
        found[f"the Monday after {name}"] = weekends + pd.to_timedelta(7 - weekends.day_of_week, "D")
        found[f"the Friday before {name}"] = dates[dates.day_of_week == 5] - pd.Timedelta(days=1)
    return found


def too_quiet(rows: np.ndarray, weekday: np.ndarray) -> np.ndarray:
    """In a log of events, the empty dates that chance cannot explain, given how busy the dates around them are."""
    starts, stops = runs(rows == 0)
    flagged = np.zeros(len(rows), bool)
    seen = np.flatnonzero(rows)
    if not len(starts) or len(seen) < FEWEST_TO_JUDGE:
        return flagged
    shape = np.bincount(weekday, rows, 7) / np.maximum(np.bincount(weekday, minlength=7), 1)
    share = shape[weekday] / shape[weekday].mean()
    dispersion = _dispersion(rows[seen] / share[seen])

    # The quieter side sets the rate, so that a log that starts slowly or tails off has no holes there.
    place = np.searchsorted(seen, starts)
    opening, closing = seen[np.maximum(place - NEIGHBOURS, 0)], seen[np.minimum(place + NEIGHBOURS, len(seen)) - 1] + 1
    counted, exposed = np.append(0, rows.cumsum()), np.append(0, share.cumsum())
    before = (counted[starts] - counted[opening]) / (exposed[starts] - exposed[opening])
    after = (counted[closing] - counted[stops]) / (exposed[closing] - exposed[stops])
    lengths = stops - starts
    expected = np.repeat(np.minimum(before, after), lengths) * share[rows == 0]
    # Minus the logarithm of a negative binomial's chance of no events.
    surprise = np.add.reduceat(np.log1p(dispersion * expected) / dispersion, lengths.cumsum() - lengths)
    limit = np.log(len(rows) / FALSE_ALARMS)
    # Rows that come in bursts leave more dates empty than that, as the log's own quiet dates show.
    quiet = max(lengths[surprise <= limit].sum() / len(rows), 1e-12)
    holes = np.minimum(surprise, -lengths * np.log(quiet)) > limit
    if len(starts) > max(PATCHY * len(seen), 3):
        holes &= outsize(lengths)
    flagged[rows == 0] = np.repeat(holes, lengths)
    return flagged


def outsize(lengths: np.ndarray) -> np.ndarray:
    """Which holes are far longer than is usual among them."""
    return lengths > 4 * np.quantile(lengths, 0.9, method="lower") + 2


def _dispersion(counts: np.ndarray) -> float:
    """How much more than a Poisson count these vary, from one to the next so that a trend does not count."""
    level = (counts[1:] + counts[:-1]) / 2
    excess = (np.diff(counts) ** 2 / 2 - level).sum() / (level**2).sum()
    return max(float(excess), 1e-6)
