"""What a figure should be held against: the whole table's, its close rivals, and what kind of number it is."""

import re
from functools import reduce

import numpy as np
import pandas as pd

from engine.core.estimates import NORMAL_QUANTILE
from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import counted, label
from engine.daw.compiler import evaluate
from engine.daw.expressions import words
from engine.daw.functions import Type
from engine.daw.syntax import Call, Name, Node, columns_in, conjuncts
from engine.daw.work import Selection, Work
from engine.query import findings
from engine.query.result import Figures, Measure
from engine.query.tabulation import tabulate

LEAVING = re.compile(r"churn|attrit|turnover|cancel|quit|resign|exited|(\b|_)left(\b|_)", re.I)
"""In the name of a yes/no column: it says who has gone."""
MOST_TIES_NAMED = 2
HIGHEST_RATE = 100


def share_where(condition: Node) -> Measure:
    return Measure("share", f"share where {findings.statement(condition)}", condition=condition, fraction=True)


def _quoted(table: Table, measure: Measure) -> str:
    figures = tabulate(table, (), [measure])
    return "" if figures.value(0, measure) is None else findings.quoted(figures, 0, figures.measures[0])


def beside_the_whole(work: Work, measure: Measure) -> str:
    """For a figure of some rows, the same of all. A count of a group's yeses is also given as that group's rate."""
    selection = work.find(Selection)
    if selection is None or not selection.out_of:
        return ""
    whole = selection.whole
    if measure.aggregate == "count":
        parts = conjuncts(selection.condition)
        flags = [part for part in parts if [whole.kinds.get(name) for name in columns_in(part)] == [Kind.YES_NO]]
        if not flags or len(parts) < 2 or not set(columns_in(*parts)) <= set(whole.kinds):
            return ""
        base = reduce(lambda one, other: Call("and", (one, other)), [part for part in parts if part is not flags[-1]])
        among = whole.rows(evaluate(base, whole, Type.TRUTH).fillna(False).astype(bool))
        own, overall = (_quoted(table, share_where(flags[-1])) for table in (among, whole))
        rate = share_where(flags[-1]).name
        return own and f"Where {findings.statement(base)}, the {rate} is {own}. For all the rows it is {overall}."
    if measure.aggregate == "countWhere" and measure.condition is not None:
        measure = share_where(measure.condition)
    if measure.aggregate not in ("share", "mean", "median") or not set(columns_in(*measure.operands)) <= set(
        whole.kinds
    ):
        return ""
    overall = _quoted(whole, measure)
    return overall and f"For all the rows, with no filter, it is {overall}."


def too_close(work: Work, figures: Figures, leader: int, others: pd.Index) -> str:
    """Which of the groups that follow the leader might be behind it by chance alone."""
    measure = figures.measures[0]
    places = pd.Index([leader]).append(others)
    values, rows = (each[measure.name].loc[places] for each in (figures.frame, figures.counted))
    if measure.of_rows:
        pooled = (values * rows + values[leader] * rows[leader]) / (rows + rows[leader])
        errors = np.sqrt(pooled * (1 - pooled) * (1 / rows + 1 / rows[leader]))
    elif measure.aggregate == "mean" and measure.subject is not None and rows[leader] > 1:
        spread = Measure("std", measure.name, measure.subject)
        variances = tabulate(work.table, figures.keys, [spread]).frame[measure.name].reindex(places) ** 2 / rows
        errors = np.sqrt(variances + variances[leader])
    else:
        return ""
    close = others[((values - values[leader]).abs() <= NORMAL_QUANTILE * errors)[others]]
    if close.empty:
        return ""
    names = findings.named(figures, close, most=MOST_TIES_NAMED)
    return f"Too close to call: the gap from {figures.group_name(leader)} to {names} is small enough to be chance."


def rivals(work: Work, figures: Figures) -> str:
    """`too_close` for the highest group of all."""
    measure = figures.measures[0]
    if len(figures.keys) != 1 or figures.keys[0].dated or not measure.numeric:
        return ""
    values = figures.frame[measure.name].dropna().sort_values(ascending=False, kind="stable")
    if len(values) < 2 or len(findings.tied_with(values, values.index[0])) > 1:
        return ""
    return too_close(work, figures, values.index[0], values.index[1:])


def what_kind(work: Work, figures: Figures) -> str:
    """Heads off taking a share for a yearly rate, a count for a rate, or a ratio for an official figure."""
    measure, table = figures.measures[0], work.table
    leaving = any(table.kinds[name] is Kind.YES_NO and LEAVING.search(name) for name in columns_in(*measure.operands))
    if leaving and measure.of_rows and not (figures.keys or work.scope or table.names(Kind.DATE)):
        return "The table has no dates, so I can't tell what period this covers: it may not be a yearly rate."
    match measure.subject:
        case Call("/", (above, below)) if measure.fraction:
            return f"This is {words(above)} as a share of {words(below)}. An official rate may use another base."
        case Name(name) if figures.is_series and table.units.get(name) != "%" and measure.aggregate == "mean":
            cells = table.frame[name].dropna()
            if measure.numeric and len(cells) and cells.min() > HIGHEST_RATE and (cells % 1 == 0).all():
                return f"{name} holds large whole numbers, so it is a count or an amount, not a rate."
    return ""


def span(figures: Figures) -> str:
    dates = figures.frame[figures.keys[0].name]
    return f"It runs from {label(dates.min())} to {label(dates.max())}: {counted(len(dates), 'date')}, a row each."
