"""Figures as the answer's `value`, and as a table to show."""

from dataclasses import replace
from typing import Any

import pandas as pd
from pydantic import JsonValue

from engine.core.answer import COLUMNS_IN_CHAT, MOST_VALUES, ROWS_IN_CHAT, ROWS_PREVIEWED, Listing
from engine.core.schema import Kind
from engine.core.spelling import plain, spelt
from engine.core.wording import label, listing, upper_first
from engine.query.periods import is_period
from engine.query.result import COUNTS, Figures
from engine.query.wording.findings import ESTIMATES

MOST_CROSS_COLUMNS = 12


def value_of(figures: Figures) -> JsonValue:
    """A figure, or `{figure's name: figure}` for several, inside a dict for each key. A group with none is absent."""
    if len(figures.frame) > MOST_VALUES:
        return None
    names = [measure.name for measure in figures.told]
    columns = [map(plain, figures.frame[name].tolist()) for name in names]
    leaves = (
        columns[0] if len(names) == 1 else (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))
    )
    if not figures.keys:
        return next(leaves)
    labels = [spelt(figures.frame[key.name]).tolist() for key in figures.keys]
    if len(labels) == 1:
        return {group: leaf for group, leaf in zip(labels[0], leaves, strict=True) if leaf is not None}
    value: dict[str, Any] = {}
    for leaf, *outer, last in zip(leaves, *labels, strict=True):
        if leaf is not None:
            branch = value
            for group in outer:
                branch = branch.setdefault(group, {})
            branch[last] = leaf
    return value


def subject_of(figures: Figures) -> str:
    """Such as "average age by plan and region"."""
    by = f" by {listing(key.name for key in figures.keys)}" if figures.keys else ""
    return listing(measure.spoken for measure in figures.told) + by


def _as_shown(figures: Figures) -> pd.DataFrame:
    """A row for each group, with its keys as labels. Groups with no order of their own come highest first."""
    frame, first = figures.frame.copy(), figures.measures[0]
    for key in figures.keys:
        frame[key.name] = spelt(frame[key.name])
    for name in [each.name for each in figures.measures if frame[each.name].dtype == object]:
        frame[name] = frame[name].map(lambda v: ", ".join(map(label, v)) if isinstance(v, tuple) else v)
    by_size = len(figures.keys) == 1 and first.numeric and not (figures.keys[0].ordered or figures.in_given_order)
    return frame.sort_values(first.name, ascending=first.aggregate == "rank", kind="stable") if by_size else frame


def table_of(figures: Figures) -> pd.DataFrame:
    """The result for programs: the keys and the figures, or the values that were asked for, a row each."""
    first = figures.measures[0]
    if first.aggregate == "values" and not figures.keys and len(figures.measures) == 1:
        return pd.DataFrame({first.name: list(figures.value(0, first) or ())})
    shown = _as_shown(figures)
    return shown.assign(**{key.name: figures.frame[key.name] for key in figures.keys if key.kind is Kind.NUMBER})


def listings_of(figures: Figures, scope: str) -> list[Listing]:
    """A row for each group with its denominator; for one figure by two keys, a cross-tab first."""
    title = subject_of(figures) + scope
    title = upper_first(title)
    first = figures.measures[0]
    if first.aggregate == "values" and not figures.keys and len(figures.measures) == 1:
        return [Listing(title, table_of(figures).map(label))]
    if not figures.keys and len(figures.measures) == 1:
        return []
    frame = _as_shown(figures)
    crossed = _crossed(figures, frame, title)
    if crossed and first.aggregate not in ESTIMATES and len(figures.measures) == 1:
        return crossed
    denominators = {"rows": figures.counted[first.name]} if first.aggregate in ESTIMATES else {}
    if first.of_rows:
        meeting = (frame[first.name] * denominators["rows"]).fillna(0).round().astype(int)
        denominators = {"matching rows": meeting, "out of": denominators["rows"]}
    for name, cells in denominators.items():
        frame[f"{name} (counted)" if name in frame else name] = cells
    headers = {each.name: each.spoken + (f" ({each.unit})" if len(each.unit) > 1 else "") for each in figures.measures}
    if len({*headers.values(), *(set(frame) - set(headers))}) < frame.shape[1]:
        headers = {}
    fractions = tuple(headers.get(each.name, each.name) for each in figures.measures if each.fraction)
    # The top of what a cross-tab has just shown tells nothing.
    in_chat = len(frame) <= ROWS_IN_CHAT or not crossed
    frame = frame.rename(columns=headers).reset_index(drop=True)
    whole = Listing(f"{title}, a row for each" if crossed else title, frame, fractions, in_chat=in_chat)
    return [*crossed, whole] if crossed else _with_latest(whole, down=_in_time(figures, 0))


def _in_time(figures: Figures, place: int) -> bool:
    """Whether there is a key at this place, and its groups run from the earliest to the latest."""
    return not figures.in_given_order and any(
        is_period(key, figures.frame[key.name]) for key in figures.keys[place:][:1]
    )


def _with_latest(whole: Listing, *, down: bool, across: bool = False) -> list[Listing]:
    """Chat cuts a table at its end, where the latest periods are. So it gets those, and the whole goes as a file."""
    shown = whole.frame
    if down and len(shown) > ROWS_IN_CHAT:
        shown = shown.tail(ROWS_PREVIEWED)
    if across and shown.shape[1] > COLUMNS_IN_CHAT:
        shown = shown.iloc[:, [0, *range(1 - COLUMNS_IN_CHAT, 0)]]
    if shown is whole.frame:
        return [whole]
    return [replace(whole, in_chat=False), Listing(f"{whole.title}: the latest only", shown, whole.fractions)]


def _crossed(figures: Figures, labelled: pd.DataFrame, title: str) -> list[Listing]:
    if len(figures.keys) != 2 or len(figures.told) != 1 or figures.in_given_order or figures.chosen:
        return []
    down, across = (key.name for key in figures.keys)
    if figures.frame[across].nunique() > MOST_CROSS_COLUMNS or len(labelled) > MOST_VALUES:
        return []
    columns = spelt(figures.frame[across].drop_duplicates().sort_values()).tolist()
    measure = figures.measures[0]
    grid = labelled.pivot(index=down, columns=across, values=measure.name)
    grid = grid.reindex(index=labelled[down].unique(), columns=columns)
    if measure.aggregate in COUNTS:
        grid = grid.fillna(0).astype(int)
    grid.columns = pd.Index(
        [column if column != down and not column.isdigit() else f"{across} {column}" for column in columns]
    )
    fractions = tuple(grid.columns) if measure.fraction else ()
    whole = Listing(title, grid.rename_axis(down).reset_index(), fractions)
    return _with_latest(whole, down=_in_time(figures, 0), across=_in_time(figures, 1))
