"""Brings a second file's columns into the table, row by matching row."""

from dataclasses import replace
from typing import Literal

import pandas as pd

from engine.analyses.changes.version import changed, previewed, size_of, with_columns
from engine.core.answer import Pause, Question
from engine.core.errors import UserError
from engine.core.spelling import spelt
from engine.core.table import Table
from engine.core.wording import counted, listing
from engine.daw.arguments import Column
from engine.daw.registry import operation
from engine.daw.work import Scene, Work
from engine.files.limits import MAX_ROWS
from engine.query.joins.lookups import brought, joined_schema, new_names, with_keys
from engine.query.joins.matching import key_codes, matches

Repeats = Literal["first", "all"]


def _check(scene: Scene, file: str, on: tuple[str, ...] | None, theirs: tuple[str, ...] | None, **_: object) -> Scene:
    return replace(scene, schema=joined_schema(scene, file, on, theirs))


@operation(
    parent="tableChange",
    description="add the columns of {file} to the table[, matching rows by {on}]",
    explanation="Looks each row up in the other file by a shared column, as a spreadsheet's VLOOKUP does. Every row of "
    "this table stays; one with no match gets blanks. If the other file has several rows for one match, I ask.",
    illustration="Add each customer's address from a second sheet, by customer number.",
    example='joinFile("regions.csv", on: region)',
    check=_check,
)
def join_file(
    work: Work,
    file: str,
    on: tuple[Column, ...] | None = None,
    theirs: tuple[str, ...] | None = None,
    repeats: Repeats | None = None,
) -> Work:
    table, other = work.table, work.files.table(file)
    work, on, theirs = with_keys(work, file, on, theirs)
    names = {name: new for name, new in new_names(table.names(), other.names(), file).items() if name not in theirs}
    if not names:
        raise UserError(f"{file} has no columns to add besides {listing(theirs)}. To add its rows, append it.")
    left, right = key_codes(table.frame[list(on)], other.frame[list(theirs)])
    matched, used = left.isin(right) & (left >= 0), right.isin(left) & (right >= 0)
    if not matched.any():
        raise UserError(f"No {listing(on)} here is found in {listing(theirs)} of {file}. Tell me which columns match.")
    offered, note = _one_or_all(
        left, right[used], other, repeats, f"{file} has several rows for the same {listing(on)}"
    )
    here, there = matches(left, offered.reindex(right.index, fill_value=-1))
    joined = with_columns(
        replace(table, frame=table.frame.take(here).reset_index(drop=True)),
        Table(
            brought(other, there, names, pd.RangeIndex(len(here))),
            {new: other.kinds[name] for name, new in names.items()},
            {new: other.units.get(name, "") for name, new in names.items()},
        ),
    )
    renamed = listing((f"{name} as {new}" for name, new in names.items() if name != new), most=3)
    work = changed(
        work,
        joined,
        f"Matched {int(matched.sum()):,} of {counted(len(table), 'row')} to {file} by {listing(on)}, "
        f"and added {listing(names.values())}. The table now has {size_of(joined)}.",
        note,
        *_unmatched(table.frame[on[0]], left, matched, listing(on, "or")),
        f"Not used: {counted(int((~used).sum()), 'row')} of {file} with no match here." if not used.all() else "",
        renamed and f"This table had some of those names already, so I added {renamed}.",
    )
    return previewed(work, "The first rows of the joined table", work.table.frame, [*on, *names.values()])


def _one_or_all(
    left: pd.Series, right: pd.Series, other: Table, repeats: Repeats | None, problem: str
) -> tuple[pd.Series, str]:
    """The keys of their rows that are to be brought in, and what was done about any that repeat."""
    if right.is_unique:
        return right, ""
    distinct = right[~other.frame.iloc[right.index].duplicated().to_numpy()]
    if distinct.is_unique:
        return distinct, f"{problem}, but they are exact copies, so I used one of each."
    if repeats == "first":
        return distinct.drop_duplicates(), f"{problem}; I used the first of each."
    rows = int(left.map(right.value_counts()).fillna(1).sum())
    if repeats is None:
        text = f"{problem}. Taking them all would repeat rows here, from {len(left):,} to {rows:,}, and inflate totals."
        choices = {"Use the first match": '"first"', "Keep every match": '"all"'}
        raise Pause(Question(text=f"{text} What should I do?", argument="repeats", choices=choices))
    if rows > MAX_ROWS:
        raise UserError(f"That would make {rows:,} rows, and I can hold {MAX_ROWS:,}. Match on more columns.")
    return right, f"{problem}, so the {len(left):,} rows became {rows:,}. Totals now count some rows more than once."


def _unmatched(cells: pd.Series, left: pd.Series, matched: pd.Series, key: str) -> list[str]:
    notes = []
    if (strays := (~matched & (left >= 0)).to_numpy()).any():
        such_as = listing(spelt(cells[strays].drop_duplicates().head(3)), "or")
        notes.append(f"No match, so left blank: {counted(int(strays.sum()), 'row')}, such as those for {such_as}.")
    if blank := int((left < 0).sum()):
        notes.append(f"Nothing to match by, so left blank: {counted(blank, 'row')} with no {key}.")
    return notes
