"""Compiles expressions to Polars, and computes them on a table.

Only our own calls reach Polars. A person's names and values are never text that it parses: columns go by numbers.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any

import pandas as pd
import polars as pl

from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.several import SEPARATOR
from engine.core.table import Table
from engine.daw.exchange import column_of, to_pandas, to_polars
from engine.daw.expressions import outline, period_of, signature, types_of
from engine.daw.functions import FUNCTIONS, Shape, Type
from engine.daw.functions.bands import Bands, bands_at, edges_of_bins, edges_of_width
from engine.daw.functions.scalars import days_between
from engine.daw.functions.text import lower, text
from engine.daw.syntax import Call, Constant, Items, Name, Node, columns_in

SPAN_ENDS = {("<=", 1), (">", 1), ("between", 2)}
"""A written date is a span. At these operands its end counts: "after 2024" starts in 2025."""


@dataclass(frozen=True, eq=False)
class Window:
    """Which rows an aggregate or a window function sees from each row: by default all, in the table's order."""

    within: tuple[Node, ...] = ()
    by: Node | None = None
    periods: pd.Series | None = None
    """Each row's place in the calendar. It takes the place of `by`, and a period with no row is then not skipped."""


WHOLE_TABLE = Window()


class Compiler:
    """Builds up a Polars frame of the table's columns that are used, and of the steps on the way to each result."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.frame = pl.DataFrame({"row": pl.repeat(True, len(table), eager=True)})
        self._columns: dict[str, pl.Expr] = {}

    def held(self, cells: pl.Expr | pl.Series) -> pl.Expr:
        """Computes a value for each row now, and returns the column that holds it."""
        if isinstance(cells, pl.Expr) and cells.meta.is_column():
            return cells
        name = f"c{self.frame.width}"
        self.frame = self.frame.with_columns(cells.alias(name))
        return pl.col(name)

    def series(self, cells: pl.Expr) -> pl.Series:
        column = self.held(cells)
        return self.frame.select(column).to_series()

    def key(self, node: Node) -> pl.Expr:
        """A column of the expression's values that only has to tell them apart and put them in order."""
        return self.held(
            column_of(self.table, node.name, as_key=True) if isinstance(node, Name) else self.rowwise(node)
        )

    def rowwise(self, node: Node, wanted: Type | None = None, window: Window = WHOLE_TABLE) -> pl.Expr:
        """The expression's value in each row, as its own type or the wanted one."""
        return self._compiled(node, wanted, window)

    def aggregated(self, node: Node, where: pl.Expr | None = None, wanted: Type | None = None) -> pl.Expr:
        """The expression's value for a group, from the rows where `where` holds. Its columns are all in aggregates.

        An aggregate inside another is of the whole table, as the average is in share(age > mean(age)).
        """
        return self._compiled(node, wanted, None, where)

    def _compiled(
        self, node: Node, wanted: Type | None, window: Window | None, where: pl.Expr | None = None
    ) -> pl.Expr:
        own = types_of(node, outline(self.table, node))[0]
        match node:
            case Constant(value) if wanted is Type.DATE:
                return _moment(str(value), end=False)
            case Constant(value):
                return pl.lit(float(value) if isinstance(value, int) and abs(value) >= 2**63 else value)
            case Name(name):
                cells = self._column(name)
                if self.table.kinds[name] is Kind.YES_NO and wanted in (Type.TRUTH, Type.NUMBER):
                    cells, own = cells == self._yes(name), Type.TRUTH
            case Call():
                cells = self._call(node, window, where)
        return cells.cast(pl.Float64) if own is Type.TRUTH and wanted is Type.NUMBER else cells

    def _column(self, name: str) -> pl.Expr:
        if name not in self._columns:
            self._columns[name] = self.held(column_of(self.table, name))
        return self._columns[name]

    def _yes(self, name: str) -> Any:
        return 1 if pd.api.types.is_numeric_dtype(self.table.frame[name]) else str(self.table.yes(name))

    def _call(self, call: Call, window: Window | None, where: pl.Expr | None) -> pl.Expr:
        function = FUNCTIONS[call.function]
        types = signature(call, outline(self.table, call))[0]
        inner = window or WHOLE_TABLE if function.shape is not Shape.SCALAR else window
        operands: list[Any] = []
        for place, (operand, kind) in enumerate(zip(call.operands, types, strict=True)):
            if place in function.written_out:
                operands.append(_plain(operand))
            elif isinstance(operand, Constant) and kind is Type.DATE and (call.function, place) in SPAN_ENDS:
                operands.append(_moment(str(operand.value), end=True))
            elif call.function == "distinct" and not (window and window.within):
                operands.append(self.key(operand))
            else:
                operands.append(self._compiled(operand, kind, inner, where))
        if function.shape is not Shape.SCALAR:
            return self._across_rows(call, operands, window, where)
        match call.function, types[:1], call.operands[-1]:
            case "=" | "!=" | "in", (Type.WORDS | Type.DATE,), Constant() | Items():
                equal = self._is_one_of(call, operands[0], types[0], probing=window is not None)
                return ~equal if call.function == "!=" else equal
            case "in", _, _:
                return reduce(or_, [operands[0] == each for each in operands[1]], _false_if_known(operands[0]))
            case "-", (Type.DATE,), _:
                return days_between(operands[1], operands[0])
            case "bins" | "bands", _, _:
                operands[1] = self._bands(call, operands[0], operands[1])
            case "=" | "!=" | "if" | "ifMissing", _, _:
                # Two columns of categories have lists of their own, so they can only be set side by side as text.
                operands = [
                    text(each) if kind is Type.WORDS else each for each, kind in zip(operands, types, strict=True)
                ]
        return function.apply(*operands)

    def _is_one_of(self, call: Call, cells: pl.Expr, kind: Type, *, probing: bool) -> pl.Expr:
        subject, given = call.operands
        values = [str(_plain(each)) for each in (given.items if isinstance(given, Items) else (given,))]
        if kind is Type.DATE:
            tests = [cells.is_between(_moment(each, end=False), _moment(each, end=True)) for each in values]
        elif isinstance(subject, Name) and self.table.kinds[subject.name] is Kind.SEVERAL:
            framed = SEPARATOR + lower(cells) + SEPARATOR
            tests = [framed.str.contains(f"{SEPARATOR}{each.lower()}{SEPARATOR}", literal=True) for each in values]
        else:
            # Letter case tells values apart only where the column has the very spelling that was asked for.
            exact = {each for each in values if probing and self.frame.select((cells == each).any()).item()}
            tests = [cells == each if each in exact else lower(cells) == each.lower() for each in values]
        return reduce(or_, tests) if tests else _false_if_known(cells)

    def _bands(self, call: Call, cells: pl.Expr, wanted: Any) -> Bands:
        low, high, whole = self.frame.select(low=cells.min(), high=cells.max(), whole=(cells % 1 == 0).all()).row(0)
        edges = (edges_of_bins if call.function == "bins" else edges_of_width)(low or 0, high or 0, wanted)
        return bands_at(edges, whole=whole)

    def _across_rows(self, call: Call, operands: list[Any], window: Window | None, where: pl.Expr | None) -> pl.Expr:
        function = FUNCTIONS[call.function]
        groups = [self.key(each) for each in window.within] if window else []
        for place, cells in enumerate(operands):
            if place not in function.written_out:
                cells = self.held(cells if where is None else pl.when(where).then(cells))
                operand = call.operands[place]
                operands[place] = self._counted_once(operand, cells) if place in function.totals else cells
        if call.function == "distinct":
            operands = [self.single_values(call.operands[0], operands[0])]
        if window is None:
            counting = call.function == "count" and where is not None
            return FUNCTIONS["countWhere"].apply(where) if counting else function.apply(*operands)
        order = None
        if function.shape is Shape.WINDOW:
            periods = None if window.periods is None else self.held(to_polars(window.periods))
            order = periods if periods is not None or window.by is None else self.held(self.rowwise(window.by))
            cells = function.apply(*operands, periods=periods)
        else:
            cells = function.apply(*operands)
        return self.held(self._over(cells, groups, None if call.function == "rank" else order))

    def _over(self, cells: pl.Expr, groups: list[pl.Expr], order: pl.Expr | None) -> pl.Expr:
        """A row that is in no group, or has no place in the order, gets no value and is no other row's neighbour."""
        needed = [*groups, *([] if order is None else [order])]
        if not needed:
            return cells
        placed = pl.all_horizontal(each.is_not_null() for each in needed)
        if self.frame.select(placed.all()).item():
            return cells.over(groups or None, order_by=order)
        return pl.when(placed).then(cells.over([*groups, self.held(placed)], order_by=order))

    def _counted_once(self, operand: Node, cells: pl.Expr) -> pl.Expr:
        """An amount that a lookup has repeated on many rows counts on the first of them only."""
        keys = {self.table.shaping.once_per.get(name) for name in columns_in(operand)}
        if len(keys) != 1 or not (key := keys.pop()):
            return cells
        first = pl.struct(*(self.key(Name(name)) for name in key), cells.is_null().alias("gap")).is_first_distinct()
        return cells * first

    def single_values(self, node: Node, cells: pl.Expr) -> pl.Expr:
        """The cells, or each of their values if they hold several."""
        return self.split(cells).explode() if holds_several(node, self.table) else cells

    @staticmethod
    def split(cells: pl.Expr) -> pl.Expr:
        return text(cells).str.split(SEPARATOR)


