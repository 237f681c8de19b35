"""The terms of a regression as a reader meets them: each against its reference, with a table and a forest plot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.statistics.telling import CONTROLS
from engine.analyses.statistics.units import Units
from engine.analyses.statistics.variables import group_name, groups_of, is_grouped, variable_of
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError, unknown
from engine.core.estimates import ALPHA, HIGH, LOW, Estimate, holm
from engine.core.schema import Kind, Schema, Value
from engine.core.table import Table
from engine.core.wording import label, listing, number
from engine.daw.expressions import words
from engine.daw.syntax import Call, Constant, Name, Node
from engine.daw.work import Work

MOST_LEVELS = 12
MOST_DRAWN = 20


@dataclass(frozen=True)
class Effect:
    column: str
    contrast: str
    """Such as "drug against placebo" or "each extra 10 of age"."""
    estimate: Estimate


def usable_columns(schema: Schema, besides: Sequence[str]) -> list[str]:
    """The columns to weigh when none is named."""
    left_out = {*besides, *(entity.key for entity in schema.grain.entities)}
    return [
        each.name
        for each in schema.columns
        if each.name not in left_out
        and (
            each.kind in (Kind.NUMBER, Kind.YES_NO)
            or (each.kind is Kind.CATEGORY and (each.distinct or 0) <= MOST_LEVELS)
        )
    ]


def settings(nodes: Sequence[Node]) -> dict[str, Value]:
    """Each column's value, from conditions such as `age = 60`."""
    found: dict[str, Value] = {}
    for node in nodes:
        match node:
            case Call("and", operands):
                found |= settings(operands)
            case Call("=", (Name(name), Constant(value))):
                found[name] = value
            case Name(name):
                found[name] = True
            case Call("not", (Name(name),)):
                found[name] = False
            case _:
                raise UserError(f'"{words(node)}" is not one value of one column. Give one, such as sex = "female".')
    return found


def level_of(groups: pd.Series, value: Value, table: Table) -> str:
    """The group that a person means by this value."""
    levels, name = list(groups.cat.categories), str(groups.name)
    if isinstance(value, bool) and name in table.kinds and (yes := table.yes(name)) is not None:
        return next((level for level in levels if (level == label(yes)) == value), levels[0])
    wanted = ("no", "yes")[value] if isinstance(value, bool) else label(value)
    found = next((level for level in levels if level.casefold() == wanted.casefold()), None)
    if found is None:
        raise unknown(f"a value of {name}", wanted, levels)
    return found


def with_reference(groups: pd.Series, value: Value | None, table: Table) -> pd.Series:
    """The groups with their reference first: the one asked for, or else a control group, or else the first."""
    levels = list(groups.cat.categories)
    usual = sorted(levels, key=lambda level: level.casefold() not in CONTROLS)[:1]
    first = usual if value is None else [level_of(groups, value, table)]
    return groups.cat.reorder_categories([*first, *(level for level in levels if level not in first)])


def predictors(names: Sequence[str], reference: Sequence[Node], table: Table) -> list[pd.Series]:
    """The columns as numbers, or as groups with their reference first.

    Two numbers, such as 1 and 2, are codes for groups, and so are numbers that are given a reference.
    """
    chosen = settings([node for node in reference if not isinstance(node, Constant)])
    variables = {
        name: (groups_of if name in chosen or table.schema[name].distinct == 2 else variable_of)(Name(name), table)
        for name in names
    }
    grouped = {name: each for name, each in variables.items() if is_grouped(each)}
    chosen |= {_holder(node.value, grouped): node.value for node in reference if isinstance(node, Constant)}
    if strangers := chosen.keys() - grouped.keys():
        raise UserError(f"{min(strangers)} is not in the model, so it has no reference. Add it to the columns.")
    variables |= {name: with_reference(each, chosen.get(name), table) for name, each in grouped.items()}
    return list(variables.values())


def _holder(value: Value, grouped: Mapping[str, pd.Series]) -> str:
    said = label(value).casefold()
    holders = [name for name, each in grouped.items() if said in map(str.casefold, each.cat.categories)]
    if not holders:
        raise unknown("a category", label(value), [level for each in grouped.values() for level in each.cat.categories])
    if len(holders) > 1:
        raise UserError(f"Several columns hold {label(value)}. Say which, such as {holders[0]} = {Constant(value)}.")
    return holders[0]


