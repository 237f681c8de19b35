"""A person's table: its rows, and the kind and unit of each column."""

import re
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.core.grain import Grain
from engine.core.keys import find_grain, regrained
from engine.core.schema import Codes, ColumnFacts, Kind, Schema, StatedCalendar, Value
from engine.core.several import single_values
from engine.core.strings import surely_all_differ

YES_AND_NO = {"yes": "no", "y": "n", "true": "false", "t": "f", "1": "0", "1.0": "0.0"}
NO_ANSWER = (
    "(?:i )?(?:do not|don.?t) know|not sure|unsure|can.?t say|no (?:answer|opinion|response)|refused|prefer not.*"
    "|skipped|not applicable|does not apply|other|unknown"
)
MOST_WORDS_LISTED = 1000
MOST_NUMBERS_LISTED = 20
LONG = 20_000
PIXELS = "\N{FRAME WITH PICTURE} pixels"
"""In a table of pictures, the frame's column that holds each as a JPEG. It has no kind, and no sentence can name it."""


def yes_value(values: Iterable[Value]) -> Value | None:
    """The one that means yes, where these distinct values are a yes and a no in some usual spelling."""
    spelt = {str(value).lower(): value for value in values}
    return next((spelt[yes] for yes, no in YES_AND_NO.items() if spelt.keys() == {yes, no}), None)


