"""The baseline table that opens a paper: who is in each group."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from engine.analyses.statistics.comparison.mix import mix_test
from engine.analyses.statistics.effects import digits, p_in_a_table, usable_columns
from engine.analyses.statistics.groups import compare_groups, rank_p
from engine.analyses.statistics.telling import brief, is_assigned
from engine.analyses.statistics.units import Cluster, Units, settled, units_of
from engine.analyses.statistics.variables import (
    complete,
    few_groups,
    group_name,
    groups_of,
    is_grouped,
    require_rows,
    require_variety,
    scale_of,
    variable_of,
)
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.estimates import ALPHA, holm, rounded
from engine.core.grain import Entity, Grain
from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import counted, label, listing, percent
from engine.daw.arguments import Column, Expression
from engine.daw.registry import Goal, operation
from engine.daw.syntax import Name, Node, columns_in
from engine.daw.work import ChartPlan, Scene, Work

MOST_GROUPS = 8
MOST_COLUMNS = 40
MOST_LEVELS = 30
MOST_NUMBERS_AS_LEVELS = 5
MOST_BARS = 20
SKEWED = 1
BALANCED = 0.1
OVERALL, GAP = "Overall", "standardised difference"


@dataclass(frozen=True)
class _Line:
    """A row of the table."""

    column: str
    words: str
    cells: dict[str, str]
    figures: dict[str, float]
    """The mean, median or share in each cell."""


def _check(scene: Scene, columns: tuple[str, ...], by: Node | None, **_: object) -> Scene:
    for node in [*map(Name, columns), *([by] if by else [])]:
        scale_of(node, scene.schema)
    if dated := [name for name in columns if scene.schema[name].kind is Kind.DATE]:
        raise UserError(f"{dated[0]} holds dates, which a baseline table does not summarise. Leave it out.")
    return scene.put(ChartPlan(kind="bar", columns=(*columns, *columns_in(by)))) if by else scene


@operation(
    goal=Goal.COMPARE,
    aliases=["table1"],
    description="make a baseline table[ of {columns}][ for each {by}]",
    explanation="A paper's \"Table 1\": each group's mean and standard deviation (or median and quartiles, if skewed) "
    "and its counts, with standardised differences and p values. Where a person has several rows, the first counts.",
    illustration="Were the patients on the drug as old and as ill at the start as those on the placebo?",
    example="baselineTable(age, income, region, by: churned)",
    check=_check,
)
def baseline_table(work: Work, *columns: Column, by: Expression | None = None, cluster: Cluster = None) -> Work:
    require_rows(len(work.table), 4, "describe")
    keys = columns_in(by) if by else []
    names = [name for name in dict.fromkeys(columns) if name not in keys]
    names = names or usable_columns(work.table.schema, [*keys, *(cluster or ())])
    if len(names) > MOST_COLUMNS and not columns:
        work, names = (
            work.remark(f"Took the first {MOST_COLUMNS} columns; name others to see them."),
            names[:MOST_COLUMNS],
        )
    table = settled(work.table, [*keys, *names], cluster)
    work, units = units_of(work, table, [*keys, *names], _described(table.grain, keys))
    variables = [_variable(name, units.table) for name in names]
    variables = [each for each in variables if each.nunique() > (0 if columns else 1)]
    if not variables:
        raise UserError("No column of numbers or categories varies in these rows. Name the ones to describe.")
    if by is None:
        groups = pd.Series(OVERALL, units.table.frame.index, "category")
        work = work.lead(f"The table describes {units.size(groups.index)}{work.scope}.")
        return _shown(work, variables, groups, units, None)

    (groups,), lost = complete(few_groups(by, units.table, MOST_GROUPS))
    require_variety(groups)
    if groups.nunique() > MOST_GROUPS:
        raise UserError(f"{groups.name} has more than {MOST_GROUPS} groups. Keep some of them, or use another column.")
    variables = [each[groups.index] for each in variables]
    tests = pd.DataFrame(
        [_compared(each, groups, units, work.seed) for each in variables], [each.name for each in variables], [GAP, "p"]
    )
    work = _tell(work.remark(lost), tests, variables, groups, units)
    return brief(_shown(work, variables, groups, units, tests))


def _described(grain: Grain, keys: list[str]) -> Entity | None:
    """People, or failing that the finest entity, as long as each is in one group."""
    in_one_group = [entity for entity in grain.entities if set(keys) <= set(entity.constant)]
    if grain.person and grain.person not in in_one_group:
        in_one_group = [entity for entity in in_one_group if entity.count > grain.person.count]
    return next(iter(sorted(in_one_group, key=lambda entity: not entity.person)), None)


def _variable(name: str, table: Table) -> pd.Series:
    facts = table.schema[name]
    if facts.kind is Kind.CATEGORY and (facts.distinct or 0) > MOST_LEVELS:
        raise UserError(f"{name} has too many values to list in a baseline table. Leave it out.")
    few = (facts.distinct or 0) <= MOST_NUMBERS_AS_LEVELS and all(
        isinstance(v, str) or v % 1 == 0 for v in facts.values
    )
    return (groups_of if few else variable_of)(Name(name), table)


def _is_skewed(values: pd.Series) -> bool:
    return bool(abs(values.skew()) > SKEWED)


def _compared(variable: pd.Series, groups: pd.Series, units: Units, seed: int) -> tuple[float, float]:
    """The largest standardised difference between two groups, in any category, and the p value."""
    (values, groups), _ = complete(variable, groups)
    if values.nunique() < 2 or groups.nunique() < 2 or units.per_group(groups).min() < 2:
        return np.nan, np.nan
    clusters = units.clusters(values.index)
    if is_grouped(values):
        means = pd.get_dummies(values).groupby(groups, observed=True).mean().to_numpy()
        variances, p = means * (1 - means), mix_test(values, groups, clusters, seed)[0].p
    else:
        means, variances = values.groupby(groups, observed=True).agg(["mean", "var"]).to_numpy().T
        p = rank_p(values, groups, clusters) if _is_skewed(variable) else compare_groups(values, groups, clusters).p
    with np.errstate(all="ignore"):
        gaps = np.array(
            [
                np.abs(means[i] - means[j]) / np.sqrt((variances[i] + variances[j]) / 2)
                for i, j in combinations(range(len(means)), 2)
            ]
        )
    return (float(gaps[np.isfinite(gaps)].max()) if np.isfinite(gaps).any() else np.nan), p


def _lines(variable: pd.Series, groups: pd.Series, table: Table) -> list[_Line]:
    name = str(variable.name)
    parts = {group_name(groups.name, group): each.dropna() for group, each in variable.groupby(groups, observed=True)}
    parts = {group: each for group, each in ({OVERALL: variable.dropna()} | parts).items() if len(each)}
    if is_grouped(variable):
        yes, lines = table.yes(name), []
        plain_yes = yes is not None and name not in table.codes
        for level in variable.cat.categories if yes is None else [label(yes)]:
            counts = {group: int((each == level).sum()) for group, each in parts.items()}
            shares = {group: count / len(parts[group]) for group, count in counts.items()}
            cells = {group: f"{count:,} ({percent(shares[group])})" for group, count in counts.items()}
            lines.append(_Line(name, f"{name}, n (%)" if plain_yes else f"{name}: {level}, n (%)", cells, shares))
        return lines
    unit = f" ({table.units[name]})" if name in table.units else ""
    if _is_skewed(variable):
        quartiles = {group: each.quantile([0.5, 0.25, 0.75]).tolist() for group, each in parts.items()}
        cells = {group: "{} ({} to {})".format(*map(rounded, each)) for group, each in quartiles.items()}
        return [
            _Line(name, f"{name}{unit}, median (IQR)", cells, {group: each[0] for group, each in quartiles.items()})
        ]
    cells = {group: f"{rounded(each.mean())} ({digits(each.std())})" for group, each in parts.items()}
    return [_Line(name, f"{name}{unit}, mean (SD)", cells, {group: each.mean() for group, each in parts.items()})]


def _tell(work: Work, tests: pd.DataFrame, variables: list[pd.Series], groups: pd.Series, units: Units) -> Work:
    tested = tests.dropna(subset="p")
    tested = tested.assign(clear=holm(tested["p"]) < ALPHA).sort_values(GAP, ascending=False)
    sizes = listing(f"{rows:,} in {group_name(groups.name, g)}" for g, rows in groups.value_counts(sort=False).items())
    who = f"Of {units.size(groups.index)}{work.scope}, there are {sizes}."
    if tested.empty:
        return work.lead(f"{who} That is too few to compare.")
    clear, among = tested.index[tested["clear"]], counted(len(tested), "characteristic")
    if clear.empty:
        title = f"The {groups.name} groups differ by no more than chance on {among}"
    else:
        title = f"The {groups.name} groups clearly differ in {listing(clear, most=4)}"
    work = work.lead(f"{title}. {who}")
    widest = next(each for each in variables if each.name == tested.index[0])
    work = work.note(_widest_gap(widest, groups, units.table, tested[GAP].iloc[0]))
    if len(clear) and is_assigned(groups):
        work = work.note("Groups that were assigned at random should differ only in what was measured afterwards.")
    work = work.remark(
        "The p values are each column's own (Welch's test, a test of ranks if skewed, or chi-squared); a clear "
        "difference also allows for how many columns there are."
    )
    drawn = tested[GAP].dropna().head(MOST_BARS).rename_axis("characteristic").reset_index()
    chart = Chart(
        "bar",
        title + work.scope,
        drawn.assign(text=drawn[GAP].map("{:.2f}".format)),
        "characteristic",
        GAP,
        text="text",
        subtitle=units.size(groups.index),
        x_axis=Axis(""),
        reference=(BALANCED, "Under 0.1 counts as well balanced"),
    )
    return work.tell(value=tested[GAP].dropna().to_dict()).show(chart)


def _widest_gap(variable: pd.Series, groups: pd.Series, table: Table, size: float) -> str:
    line = max(_lines(variable, groups, table), key=lambda each: np.ptp(list(each.figures.values())))
    figures = pd.Series(line.figures).drop(OVERALL)
    written = percent if is_grouped(variable) else lambda value: rounded(value, table.units.get(line.column, ""))
    high, low = (f"{written(figures[group])} for {group}" for group in (figures.idxmax(), figures.idxmin()))
    return f"The widest gap is in {line.words.rpartition(',')[0]}: {high} against {low} ({GAP} {digits(size)})."


def _shown(work: Work, variables: list[pd.Series], groups: pd.Series, units: Units, tests: pd.DataFrame | None) -> Work:
    sizes = {OVERALL: len(groups)} | {group_name(groups.name, g): n for g, n in groups.value_counts(sort=False).items()}
    lines = [line for each in variables for line in _lines(each, groups, units.table)]
    printed = pd.DataFrame([line.cells for line in lines], columns=list(sizes))
    printed.columns = [f"{group} (n = {rows:,})" for group, rows in sizes.items()]
    figures = pd.DataFrame([line.figures for line in lines], columns=list(sizes))
    columns = pd.Series([line.column for line in lines])
    # What is said of a whole column goes on its first line.
    columns = columns.mask(columns.duplicated())
    extra = pd.DataFrame({"missing": columns.map({each.name: each.isna().sum() for each in variables})})
    extra = extra if extra["missing"].any() else extra[[]]
    extra = extra if tests is None else pd.concat([tests.reindex(columns).set_axis(columns.index), extra], axis=1)
    words = pd.Series([line.words for line in lines], name="characteristic")
    readable = extra if tests is None else extra.assign(**{GAP: extra[GAP].round(2), "p": extra["p"].map(p_in_a_table)})
    by = "" if tests is None else f" by {groups.name}"
    return (
        work.tell(table=pd.concat([words, figures, extra], axis=1), fewest_people=units.fewest_people(groups))
        .used(f"Baseline characteristics were summarised{by} for {units.size(groups.index)}.")
        .show(Listing(f"Baseline characteristics{by}", pd.concat([words, printed, readable], axis=1), file="xlsx"))
    )
