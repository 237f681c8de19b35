"""Adding, dropping, renaming and merging columns."""

from dataclasses import replace

import pandas as pd

from engine.analyses.changes.version import changed, check_some, check_unused, previewed, with_columns
from engine.core.errors import UserError
from engine.core.schema import ColumnFacts, Kind, Schema
from engine.core.spelling import spelt
from engine.core.table import Table
from engine.core.wording import counted, listing, number
from engine.daw.arguments import Column, Expression
from engine.daw.compiler import evaluate
from engine.daw.expressions import outline, types_of, unit_of, words
from engine.daw.functions import Type
from engine.daw.registry import operation
from engine.daw.syntax import Name, Node, columns_in
from engine.daw.work import Scene, Work
from engine.files.kinds import table_of
from engine.query.as_table import as_labels

KINDS = {Type.NUMBER: Kind.NUMBER, Type.DATE: Kind.DATE, Type.TRUTH: Kind.YES_NO}


def _foreseen(name: str, expression: Node, schema: Schema) -> ColumnFacts:
    """What is known of a new column before it is worked out."""
    if isinstance(expression, Name):
        return schema[expression.name].model_copy(update={"name": name})
    kind = KINDS.get(types_of(expression, schema)[0], Kind.CATEGORY)
    if kind is Kind.YES_NO:
        return ColumnFacts(name=name, kind=kind, distinct=2, values=("yes", "no"), yes="yes")
    return ColumnFacts(name=name, kind=kind, numeric=kind is Kind.NUMBER)


def _check_adding(scene: Scene, name: str, expression: Node) -> Scene:
    check_unused(name, scene.schema)
    return replace(scene, schema=scene.schema.plus(_foreseen(name, expression, scene.schema)))


@operation(
    parent="tableChange",
    description='add a column "{name}", worked out as {expression}',
    example='addColumn("spend per month", spend / months)',
    check=_check_adding,
)
def add_column(work: Work, name: str, expression: Expression) -> Work:
    cells = as_labels(evaluate(expression, work.table))
    kind = _foreseen(name, expression, outline(work.table, expression)).kind
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = spelt(cells).astype("category")
    if isinstance(expression, Name) or isinstance(cells.dtype, pd.CategoricalDtype) or cells.isna().all():
        new = Table((cells.astype("category") if kind is Kind.CATEGORY else cells).to_frame(name), {name: kind})
    else:
        new = table_of(cells.infer_objects().to_frame(name))
    table = with_columns(work.table, new, {name: unit_of(expression, work.table)})
    return _added(work, table, name, f"worked out as {words(expression)}", columns_in(expression))


def _added(work: Work, table: Table, name: str, how: str, sources: list[str]) -> Work:
    cells = table.frame[name]
    headline = f"Added the column {name}, {how}. It has a value in {cells.count():,} of {counted(len(cells), 'row')}."
    work = changed(work, table, headline, _summary(table, name), _why_gaps(table.frame, name, sources))
    return previewed(work, f"The first rows with {name}", work.table.frame, [*sources[:4], name])


def _summary(table: Table, name: str) -> str:
    cells, unit = table.frame[name].dropna(), table.units.get(name, "")
    if table.kinds[name] is Kind.YES_NO:
        return f"It is yes in {counted(int((cells == table.yes(name)).sum()), 'row')}."
    if table.kinds[name] is Kind.NUMBER and len(cells):
        low, high, mean = (number(float(each), unit) for each in (cells.min(), cells.max(), cells.mean()))
        return f"It runs from {low} to {high}, with an average of {mean}."
    return ""


def _why_gaps(frame: pd.DataFrame, name: str, sources: list[str]) -> str:
    lacking = frame.loc[frame[name].isna(), sources].isna()
    inherited = int(lacking.any(axis=1).sum())
    reasons = {
        f"with no value for {listing(lacking.columns[lacking.any()], 'or')}": inherited,
        "where it can't be worked out, as in dividing by zero": len(lacking) - inherited,
    }
    said = listing(f"in {counted(rows, 'row')} {reason}" for reason, rows in reasons.items() if rows)
    return f"It is blank {said}." if said else ""


