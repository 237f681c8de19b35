"""Steps that bring in another table of the thread, for the rest of a sentence only."""

from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from engine.core.errors import UserError, unknown
from engine.core.names import unused
from engine.core.schema import Kind, Schema
from engine.core.spelling import spelt
from engine.core.table import Table
from engine.core.wording import counted, listing
from engine.daw.arguments import Column
from engine.daw.registry import operation
from engine.daw.syntax import Name
from engine.daw.work import Scene, Selection, Work
from engine.query import stages
from engine.query.as_table import foreseen, grain_of
from engine.query.joins.keys import our_key, their_key
from engine.query.joins.matching import key_codes, keys_of, matches, namesakes, schema_of_file
from engine.query.joins.stacking import stacked, stacked_schema
from engine.query.neighbours import Sorted
from engine.query.wording.telling import narrowed

Columns = tuple[str, ...]
BY_KEYS = (
    " `on` is this table's column to match by, and `theirs` the other's name for it. Left out, they are found, or "
    "asked for. Keys match whatever their letter case or leading zeros."
)
SOURCE = "source"


def _check_start(scene: Scene, table: str) -> Scene:
    if scene.made:
        raise UserError("from chooses the table that a sentence starts on, so it comes first.")
    return stages.planned_rows(scene, schema_of_file(scene, table))


@operation(
    parent="reshape",
    description="start from {table}",
    explanation="Starts the sentence on another file or sheet of the thread, for this question only.",
    illustration="Look at the budget sheet for one question.",
    example='from("regions.csv") sum(offices)',
    check=_check_start,
)
def from_(work: Work, table: str) -> Work:
    return stages.reshaped(work, work.files.table(table))


def new_names(ours: list[str], theirs: list[str], file: str) -> dict[str, str]:
    """The name of each of their columns in the joined table. One that we have too gets the file's name added."""
    names: dict[str, str] = {}
    for name in theirs:
        taken = {*ours, *theirs, *names.values()}
        names[name] = unused(f"{name}_{PurePath(file).stem}", taken) if name in ours else name
    return names


def check_keys(scene: Scene, file: str, on: Columns | None, theirs: Columns | None) -> Schema:
    other = schema_of_file(scene, file)
    for name in theirs or ():
        if name not in other:
            raise unknown(f"a column of {file}", name, other.names())
    if on and theirs and len(on) != len(theirs):
        raise UserError(f"Name as many columns of {file} to match on as of this table.")
    return other


def joined_schema(scene: Scene, file: str, on: Columns | None, theirs: Columns | None) -> Schema:
    other = check_keys(scene, file, on, theirs)
    key = theirs or tuple(namesakes(on or (), other.names()).values())
    names = new_names(scene.schema.names(), other.names(), file)
    # Until the key is known, any column that both have may be it, and the key is not added.
    key = key or tuple(namesakes(scene.schema.names(), other.names()).values())
    return scene.schema.plus(
        *(other[name].model_copy(update={"name": new}) for name, new in names.items() if name not in key)
    )


def with_keys(work: Work, file: str, on: Columns | None, theirs: Columns | None) -> tuple[Work, Columns, Columns]:
    """The columns to match by on each side, and the work with them written down."""
    other = work.files.table(file)
    on = on or our_key(work.table, other, file, theirs)
    theirs = theirs or their_key(work.table, other, file, on)
    if len(on) > 1:
        return work.decide(on=[Name(name) for name in on], theirs=theirs), on, theirs
    return work.decide(on=Name(on[0]), theirs=theirs[0]), on, theirs


def brought(other: Table, places: np.ndarray, names: dict[str, str], index: pd.Index) -> pd.DataFrame:
    """Their columns under their new names, from the row at each place; blank at -1."""
    columns = {
        new: pd.Series(other.frame[name].array.take(places, allow_fill=True), index) for name, new in names.items()
    }
    return pd.DataFrame({name: cells.infer_objects() for name, cells in columns.items()}, index)


