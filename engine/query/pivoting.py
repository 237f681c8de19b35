"""Steps that turn columns into rows, and rows into columns."""

from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl

from engine.core.errors import UserError
from engine.core.names import unused
from engine.core.schema import Kind, Schema
from engine.core.spelling import spelt
from engine.core.table import Table
from engine.core.wording import label
from engine.daw.arguments import Column, NewName, NumberColumn
from engine.daw.compiler import evaluate
from engine.daw.exchange import to_pandas, to_polars
from engine.daw.registry import operation
from engine.daw.syntax import Name, Sentence
from engine.daw.work import Scene, Work
from engine.files.limits import MAX_ROWS
from engine.files.periods_across import PeriodsAcross, periods_across
from engine.query import stages
from engine.query.as_table import as_column, foreseen
from engine.query.neighbours import Sorted
from engine.query.wording.telling import MadeFrom

MOST_COLUMNS = 200
NAMES, VALUES = "column", "value"


def _repeated(table: Table, places: pl.Series, gone: list[str], new: dict[str, tuple[pd.Series, Kind]]) -> Table:
    """The table's rows at these places, with new columns for those that are gone.

    An amount that is now on several rows is added up only once, by the number of the row that it came from.
    """
    if len(places) > MAX_ROWS:
        raise UserError(f"That would make {len(places):,} rows, and I can hold {MAX_ROWS:,}. Filter the rows first.")
    kept = [name for name in table.names() if name not in gone]
    origin = _origin(table.names(), *new)
    frame = table.frame[kept].take(places.to_numpy())
    frame = frame.assign(**{origin: frame.index + 1}).reset_index(drop=True)
    frame = frame.assign(**{name: cells for name, (cells, _) in new.items()})
    kinds = {**{name: table.kinds[name] for name in kept}, origin: Kind.IDENTIFIER} | {
        name: kind for name, (_, kind) in new.items()
    }
    once_per = dict.fromkeys(kept, (origin,)) | {
        name: key for name, key in table.shaping.once_per.items() if name in kept and set(key) <= set(kept)
    }
    return Table(frame, kinds, table.units, shaping=replace(table.shaping, nouns=None, once_per=once_per))


def _origin(names: list[str], *new: str) -> str:
    return unused("original row", {*names, *new})


def _check_unpivot(scene: Scene, columns: tuple[str, ...], names: str, values: str) -> Scene:
    facts = [scene.schema[name] for name in dict.fromkeys(columns)]
    if not facts:
        across = _across(scene.schema, names, values)
        origin = foreseen(_origin(scene.schema.names(), across.name, *across.measures), Kind.IDENTIFIER)
        return stages.planned_rows(scene, across.schema(scene.schema).plus(origin))
    if len({(each.numeric, each.kind is Kind.DATE) for each in facts}) > 1:
        raise UserError("Those columns hold different kinds of value, so they can't become one column.")
    rest = scene.schema.minus(*columns)
    if taken := next((name for name in (names, values) if name in rest or names == values), None):
        raise UserError(f'There would be two columns called "{taken}". Give the new one another name.')
    added = foreseen(names, Kind.CATEGORY), foreseen(values, _kind_together(facts[0].numeric, facts[0].kind))
    return stages.planned_rows(
        scene, rest.plus(foreseen(_origin(scene.schema.names(), names, values), Kind.IDENTIFIER), *added)
    )


def _across(schema: Schema, names: str, values: str) -> PeriodsAcross:
    if across := periods_across(schema, None if names == NAMES else names, values):
        return across
    raise UserError("unpivot needs the columns to turn into rows, as in unpivot(Jan, Feb, Mar).")


def by_period(table: Table, names: str = NAMES, values: str = VALUES) -> Table:
    """The table with a row for each of the periods that are its columns."""
    across = _across(table.schema, names, values)
    places = pl.Series(np.arange(len(table)).repeat(len(across.starts)))
    made = _repeated(table, places, [name for name in table.names() if name not in across.kept], across.columns(table))
    units = {facts.name: facts.unit for facts in across.schema(table.schema).columns if facts.unit}
    periods = {across.name: across.period} if across.kind is Kind.DATE and across.period != "day" else {}
    return replace(made, units=units, shaping=replace(made.shaping, periods=periods))


def _kind_together(numeric: bool, kind: Kind) -> Kind:
    return Kind.NUMBER if numeric else kind if kind is Kind.DATE else Kind.CATEGORY


@operation(
    parent="reshape",
    description="turn the columns[ {columns}] into rows",
    explanation="Makes a row of each of these columns' cells. The new column `names` says which column it was in, and "
    "`values` holds it. With no columns named, it takes those that are periods, such as Jan-26 to Dec-26, and makes "
    "`month` (or `quarter`, `year` or `date`) and `value`. That is supplied whenever a sentence needs it.",
    illustration="Twelve columns of months become one column of months and one of amounts.",
    example='unpivot(income, spend, names: "what", values: "amount") groupBy(what) sum(amount)',
    check=_check_unpivot,
)
def unpivot(work: Work, *columns: Column, names: NewName = NAMES, values: NewName = VALUES) -> Work:
    table, columns = work.table, tuple(dict.fromkeys(columns))
    if not columns:
        return stages.reshaped(work.without(Sorted, MadeFrom), by_period(table, names, values))
    kind = _kind_together(pd.api.types.is_numeric_dtype(table.frame[columns[0]]), table.kinds[columns[0]])
    form = {Kind.NUMBER: pl.Float64(), Kind.DATE: pl.Datetime("us")}.get(kind, pl.String())
    wide = pl.DataFrame({str(at): to_polars(table.frame[name]).cast(form) for at, name in enumerate(columns)})
    long = wide.with_row_index("row").unpivot(index="row").sort("row", maintain_order=True)
    which = pd.Categorical.from_codes(long["variable"].cast(pl.Int64).to_numpy(), columns, ordered=True)
    new = {names: (pd.Series(which), Kind.CATEGORY), values: (as_column(to_pandas(long["value"]), kind), kind)}
    made = _repeated(table, long["row"], list(columns), new)
    units = {table.units.get(name, "") for name in columns}
    made = replace(made, units={**made.units, values: units.pop() if len(units) == 1 else ""})
    return stages.reshaped(work.without(Sorted, MadeFrom), made)


