"""Columns of one name that together hold a field's several values, as issue trackers export labels."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pyarrow as pa

from engine.core.several import joined
from engine.files.grid import Column, cells_of, sample_of
from engine.files.remarks import Remarks
from engine.files.values.shapes import Shape, shapes_of

LONGEST_VALUE = 60
ROWS_TRIED = 2_000


def with_repeats_gathered(columns: list[Column], remarks: Remarks) -> list[Column]:
    namesakes = defaultdict(list)
    for place, column in enumerate(columns):
        namesakes[column.name].append(place)
    gathered = dict(enumerate(columns))
    for name, places in namesakes.items():
        repeats = [columns[place] for place in places]
        if name and len(places) > 1 and places[-1] - places[0] < len(places) and _are_one_field(repeats):
            rows = zip(*(each.cells.at(np.arange(len(each.cells))) for each in repeats), strict=True)
            cells = cells_of(pa.array(map(joined, rows), pa.string()))
            gathered = {place: column for place, column in gathered.items() if place not in places[1:]}
            gathered[places[0]] = replace(repeats[0], cells=cells, several=True)
            remarks.note("gathered the repeated columns of", name, "into one")
    return list(gathered.values())


def _are_one_field(repeats: list[Column]) -> bool:
    """Whether rows hold differing numbers of short words and none twice, from the left or each in its own column."""
    for each in repeats:
        sample = sample_of(each.cells.texts)
        shapes = shapes_of(sample)
        lengths = [len(text) for text in sample.to_pylist() if text]
        if shapes[Shape.NUMBER] + shapes[Shape.DATE] > shapes[Shape.WORD] or sum(lengths) > LONGEST_VALUE * len(
            lengths
        ):
            return False
    rows = np.arange(min(ROWS_TRIED, len(repeats[0].cells)))
    texts = np.array([each.cells.at(rows) for each in repeats], object).T
    filled = texts != ""
    if any(len(set(row) - {""}) < count for row, count in zip(texts, filled.sum(axis=1), strict=True)):
        return False
    packed = not (filled[:, 1:] & ~filled[:, :-1]).any() and not filled[filled[:, 0], -1].all()
    ticked = all(len(set(column) - {""}) <= 1 for column in texts.T) and not filled.all()
    return bool(packed or ticked)
