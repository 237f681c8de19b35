"""A query's figures as a table like any other, so that any step can follow."""

import math
from collections import defaultdict
from collections.abc import Mapping

import pandas as pd

from engine.core.grain import Grain
from engine.core.schema import ColumnFacts, Kind, Schema
from engine.core.spelling import spelt
from engine.core.table import Shaping, Table
from engine.core.wording import label
from engine.daw.expressions import period_of, types_of
from engine.daw.functions import Type
from engine.daw.syntax import Call, Name, Node, columns_in
from engine.query.result import FigurePlan, Figures

Aliases = Mapping[Node, tuple[Node, ...]]
KINDS = {Type.NUMBER: Kind.NUMBER, Type.DATE: Kind.DATE, Type.PERIOD: Kind.DATE, Type.TRUTH: Kind.YES_NO}
NO_AND_YES = pd.CategoricalDtype(["no", "yes"])


def kind_of(node: Node, schema: Schema) -> Kind:
    """The kind of a column that holds the expression's values."""
    return schema[node.name].kind if isinstance(node, Name) else KINDS.get(types_of(node, schema)[0], Kind.CATEGORY)


def foreseen(name: str, kind: Kind) -> ColumnFacts:
    """What is known of a column before it is worked out."""
    if kind is Kind.YES_NO:
        return ColumnFacts(name=name, kind=kind, distinct=2, values=("yes", "no"), yes="yes")
    return ColumnFacts(name=name, kind=kind, numeric=kind is Kind.NUMBER)


def as_labels(cells: pd.Series) -> pd.Series:
    """A condition's cells as "yes" and "no"; any others as they are."""
    if not pd.api.types.is_bool_dtype(cells):
        return cells
    codes = cells.astype("Int8").fillna(-1).astype(int)
    return pd.Series(pd.Categorical.from_codes(codes, dtype=NO_AND_YES), cells.index)


def as_column(cells: pd.Series, kind: Kind) -> pd.Series:
    """Computed cells in the form that a table holds their kind in."""
    if isinstance(cells.dtype, pd.PeriodDtype):
        return cells.dt.start_time
    if cells.dtype == object:
        cells = cells.map(lambda cell: ", ".join(map(label, cell)) if isinstance(cell, tuple) else cell).infer_objects()
    cells = as_labels(cells)
    if kind in (Kind.CATEGORY, Kind.YES_NO) and not isinstance(cells.dtype, pd.CategoricalDtype):
        return (
            cells if kind is Kind.YES_NO and pd.api.types.is_numeric_dtype(cells) else spelt(cells).astype("category")
        )
    return cells


def grain_of(table: Table) -> Grain:
    """The table's keys, without counting them again after a filter."""
    return table.known_grain or table.grain


def schema_of(plan: FigurePlan, source: Schema) -> Schema:
    """What is known of the result before it is worked out."""
    keys = [
        source[key.node.name].model_copy(update={"name": key.name, "kind": key.kind, "missing": 0})
        if isinstance(key.node, Name)
        else foreseen(key.name, key.kind)
        for key in plan.keys
    ]
    rows = min(source.rows, math.prod(each.distinct or source.rows for each in keys))
    measures = [foreseen(each.name, each.kind) for each in plan.measures]
    return Schema(rows=rows, columns=(*keys, *measures), grain=source.grain.among(keys_alone(plan)))


def keys_alone(plan: FigurePlan) -> list[str]:
    """The keys that can still repeat in the result."""
    return [key.name for key in plan.keys] if len(plan.keys) > 1 else []


def table_of_figures(figures: Figures, source: Table) -> Table:
    """It has the figures' index, so that what is chosen from it can be chosen from them."""
    kinds = {key.name: key.kind for key in figures.keys} | {each.name: each.kind for each in figures.measures}
    frame = pd.DataFrame({name: as_column(figures.frame[name], kinds[name]) for name in figures.frame if name in kinds})
    for key in figures.keys:
        if isinstance(key.node, Name) and isinstance(dtype := source.frame[key.node.name].dtype, pd.CategoricalDtype):
            own = dtype.ordered or key.kind is Kind.YES_NO
            if own and figures.frame[key.name].isin(dtype.categories).all():
                frame[key.name] = figures.frame[key.name].astype(dtype)
    periods = {key.name: period_of(key.node, source) for key in figures.keys}
    shaping = Shaping(
        nouns=figures.group_nouns,
        key_nouns={key.name: noun for key, noun in zip(figures.keys, figures.key_nouns, strict=False)},
        phrases={each.name: each.spoken for each in figures.measures},
        periods={name: period for name, period in periods.items() if period},
        fractions=frozenset(each.name for each in figures.measures if each.fraction),
        fewest_people=source.shaping.fewest_people,
    )
    units = {key.name: source.units.get(key.name, "") for key in figures.keys}
    units |= {each.name: each.unit for each in figures.measures}
    return Table(
        frame,
        kinds,
        {name: unit for name, unit in units.items() if unit},
        known_grain=grain_of(source).among(keys_alone(figures)),
        shaping=shaping,
    )


def aliases_of(plan: FigurePlan, source: Schema, earlier: Aliases, *, as_written: bool) -> Aliases:
    """The brief names of the result's columns. A column of the rows that is gone has no meaning left.

    `as_written` adds each figure's own call, such as sum(x), which a new aggregation needs for itself.
    """
    of_keys: dict[Node, list[Node]] = defaultdict(list)
    of_measures: dict[Node, list[Node]] = defaultdict(list)
    for key in plan.keys:
        column = Name(key.name)
        if isinstance(key.node, Call):
            of_keys[key.node].append(column)
            of_keys[Name(key.node.function)].append(column)
        if len(read := columns_in(key.node)) == 1 and isinstance(key.node, Call) and key.dated:
            of_keys[Name(read[0])].append(Call("date", (column,)) if key.kind is Kind.NUMBER else column)
        elif len(read) == 1:
            of_keys[Name(read[0])].append(column)
    for measure in plan.measures:
        brief: list[Node] = [Name(measure.aggregate), *([measure.call] if as_written and measure.where is None else [])]
        subject = measure.subject or measure.condition
        if subject is not None and len(read := columns_in(subject)) == 1:
            brief.append(Name(read[0]))
        for each in brief:
            of_measures[each].append(Name(measure.name))
    aliases = {Name(name): () for name in source.names()} | _tuples(of_measures) | _tuples(of_keys)
    carried = {brief: aliases.get(meant[0], ()) for brief, meant in earlier.items() if len(meant) == 1}
    return {brief: meant for brief, meant in carried.items() if isinstance(brief, Name)} | aliases


def _tuples(lists: Mapping[Node, list[Node]]) -> dict[Node, tuple[Node, ...]]:
    return {brief: tuple(meant) for brief, meant in lists.items()}
