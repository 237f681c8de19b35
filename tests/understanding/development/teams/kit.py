"""Saves a seeded table, reads it back, and turns pandas results into answer rows."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
FIG, LIST, RANK, SHARE = "filter-and-group", "listing", "ranking", "share"
TIME, EACH, YESNO, CANNOT = "over-time", "per-entity", "yes-no", "unanswerable"
TIE = "tie at the cut"


class Draw:
    """Seeded columns of one length."""

    def __init__(self, seed, n):
        self.rng, self.n = np.random.default_rng(seed), n

    def pick(self, options, weights=None):
        options = options.split("|") if isinstance(options, str) else list(options)
        p = None if weights is None else np.array(weights) / np.sum(weights)
        return pd.Series([options[i] for i in self.rng.choice(len(options), self.n, p=p)])

    def ints(self, low, high):
        return pd.Series(self.rng.integers(low, high + 1, self.n))

    def real(self, low, high):
        return pd.Series(self.rng.uniform(low, high, self.n))

    def money(self, median, spread=0.6):
        return pd.Series(self.rng.lognormal(np.log(median), spread, self.n)).round(2)

    def chance(self, p):
        return self.real(0, 1) < p

    def flag(self, p, yes="Yes", no="No"):
        return self.chance(p).map({True: yes, False: no})

    def serial(self, prefix, start):
        return pd.Series([f"{prefix}{start + i}" for i in range(self.n)])

    def ids(self, prefix, start, count):
        return self.pick([f"{prefix}{start + i}" for i in range(count)], self.rng.gamma(2, 1, count) + 0.1)

    def fixed(self, keys, options):
        """An attribute that stays the same for each key."""
        options = options.split("|") if isinstance(options, str) else list(options)
        return keys.map({key: options[self.rng.integers(len(options))] for key in sorted(set(keys))})

    def dates(self, first, last, clock=False):
        span = (pd.Timestamp(last) - pd.Timestamp(first)).days
        out = pd.Timestamp(first) + days(self.ints(0, span))
        if clock:
            out += pd.to_timedelta(self.ints(6 * 3600, 23 * 3600), unit="s")
        return out.sort_values(ignore_index=True)

    def gaps(self, column, p):
        return (column.astype("Int64") if column.dtype.kind == "i" else column).mask(self.chance(p))


def days(counts):
    return pd.to_timedelta(counts, unit="D")


def month(dates):
    return dates.dt.strftime("%Y-%m")


def quarter(dates):
    return dates.dt.to_period("Q").astype(str).where(dates.notna())


def day(dates):
    return dates.dt.strftime("%Y-%m-%d")


def week(dates):
    return day(dates - days(dates.dt.weekday))


def top(figures, n=1):
    """The labels of the n largest figures."""
    ranked = figures.dropna().sort_values(ascending=False)
    tied = len(ranked) > n and np.isclose(ranked.iloc[n - 1], ranked.iloc[n], rtol=1e-9, atol=0)
    return [TIE] if tied else list(ranked.index[:n])


def bottom(figures, n=1):
    return top(-figures, n)


def top_within(figures):
    """For figures under two labels: each outer label with its best inner one."""
    return [[key, *top(part.droplevel(0))] for key, part in figures.groupby(level=0)]


def ranked(figures, n=None, ascending=False):
    order = figures.dropna().sort_values(ascending=ascending)
    return order.iloc[:n] if order.iloc[: n + 1 if n else None].is_unique else [TIE]


def where(test):
    return list(test.index[test])


def shares(figures):
    return figures / figures.sum()


def growth(figures, before, after):
    return figures[after] / figures[before] - 1


def ratio(frame, above, below, by=None):
    source = frame if by is None else frame.groupby(by)
    return source[above].sum() / source[below].sum()


def cell(value):
    if isinstance(value, pd.Timestamp):
        return value.strftime("%Y-%m-%d")
    return value.item() if isinstance(value, np.generic) else value


def as_rows(result):
    """A series with a named index gives labelled figures; any other series gives a plain list."""
    if isinstance(result, pd.Series):
        labelled = any(result.index.names)
        result = result.dropna().reset_index(name="_figure") if labelled else list(result)
    if isinstance(result, pd.DataFrame):
        result = list(result.itertuples(index=False))
    if isinstance(result, set | np.ndarray | pd.api.extensions.ExtensionArray):
        result = sorted(result)
    rows = result if isinstance(result, list) else [result]
    return [[cell(each) for each in (row if isinstance(row, list | tuple) else [row])] for row in rows]


class Sheet:
    """One table and its threads. `columns` maps "Header:alias" to values; answers use the aliases."""

    def __init__(self, name, columns):
        self.name, self.threads, self.faults, self.topics = f"{name}.csv.gz", [], [], []
        frame = pd.DataFrame({key.split(":")[0]: values for key, values in columns.items()})
        packed = gzip.compress(frame.to_csv(index=False, lineterminator="\n").encode(), mtime=0)
        if len(packed) >= 60_000 or not 200 <= len(frame) <= 3000:
            self.faults.append(f"{name}: {len(frame)} rows, {len(packed)} bytes")
        path = HERE / "tables" / self.name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(packed)
        self.table = pd.read_csv(path, parse_dates=[key for key in frame if frame[key].dtype.kind == "M"])
        self.table.columns = [key.split(":")[-1] for key in columns]

    def ask(self, kind, question, result=None, ordered=False):
        self.threads.append({"table": self.name, "questions": [], "answers": [], "ordered": [], "kinds": []})
        self.then(kind, question, result, ordered)

    def then(self, kind, question, result=None, ordered=False):
        rows = None if kind == CANNOT else as_rows(result)
        if rows is not None:
            broken = any(pd.isna(each) or each == TIE for row in rows for each in row)
            if broken or not 1 <= len(rows) <= 40:
                self.faults.append(f"{self.name}: {question} ({len(rows)} rows, starting {rows[:2]})")
        thread = self.threads[-1]
        thread["kinds"].append("follow-up" if thread["questions"] and kind != CANNOT else kind)
        thread["questions"].append(question)
        thread["answers"].append(rows)
        thread["ordered"].append(ordered)
        self.topics.append(kind)