def holds_several(node: Node, table: Table) -> bool:
    return isinstance(node, Name) and table.kinds[node.name] is Kind.SEVERAL


def _plain(node: Node) -> Any:
    return [_plain(item) for item in node.items] if isinstance(node, Items) else getattr(node, "value", None)


def _false_if_known(cells: pl.Expr) -> pl.Expr:
    return pl.when(cells.is_not_null()).then(False)


def _moment(written: str, *, end: bool) -> pl.Expr:
    try:
        span = pd.Period(written)
    except ValueError:
        raise UserError(f'I can\'t read "{written}" as a date. Write it like 2025-03-31, 2025-03 or 2025.') from None
    return pl.lit((span.end_time if end else span.start_time).to_pydatetime(warn=False))


def evaluate(node: Node, table: Table, wanted: Type | None = None, window: Window = WHOLE_TABLE) -> pd.Series:
    """The expression's value in each row, as its own type or the wanted one. Conditions are true, false or missing."""
    if isinstance(node, Name) and wanted not in (Type.TRUTH, Type.NUMBER) and not period_of(node, table):
        return table.frame[node.name]
    compiler = Compiler(table)
    cells = as_cells(compiler.series(compiler.rowwise(node, wanted, window)), node if wanted is None else None, table)
    return cells.set_axis(table.frame.index).rename(node.name if isinstance(node, Name) else None)


