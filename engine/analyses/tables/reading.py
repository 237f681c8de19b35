"""Corrections to how a file is read. They come first in a sentence, and each makes a new version of the table."""

from typing import Annotated, Literal

from pydantic import Field

from engine.core.errors import UserError, unknown
from engine.core.schema import Kind
from engine.daw.arguments import Column
from engine.daw.registry import Goal, family, operation
from engine.daw.syntax import Name, Step, step
from engine.daw.work import Scene, Work
from engine.files.options import Bounds, Doubt, ReadOptions, Times

SETTLED_BY = {"decimal": "decimalMark", "stand_ins": "standIns", "bounds": "boundedValues", "total_rows": "totalRows"}
SETTLED_BY |= {"blank_labels": "blankLabels", "times": "timeForm"}


def _comes_first(scene: Scene, **_: object) -> None:
    if scene.made:
        raise UserError("Tell me how to read the file at the start of the sentence, before any other step.")


family(
    "reading",
    goal=Goal.TRANSFORM,
    explanation='Reads the original file again with your correction. "Undo" goes back to the earlier reading.',
    illustration="Postcodes look like numbers, but averaging them makes no sense: say that they are a category.",
)
family("rereading", parent="reading", check=_comes_first)


def _options(work: Work) -> ReadOptions:
    return work.find(ReadOptions) or ReadOptions()


def _set(work: Work, **options: object) -> Work:
    return work.put(_options(work).model_copy(update=options))


@operation(parent="rereading", description="read {column} as a {kind} column", example='setKind(age, "category")')
def set_kind(
    work: Work,
    column: Column,
    kind: Literal["number", "category", "yes/no", "date", "identifier", "free text", "several values"],
) -> Work:
    return _set(work, kinds=_options(work).kinds | {column: Kind(kind)})


@operation(
    parent="rereading",
    description="use sheet {sheet}",
    explanation="Sends questions to another sheet or table of the same file from here on: by name, or by place from 1.",
    example="useSheet(1)",
)
def use_sheet(work: Work, sheet: int | str) -> Work:
    """A conversation turns to the sheet's own table instead of reading this one again."""
    return work.put(ReadOptions(sheet=sheet))


@operation(
    parent="rereading",
    description="take the column names from row {row}",
    explanation="Takes the column names from this row of the file, counted from 1. Row 0 means that there are none.",
    example="headerRow(1)",
)
def header_row(work: Work, row: Annotated[int, Field(ge=0)]) -> Work:
    return _set(work, header_row=row, kinds={})


@operation(parent="rereading", description="read dates {order}", example='dateOrder("day first")')
def date_order(work: Work, order: Literal["day first", "month first"]) -> Work:
    return _set(work, day_first=order == "day first")


@operation(parent="rereading", description='read "{mark}" as the decimal mark', example='decimalMark(".")')
def decimal_mark(work: Work, mark: Literal[".", ","]) -> Work:
    return _set(work, decimal=mark)


@operation(
    parent="rereading",
    description="take the likes of -999 in {column} as {are}",
    explanation="Says whether a column's lowest or highest value, such as -999, -1 or 9999, means missing.",
    example='standIns(age, "missing")',
)
def stand_ins(work: Work, column: Column, are: Literal["missing", "real"]) -> Work:
    return _set(work, stand_ins=_options(work).stand_ins | {column: are})


@operation(
    parent="rereading",
    description='count values like "<5" as {counted}',
    explanation='Says what "<5" counts as: missing, zero, half of the limit, or the limit. ">5" counts as its limit, '
    "unless they are missing.",
    example='boundedValues("half")',
)
def bounded_values(work: Work, counted: Bounds) -> Work:
    return _set(work, bounds=counted)


@operation(
    parent="rereading",
    description="{action} the rows that sum up others",
    explanation='Rows of a category such as "Total" are skipped when they add up. This overrules that.',
    example='totalRows("keep")',
)
def total_rows(work: Work, action: Literal["skip", "keep"]) -> Work:
    return _set(work, total_rows=action)


@operation(
    parent="rereading",
    description="take a blank under a label as {meaning}",
    explanation="Says whether a blank under a group's label repeats that label, as in a pivot table, or is missing.",
    example='blankLabels("repeat")',
)
def blank_labels(work: Work, meaning: Literal["repeat", "missing"]) -> Work:
    return _set(work, blank_labels=meaning)


@operation(
    parent="rereading",
    description="read the likes of 1:30 in {column} as {form}",
    explanation="Says whether 1:30 is hours and minutes, minutes and seconds, or a time of day. Lengths become hours.",
    example='timeForm(months, "h:mm")',
)
def time_form(work: Work, column: Column, form: Times) -> Work:
    return _set(work, times=_options(work).times | {column: form})


def _is_shared(scene: Scene, name: str) -> None:
    if name not in scene.files:
        raise unknown("a file", name, scene.files)


@operation(
    parent="rereading",
    description="turn to {name}",
    explanation="Questions go to the latest file in the thread. This sends them to another one from here on.",
    example='useFile("more.csv")',
    check=_is_shared,
)
def use_file(work: Work, name: str) -> Work:
    return work.having(work.files.table(name))


def settling(doubt: Doubt, choice: str) -> Step:
    """The correction that settles a doubt with one of its choices."""
    value = doubt.choices[choice]
    if doubt.option == "day_first":
        return step("dateOrder", "day first" if value else "month first")
    column = [Name(doubt.columns[0])] if doubt.of_one_column else []
    return step(SETTLED_BY[doubt.option], *column, value)
