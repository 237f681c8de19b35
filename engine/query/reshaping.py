"""Steps that order the rows, and keep some of them or of their columns, for the rest of a sentence."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from engine.core.errors import UserError
from engine.core.table import PIXELS, Table
from engine.core.wording import listing
from engine.daw.arguments import Column, Expression
from engine.daw.compiler import Window, evaluate, first_of_each, meeting, sorted_places
from engine.daw.expressions import words
from engine.daw.registry import operation
from engine.daw.syntax import Call, Constant, Name
from engine.daw.work import Reshaped, Scene, Work
from engine.query import stages
from engine.query.as_table import grain_of, table_of_figures
from engine.query.neighbours import Sorted


def _check_sorting(scene: Scene, **_: object) -> Scene:
    plan = stages.planned_result(scene)
    return (
        stages.replanned(scene, replace(plan, ordered=True, ranked=False))
        if plan
        else replace(scene, closing="showRows")
    )


@operation(
    parent="scope",
    description="put the rows in order of {x}[, highest first{descending:.0}][, and then of {then}]",
    explanation="Orders the rows, or after figures the groups: lowest first unless `descending`. Equal ones go by "
    "`then`, and after that keep their order. Rows with no value come last.",
    illustration="Line the customers up by income to see who earns most.",
    example="sortBy(income, descending: true) showRows(customer_id, limit: 3)",
    check=_check_sorting,
)
def sort_by(
    work: Work, x: Expression, descending: bool = False, then: Expression | None = None, then_descending: bool = False
) -> Work:
    order = [(x, descending), *([] if then is None else [(then, then_descending)])]
    if (figures := stages.result_of(work)) is not None:
        places = sorted_places(table_of_figures(figures, work.table), order)
        return stages.reworked(work, replace(figures.taken(figures.frame.index[places]), ordered=True, ranked=False))
    table = replace(work.table, frame=work.table.frame.take(sorted_places(work.table, order)))
    work = work.put(Sorted(x, descending, evaluate(x, table)))
    return stages.reshaped(work, table) if work.has(Reshaped) else work.having(table)


def _check_taking(scene: Scene, **_: object) -> Scene:
    if plan := stages.planned_result(scene):
        return stages.replanned(scene, replace(plan, reworked=True))
    return stages.planned_rows(scene, scene.schema)


@operation(
    parent="reshape",
    description="keep the first {n}[ of each {within}]",
    explanation="Keeps the first few rows in their present order: of all, or `within` each group. After sortBy, a row "
    "with no value to sort by is never among them.",
    illustration="Each customer's latest order: sort by date, latest first, and take one of each customer.",
    example="sortBy(spend, descending: true) take(1, within: region) showRows(region, customer_id, spend)",
    check=_check_taking,
)
def take(work: Work, n: Annotated[int, Field(ge=1)] = 1, within: tuple[Expression, ...] = ()) -> Work:
    early = Call("<=", (Call("position", ()), Constant(n)))
    if (figures := stages.result_of(work)) is not None:
        meets = meeting(early, table_of_figures(figures, work.table), Window(within))
        of_each = f" of their {listing(map(words, within))}" if within else ""
        chosen = (
            figures.choosing(meets.index[meets], f"that {'comes' if n == 1 else 'come'} first{of_each}")
            if figures.keys
            else figures
        )
        return stages.reworked(work, chosen)
    meets = meeting(early, work.table, Window(within))
    if order := work.find(Sorted):
        meets &= order.cells.notna().reindex(meets.index)
    return stages.reshaped(work, work.table.rows(meets))


def _check_columns(scene: Scene, columns: tuple[str, ...], *, step: str) -> Scene:
    if not columns and step == "select":
        raise UserError("select needs the columns to keep, as in select(name, age).")
    kept = [scene.schema[name] for name in dict.fromkeys(columns)] or scene.schema.columns
    return stages.planned_rows(scene, scene.schema.minus(*scene.schema.names()).plus(*kept))


def only(table: Table, columns: tuple[str, ...]) -> Table:
    """The table with these columns, in this order."""
    names = list(dict.fromkeys(columns))
    once_per = {name: key for name, key in table.shaping.once_per.items() if name in names}
    if lost := [name for key in once_per.values() for name in key if name not in names]:
        # A repeated amount could no longer be counted once.
        names += dict.fromkeys(lost)
    return replace(
        table,
        frame=table.frame[names + ([PIXELS] if PIXELS in table.frame else [])],
        kinds={name: table.kinds[name] for name in names},
        known_grain=grain_of(table).among(names),
    )


@operation(
    parent="reshape",
    description="keep only {columns}",
    explanation="Keeps some columns, in the order given, for the rest of the sentence.",
    illustration="A list of names and towns, without the other columns.",
    example='filter(plan = "Premium") select(customer_id, region)',
    check=lambda scene, columns: _check_columns(scene, columns, step="select"),
)
def select(work: Work, *columns: Column) -> Work:
    return stages.reshaped(work.without(Sorted), only(work.table, columns))


@operation(
    parent="reshape",
    description="keep each different combination[ of {columns}] once",
    explanation="Keeps these columns, or all, with one row for each different combination of their values.",
    illustration="Which pairs of region and plan occur at all?",
    example="unique(region, plan)",
    check=lambda scene, columns: _check_columns(scene, columns, step="unique"),
)
def unique(work: Work, *columns: Column) -> Work:
    table = only(work.table, columns) if columns else work.table
    firsts = first_of_each(table, [Name(name) for name in columns or table.names()])
    return stages.reshaped(work.without(Sorted), table.rows(firsts))