def as_cells(computed: pl.Series, node: Node | None, table: Table) -> pd.Series:
    """The node's computed values in pandas, as its column holds them. Months and quarters are periods."""
    if isinstance(node, Name) and computed.dtype == pl.Enum:
        own = table.frame[node.name].dtype
        if not isinstance(own, pd.CategoricalDtype):
            return to_pandas(computed.cast(pl.String))
        codes = computed.to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        return pd.Series(pd.Categorical.from_codes(codes, dtype=own))
    cells = to_pandas(computed)
    if node is not None and (period := period_of(node, table)) in ("month", "quarter"):
        return cells.dt.to_period("M" if period == "month" else "Q")
    if isinstance(node, Call) and node.function in ("bins", "bands"):
        return cells.cat.remove_unused_categories()
    return cells


def meeting(condition: Node, table: Table, window: Window = WHOLE_TABLE) -> pd.Series:
    """Whether each row meets the condition. One where it is unknown does not."""
    return evaluate(condition, table, Type.TRUTH, window).fillna(False).astype(bool)


def first_of_each(table: Table, nodes: Sequence[Node]) -> pd.Series:
    """Whether each row is the first with its combination of these values."""
    compiler = Compiler(table)
    columns = [compiler.key(node) for node in nodes]
    return pd.Series(compiler.series(pl.struct(columns).is_first_distinct()).to_numpy(), table.frame.index)


def sorted_places(table: Table, by: Sequence[tuple[Node, bool]]) -> pd.Index:
    """The rows' places, in order of each expression, descending or not. Gaps come last, and ties keep their order."""
    compiler = Compiler(table)
    keys = [compiler.held(compiler.rowwise(node)) for node, _ in by]
    places = pl.arg_sort_by(keys, descending=[each for _, each in by], nulls_last=True, maintain_order=True)
    return pd.Index(compiler.frame.select(places).to_series().to_numpy())
