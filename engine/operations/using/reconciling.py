"""Types a second file's column as the model's training table has it. The two files' kinds were inferred separately."""

import re

import pandas as pd

from engine.errors import UserError
from engine.reading.values.word_columns import NO, YES
from engine.tables.schema import Kind
from engine.tables.spelling import spelt
from engine.tables.table import Table
from engine.wording import counted, label, listing

NUMERAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)")


def like(table: Table, name: str, cells: pd.Series, source: str) -> tuple[pd.Series, list[str]]:
    """The cells as the table's column of that name would hold them, and remarks on those that the model can't use."""
    ours, kind = table.frame[name], table.kinds[name]
    if not cells.count():
        return ours.iloc[:0].reindex(cells.index), [f"{name} is empty in {source}, so the model does without it."]
    if kind in (Kind.NUMBER, Kind.DATE):
        return _measures(ours, _dates(cells) if kind is Kind.DATE else _numbers(cells), cells, source)
    return _categories(ours, cells, source, yes=table.yes(name) if kind is Kind.YES_NO else None)


def _numbers(cells: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(cells):
        return cells
    return pd.to_numeric(spelt(cells), errors="coerce").astype(float)


def _dates(cells: pd.Series) -> pd.Series:
    if pd.api.types.is_datetime64_any_dtype(cells):
        return cells
    return pd.to_datetime(spelt(cells), format="ISO8601", errors="coerce", utc=True).dt.tz_localize(None)


def _measures(ours: pd.Series, read: pd.Series, cells: pd.Series, source: str) -> tuple[pd.Series, list[str]]:
    what = "numbers" if pd.api.types.is_numeric_dtype(ours) else "dates"
    lost, remarks = cells[read.isna() & cells.notna()], []
    if len(lost) > cells.count() / 2:
        raise UserError(
            f'The model learned from {what} in {ours.name}, but {source} has values such as "{label(lost.iloc[0])}" '
            f"there. Write them as {what} and try again."
        )
    if len(lost):
        remarks.append(
            f"{counted(len(lost), 'value')} of {ours.name} in {source} could not be read, and count as gaps."
        )
    low, high = ours.min(), ours.max()
    margin = (high - low) / 4
    if beyond := int(((read < low - margin) | (read > high + margin)).sum()):
        remarks.append(
            f"In {counted(beyond, 'row')} of {source}, {ours.name} is far outside what the model learned from "
            f"({label(low)} to {label(high)}), which makes the prediction less reliable."
        )
    return read, remarks


def _loosely(text: str) -> str:
    """The same for spellings that differ in case, spacing, or a number's leading and trailing zeros."""
    text = " ".join(text.casefold().split())
    return label(float(text)) if NUMERAL.fullmatch(text) and len(text) <= 15 else text


def _as_answer(text: str) -> str:
    text = _loosely(text)
    return "1" if text in YES else "0" if text in NO else text


def _categories(ours: pd.Series, cells: pd.Series, source: str, yes: object) -> tuple[pd.Series, list[str]]:
    levels = ours.dropna().unique().tolist()
    theirs = spelt(cells)
    left, matched = theirs.dropna().unique().tolist(), {}
    answers = (
        yes is not None
        or ({_as_answer(label(level)) for level in levels} >= {"0", "1"}
        and any(_loosely(label(level)) in YES for level in levels))
    )
    for key in (str, _loosely, *([_as_answer] if answers else [])):
        keys = pd.Series(levels, [key(label(level)) for level in levels], object)
        known = keys[~keys.index.duplicated(keep=False)].to_dict()
        matched |= {text: known[key(text)] for text in left if key(text) in known}
        left = [text for text in left if text not in matched]
    values = theirs.astype(object).map(matched | {text: text for text in left})
    if pd.api.types.is_numeric_dtype(ours):
        read = pd.to_numeric(values, errors="coerce")
    else:
        read = values.astype(pd.CategoricalDtype([*ours.astype("category").cat.categories.union(left, sort=False)]))
    if not left:
        return read, []
    return read, [
        f"The model has never met {ours.name} {listing((f'“{text}”' for text in left), 'or', most=3)}, so for "
        f"{counted(int(theirs.isin(left).sum()), 'row')} of {source} it does without that column."
    ]
