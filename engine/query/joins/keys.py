"""Which columns two tables are to be joined on: found where that is evident, and asked otherwise."""

from dataclasses import dataclass

import pandas as pd

from engine.core.answer import Pause, Question
from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.table import Table
from engine.daw.syntax import Constant, Name
from engine.query.joins.matching import key_codes, namesakes

CLEAR_OVERLAP = 0.5
MOST_CHOICES = 8
MOST_TRIED = 12
ROWS_TRIED = 20_000
Columns = tuple[str, ...]


@dataclass(frozen=True)
class Fit:
    overlap: float
    """The share of the keys, on the side with fewer, that the other side has too."""
    identifies: bool
    """Whether each key has one row on at least one side."""

    @property
    def is_clear(self) -> bool:
        return self.identifies and self.overlap >= CLEAR_OVERLAP


def _fit(ours: pd.DataFrame, theirs: pd.DataFrame) -> Fit:
    sides = [codes[codes >= 0] for codes in key_codes(ours.iloc[:: len(ours) // ROWS_TRIED + 1], theirs)]
    a, b = (side.drop_duplicates() for side in sides)
    return Fit(a.isin(b).sum() / max(min(len(a), len(b)), 1), len(a) == len(sides[0]) or len(b) == len(sides[1]))


def _possible_keys(table: Table) -> list[str]:
    """Identifiers first. Measurements with decimals and yes/no columns match only by accident."""
    whole = [name for name in table.names(Kind.NUMBER) if (table.frame[name].head(ROWS_TRIED).dropna() % 1 == 0).all()]
    return [*table.names(Kind.IDENTIFIER), *table.names(Kind.CATEGORY, Kind.DATE, Kind.TEXT), *whole]


def our_key(ours: Table, theirs: Table, file: str, given: Columns | None) -> Columns:
    """Our columns to join on; `given` are theirs, if they were named."""
    if given:
        names = namesakes(given, ours.names())
        if len(names) == len(given):
            return tuple(names.values())
        pairs = {}
    else:
        pairs = namesakes(_possible_keys(ours), theirs.names())
    if len(pairs) == 1 and ours.kinds[only := next(iter(pairs))] is Kind.IDENTIFIER:
        return (only,)
    fits = {name: _fit(ours.frame[[name]], theirs.frame[[other]]) for name, other in pairs.items()}
    shared = [name for name, fit in fits.items() if fit.overlap]
    clear = [name for name in shared if fits[name].is_clear]
    identifiers = [name for name in clear if ours.kinds[name] is Kind.IDENTIFIER]
    if len(identifiers) == 1 or len(clear) == len(shared) == 1:
        return ((identifiers or clear)[0],)
    if len(shared) > 1 and not clear and _fit(ours.frame[shared], theirs.frame[[pairs[n] for n in shared]]).is_clear:
        return tuple(shared)
    choices = {name: str(Name(name)) for name in (shared or _possible_keys(ours) or ours.names())[:MOST_CHOICES]}
    if len(shared) > 1:
        choices["All of these together"] = f"[{', '.join(choices.values())}]"
    raise Pause(
        Question(text=f"Which column says what row of {file} belongs with each row?", argument="on", choices=choices)
    )


def their_key(ours: Table, theirs: Table, file: str, on: Columns) -> Columns:
    """Their columns that hold the same things as ours: by name, or else by their values."""
    names = namesakes(on, theirs.names())
    if len(names) == len(on):
        return tuple(names.values())
    if len(on) > 1:
        raise UserError(f"{file} doesn't have all those columns. Tell me what it calls each of them.")
    key = ours.frame[list(on)]
    fits = {name: _fit(key, theirs.frame[[name]]) for name in _possible_keys(theirs)[:MOST_TRIED]}
    likely = sorted((name for name in fits if fits[name].overlap), key=lambda name: -fits[name].overlap)
    # Small whole numbers overlap by accident, so only words and dates speak for themselves.
    if len(likely) == 1 and fits[likely[0]].is_clear and not pd.api.types.is_numeric_dtype(key[on[0]]):
        return (likely[0],)
    if not likely:
        raise UserError(f"No column of {file} seems to hold the values of {on[0]}. Tell me which two columns match.")
    choices = {name: str(Constant(name)) for name in likely[:MOST_CHOICES]}
    raise Pause(Question(text=f"Which column of {file} matches {on[0]}?", argument="theirs", choices=choices))
