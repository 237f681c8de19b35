"""Steps that pick, order and show the table's own rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

import pandas as pd
from pydantic import Field

from engine.core.answer import COLUMNS_IN_CHAT, MOST_VALUES, Listing
from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.spelling import plain
from engine.core.table import Table
from engine.core.wording import counted, label, listing, number
from engine.daw.arguments import Column
from engine.daw.compiler import evaluate
from engine.daw.expressions import unit_of, words
from engine.daw.registry import Goal, operation
from engine.daw.syntax import Constant, Name, Node
from engine.daw.work import Selection, Work
from engine.query.neighbours import Sorted
from engine.query.wording.phrases import capital, row_nouns
from engine.query.wording.telling import MadeFrom, scope_of

MOST_CELLS_SAID = 3


@dataclass(frozen=True)
class OneRow:
    number: int
    among: Table = field(compare=False, repr=False)


@dataclass(frozen=True, eq=False)
class Excerpt(Listing):
    """A few rows that stand for the table: `export` sends all of it instead."""


def numbered(frame: pd.DataFrame) -> pd.DataFrame:
    """The rows with their numbers in the table as a first column."""
    name = "row"
    while name in frame:
        name += " number"
    return pd.concat([pd.Series(frame.index + 1, frame.index, name=name), frame], axis=1)


@operation(
    parent="scope",
    description="look only at row {n}",
    explanation="Picks one row by its number. Rows count from 1, and the header is not counted.",
    illustration="What does line 5 of the sheet say?",
    example="row(5) showRows",
    yields=[OneRow],
)
def row(work: Work, n: Annotated[int, Field(ge=1)]) -> Work:
    table = work.table.rows(work.table.frame.index == n - 1)
    if not len(table):
        raise UserError(
            f"There is no row {n:,} among the {counted(len(work.table), 'row')}{work.scope}. Rows count from 1."
        )
    return work.having(table).put(OneRow(n, work.table))


@operation(
    goal=Goal.QUERY,
    description="show the rows[, with {columns}][, up to {limit} of them]",
    explanation="Lists the rows themselves, with their numbers and these columns. A long list comes as a file too.",
    illustration="Show me the customers who called more than five times.",
    example="filter(support_calls > 5) showRows(customer_id, plan, limit: 5)",
)
def show_rows(work: Work, *columns: Column, limit: Annotated[int, Field(ge=1)] | None = None) -> Work:
    table, order = work.table, work.find(Sorted)
    asked = tuple(dict.fromkeys(columns))
    shown = table.frame.head(limit or len(table))
    if order and limit and len(known := shown[order.cells[shown.index].notna()]):
        # A row with no value has no rank, so it is not among the highest or the lowest.
        shown = known
    names = list(asked or table.names())
    frame = shown[_with_criteria(work, names)]
    periods = {name: evaluate(Name(name), table)[shown.index] for name in table.shaping.periods if name in frame}
    frame = frame.assign(**periods)
    work = work.tell(table=frame)
    if not len(table):
        return work.lead(f"There are no {_nouns(work)[1]}{scope_of(work)} to show.")
    exporting = any(each.name == "export" for each in work.to_come)
    frame = frame if work.has(MadeFrom) or (exporting and not limit) else numbered(frame)
    title = capital(f"{_nouns(work)[1]}{scope_of(work)}")
    work = work.show(Listing(title, frame, tuple(table.shaping.fractions))).lead(_headline(work, shown, asked, order))
    if order:
        work = _with_ties_and_gaps(work, shown, order)
    if len(names) == 1 and (order or len(shown) == len(table)) and len(shown) <= MOST_VALUES:
        cells = [plain(cell) for cell in frame[names[0]].tolist()]
        work = work.tell(value=cells[0] if len(cells) == 1 else cells)
    return work


def _nouns(work: Work) -> tuple[str, str]:
    selection = work.find(Selection)
    return work.table.shaping.nouns or row_nouns(selection.whole if selection else work.table)


def _with_criteria(work: Work, names: list[str]) -> list[str]:
    """These columns, with those that the rows were sorted or filtered by among the ones that chat has room for."""
    used = [name for each in reversed(work.so_far) if each.name in ("sortBy", "filter") for name in each.columns]
    made = [each.arguments[0] for each in work.so_far if each.name == "derive" and each.arguments]
    used = [*(str(each.value) for each in made if isinstance(each, Constant) and each.value in names), *used]
    criteria = [name for name in dict.fromkeys(used) if name in work.table.kinds]
    names, room = list(dict.fromkeys([*names, *criteria])), COLUMNS_IN_CHAT - 1
    others = [name for name in names if name not in criteria]
    seen = {*criteria, *others[: max(0, room - len(criteria))]}
    return sorted(names, key=lambda name: name not in seen)


def _said(table: Table, node: Node, cell: object) -> str:
    if pd.isna(cell):
        return "missing"
    # A plain column may hold years or codes, which take no thousands separator.
    if isinstance(cell, int | float) and (not isinstance(node, Name) or table.units.get(node.name)):
        return number(cell, unit_of(node, table))
    return label(cell)


def _headline(work: Work, shown: pd.DataFrame, asked: Sequence[str], order: Sorted | None) -> str:
    table = work.table
    rows = f"{counted(len(table), *_nouns(work))}{scope_of(work)}"
    ranked = order if order and len(table) > 1 and order.cells[shown.index].notna().all() else None
    end = _end(table, ranked) if ranked else ""
    if len(shown) > 1 or (len(table) > 1 and not ranked):
        if len(shown) == len(table):
            return f"Here are all {rows}{f', {end} first' if end else ''}."
        which = f"{len(shown):,} with the {end}" if end else f"first {len(shown):,}"
        return f"Of {rows}, here {'is' if len(shown) == 1 else 'are'} the {which}."
    facts = [
        f"{name} is {_said(table, Name(name), shown[name].tolist()[0])}"
        for name in asked[:MOST_CELLS_SAID]
        if not ranked or Name(name) != ranked.by
    ]
    ending = f": {listing(facts)}." if facts else "."
    place = f"row {shown.index[0] + 1:,}"
    if ranked:
        figure = _said(table, ranked.by, ranked.cells[shown.index].tolist()[0])
        return f"Of {rows}, {place} has the {end} ({figure}){ending}"
    return f"Here is {place}{ending}" if work.find(OneRow) else f"The only row{work.scope} is {place}{ending}"


def _end(table: Table, order: Sorted) -> str:
    dated = isinstance(order.by, Name) and table.kinds[order.by.name] is Kind.DATE
    return f"{(('earliest', 'latest') if dated else ('lowest', 'highest'))[order.descending]} {words(order.by)}"


def _with_ties_and_gaps(work: Work, shown: pd.DataFrame, order: Sorted) -> Work:
    cells = order.cells[work.table.frame.index]
    if gaps := int(cells.isna().sum()):
        work = work.remark(f"{counted(gaps, 'row')} with no value for {words(order.by)} can't be ranked.")
    last, rest = cells.iloc[len(shown) - 1], cells.iloc[len(shown) :].dropna()
    tied = rest.index[rest == last] if len(rest) else rest.index
    if tied.empty:
        return work
    numbers = listing((f"{place + 1:,}" for place in tied), most=5)
    return work.note(
        f"Not shown, but tied with row {shown.index[-1] + 1:,}: {'row' if len(tied) == 1 else 'rows'} {numbers}."
    )
