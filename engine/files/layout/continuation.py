"""Labels that are written once for several rows: a group's in a pivot table, or an order's above its further lines.

A table with real gaps looks much the same, so each way takes its own evidence. Amounts are never carried down.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.core.names import REMARK_WORDS, is_code_name, is_date_name, words_of
from engine.files.grid import Cells, Column, sample_of
from engine.files.layout.amounts import amounts_of
from engine.files.options import Doubt, ReadOptions
from engine.files.remarks import Remarks, listed
from engine.files.values.shapes import Shape, shapes_of

NUMBERED_LABELS = {"year", "quarter", "month", "week", "order", "invoice", "entry", "journal", "receipt", "num", "#"}
ROWS_TRIED = 2_000
MOST_KEYS_TRIED = 12


def with_labels_carried(
    columns: list[Column], subtotals: np.ndarray, options: ReadOptions, remarks: Remarks
) -> list[Column]:
    """`subtotals` are the places among the rows before which one was skipped."""
    if options.blank_labels == "missing" or len(columns) < 2:
        return columns
    filled = [column.cells.filled() for column in columns]
    if all(each.all() for each in filled):
        return columns
    starts, sure = _under_a_repeated_key(columns, filled), True
    if not starts:
        starts, sure = _under_a_first_label(columns, filled, subtotals)
    names = [columns[place].name for place in starts]
    if not starts:
        return columns
    if not sure and options.blank_labels is None:
        remarks.doubt(
            Doubt(
                columns=tuple(names),
                question=f"Many rows leave {listed(names)} blank. Does a blank mean the same as the row above?",
                option="blank_labels",
                choices={"No, it is missing": "missing", "Yes, same as above": "repeat"},
            )
        )
        return columns
    for name in names:
        remarks.note("filled the blanks in", name, "from the first row of each group")
    return [
        replace(column, cells=_carried(column.cells, starts[place])) if place in starts else column
        for place, column in enumerate(columns)
    ]


def _carried(cells: Cells, starts: np.ndarray) -> Cells:
    return cells.repeating(np.maximum.accumulate(np.where(starts, np.arange(len(starts)), 0)))


def _is_label(column: Column) -> bool:
    shapes = shapes_of(sample_of(column.cells.texts))
    named = is_code_name(column.name) or is_date_name(column.name)
    numbered = bool(NUMBERED_LABELS.intersection(words_of(column.name)[-1:]))
    return shapes[Shape.NUMBER] <= shapes[Shape.WORD] + shapes[Shape.DATE] or named or numbered


def _under_a_repeated_key(columns: list[Column], filled: list[np.ndarray]) -> dict[int, np.ndarray]:
    """Where an order's number is on each of its lines, and other columns are filled on exactly the first."""
    gapped = [each for each in filled if each[0] and not each.all()]
    keys = [column for column, each in zip(columns, filled, strict=True) if gapped and each.all()]
    for key in keys[:MOST_KEYS_TRIED]:
        opening = _changes(key.cells.take(np.arange(min(ROWS_TRIED, len(key.cells)))))
        if not any(np.array_equal(each[:ROWS_TRIED], opening) for each in gapped):
            continue
        starts = _changes(key.cells)
        alike, groups = sum(np.array_equal(each, starts) for each in gapped), int(starts.sum())
        further = len(starts) - groups
        fewest = 1 if alike > 2 else 2 if alike > 1 else 4
        if groups > 1 and alike and further >= fewest and (alike > 1 or _is_label(key)):
            named_once = len(set(key.cells.at(np.flatnonzero(starts)))) == groups
            if named_once or further >= 10:
                return _of_first_lines(columns, filled, starts)
    return {}


def _changes(cells: Cells) -> np.ndarray:
    return np.diff(cells.numbered(), prepend=-1) != 0


def _of_first_lines(columns: list[Column], filled: list[np.ndarray], starts: np.ndarray) -> dict[int, np.ndarray]:
    """The labels that no further line has, unless they are so rare that this could be chance."""
    further = int(np.count_nonzero(~starts))
    return {
        place: starts
        for place, (column, each) in enumerate(zip(columns, filled, strict=True))
        if not each[~starts].any() and (1 - each[starts].mean()) ** further < 0.05 and _is_label(column)
    }


