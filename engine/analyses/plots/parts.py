"""Turns columns and formulas into the parts of a chart: its axes, colours and facets."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from engine.analyses.statistics.variables import Scale, complete, dates_of, group_name, groups_of, name_of, scale_of
from engine.core.chart import Axis, Chart, ChartKind
from engine.core.errors import UserError
from engine.core.schema import Kind, Schema
from engine.core.table import Table
from engine.core.wording import counted, label, listing
from engine.daw.compiler import evaluate
from engine.daw.expressions import ISO_DATE, outline, types_of, unit_of
from engine.daw.functions import Type
from engine.daw.syntax import Call, Constant, Name, Node, columns_in
from engine.daw.work import ChartPlan, Scene, Work
from engine.query.ranges import with_ranges
from engine.query.result import Key
from engine.query.tabulation import key_of

MOST_SPLITS = 8
MOST_NAMED = 2
BANDS = 5


def planned(scene: Scene, kind: ChartKind, *nodes: Node | None, aggregate: str | None = None) -> Scene:
    """The scene with this as its main chart, unless an earlier step has drawn one."""
    columns = tuple(columns_in(*filter(None, nodes)))
    return scene.put(scene.find(ChartPlan) or ChartPlan(kind=kind, columns=columns, aggregate=aggregate))


def is_measured(node: Node, schema: Schema) -> bool:
    """Whether it holds numbers or dates, not groups. Raises `UserError` for identifiers and free text."""
    return scale_of(node, schema) in (Scale.AMOUNT, Scale.TIME)


def has_order(key: Key, schema: Schema) -> bool:
    """Identifiers may be numbers, but their order means nothing."""
    return key.ordered and not (isinstance(key.node, Name) and schema[key.node.name].kind is Kind.IDENTIFIER)


def coarsened(node: Node, table: Table, most: int = MOST_SPLITS) -> Node:
    """The node, or its bands or calendar periods if it has too many numbers or dates to be drawn as groups."""
    schema = outline(table, node)
    if not has_order(key_of(node, schema), schema) or (cells := evaluate(node, table)).nunique() <= most:
        return node
    match types_of(node, schema)[0]:
        case Type.NUMBER:
            return Call("bins", (node, Constant(max(BANDS, most // 3))))
        case Type.DATE:
            spans = {"day": 1, "month": 30, "quarter": 91}
            days = (cells.max() - cells.min()).days
            return Call(next((period for period, span in spans.items() if days / span < most - 1), "year"), (node,))
    return node


def split(node: Node | None, table: Table, most: int = MOST_SPLITS) -> pd.Series | None:
    """Each row's group, as a Categorical that is ordered if the groups have an order of their own."""
    if node is None:
        return None
    node = coarsened(node, table, most)
    schema = outline(table, node)
    groups = groups_of(node, table)
    return groups.cat.as_ordered() if has_order(key_of(node, schema), schema) else groups


def measured(node: Node, table: Table) -> pd.Series:
    """Numbers or dates, under the name that people know them by."""
    if scale_of(node, outline(table, node)) is Scale.TIME:
        return dates_of(node, table).rename(name_of(node))
    return evaluate(node, table, Type.NUMBER).astype(float).rename(name_of(node))


def axis_for(node: Node, table: Table) -> Axis:
    return Axis(unit=unit_of(node, table))


def unused(name: str, taken: Collection[str]) -> str:
    """A column name that reads the same on a chart and is not yet taken."""
    return unused(f"{name} ", taken) if name in taken else name


def charted(work: Work, kind: ChartKind, parts: Mapping[str, pd.Series | None], **fields: Any) -> tuple[Work, Chart]:
    """An untitled chart of the rows that have every part, and the work with a remark on those that do not."""
    given = {role: cells for role, cells in parts.items() if cells is not None}
    kept, lost = complete(*given.values())
    if kept[0].empty:
        names = listing(dict.fromkeys(cells.name for cells in given.values()))
        problem = f"no row{work.scope} has a value for {names}" if len(work.table) else f"there are no rows{work.scope}"
        raise UserError(
            f"There is nothing to draw: {problem}. {with_ranges(work, 'Try other rows or another column.')}"
        )
    columns: dict[str, pd.Series] = {}
    for role, cells in zip(given, kept, strict=True):
        twin = next((name for name, other in columns.items() if other.name == cells.name and other.equals(cells)), None)
        fields[role] = twin or unused(str(cells.name), columns)
        columns[fields[role]] = cells
    chart = Chart(kind, "", pd.DataFrame(columns), subtitle=counted(len(kept[0]), "row"), **fields)
    return work.remark(lost), chart


def presented(work: Work, chart: Chart, finding: str, support: str = "") -> Work:
    """The work with the chart under its finding, which is also the headline unless an earlier step has set one."""
    title = scoped(finding, work.scope)
    basis = f"{support}, from {chart.subtitle}" if support else f"From {chart.subtitle}"
    said = f"{title} ({basis})." if support else f"{title}, going by {chart.subtitle}."
    work = work.note(said) if work.answer.headline else work.tell(headline=said)
    return work.show(replace(chart, title=title, subtitle=basis))


def scoped(finding: str, scope: str) -> str:
    return f"{finding}, among rows{scope}" if scope else finding


def named(groups: pd.DataFrame) -> str:
    """These combinations of groups, a row each, in a sentence. A date speaks for itself."""

    def one(key: str, group: object) -> str:
        return label(group) if ISO_DATE.fullmatch(label(group)) else group_name(key, label(group))

    first = groups.head(1 if len(groups) > MOST_NAMED else MOST_NAMED)
    names = [" / ".join(map(one, groups.columns, row)) for row in first.itertuples(index=False)]
    return listing(names if len(first) == len(groups) else [*names, f"{len(groups) - 1:,} more"])