def distinct_count(cells: pd.Series) -> int:
    """How many different values there are, missing ones aside."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return int(np.count_nonzero(np.bincount(cells.cat.codes.to_numpy() + 1)[1:]))
    if _all_differ(cells):
        return int(cells.count())
    if not isinstance(cells.dtype, np.dtype) or cells.dtype.kind not in "ifM":
        return int(cells.nunique())
    # Sorting a million numbers is several times quicker than hashing them.
    values = cells.to_numpy()
    if cells.dtype.kind == "i" and len(values) and values.min() >= 0 and values.max() < len(values):
        return int(np.count_nonzero(np.bincount(values)))
    ordered = np.sort(values[~np.isnat(values)].view("int64") if cells.dtype.kind == "M" else values)
    ordered = ordered[: np.searchsorted(ordered, np.nan)] if cells.dtype.kind == "f" else ordered
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(ordered))


def _all_differ(cells: pd.Series) -> bool:
    """Whether a long column of strings, such as of order numbers, is known to repeat none."""
    if not isinstance(cells.dtype, pd.StringDtype) or len(cells) < LONG or not cells.iloc[:1000].dropna().is_unique:
        return False
    texts = pa.array(cells.dropna() if cells.hasnans else cells)
    return surely_all_differ(texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts)


def is_no_answer(word: str) -> bool:
    return bool(re.fullmatch(NO_ANSWER, word, re.I))


def order_of(cells: pd.Series) -> tuple[str, ...]:
    if not isinstance(cells.dtype, pd.CategoricalDtype) or not cells.cat.ordered:
        return ()
    return tuple(level for level in map(str, cells.cat.categories) if not is_no_answer(level))


@dataclass(frozen=True)
class Shaping:
    """What the query steps know of a table that they have made. A stored table has none of it."""

    nouns: tuple[str, str] | None = None
    """What a row is, and several are, where each stands for a group of the file's rows: ("month", "months")."""
    key_nouns: Mapping[str, str] = field(default_factory=dict)
    """The columns that it was grouped by, each with what one of its values is."""
    phrases: Mapping[str, str] = field(default_factory=dict)
    """What a sentence calls each column that holds a figure."""
    periods: Mapping[str, str] = field(default_factory=dict)
    """The date columns that stand for whole periods, each with its period, such as "month"."""
    fractions: frozenset[str] = frozenset()
    """The columns to show as percentages."""
    once_per: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The columns that a lookup has repeated, each with the key for which its value is to be added up only once."""
    fewest_people: int | None = None
    """The fewest people behind any one row."""


@dataclass(frozen=True, eq=False)
class Table:
    """Never changed in place.

    The frame's index is each row's position in the dataset, from 0, and survives filtering. Column names are unique
    strings. Numbers are int64 or float64, dates are naive datetime64, categories are Categorical, yes/no columns are
    0/1 numbers or a Categorical of the file's own two words (or of the names given to them, the yes last), and
    identifiers, free text and cells of several values are strings (an identifier may be whole numbers). The Categorical
    of answers on a scale is ordered, with any such as "Don't know" after the highest.
    """

    frame: pd.DataFrame
    kinds: Mapping[str, Kind]
    units: Mapping[str, str] = field(default_factory=dict)
    """The sign that a column's numbers carried in the file, such as "$" or "%". 6.3% is stored as 6.3."""
    codes: Mapping[str, Codes] = field(default_factory=dict)
    descriptions: Mapping[str, str] = field(default_factory=dict)
    derived: frozenset[str] = frozenset()
    known_grain: Grain | None = None
    """That of the table which this one was cut from, or what a person has said. Its keys are not looked for again."""

    shaping: Shaping = Shaping()
    calendars: Mapping[str, StatedCalendar] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.frame)

    def names(self, *kinds: Kind) -> list[str]:
        """The columns of these kinds, or all of them."""
        return [name for name in self.frame.columns if name != PIXELS and (not kinds or self.kinds[name] in kinds)]

    def rows(self, keep: pd.Series) -> "Table":
        return replace(self, frame=self.frame[keep], known_grain=self.known_grain or self.grain)

    @cached_property
    def grain(self) -> Grain:
        if self.known_grain:
            return regrained(self.known_grain, self.frame, self.names())
        return find_grain(self.frame, self.kinds)

    def yes(self, name: str) -> Value | None:
        return self.facts(name).yes

    @cached_property
    def schema(self) -> Schema:
        # Counting is mostly sorting, which runs outside Python's lock.
        with ThreadPoolExecutor(2) as pool:
            facts = (pool.map if len(self) >= LONG else map)(self.facts, self.names())
            return Schema(rows=len(self), columns=tuple(facts), pictures=PIXELS in self.frame, grain=self.grain)

    def facts(self, name: str) -> ColumnFacts:
        cells, kind = self.frame[name], self.kinds[name]
        numeric = pd.api.types.is_numeric_dtype(cells)
        missing = int(cells.isna().sum())
        low = high = yes = None
        values: list[Value] = []
        if numeric or kind is Kind.DATE:
            distinct = distinct_count(cells)
            if distinct:
                ends = (cells.min(), cells.max())
                low, high = (float(end) if numeric else end.isoformat() for end in ends)
            if numeric and distinct <= MOST_NUMBERS_LISTED:
                values = cells.value_counts().index.tolist()
        elif kind is not Kind.SEVERAL and _all_differ(cells):
            distinct = len(cells) - missing
            values = cells.dropna().iloc[:MOST_WORDS_LISTED].tolist() if kind is not Kind.TEXT else []
        else:
            counts = (single_values(cells) if kind is Kind.SEVERAL else cells).value_counts(sort=False)
            distinct = int((counts > 0).sum())
            if kind is not Kind.TEXT:
                commonest = np.argsort(-counts.to_numpy("int64"), kind="stable")[: min(distinct, MOST_WORDS_LISTED)]
                values = counts.index[commonest].tolist()
        if kind is Kind.YES_NO:
            # A filter may have left only one of the two.
            yes = 1 if numeric else yes_value(cells.cat.categories) or next(iter(cells.cat.categories[1:]), None)
        return ColumnFacts(
            name=name,
            kind=kind,
            numeric=numeric,
            missing=missing,
            distinct=distinct,
            values=tuple(values),
            yes=yes,
            yeses=None if yes is None else int((cells == yes).sum()),
            low=low,
            high=high,
            unit=self.units.get(name, ""),
            codes=self.codes.get(name, ()),
            order=order_of(cells) if kind is Kind.CATEGORY else (),
            description=self.descriptions.get(name, ""),
            derived=name in self.derived,
            calendar=self.calendars.get(name),
        )