def _check_split(scene: Scene, column: str, at: str) -> Scene:
    if scene.schema[column].numeric or scene.schema[column].kind is Kind.DATE:
        raise UserError(f"Only words can be split, and {column} is a {scene.schema[column].kind} column.")
    origin = foreseen(_origin(scene.schema.names()), Kind.IDENTIFIER)
    return stages.planned_rows(scene, scene.schema.minus(column).plus(origin, foreseen(column, Kind.CATEGORY)))


@operation(
    parent="reshape",
    description="give each value in {column} a row of its own",
    explanation="Splits a cell that holds several values into a row for each, at the sign `at`. A column that was read "
    "as holding several values needs no splitting to be grouped or filtered by.",
    illustration='"red; blue" becomes one row for red and one for blue.',
    example='split(region, at: "/") groupBy(region) count',
    check=_check_split,
)
def split(work: Work, column: Column, at: NewName = ";") -> Work:
    cells = pl.DataFrame({"value": to_polars(work.table.frame[column]).cast(pl.String).str.split(at)})
    long = cells.with_row_index("row").explode("value").with_columns(pl.col("value").str.strip_chars())
    long = long.filter(pl.col("value") != "").unique(maintain_order=True)
    new = {column: (to_pandas(long["value"]).astype("category"), Kind.CATEGORY)}
    return stages.reshaped(work.without(Sorted, MadeFrom), _repeated(work.table, long["row"], [column], new))


def _check_pivot(scene: Scene, column: str, values: str | None) -> Scene:
    """The new columns are known in advance only if the column lists all its values."""
    held, amounts = scene.schema[column], _values(scene.schema.names(Kind.NUMBER), column, values)
    if held.distinct is not None and held.distinct > MOST_COLUMNS:
        raise UserError(f"{column} has {held.distinct:,} values, and I can make up to {MOST_COLUMNS} columns.")
    rest = scene.schema.minus(column, amounts)
    new = [foreseen(unused(label(value), set(rest.names())), Kind.NUMBER) for value in held.values]
    return stages.planned_rows(scene, rest.plus(*new))


def _values(numbers: list[str], column: str, values: str | None) -> str:
    if values is None and not (values := next((name for name in numbers[::-1] if name != column), None)):
        raise UserError("pivot needs a column of numbers to spread. Work out a figure first, such as a total.")
    return values


@operation(
    parent="reshape",
    description="make a column for each {column}",
    explanation="Spreads a figure across a column for each value of `column`, with a row for each combination of the "
    "other columns. `values` is the figure, by default the last. Figures by two keys are shown as such a grid anyway: "
    "use this to work with the new columns, or to export them.",
    illustration="A row for each region, and a column for each plan.",
    example='groupBy(region, plan) sum(spend) pivot(plan) derive("gap", Premium - Basic)',
    check=_check_pivot,
)
def pivot(work: Work, column: Column, values: NumberColumn | None = None) -> Work:
    table = work.table
    values = _values(table.names(Kind.NUMBER), column, values)
    others = [name for name in table.names() if name not in (column, values)]
    cells = evaluate(Name(column), table)
    heads = spelt(cells.dropna().drop_duplicates().sort_values()).tolist()
    if len(heads) > MOST_COLUMNS:
        raise UserError(f"{column} has {len(heads):,} values, and I can make up to {MOST_COLUMNS} columns.")
    long = pl.DataFrame(
        {f"key {at}": to_polars(table.frame[name]) for at, name in enumerate(others)}
        | {"one": pl.repeat(0, len(table), eager=True)}
    )
    keys = long.columns
    long = (
        long.with_row_index("row")
        .with_columns(
            pl.col("row").min().over(keys),
            head=pl.Series(pd.Index(heads).get_indexer(spelt(cells))),
            value=to_polars(table.frame[values]),
        )
        .filter(pl.col("head") >= 0)
    )
    if long.select(pl.struct("row", "head").is_duplicated().any()).item():
        raise UserError(
            f"Several rows would share one cell. Group by {column} and the other keys, and total them first."
        )
    wide = long.pivot("head", index="row", values="value", maintain_order=True)
    names = {head: unused(head, set(others)) for head in heads}
    frame = table.frame[others].take(wide["row"].to_numpy()).reset_index(drop=True)
    frame = frame.assign(**{names[head]: to_pandas(wide[str(at)]) for at, head in enumerate(heads)})
    # A value that a filter has taken away was promised a column all the same.
    for name in Sentence(work.to_come).columns:
        if name not in frame and isinstance(cells.dtype, pd.CategoricalDtype) and name in cells.cat.categories:
            frame[name] = float("nan")
    new = [name for name in frame if name not in others]
    fractions = table.shaping.fractions | (set(new) if values in table.shaping.fractions else set())
    shaping = replace(table.shaping, nouns=None, fractions=frozenset(fractions))
    kinds = {name: table.kinds.get(name, Kind.NUMBER) if name in others else Kind.NUMBER for name in frame}
    units = {**table.units, **dict.fromkeys(new, table.units.get(values, ""))}
    return stages.reshaped(work.without(Sorted, MadeFrom), Table(frame, kinds, units, shaping=shaping))
