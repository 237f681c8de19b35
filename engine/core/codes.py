"""Names that a person has given to a column's codes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from engine.core.errors import UserError
from engine.core.schema import Codes, ColumnFacts, Kind, Value
from engine.core.spelling import spelt
from engine.core.table import Table, yes_value
from engine.core.wording import label, listing

LONGEST_CODE = 3
"""A longer value is a word that speaks for itself."""


def name_for(value: Value, codes: Codes) -> Value:
    """The name that stands for a code. Any other value, a name included, is given back."""
    said = label(value).casefold()
    if any(said == name.casefold() for _, name in codes):
        return next(name for _, name in codes if said == name.casefold())
    return next((name for code, name in codes if said == label(code).casefold()), value)


def codes_after(facts: ColumnFacts, values: Sequence[Value], names: Sequence[str]) -> Codes:
    """Every code of the column with its name, once these are named. A value may be a code or its earlier name."""
    named = dict(facts.codes) or {_whole(value): label(value) for value in sorted(facts.values)}
    new: dict[Value, str] = {}
    for value, name in zip(values, names, strict=True):
        said = label(value).casefold()
        meant = [code for code in named if label(code).casefold() == said]
        meant = meant or [code for code, old in named.items() if old.casefold() == said]
        if not meant:
            raise UserError(f"{facts.name} never holds {label(value)}. It has {listing(map(label, named))}.")
        if new.get(meant[0], name.strip()) != name.strip():
            raise UserError(f"{label(value)} can have only one name in {facts.name}. Tell me which.")
        new |= dict.fromkeys(meant, name.strip())
    if len(named) == 2 and len(new) == 1:
        ((code, name),), (other,) = new.items(), named.keys() - new.keys()
        if named[other] in (label(other), f"not {named[code]}") and len(label(other)) <= LONGEST_CODE:
            new[other] = f"not {name}"
    if len(named) > 1 and len({name.casefold() for name in (named | new).values()}) == 1:
        raise UserError(f"That would give every row of {facts.name} the same value. Give its codes different names.")
    pairs = list((named | new).items())
    if facts.kind is Kind.YES_NO:
        # A yes/no column whose words are its own is known by having its yes last.
        pairs.sort(key=lambda pair: pair[0] == (yes_value(named) or 1))
    return tuple(pairs)


def _whole(value: Value) -> Value:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def renaming(facts: ColumnFacts, codes: Codes) -> dict[str, str]:
    """What the column holds now, as it is spelt, and the name that each value is to get."""
    held = dict(facts.codes)
    return {held.get(code, label(code)): name for code, name in codes}


def renamed(cells: pd.Series, names: Mapping[str, str]) -> pd.Series:
    """A category in the order of the names. A value without one stays."""
    words = spelt(cells)
    words = words.map(names).fillna(words)
    return words.astype(pd.CategoricalDtype(list(dict.fromkeys([*names.values(), *words.dropna().unique()]))))


def with_codes(table: Table, name: str, codes: Codes) -> Table:
    """The table with names in the place of this column's codes."""
    frame = table.frame.copy(deep=False)
    frame[name] = renamed(frame[name], renaming(table.facts(name), codes))
    kind = table.kinds[name] if len(frame[name].cat.categories) == 2 else Kind.CATEGORY
    kinds = {**table.kinds, name: kind if kind is Kind.YES_NO else Kind.CATEGORY}
    units = {other: unit for other, unit in table.units.items() if other != name}
    return replace(table, frame=frame, kinds=kinds, units=units, codes={**table.codes, name: codes})


def in_names(cells: pd.Series, codes: Codes) -> pd.Series:
    """Another file's cells, which may still hold the codes, with the same names."""
    return renamed(cells, {label(code): name for code, name in codes}) if codes else cells
