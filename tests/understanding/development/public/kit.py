"""Saves seeded tables and collects model-written questions, with answers computed from the tables as saved."""

import gzip
import json
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
THREADS = []
TABLES = []


class Dice:
    """Draws columns of one length."""

    def __init__(self, seed, size):
        self.rng, self.size = np.random.default_rng(seed), size

    def pick(self, options, weights=None):
        options = options.split("|") if isinstance(options, str) else options
        chances = None if weights is None else np.array(weights) / sum(weights)
        return pd.Series(self.rng.choice(options, self.size, p=chances))

    def whole(self, low, high):
        return pd.Series(self.rng.integers(low, high + 1, self.size))

    def real(self, low, high, places=1):
        return pd.Series(self.rng.uniform(low, high, self.size)).round(places)

    def normal(self, mean, spread, places=1):
        return pd.Series(self.rng.normal(mean, spread, self.size)).round(places)

    def skewed(self, scale, places=1):
        return pd.Series(self.rng.gamma(2, scale / 2, self.size)).round(places)

    def flag(self, chance, words="Yes|No"):
        return self.pick(words, [chance, 1 - chance])

    def days(self, first, last):
        return pd.Series(np.sort(self.rng.choice(pd.date_range(first, last), self.size)))

    def ids(self, prefix, start=1001):
        return [f"{prefix}{start + each}" for each in range(self.size)]

    def gaps(self, values, chance):
        values = values.astype("Int64") if values.dtype.kind == "i" else values
        return values.mask(self.rng.random(self.size) < chance)


def save(title, /, **columns):
    """Writes alias=(header, values) columns, and returns the saved table under the aliases."""
    frame = pd.DataFrame(dict(columns.values()))
    path = HERE / "tables" / f"{title}.csv.gz"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress(frame.to_csv(index=False).encode(), mtime=0))
    assert path.stat().st_size < 60_000
    TABLES.append(path.name)
    dates = [header for header in frame if frame[header].dtype.kind == "M"]
    return pd.read_csv(path, parse_dates=dates).set_axis(list(columns), axis=1)


def cell(value):
    assert not pd.isna(value), "an answer has a gap"
    if isinstance(value, pd.Timestamp):
        return value.strftime("%Y-%m-%d")
    if isinstance(value, pd.Period):
        return str(value)
    return value.item() if isinstance(value, np.generic) else value


def rows(value):
    """A series with a named index gives (group, figure) rows, and any other series gives its values."""
    if value is None:
        return None
    if isinstance(value, pd.Series) and value.index.names[0] is not None:
        value = value.dropna().rename("figure").reset_index()
    if isinstance(value, pd.DataFrame):
        found = list(value.itertuples(index=False))
    else:
        found = [[each] for each in value] if pd.api.types.is_list_like(value) else [[value]]
    assert 0 < len(found) <= 40, f"{len(found)} rows"
    return [[cell(each) for each in row] for row in found]


def top(figures, count=1, low=False):
    """The labels of the highest (or lowest) figures, refusing ties."""
    best = figures.dropna().sort_values(ascending=low)
    assert best.iloc[: count + 1].is_unique, f"tie in {best.iloc[: count + 1].to_dict()}"
    return list(best.index[:count])


def top_within(figures):
    """(group, label) of the highest figure in each group of a two-level series."""
    return pd.DataFrame([top(part)[0] for _, part in figures.groupby(level=0)])


def add(kind, question, answer=None, ordered=False):
    if kind != "follow-up":
        THREADS.append({"table": TABLES[-1], "questions": [], "answers": [], "ordered": [], "kinds": []})
    for key, value in (("questions", question), ("answers", rows(answer)), ("ordered", ordered), ("kinds", kind)):
        THREADS[-1][key].append(value)


fig = partial(add, "filter-and-group")
look = partial(add, "listing")
rank = partial(add, "ranking")
share = partial(add, "share")
trend = partial(add, "over-time")
per = partial(add, "per-entity")
yes = partial(add, "yes-no")
cant = partial(add, "unanswerable")
then = partial(add, "follow-up")


def write():
    (HERE / "questions.jsonl").write_text("".join(json.dumps(thread) + "\n" for thread in THREADS))
    kinds = Counter(kind for thread in THREADS for kind in thread["kinds"])
    print(f"{kinds.total()} questions on {len(TABLES)} tables: {dict(kinds)}")
