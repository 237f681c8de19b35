"""What every change to the table has in common."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from engine.analyses.preparation.recipe import recipe_of
from engine.core.errors import UserError
from engine.core.schema import Kind, Schema
from engine.core.table import PIXELS, Table
from engine.core.wording import counted
from engine.daw.registry import Goal, family
from engine.daw.work import NewVersion, Scene, Selection, Work
from engine.query.neighbours import Sorted
from engine.query.result import FigurePlan
from engine.query.rows import Excerpt, OneRow, numbered

ROWS_SHOWN = 5
COLUMNS_SHOWN = 6
CHANGES_FIRST = "Put the changes to the table first in the sentence, and the analysis after them."


def _check(scene: Scene, **_: object) -> None:
    if scene.made & {Selection, OneRow}:
        raise UserError(
            "A change after a filter would lose all the other rows. Leave the filter out to change the whole table, "
            "or use keepRows if you do want only those rows."
        )
    if scene.find(FigurePlan) or scene.made - {NewVersion}:
        raise UserError(CHANGES_FIRST)


family(
    "tableChange",
    goal=Goal.TRANSFORM,
    confirm=True,
    yields=[NewVersion],
    check=_check,
    explanation="Makes a new version of the table, which later questions use. Your file stays as it is, and "
    '"undo" goes back to the version before.',
    illustration="Like editing a copy of a spreadsheet, with the earlier one kept.",
)


def changed(work: Work, table: Table, headline: str, *notes: str) -> Work:
    """The work on a new version of the table, whose rows count from 1 again."""
    if recipe_of(work).narrowed:
        raise UserError(CHANGES_FIRST)
    frame, before = table.frame.reset_index(drop=True), table.known_grain or work.table.grain
    if PIXELS in work.table.frame and PIXELS not in frame and table.frame.index.equals(work.table.frame.index):
        # The pictures themselves are no column that a person sees, so none that they meant to drop.
        frame[PIXELS] = work.table.frame[PIXELS].to_numpy()
    if len(frame) < len(work.table):
        for name in table.names(Kind.CATEGORY):
            frame[name] = frame[name].cat.remove_unused_categories()
    kinds = {name: table.kinds[name] for name in table.names()}
    units = {name: unit for name, unit in table.units.items() if name in kinds and unit}
    codes = {name: named for name, named in {**work.table.codes, **table.codes}.items() if name in kinds}
    descriptions = {name: text for name, text in work.table.descriptions.items() if name in kinds}
    table = Table(frame, kinds, units, codes, descriptions, work.table.derived.intersection(kinds))
    table = replace(table, calendars=work.table.calendars)
    # A change may bring new keys, but is no reason to forget the old ones.
    if before.stated or (before.entities and not table.grain.entities):
        table = replace(table, known_grain=before)
    if work.find(Sorted):
        work = work.remark("The new version keeps the rows in their sorted order.")
    work = replace(
        work,
        products={kind: product for kind, product in work.products.items() if kind is not Sorted},
        label=work.label if work.label in kinds else None,
    )
    return work.having(table).put(NewVersion(table)).lead(headline).note(*notes)


def size_of(table: Table) -> str:
    return f"{counted(len(table), 'row')} and {counted(len(table.frame.columns), 'column')}"


def previewed(work: Work, title: str, rows: pd.DataFrame, columns: Iterable[str]) -> Work:
    """The work showing the first of these rows, in the first few of these columns."""
    names = list(dict.fromkeys(columns))[:COLUMNS_SHOWN]
    return work.show(Excerpt(title, numbered(rows.head(ROWS_SHOWN)[names]))) if len(rows) else work


def with_columns(table: Table, new: Table, units: Mapping[str, str] | None = None) -> Table:
    """The table with these columns added, or put in the place of those of the same name. The rows are in step."""
    frame = table.frame.copy(deep=False)
    for name, cells in new.frame.items():
        frame[name] = cells.set_axis(frame.index)
    return Table(frame, {**table.kinds, **new.kinds}, {**table.units, **new.units, **(units or {})})


def check_unused(name: str, schema: Schema) -> None:
    """Refuses a name for a column that is blank, or that would overwrite one."""
    if not name.strip():
        raise UserError("A column needs a name. Give one in double quotes.")
    if name in schema:
        raise UserError(f'There is already a column called "{name}". Choose another name, or drop that column first.')


def check_some(columns: Sequence[str], step: str, least: int = 1) -> None:
    if len(set(columns)) < least:
        raise UserError(f"{step} needs at least {counted(least, 'column')}. Name the ones you mean.")