def _merged_name(columns: tuple[str, ...], into: str | None) -> str:
    return "_".join(columns) if into is None else into


def _check_merging(scene: Scene, columns: tuple[str, ...], into: str | None, separator: str) -> Scene:
    check_some(columns, "mergeColumns", least=2)
    name = _merged_name(columns, into)
    check_unused(name, scene.schema)
    return replace(scene, schema=scene.schema.plus(ColumnFacts(name=name, kind=Kind.CATEGORY)))


@operation(
    parent="tableChange",
    description='put the text of {columns} together in a new column[ "{into}"]',
    explanation="Writes the columns' values one after another in a new column, skipping blanks. The columns themselves "
    "stay. To add numbers up, use addColumn.",
    example='mergeColumns(region, plan, into: "segment", separator: " / ")',
    check=_check_merging,
)
def merge_columns(work: Work, *columns: Column, into: str | None = None, separator: str = " ") -> Work:
    name = _merged_name(columns, into)
    merged, *rest = (spelt(work.table.frame[column]) for column in columns)
    for part in rest:
        merged = (merged + separator + part).fillna(merged).fillna(part)
    table = with_columns(work.table, table_of(merged.to_frame(name)))
    return _added(work.decide(into=name), table, name, f"the text of {listing(columns)} put together", list(columns))


def _without(scene: Scene, dropped: list[str]) -> Scene:
    schema = scene.schema.minus(*dropped)
    if not schema.columns:
        raise UserError("That would leave no columns. Keep at least one.")
    return replace(scene, schema=schema, label=None if scene.label in dropped else scene.label)


def _check_dropping(scene: Scene, columns: tuple[str, ...]) -> Scene:
    check_some(columns, "dropColumns")
    return _without(scene, list(columns))


def _check_keeping(scene: Scene, columns: tuple[str, ...]) -> Scene:
    check_some(columns, "keepColumns")
    return _without(scene, [name for name in scene.schema.names() if name not in columns])


def _keeping(work: Work, kept: list[str]) -> Work:
    dropped = [name for name in work.table.names() if name not in kept]
    done = f"Dropped {counted(len(dropped), 'column')}: {listing(dropped)}" if dropped else "Dropped no columns"
    headline = f"{done}. The table now has {counted(len(kept), 'column')}."
    return changed(work, replace(work.table, frame=work.table.frame[kept]), headline)


@operation(
    parent="tableChange",
    description="drop {columns} from the table",
    example="dropColumns(months, signed_up)",
    check=_check_dropping,
)
def drop_columns(work: Work, *columns: Column) -> Work:
    return _keeping(work, [name for name in work.table.names() if name not in columns])


@operation(
    parent="tableChange",
    description="drop every column but {columns}",
    example="keepColumns(customer_id, plan, churned)",
    check=_check_keeping,
)
def keep_columns(work: Work, *columns: Column) -> Work:
    return _keeping(work, list(dict.fromkeys(columns)))


def _check_renaming(scene: Scene, column: str, name: str) -> Scene:
    check_unused(name, scene.schema)
    columns = (each.model_copy(update={"name": name}) if each.name == column else each for each in scene.schema.columns)
    schema = Schema(rows=scene.schema.rows, columns=tuple(columns))
    return replace(scene, schema=schema, label=name if scene.label == column else scene.label)


@operation(
    parent="tableChange",
    description='rename {column} to "{name}"',
    example='renameColumn(months, "tenure")',
    check=_check_renaming,
)
def rename_column(work: Work, column: Column, name: str) -> Work:
    old = work.table
    table = Table(
        old.frame.rename(columns={column: name}),
        {**old.kinds, name: old.kinds[column]},
        {**old.units, name: old.units.get(column, "")},
        {name: old.codes[column]} if column in old.codes else {},
        known_grain=old.grain.renamed(column, name) if old.grain.entities else None,
    )
    work = replace(work, label=name if work.label == column else work.label)
    return changed(work, table, f"Renamed {column} to {name}. Its values are as they were.")
