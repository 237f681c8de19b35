"""Filling the gaps in columns, for good."""

from dataclasses import replace
from typing import Any, Literal

import pandas as pd

from engine.analyses.changes.guessing import guess
from engine.analyses.changes.version import changed, previewed, with_columns
from engine.core.errors import UserError
from engine.core.names import unused
from engine.core.schema import ColumnFacts, Kind, Schema, Value
from engine.core.spelling import spelt
from engine.core.table import YES_AND_NO, Table
from engine.core.wording import counted, label, listing, number
from engine.daw.arguments import Column
from engine.daw.expressions import ISO_DATE
from engine.daw.registry import operation
from engine.daw.work import Scene, Work
from engine.query.as_table import as_labels

Method = Literal["median", "mean", "mode", "prediction"]
GUESSABLE = (Kind.NUMBER, Kind.CATEGORY, Kind.YES_NO)
TYPICAL = {"median": "the median", "mean": "the average", "mode": "the most common value"}


def _objection(facts: ColumnFacts, using: Method | None, value: Value | None) -> str:
    """Why this column cannot be filled this way; empty if it can."""
    if value is None:
        if facts.kind not in GUESSABLE:
            return f"{facts.name} holds no typical value to fill it with. Give me the value to put in its gaps."
        if using in ("median", "mean") and facts.kind is not Kind.NUMBER:
            return f"{facts.name} isn't an amount, so it has no {using}. Use the most common value, or a prediction."
    elif facts.kind is Kind.DATE and pd.isna(_date(value)):
        return f"{facts.name} holds dates, so I can't fill it with {label(value)}. Write a date like 2025-03-31."
    elif facts.numeric and facts.kind is not Kind.YES_NO and isinstance(value, str | bool):
        return f"{facts.name} holds numbers, so I can't fill it with {label(value)}. Give me a number."
    return ""


def _date(value: Value) -> Any:
    return pd.to_datetime(value, errors="coerce") if isinstance(value, str) and ISO_DATE.fullmatch(value) else pd.NaT


def _chosen(schema: Schema, columns: tuple[str, ...], using: Method | None, value: Value | None) -> list[ColumnFacts]:
    """The columns named, or else all that suit: a number goes only into columns of numbers, and a word into words."""
    if columns:
        return [schema[name] for name in dict.fromkeys(columns)]
    if value is None:
        return [facts for facts in schema.columns if facts.kind in GUESSABLE]
    suited = (facts for facts in schema.columns if facts.kind is not Kind.IDENTIFIER)
    return [
        facts for facts in suited if not _objection(facts, using, value) and facts.numeric != isinstance(value, str)
    ]


def _guesses(facts: ColumnFacts, columns: tuple[str, ...], using: Method | None, value: Value | None) -> bool:
    """One category for every gap is plainly wrong for many of them, so a column of them that is named is predicted."""
    return using == "prediction" or (bool(columns) and using is value is None and facts.kind is not Kind.NUMBER)


def _yes_or_no(value: Value) -> bool | None:
    word = label(value).lower()
    return True if word in YES_AND_NO else False if word in YES_AND_NO.values() else None


def _check(scene: Scene, columns: tuple[str, ...], using: Method | None, value: Value | None) -> Scene:
    if using and value is not None:
        raise UserError("Give either a way to fill the gaps or a value to fill them with, not both.")
    schema = scene.schema
    for facts in _chosen(schema, columns, using, value):
        if columns and (objection := _objection(facts, using, value)):
            raise UserError(objection)
        altered: dict[str, Any] = {} if _guesses(facts, columns, using, value) else {"missing": 0}
        if value is not None or facts.kind is Kind.NUMBER:
            altered |= {"distinct": None, "values": (), "low": None, "high": None}
        if facts.missing and value is not None and facts.kind is Kind.YES_NO and _yes_or_no(value) is None:
            altered |= {"kind": Kind.CATEGORY, "numeric": False, "yes": None}
        schema = schema.plus(facts.model_copy(update=altered))
        if _guesses(facts, columns, using, value) and 0 < facts.missing < schema.rows:
            schema = schema.plus(ColumnFacts(name=_marker(facts.name, schema.names()), kind=Kind.YES_NO, yes="yes"))
    return replace(scene, schema=schema)


def _marker(name: str, taken: list[str]) -> str:
    return unused(f"{name}_guessed", taken)