def _under_a_first_label(
    columns: list[Column], filled: list[np.ndarray], subtotals: np.ndarray
) -> tuple[dict[int, np.ndarray], bool]:
    """Where the first column names each group once. Also says whether that is sure."""
    starts, first = filled[0], columns[0]
    groups = int(starts.sum())
    if not starts[0] or starts.all() or not _is_label(first) or REMARK_WORDS.intersection(words_of(first.name)):
        return {}, False
    alike = [place for place, each in enumerate(filled) if np.array_equal(each, starts)]
    inside = subtotals[(subtotals > 0) & (subtotals < len(starts))]
    subtotalled = len(subtotals) > 1 and np.isin(np.flatnonzero(starts)[1:], inside).all()
    # A date or a customer may come again, but not the whole of what starts a group.
    heads = np.array([columns[place].cells.numbered()[starts] for place in alike])
    if groups < 2 or not (subtotalled or np.unique(heads, axis=1).shape[1] == groups):
        return {}, False
    found = _of_first_lines(columns, filled, starts) if len(alike) > 1 else {0: starts}
    innermost = starts
    for place in range(1, len(columns)):
        if place in alike:
            continue
        if filled[place].all() or not filled[place][innermost].all() or not _is_nested(columns[place], innermost):
            break
        found[place] = innermost = filled[place]
    members = [place for place, each in enumerate(filled) if each.all() and _is_label(columns[place])]
    if subtotalled or _holds_their_sums(columns, filled, alike):
        return found, True
    if len(alike) > 1 and _numbers_orders(first) and not any(_numbers_rows(columns[place]) for place in members):
        return found, True
    if not members or starts.mean() > 2 / 3:
        return {}, False
    sizes = np.diff(np.flatnonzero(starts), append=len(starts))
    regular = sizes.min() >= (2 if groups > 3 else 3) or (groups > 5 and np.mean(sizes > 1) > 0.7)
    return found, bool(regular or _members_recur(columns[members[0]].cells, innermost))


def _is_nested(column: Column, outer: np.ndarray) -> bool:
    """Whether it is a label that is written once within each outer group, and is blank more often than gaps are."""
    written = column.cells.filled()
    pairs = np.array([np.cumsum(outer), column.cells.numbered()])[:, written]
    return _is_label(column) and written.mean() <= 0.7 and np.unique(pairs, axis=1).shape[1] == pairs.shape[1]


def _members_recur(members: Cells, starts: np.ndarray) -> bool:
    """Whether no group has a member twice, though the groups share their members, and follow one order."""
    codes = members.numbered()
    pairs = np.unique([np.cumsum(starts), codes], axis=1).shape[1]
    within = ~starts[1:]
    steps = set(zip(codes[:-1][within].tolist(), codes[1:][within].tolist(), strict=True))
    one_order = not any((after, before) in steps for before, after in steps)
    return pairs == len(codes) and len(np.unique(codes)) <= 0.6 * len(codes) and one_order


def _numbers_orders(column: Column) -> bool:
    texts = sample_of(column.cells.texts).to_pylist()
    named = is_code_name(column.name) or bool(NUMBERED_LABELS.intersection(words_of(column.name)))
    return named or all(text[:1] == "#" for text in texts if text)


def _numbers_rows(column: Column) -> bool:
    return is_code_name(column.name) and len(np.unique(column.cells.numbered())) == len(column.cells)


def _holds_their_sums(columns: list[Column], filled: list[np.ndarray], alike: Sequence[int]) -> bool:
    """Whether an amount on each first line is the sum of an amount on all the lines."""
    starts = filled[0][:ROWS_TRIED]
    totals = [_amounts(columns[place])[starts] for place in alike if not _is_label(columns[place])]
    for column, each in zip(columns, filled, strict=True):
        if totals and each.all() and not _is_label(column):
            sums = np.add.reduceat(_amounts(column), np.flatnonzero(starts))
            if any(np.isclose(total, sums, atol=0.011).mean() > 0.9 for total in totals):
                return True
    return False


def _amounts(column: Column) -> np.ndarray:
    return amounts_of(column.cells.take(np.arange(min(ROWS_TRIED, len(column.cells)))))