@operation(
    parent="reshape",
    description="bring in the columns of {table}[, matching rows by {on}]",
    explanation="Adds the other table's columns to each matching row, as a spreadsheet's VLOOKUP does. A row with no "
    "match gets blanks. A total of an amount that the match has repeated counts it only once." + BY_KEYS,
    illustration="Total the orders by department, which only the staff list has.",
    example='lookup("regions.csv") groupBy(offices) mean(spend)',
    check=lambda scene, table, on, theirs: stages.planned_rows(scene, joined_schema(scene, table, on, theirs)),
)
def lookup(work: Work, table: str, on: tuple[Column, ...] | None = None, theirs: Columns | None = None) -> Work:
    work, on, theirs = with_keys(work, table, on, theirs)
    ours, other = work.table, work.files.table(table)
    names = {name: new for name, new in new_names(ours.names(), other.names(), table).items() if name not in theirs}
    left, right = key_codes(keys_of(ours, on), keys_of(other, theirs))
    if not right[right >= 0].is_unique and not left[left >= 0].is_unique:
        right = right.mask(other.frame.duplicated().to_numpy(), -1)
        if not right[(right >= 0) & right.isin(left)].is_unique:
            raise UserError(
                f"Both tables have several rows for the same {listing(on)}, so matching their rows would multiply the "
                "totals. Match on more columns, or total one of them first and set it against the other."
            )
    here, there = matches(left, right)
    if len(ours) and (there < 0).all():
        raise UserError(f"No {listing(on)} here is found in {listing(theirs)} of {table}. Tell me which columns match.")
    fanned_out = len(here) > len(ours)
    frame = ours.frame.take(here).reset_index(drop=True) if fanned_out else ours.frame
    repeated = [name for name in ours.names() if name not in on] if fanned_out else names.values()
    joined = replace(
        ours,
        frame=pd.concat([frame, brought(other, there, names, frame.index)], axis=1),
        kinds={**ours.kinds, **{new: other.kinds[name] for name, new in names.items()}},
        units={**ours.units, **{new: other.units.get(name, "") for name, new in names.items()}},
        known_grain=None if fanned_out else grain_of(ours),
        shaping=replace(ours.shaping, once_per=dict.fromkeys(repeated, on) | dict(ours.shaping.once_per)),
    )
    if fanned_out:
        work = work.without(Sorted).note(f"There is now a row for each matching row of {table}.")
    if strays := int((there < 0).sum()):
        such_as = listing(spelt(frame[on[0]][there < 0].dropna().drop_duplicates().head(3)), "or")
        examples = f", such as those for {such_as}" if such_as else ""
        work = work.note(f"{counted(strays, 'row')} had no match in {table}{examples}.")
    return stages.reshaped(work.remark(f"Matched the rows to {table} by {listing(on)}."), joined)


def _check_matching(scene: Scene, table: str, on: Columns | None, theirs: Columns | None) -> Scene:
    check_keys(scene, table, on, theirs)
    return stages.planned_rows(scene, scene.schema)


def _by_match(work: Work, table: str, on: Columns | None, theirs: Columns | None, *, found: bool) -> Work:
    work, on, theirs = with_keys(work, table, on, theirs)
    left, right = key_codes(keys_of(work.table, on), keys_of(work.files.table(table), theirs))
    there = matches(left, right.mask(right.duplicated(), -1))[1]
    keep = (there >= 0) if found else (there < 0) & (left >= 0).to_numpy()
    if blank := int((left < 0).sum()):
        work = work.remark(f"Left out {counted(blank, 'row')} with no {listing(on, 'or')} to match by.")
    clause = f" whose {listing(on)} is {'' if found else 'not '}in {table}"
    kept = work.table.rows(pd.Series(keep, work.table.frame.index))
    return stages.reshaped(narrowed(work, clause, len(work.table)), kept)


@operation(
    parent="reshape",
    description="keep the rows that are also in {table}[, matching by {on}]",
    explanation="Keeps the rows that have a match in the other table." + BY_KEYS,
    illustration="Which of this year's customers were customers last year too?",
    example='foundIn("regions.csv") count',
    check=_check_matching,
)
def found_in(work: Work, table: str, on: tuple[Column, ...] | None = None, theirs: Columns | None = None) -> Work:
    return _by_match(work, table, on, theirs, found=True)


@operation(
    parent="reshape",
    description="keep the rows that are not in {table}[, matching by {on}]",
    explanation="Keeps the rows that have no match in the other table." + BY_KEYS,
    illustration="Which customers on the list have never ordered?",
    example='missingFrom("more.csv", on: customer_id) count',
    check=_check_matching,
)
def missing_from(work: Work, table: str, on: tuple[Column, ...] | None = None, theirs: Columns | None = None) -> Work:
    return _by_match(work, table, on, theirs, found=False)


def _check_appending(scene: Scene, tables: Columns) -> Scene:
    if not tables:
        raise UserError('append needs the name of another table, as in append("february.csv").')
    schema = scene.schema
    for name in tables:
        schema = stacked_schema(schema, schema_of_file(scene, name), name)[0]
    return stages.planned_rows(scene, schema.plus(foreseen(unused(SOURCE, set(schema.names())), Kind.CATEGORY)))


@operation(
    parent="reshape",
    description="add the rows of {tables}",
    explanation=f"Puts other tables' rows under this one's, matching the columns by name. A new column, `{SOURCE}`, "
    'holds the name of the table that each row came from, or "this table".',
    illustration="Total January's and February's orders together.",
    example='append("more.csv") groupBy(source) mean(spend)',
    check=_check_appending,
)
def append(work: Work, *tables: str) -> Work:
    if work.table.shaping.once_per:
        raise UserError("Add the other tables' rows first, and look columns up after that.")
    both, sizes = work.table, [len(work.table)]
    for name in tables:
        other = work.files.table(name)
        both, notes = stacked(both, other, name)
        work, sizes = work.note(*notes), [*sizes, len(other)]
    column = unused(SOURCE, set(both.names()))
    names = list(dict.fromkeys(["this table", *tables]))
    sources = pd.Categorical.from_codes(
        np.repeat([names.index(each) for each in ["this table", *tables]], sizes), names
    )
    both = replace(both, frame=both.frame.assign(**{column: sources}), kinds={**both.kinds, column: Kind.CATEGORY})
    if selection := work.find(Selection):
        work = work.note(f"Only this table was narrowed to the rows{selection.said}; the added ones are all there.")
    return stages.reshaped(work.without(Sorted, Selection), both)
