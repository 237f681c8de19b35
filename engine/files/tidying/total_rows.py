"""A category such as "Total" whose rows look like any others, and would have everything counted twice."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.core.schema import Kind
from engine.core.table import Table
from engine.files.layout.amounts import rounding_of
from engine.files.layout.totals import SURELY_A_TOTAL, TOTAL
from engine.files.options import Doubt, ReadOptions
from engine.files.remarks import Remarks, counted, quoted

ALL = r"\(?all\)?|all [\w ,-]+|overall|both(?: sexes| genders)?|world|combined"
PERHAPS_ALL = rf"(?:{TOTAL})\b.*|.*\b(?:{TOTAL})\W*|_?t|persons|national|nationwide|global|everyone|sum"
SURE = re.compile(f"{SURELY_A_TOTAL}|{ALL}", re.I)
POSSIBLE = re.compile(f"{SURE.pattern}|{PERHAPS_ALL}", re.I)
MOST_LABELS_TRIED = 5
MOST_MEASURES = 20
MOSTLY = 0.8


def without_total_rows(table: Table, options: ReadOptions, remarks: Remarks) -> Table:
    """Skips those that add up. Those that may be totals all the same, of rates or of more than is listed, are asked."""
    skipped = np.zeros(len(table), bool)
    for name in table.names(Kind.CATEGORY):
        cells = table.frame[name]
        labels = [word for word in cells.cat.categories if isinstance(word, str) and POSSIBLE.fullmatch(word)]
        for word in labels[:MOST_LABELS_TRIED]:
            skipped |= _to_skip(table, name, word, labels, options, remarks)
    if not skipped.any():
        return table
    frame = table.frame[~skipped].reset_index(drop=True)
    for name in table.names(Kind.CATEGORY):
        frame[name] = frame[name].cat.remove_unused_categories()
    return replace(table, frame=frame)


def _to_skip(
    table: Table, name: str, word: str, labels: list[str], options: ReadOptions, remarks: Remarks
) -> np.ndarray:
    totals, parts = (table.frame[name] == word).to_numpy(), ~table.frame[name].isin(labels).to_numpy()
    nothing = np.zeros(len(table), bool)
    if not parts.any() or not totals.any():
        return nothing
    keys = [other for other in table.names() if other != name and _is_key(table, other, totals, parts)]
    measures = [other for other in table.names(Kind.NUMBER) if other not in keys]
    if not measures:
        return nothing
    values = table.frame[measures[:MOST_MEASURES]]
    groupings = [groups for groups in _groupings(table, keys, totals) if pd.Series(groups[totals]).is_unique]
    groups = next((groups for groups in groupings if _adds_up(values, groups, totals, parts)), None)
    sure = groups is not None
    if groups is None:
        crossed = keys and totals.sum() > 1 and SURE.fullmatch(word)
        groups = _groups_by(table, keys) if crossed else None
        if groups is None or not _sums_up(values, groups, totals, parts):
            return nothing
    # A total without any of its parts is counted only once.
    doubled = totals & np.isin(groups, groups[parts])
    rows = f"the {counted(int(doubled.sum()), 'row')} where {name} is {quoted(word)}"
    if options.total_rows == "skip" or (sure and options.total_rows is None):
        remarks.note(f"skipped {rows}, as totals of the others")
        return doubled
    remarks.note(f"kept {rows}")
    remarks.caveat(f"The table includes {rows}, beside the rows that they sum up.", *measures)
    if options.total_rows is None:
        remarks.doubt(
            Doubt(
                columns=tuple(measures),
                question=f"It looks as if {rows} sum up the other rows, though not exactly. Should I count them too?",
                option="total_rows",
                choices={"Count them": "keep", "Leave them out": "skip"},
                harmless_with=name,
            )
        )
    return nothing


def _is_key(table: Table, name: str, totals: np.ndarray, parts: np.ndarray) -> bool:
    """Whether the totals and their parts share the column's values, as they do a year and not an amount or a code."""
    cells = table.frame[name]
    theirs, others = pd.Index(cells[totals].unique()), pd.Index(cells[parts].unique())
    shared = len(theirs.intersection(others))
    if table.kinds[name] is Kind.NUMBER:
        return shared >= MOSTLY * max(len(theirs), len(others))
    return shared >= len(theirs) / 2


def _groups_by(table: Table, keys: list[str]) -> np.ndarray:
    return table.frame.groupby(keys, dropna=False, observed=True, sort=False).ngroup().to_numpy()


def _groupings(table: Table, keys: list[str], totals: np.ndarray) -> Iterator[np.ndarray]:
    """The ways in which rows may belong to a total: by their other labels, or by standing above or below it."""
    yield _groups_by(table, keys) if keys else np.zeros(len(table), int)
    # A column of flags or remarks may be no part of what a row is about.
    for left_out in keys if 1 < len(keys) <= 8 else ():
        yield _groups_by(table, [key for key in keys if key != left_out])
    yield np.cumsum(totals) - totals
    yield np.cumsum(totals)


def _adds_up(values: pd.DataFrame, groups: np.ndarray, totals: np.ndarray, parts: np.ndarray) -> bool:
    stated = values[totals].set_axis(groups[totals])
    grouped = values[parts].groupby(groups[parts])
    sums, terms = grouped.sum().reindex(stated.index), grouped.count().reindex(stated.index)
    rounding = rounding_of(stated, terms + 1) * (totals.sum() > 2) + 1e-9 * stated.abs()
    telling = (terms > 0) & stated.notna() & (stated != 0)
    agreeing = telling & ((stated - sums).abs() <= rounding)
    evidence = (terms * (agreeing & (terms > 1))).sum()
    return bool(((agreeing.sum() >= MOSTLY * telling.sum()) & (evidence >= 3)).any())


def _sums_up(values: pd.DataFrame, groups: np.ndarray, totals: np.ndarray, parts: np.ndarray) -> bool:
    """Whether each is the one total of its group, and is no less than the group's least, as any sum or average is."""
    stated = values[totals].set_axis(groups[totals])
    if not stated.index.is_unique:
        return False
    least = values[parts].groupby(groups[parts]).min().reindex(stated.index)
    return bool(((stated >= least).mean() >= 0.95).any())
