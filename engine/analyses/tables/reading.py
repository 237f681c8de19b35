"""Corrections to how a file is read. They come first in a sentence, and each makes a new version of the table."""

from typing import Annotated, Literal

from pydantic import Field

from engine.core.errors import UserError, unknown
from engine.core.schema import Kind
from engine.daw.arguments import Column
from engine.daw.registry import Goal, family, operation
from engine.daw.syntax import Step, step
from engine.daw.work import Scene, Work
from engine.files.options import Doubt, ReadOptions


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
    work: Work, column: Column, kind: Literal["number", "category", "yes/no", "date", "identifier", "free text"]
) -> Work:
    return _set(work, kinds=_options(work).kinds | {column: Kind(kind)})


@operation(parent="rereading", description="use sheet {sheet}", example="useSheet(1)")
def use_sheet(work: Work, sheet: int | str) -> Work:
    # What was said of one sheet's header and columns does not hold for another.
    return _set(work, sheet=sheet, header_row=None, kinds={})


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
    if doubt.option == "decimal":
        return step("decimalMark", value)
    return step("dateOrder", "day first" if value else "month first")
