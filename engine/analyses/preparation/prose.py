"""Which columns a model reads as text."""

from dataclasses import replace

from engine.analyses.preparation.matrix import MOST_LEVELS
from engine.analyses.preparation.recipe import TEXT_KINDS, Recipe
from engine.core.personal import Personal, find_personal
from engine.core.schema import Kind
from engine.core.table import Table

ROWS_LOOKED_AT = 2_000
FEWEST_SPACES = {Kind.IDENTIFIER: 2, Kind.CATEGORY: 4}
"""Short notes that all differ are read as identifiers, and stock sentences as a category."""


def with_prose(table: Table, label: str, recipe: Recipe) -> tuple[Table, list[str]]:
    """The table with such notes as free text, and its columns of text, other than names and addresses."""
    passed = {label, *recipe.excluded, *table.derived, *(entity.key for entity in table.grain.entities)}
    some = table.frame.iloc[:: 1 + len(table) // ROWS_LOOKED_AT]

    def is_prose(name: str) -> bool:
        kind, cells = table.kinds[name], some[name].dropna()
        if kind in TEXT_KINDS:
            return not cells.empty
        return cells.nunique() > MOST_LEVELS and cells.astype(str).str.count(" ").mean() >= FEWEST_SPACES[kind]

    names = [name for name in table.names(*TEXT_KINDS, *FEWEST_SPACES) if name not in passed and is_prose(name)]
    if not names:
        return table, []
    personal = find_personal(Table(some[names], {name: table.kinds[name] for name in names}))
    names = [name for name in names if personal.get(name, Personal.TEXT) is Personal.TEXT]
    if notes := [name for name in names if table.kinds[name] not in TEXT_KINDS]:
        frame = table.frame.astype(dict.fromkeys(notes, "string"))
        table = replace(table, frame=frame, kinds={**table.kinds, **dict.fromkeys(notes, Kind.TEXT)})
    return table, names
