"""Types a second file's column as the model's training table has it. The two files' kinds were inferred separately."""

import re
from collections.abc import Callable, Iterable, Sequence

import pandas as pd

from engine.analyses.preparation.recipe import TEXT_KINDS
from engine.core.codes import in_names
from engine.core.errors import UserError
from engine.core.schema import Kind, Value
from engine.core.spelling import spelt
from engine.core.table import Table
from engine.core.wording import CURRENCIES, counted, label, listing
from engine.files.values.missing import AMONG_FIGURES
from engine.files.values.word_columns import NO, YES

NUMERAL = re.compile(rf"[{CURRENCIES}]?([+-]?(?:\d{{1,3}}(?:,\d{{3}})+|\d{{0,15}})\.?\d*) ?[%{CURRENCIES}]?")
MONTH = re.compile(r"\d{4}-\d\d")
RANGE_MARGIN = 0.25


def like(table: Table, name: str, cells: pd.Series, source: str) -> tuple[pd.Series, list[str]]:
    """The cells as the table's column of that name would hold them, and remarks on those that the model can't use."""
    ours, cells = table.frame[name], in_names(cells, table.codes.get(name, ()))
    if table.kinds[name] in TEXT_KINDS:
        read, remarks = spelt(cells).astype(ours.dtype), list[str]()
    elif table.kinds[name] in (Kind.NUMBER, Kind.DATE):
        read, remarks = _measures(ours, cells, source)
    else:
        read, remarks = _categories(ours, cells, source)
    if not read.count() and not remarks:
        remarks = [f"{name} is empty in {source}, so the model does without it."]
    return read, remarks


def _measures(ours: pd.Series, cells: pd.Series, source: str) -> tuple[pd.Series, list[str]]:
    numeric = pd.api.types.is_numeric_dtype(ours)
    read, remarks = cells, []
    if not (pd.api.types.is_numeric_dtype if numeric else pd.api.types.is_datetime64_any_dtype)(cells):
        texts = spelt(cells).mask(lambda texts: texts.isin(AMONG_FIGURES))
        if numeric:
            read = pd.to_numeric(texts.map(_loosely, na_action="ignore"), errors="coerce").astype(float)
        else:
            read = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True).dt.tz_localize(None)
        lost = texts[read.isna()].dropna()
        if len(lost) > texts.count() / 2:
            what = "plain numbers" if numeric else "dates like 2025-03-31"
            raise UserError(f'I can\'t use "{lost.iloc[0]}" for {ours.name} in {source}. Write it as {what}.')
        if len(lost):
            remarks.append(f"I could not read {ours.name} in {counted(len(lost), 'row')} of {source}, so it is a gap.")
    low, high = ours.min(), ours.max()
    margin = (high - low) * RANGE_MARGIN
    if beyond := int(((read < low - margin) | (read > high + margin)).sum()):
        remarks.append(
            f"In {counted(beyond, 'row')} of {source}, {ours.name} is far outside what the model learned from "
            f"({label(low)} to {label(high)}), which makes the prediction less reliable."
        )
    return read, remarks


def _loosely(text: str) -> str:
    """The same for spellings that differ in case or spacing, or in how a number or a month is written."""
    text = " ".join(text.casefold().split())
    numeral = NUMERAL.fullmatch(text)
    if numeral and 0 < sum(map(str.isdigit, text)) <= 15:
        return label(float(numeral[1].replace(",", "")))
    return f"{text}-01" if MONTH.fullmatch(text) else text


def _as_answer(text: str) -> str:
    text = _loosely(text)
    return "1" if text in YES else "0" if text in NO else text


def matched(levels: Sequence[Value], texts: Iterable[str]) -> dict[str, Value]:
    """The level that each text stands for, where exactly one does: spelt the same, or else loosely so."""
    loose = {_loosely(label(level)) for level in levels}
    # F is no beside T, and not beside M.
    answers = bool(loose & {"yes", "true"}) or {_as_answer(text) for text in loose} == {"0", "1"}
    keys: list[Callable[[str], str]] = [str, _loosely, *[_as_answer] * answers]
    found: dict[str, Value] = {}
    for key in keys:
        keyed = pd.Series(levels, [key(label(level)) for level in levels], object)
        known = keyed[~keyed.index.duplicated(keep=False)].to_dict()
        found = {text: known[key(text)] for text in texts if key(text) in known} | found
    return found


def gap_word(ours: pd.Series) -> Value | None:
    """In a column without gaps, its one value, such as "None", that a reader may take for a gap in another file."""
    words = [level for level in ours.unique().tolist() if level in AMONG_FIGURES]
    return words[0] if len(words) == 1 and not ours.hasnans else None


def _categories(ours: pd.Series, cells: pd.Series, source: str) -> tuple[pd.Series, list[str]]:
    texts, remarks = spelt(cells), []
    theirs = texts.dropna().unique().tolist()
    found = matched(ours.dropna().unique().tolist(), theirs)
    new = [text for text in theirs if text not in found]
    values = texts.astype(object).map({text: found.get(text, text) for text in theirs}).astype(object)
    if texts.hasnans and (word := gap_word(ours)) is not None and word not in found.values():
        values = values.mask(texts.isna(), word)
        remarks.append(f'Where {source} has no {ours.name}, I took it for "{word}", as in the training data.')
    elif texts.hasnans and theirs and cells.dtype.kind in "fM" and ours.dtype.kind not in "if":
        remarks.append(
            f"I read {ours.name} in {source} as figures, so any words in it became gaps. If it has some, tell me that "
            "it is a category, and ask again."
        )
    if new:
        examples = listing((f'"{text}"' for text in new), "or", most=3)
        rows = counted(int(texts.isin(new).sum()), "row")
        remarks.append(
            f"The model has never met {ours.name} {examples}, so it does without that in {rows} of {source}."
        )
    if pd.api.types.is_numeric_dtype(ours):
        return pd.to_numeric(values.mask(texts.isin(new))), remarks
    categories = dict.fromkeys([*ours.astype("category").cat.categories, *new])
    return values.astype(pd.CategoricalDtype(list(categories))), remarks
