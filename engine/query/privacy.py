"""How few people stand behind a figure, so that a shared thread can be asked before one about very few is posted."""

from dataclasses import replace

from engine.core.rare import FEW_PEOPLE
from engine.core.table import Table
from engine.daw.syntax import Name
from engine.query.as_table import grain_of
from engine.query.result import Figures, Measure
from engine.query.tabulation import tabulate

OF_ONE_ROW = ("min", "max", "first", "last", "spread")
ENOUGH = 20
"""Past this many, the exact number is of no interest."""
FIRST_LOOK = 200
"""So many rows a group, from the top of the table, usually show that each has enough."""


def fewest_people(table: Table, figures: Figures) -> int | None:
    """In the smallest group that has any, by the table's key for people or else by its rows."""
    behind_each = table.shaping.fewest_people or 1
    counts = figures.counted[figures.counted > 0].min(axis=1).dropna()
    if counts.empty:
        return None
    if any(each.aggregate in OF_ONE_ROW for each in figures.measures):
        return behind_each
    person, fewest = grain_of(table).person, int(counts.min())
    if person is None or person.key not in table.kinds:
        # Groups that are not people may all hold the same few.
        return fewest if behind_each == 1 else behind_each
    if any(key.node == Name(person.key) for key in figures.keys):
        return 1
    if fewest < FEW_PEOPLE:
        return fewest
    people = Measure("distinct", " people", Name(person.key))
    names = [key.name for key in figures.keys]
    for rows in (replace(table, frame=table.frame.head(FIRST_LOOK * figures.out_of + 5_000)), table):
        found = tabulate(rows, figures.keys, [people]).frame
        shown = figures.frame.loc[counts.index, names].astype(str)
        counted = shown.merge(found.astype(dict.fromkeys(names, str)), how="left") if names else found
        least = int(counted[people.name].fillna(0).min())
        if least >= ENOUGH or len(rows) == len(table):
            break
    return max(1, min(fewest, least))
