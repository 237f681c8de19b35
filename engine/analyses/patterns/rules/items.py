"""What rules are made of: the values that each row has, or the items that each basket holds."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.statistics.telling import rate_name
from engine.analyses.statistics.variables import few_groups, groups_of
from engine.core.schema import Kind, Schema
from engine.core.table import Table
from engine.core.wording import counted, having, label, listing
from engine.daw.syntax import Name

MOST_ITEMS = 150
MOST_NUMBERS_AS_VALUES = 5
BASKET_NAMES = re.compile(r"(order|basket|transaction|invoice|receipt|cart|ticket)[\W_]*(id|no|num|number)?", re.I)
ITEM_NAMES = re.compile(r"(item|product|sku|article|description)s?[\W_]*(name|description)?", re.I)


@dataclass(frozen=True, eq=False)
class Items:
    held: np.ndarray
    """Whether each row, or basket, has each item."""
    words: list[str]
    sources: np.ndarray
    """Items with the same source never occur together."""
    left_out: str
    """What there was no room for, if anything."""
    rows: pd.Index
    """The table's rows, or the first row of each basket."""
    shares: list[str]
    """What to call the share that has each item, such as "the churn rate"."""
    things: list[str] | None = None
    """Each item's own name, where items are things that a row or a basket holds."""

    def condition(self, places: list[int], nouns: str) -> str:
        if self.things:
            return f"Among {nouns} with {listing(self.things[place] for place in places)}"
        return f"Where {listing(self.words[place] for place in places)}"


def basket_columns(schema: Schema, columns: tuple[str, ...], basket: str | None) -> tuple[str, str] | None:
    """The basket's column and the item's, where the table has a row for each item bought."""
    names = list(columns) or schema.names()
    repeated = [name for name in names if (schema[name].distinct or 0) < schema.rows - schema[name].missing]
    basket = basket or next((name for name in repeated if BASKET_NAMES.fullmatch(name)), None)
    others = [name for name in names if name != basket]
    item = others[0] if len(others) == 1 else next(filter(ITEM_NAMES.fullmatch, others), None)
    return (basket, item) if basket and item else None


def of_baskets(table: Table, basket: str, item: str, support: float) -> Items:
    pairs = pd.DataFrame({"basket": table.frame[basket], "item": groups_of(Name(item), table)}).dropna()
    baskets, distinct = pd.factorize(pairs["basket"])
    counts = pairs.drop_duplicates()["item"].value_counts()
    frequent = counts.index[counts >= max(1, support * len(distinct))]
    kept = pd.Index(list(frequent[:MOST_ITEMS]))
    places = kept.get_indexer(pairs["item"].astype(str))
    held = np.zeros((len(distinct), len(kept)), bool)
    held[baskets[places >= 0], places[places >= 0]] = True
    left_out = counted(len(frequent) - len(kept), "rarer item") if len(frequent) > len(kept) else ""
    return Items(
        held,
        [f"it has {name}" for name in kept],
        np.arange(len(kept)),
        left_out,
        pairs.drop_duplicates("basket").index,
        _also(kept),
        list(kept),
    )


def of_rows(table: Table, columns: list[str], support: float) -> Items:
    """Numbers are cut into thirds. In a table of ticks only the ticks count: what two rows both lack says little."""
    ticks = all(table.kinds[name] is Kind.YES_NO for name in columns)
    found: list[tuple[str, str, np.ndarray]] = []
    left_out = ""
    for place, name in enumerate(columns):
        if len(found) >= MOST_ITEMS:
            left_out = listing(columns[place:], most=3)
            break
        groups = few_groups(Name(name), table, MOST_NUMBERS_AS_VALUES)
        counts = groups.value_counts(sort=False)
        wanted = counts.between(max(2, support * len(table)), len(table) - 1) & (
            counts.rank(method="first", ascending=False) <= MOST_ITEMS
        )
        if ticks:
            wanted &= counts.index == label(table.schema[name].yes)
        codes = groups.cat.codes.to_numpy()
        found += [(having(name, counts.index[code]), name, codes == code) for code in np.flatnonzero(wanted)]
    held = np.column_stack([np.empty((len(table), 0), bool), *(each[2] for each in found)])
    words, sources = [each[0] for each in found], [each[1] for each in found]
    shares = _also(sources) if ticks else [_share(table, name, said) for said, name, _ in found]
    return Items(
        held, words, np.array(sources, object), left_out, table.frame.index, shares, sources if ticks else None
    )


def _also(things: Iterable[str]) -> list[str]:
    return [f"the share that also have {name}" for name in things]


def _share(table: Table, column: str, item: str) -> str:
    is_yes = item == having(column, table.schema[column].yes)
    return f"the {rate_name(column, table)}" if is_yes else f"the share where {item}"