def without_lone_groups(
    work: Work, units: Units, variables: Sequence[pd.Series], outcome: pd.Series
) -> tuple[Work, list[pd.Series]]:
    """The variables with a gap for any group of one row or one cluster, whose effect would seem to have no error."""
    usable = np.logical_and.reduce([each.notna() for each in (outcome, *variables)])
    kept, left_out = [], []
    for each in variables:
        lone = units.per_group(each[usable]).loc[lambda sizes: sizes == 1].index if is_grouped(each) else []
        kept.append(each.mask(each.isin(lone)))
        left_out += [group_name(each.name, group) for group in lone]
    if left_out:
        work = work.remark(
            f"Left out {listing(left_out)}: one {units.entity.noun if units.entity else 'row'} is too few."
        )
    return work, kept


def contrast_of(variable: pd.Series, group: str, step: float) -> str:
    if is_grouped(variable):
        return f"{group_name(variable.name, group)} against {variable.cat.categories[0]}"
    return f"each extra {number(step)} of {variable.name}"


def distinct(effects: Sequence[Effect]) -> list[Effect]:
    """Where two columns have the same groups, each comparison takes its column's name."""
    repeated = pd.Series([effect.contrast for effect in effects]).duplicated(keep=False)
    return [
        Effect(each.column, f"{each.column} {each.contrast}", each.estimate) if again else each
        for each, again in zip(effects, repeated, strict=True)
    ]


def clear_among(effects: Sequence[Effect]) -> list[Effect]:
    """Those beyond chance once their number is allowed for, the clearest first."""
    corrected = holm([effect.estimate.p for effect in effects])
    clear = [effect for effect, p in zip(effects, corrected, strict=True) if p < ALPHA]
    return sorted(clear, key=lambda effect: effect.estimate.p)


def digits(value: float) -> str:
    return number(float(f"{value:.3g}"))


def ratio_in_words(ratio: float) -> str:
    """Such as "40% lower" or "2.5 times as high"."""
    if ratio >= 2:
        return f"{digits(ratio)} times as high"
    return f"{number(float(f'{abs(ratio - 1) * 100:.2g}'))}% {'higher' if ratio > 1 else 'lower'}"


def effects_frame(effects: Sequence[Effect], measure: str) -> pd.DataFrame:
    rows = [(e.contrast, e.estimate.value, e.estimate.low, e.estimate.high, e.estimate.p) for e in effects]
    return pd.DataFrame(rows, columns=["comparison", measure, LOW, HIGH, "p"])


def for_reading(frame: pd.DataFrame) -> pd.DataFrame:
    """The table with its p values as a paper prints them."""
    written = {name: frame[name].map(p_in_a_table) for name in frame.columns if name == "p" or name.endswith(" p")}
    return frame.assign(**written)


def p_in_a_table(p: float) -> str:
    return "" if pd.isna(p) else "<0.001" if p < 0.001 else f"{p:.3f}"


def forest(effects: Sequence[Effect], title: str, size: str, axis: Axis) -> Chart:
    """Ratios, on a log `axis`, are drawn against 1, and differences against 0."""
    clearest = sorted(effects, key=lambda effect: effect.estimate.p)[:MOST_DRAWN]
    data = effects_frame([effect for effect in effects if effect in clearest], "value")
    factor = 100 if axis.fractions else 1
    figures = (data[["value", LOW, HIGH]] * factor).map(digits).to_numpy()
    data["text"] = [f"{value} ({low} to {high})" for value, low, high in figures]
    part = f"; the clearest {len(data)} of {len(effects)}" if len(data) < len(effects) else ""
    return Chart(
        "forest",
        title,
        data,
        "comparison",
        "value",
        text="text",
        low=LOW,
        high=HIGH,
        subtitle=f"With 95% intervals; {size}{part}",
        x_axis=Axis(""),
        y_axis=axis,
        reference=(1 if axis.log else 0, "No difference"),
    )
