"""Splits a table's rows into groups, and works out figures for each."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.core.schema import Schema
from engine.core.table import Table
from engine.daw.compiler import evaluate
from engine.daw.expressions import types_of, unit_of, words
from engine.daw.functions import Type
from engine.daw.syntax import Call, Node
from engine.query.aggregates import COUNTS, aggregated, as_labels
from engine.query.periods import PERIODS, with_empty_periods
from engine.query.result import Figures, Key, Measure

ORDERED_WORDS = ("bins", "bands", "monthName", "weekday")
UNITLESS = (*COUNTS, "distinct", "share", "shareOfTotal", "shareOfSum", "rate")


def key_of(node: Node, schema: Schema) -> Key:
    """The key for grouping by this expression."""
    types = types_of(node, schema)
    function = node.function if isinstance(node, Call) else None
    dated = types[0] is Type.DATE or function in PERIODS
    return Key(node, words(node), dated, ordered=dated or types == [Type.NUMBER] or function in ORDERED_WORDS)


def tabulate(table: Table, keys: Sequence[Key], measures: Sequence[Measure]) -> Figures:
    """These measures for each group of the table's rows."""
    return Grouping(table, keys).figures(measures)


class Grouping:
    """The rows' groups, found once, and each measure worked out on them so far."""

    def __init__(self, table: Table, keys: Sequence[Key], selected_by: Node | None = None) -> None:
        """`selected_by` is the filter that gave this table: a period that it rules out is not an empty one."""
        self.table, self.keys = table, tuple(keys)
        self._known: dict[Measure, tuple[pd.Series, pd.Series]] = {}
        if keys:
            cells = pd.DataFrame({key.name: as_labels(evaluate(key.node, table)) for key in keys})
            parts = cells.groupby(list(cells.columns), observed=True)
            codes = parts.ngroup().fillna(-1).to_numpy(int)
            levels = with_empty_periods(parts.size().index.to_frame(index=False), keys, table, selected_by)
        else:
            codes, levels = np.zeros(len(table), int), pd.DataFrame(index=[0])
        self._groups = pd.Categorical.from_codes(codes, pd.RangeIndex(len(levels)))
        self._rows = pd.Series(np.bincount(codes[codes >= 0], minlength=len(levels)))
        unordered = [name for name, kind in levels.dtypes.items() if getattr(kind, "ordered", None) is False]
        self._levels = levels.astype(dict.fromkeys(unordered, object))

    def figures(self, measures: Sequence[Measure]) -> Figures:
        for measure in measures:
            if measure not in self._known:
                self._known[measure] = aggregated(measure, self.table, self._groups)
        values, counted = (pd.DataFrame({each.name: self._known[each][i] for each in measures}) for i in (0, 1))
        figures = Figures(
            keys=self.keys,
            measures=tuple(map(self._with_unit, measures)),
            frame=pd.concat([self._levels, values], axis=1),
            rows=self._rows,
            counted=counted,
            total=int(self._rows.sum()),
            ungrouped=len(self.table) - int(self._rows.sum()),
        )
        shown = self._levels.index
        if self.keys and not any(each.aggregate in COUNTS for each in measures):
            shown = shown[self._rows[shown] > 0]
        return figures.taken(shown)

    def _with_unit(self, measure: Measure) -> Measure:
        if measure.unit or measure.subject is None or measure.aggregate in UNITLESS:
            return measure
        match measure.subject:
            case Call("/", parts) if measure.aggregate != "sum":
                above, below = (unit_of(part, self.table) for part in parts)
                if above and above == below:
                    return replace(measure, fraction=True)
        return replace(measure, unit=unit_of(measure.subject, self.table))