@operation(
    parent="tableChange",
    description="fill the gaps[ in {columns}][ by {using}][ with {value}]",
    explanation="Fills blanks with a value you give, or else with the median of a column of numbers and the "
    "most common value of any other. By prediction, which is the usual way for a column of categories that you name, "
    "each blank is guessed from the rest of its row, and a new column marks the guesses. Filled values are not "
    "measurements: they make a column look too steady.",
    example='fillGaps(income, using: "prediction")',
    check=_check,
)
def fill_gaps(work: Work, *columns: Column, using: Method | None = None, value: Value | None = None) -> Work:
    before = table = work.table
    gaps = before.frame.isna().sum()
    with_gaps = [name for name in dict.fromkeys(columns or before.names()) if gaps[name]]
    schema = Schema(rows=len(before), columns=tuple(map(before.facts, with_gaps)))
    notes: list[str] = []
    for facts in _chosen(schema, tuple(with_gaps) if columns else (), using, value):
        name = facts.name
        if value is None and not facts.distinct:
            notes.append(f"{name} is all blank, so I have nothing to fill it from. Give me a value for it.")
        elif _guesses(facts, columns, using, value):
            table, said = _predicted(work, table, name)
            notes += said
        else:
            filler, said_as = _filler(before, facts, using, value)
            table = with_columns(table, _filled(before, name, filler))
            notes.append(f"{name}: {counted(int(gaps[name]), 'gap')} filled with {said_as}.")
    left = table.frame[with_gaps].isna().sum()
    done = [name for name in with_gaps if left[name] < gaps[name]]
    if not with_gaps:
        return changed(
            work, table, f"There are no gaps in {listing(columns, 'or') or 'the table'}, so nothing changed."
        )
    if not done:
        raise UserError(
            " ".join(notes) or f"I can't fill {listing(with_gaps, 'or')} that way. Name a column and a value."
        )
    filled = f"Filled {counted(int(gaps[done].sum() - left[done].sum()), 'gap')} in {listing(done)}"
    still = listing(f"{rows:,} in {name}" for name, rows in left.items() if rows)
    work = changed(
        work, table, f"{filled}, out of {counted(len(table), 'row')}.", *notes, still and f"Still blank: {still}."
    )
    touched = (before.frame[done].isna() & table.frame[done].notna()).any(axis=1).to_numpy()
    return previewed(work, "The first rows filled", work.table.frame[touched], [before.names()[0], *done])


def _filler(table: Table, facts: ColumnFacts, using: Method | None, value: Value | None) -> tuple[Any, str]:
    """The value for a column's gaps, and how to say it."""
    cells = table.frame[facts.name]
    if value is not None:
        filler = _as_cell(cells, facts, value)
        return filler, label(filler)
    method = (using if using in TYPICAL else "median") if facts.kind is Kind.NUMBER else "mode"
    filler, *tied = cells.mode().tolist() if method == "mode" else [float(cells.agg(method))]
    said = number(filler, facts.unit) if facts.kind is Kind.NUMBER else label(filler)
    return filler, f"{TYPICAL[method]}, {said}{f' (tied with {listing(map(label, tied), most=3)})' if tied else ''}"


def _as_cell(cells: pd.Series, facts: ColumnFacts, value: Value) -> Any:
    """The value as this column spells it."""
    if facts.kind is Kind.DATE:
        return _date(value)
    if facts.kind is Kind.YES_NO and (truth := _yes_or_no(value)) is not None:
        return (
            int(truth) if facts.numeric else next(word for word in cells.cat.categories if (word == facts.yes) == truth)
        )
    if facts.numeric and facts.kind is not Kind.YES_NO:
        return value
    held = {label(each).casefold(): each for each in reversed(facts.values)}
    return value if value in facts.values else held.get(label(value).casefold(), label(value))


def _filled(table: Table, name: str, filler: Any) -> Table:
    """The one column, with a value or a Series of them in its gaps."""
    cells, kind = table.frame[name], table.kinds[name]
    if isinstance(filler, str) and kind in (Kind.CATEGORY, Kind.YES_NO):
        if not isinstance(cells.dtype, pd.CategoricalDtype):
            cells = spelt(cells).astype("category")
        if filler not in cells.cat.categories:
            cells, kind = cells.cat.add_categories([filler]), Kind.CATEGORY
    return Table(cells.fillna(filler).to_frame(name), {name: kind})


def _predicted(work: Work, table: Table, name: str) -> tuple[Table, list[str]]:
    """The table with this column's gaps guessed, from the table as it was, and a column that marks the guesses."""
    before = work.table
    # The outcome is no input: guesses made from it would give it away to a later model.
    guesses = guess(before, name, [other for other in before.names() if other not in (name, work.label)], work.seed)
    plain, said_as = _filler(before, before.facts(name), None, None)
    new = _filled(before, name, plain if guesses.values is None else guesses.values)
    marks = new.frame[name].notna() & before.frame[name].isna()
    marker = _marker(name, table.names())
    table = with_columns(with_columns(table, new), Table(as_labels(marks).to_frame(marker), {marker: Kind.YES_NO}))
    how = f"with {said_as}" if guesses.values is None else "by prediction"
    return table, [f"{name}: {counted(int(marks.sum()), 'gap')} filled {how}, and marked in {marker}.", *guesses.notes]
