"""Columns and formulas as a statistical method takes them: as numbers, or as groups."""

import re
from dataclasses import replace
from enum import Enum, auto

import numpy as np
import pandas as pd

from engine.core.errors import UserError
from engine.core.schema import ColumnFacts, Kind, Schema
from engine.core.table import Table
from engine.core.wording import counted, label, listing
from engine.daw.compiler import evaluate
from engine.daw.expressions import types_of, words
from engine.daw.functions import Type
from engine.daw.syntax import Call, Constant, Items, Name, Node, columns_in

EPOCH = pd.Timestamp("1970-01-01")
DAYS_A_YEAR = 365.25


class Scale(Enum):
    AMOUNT = auto()
    YES_NO = auto()
    GROUPS = auto()
    TIME = auto()


def scale_of(node: Node, schema: Schema) -> Scale:
    """Raises `UserError` for a column that names rows instead of describing them."""
    if isinstance(node, Name) and (kind := schema[node.name].kind) in (Kind.IDENTIFIER, Kind.TEXT, Kind.SEVERAL):
        raise UserError(
            f"I can't use {node.name} here: it is {'an' if kind is Kind.IDENTIFIER else 'a'} {kind} column. "
            "Name a column of numbers or categories, or tell me if its kind is wrong."
        )
    types = types_of(node, schema)
    if Type.TRUTH in types:
        return Scale.YES_NO
    return {Type.NUMBER: Scale.AMOUNT, Type.WORDS: Scale.GROUPS}.get(types[0], Scale.TIME)


def name_of(node: Node) -> str:
    """What to call a column or formula. One that only renames a column's codes goes by that column's name."""
    columns = columns_in(node)
    return columns[0] if isinstance(node, Call) and node.function == "if" and len(columns) == 1 else words(node)


def dates_of(node: Node, table: Table) -> pd.Series:
    cells = evaluate(node, table)
    return cells.dt.start_time if isinstance(cells.dtype, pd.PeriodDtype) else cells


def numbers_of(node: Node, table: Table) -> pd.Series:
    """Floats, with yes as 1, no as 0, and a date in years."""
    if scale_of(node, table.schema) is Scale.TIME:
        cells = (dates_of(node, table) - EPOCH) / pd.Timedelta(days=DAYS_A_YEAR) + EPOCH.year
    else:
        cells = evaluate(node, table, Type.NUMBER).astype(float)
    return cells.where(np.isfinite(cells)).rename(name_of(node))


def groups_of(node: Node, table: Table) -> pd.Series:
    """A Categorical of the values that occur, each as the table spells it."""
    cells = evaluate(node, table).astype("category").cat.remove_unused_categories()
    spelt = [("no", "yes")[bool(v)] if isinstance(v, bool | np.bool_) else label(v) for v in cells.cat.categories]
    return cells.cat.rename_categories(spelt).rename(name_of(node))


def few_groups(key: Node, table: Table, most: int) -> pd.Series:
    """The key's groups; numbers with more than so many values are cut into thirds."""
    if scale_of(key, table.schema) is not Scale.AMOUNT or (values := numbers_of(key, table)).nunique() <= most:
        return groups_of(key, table)
    # An edge at the lowest value would leave the band under it empty.
    edges = values.quantile([1 / 3, 2 / 3], interpolation="higher").clip(lower=values[values > values.min()].min())
    return groups_of(Call("bins", (key, Items(tuple(map(Constant, edges.tolist()))))), table).rename(values.name)


def holds_years(facts: ColumnFacts) -> bool:
    return isinstance(facts.low, float) and isinstance(facts.high, float) and 1700 <= facts.low <= facts.high <= 2200


def calendar_years(schema: Schema) -> list[str]:
    """The number columns that, by name and range, say in which year."""
    return [each.name for each in schema.columns if holds_years(each) and re.search("year|yr", each.name, re.I)]


def with_years_as_dates(table: Table, column: str) -> Table:
    """The table with this column as dates, if it holds years as numbers."""
    if table.kinds[column] is Kind.DATE:
        return table
    dates = pd.to_datetime(table.frame[column].dropna().astype(int).astype(str), format="%Y")
    return replace(table, frame=table.frame.assign(**{column: dates}), kinds={**table.kinds, column: Kind.DATE})


def group_name(key: object, group: str) -> str:
    """A group in a sentence: "Sales" speaks for itself, while "2" or "yes" needs its column's name."""
    bare = group.casefold() in ("yes", "no", "true", "false") or len(group) < 2 or not _is_a_name(group)
    return f"{key} {group}" if bare else group


def _is_a_name(group: str) -> bool:
    """So is "27in Monitor", but not "27 and over"."""
    return group[0].isalpha() or bool(re.search("[A-Z][a-z]{2}", group))


def complete(*variables: pd.Series) -> tuple[list[pd.Series], str]:
    """The variables on the rows that have them all, and a sentence on the rows lost, if any were."""
    keep = np.logical_and.reduce([each.notna().to_numpy() for each in variables])
    kept = [each[keep].cat.remove_unused_categories() if is_grouped(each) else each[keep] for each in variables]
    if keep.all():
        return kept, ""
    gaps = pd.Series({each.name: each.isna().sum() for each in variables if each.hasnans}).sort_values(ascending=False)
    which = listing(f"{name} ({count:,})" for name, count in gaps.items()) if len(gaps) > 1 else gaps.index[0]
    rest = " has a gap" if (~keep).sum() == 1 else f" {(~keep).sum():,} have gaps"
    return (
        kept,
        f"Used {keep.sum():,} of {counted(len(keep), 'row')}: the other{rest} in {which}.",
    )


def is_grouped(variable: pd.Series) -> bool:
    return isinstance(variable.dtype, pd.CategoricalDtype)


def variable_of(node: Node, table: Table) -> pd.Series:
    """Groups for words, and numbers for all else."""
    return groups_of(node, table) if scale_of(node, table.schema) is Scale.GROUPS else numbers_of(node, table)


def require_rows(found: int, needed: int, job: str) -> None:
    if found < needed:
        raise UserError(
            f"I need at least {needed} rows with values to {job}, and there {'is' if found == 1 else 'are'} "
            f"{found:,}. Try fewer conditions, or columns with fewer gaps."
        )


def require_variety(*variables: pd.Series) -> None:
    for each in variables:
        if each.nunique() < 2:
            raise UserError(
                f"{each.name} is the same in all the rows I can use, so it can't be related to anything. "
                "Try another column, or fewer conditions."
            )


def round_step(values: pd.Series) -> float:
    """A round amount, near the usual spread of these numbers, by which to quote an effect."""
    step = float(10 ** np.floor(np.log10(values.std())))
    return max(step, 1) if (values % 1 == 0).all() else step
