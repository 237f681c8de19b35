"""Faults in the data that would bend any figure."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from engine.analyses.business.dimensions import FEW_LEVELS, Dimension
from engine.analyses.business.spans import DAY, Span
from engine.analyses.business.standout.finding import Finding, Subject, alike, strength
from engine.analyses.business.timeline import Timeline
from engine.analyses.business.voice import Figure
from engine.core.names import words_of
from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import counted, listing, number, percent
from engine.daw.syntax import Call, Constant, Name, step

NEVER_NEGATIVE = {"age", "price", "quantity", "qty", "units", "weight", "height", "duration", "hours", "salary"}
MOSTLY_EMPTY = 0.4
MOST_WITH_GAPS = 5
TAIL = 50
FAR_BEYOND = 4


def problems(table: Table, names: list[str], timeline: Timeline | None) -> Iterator[Finding]:
    yield from _duplicates(table)
    if timeline:
        yield from _absent_days(timeline)
    for name in names:
        if table.kinds[name] is Kind.NUMBER:
            yield from _extremes(table, name)
            yield from _negatives(table, name)
        elif table.kinds[name] is Kind.CATEGORY:
            yield from _spellings(table, name)


def _pairs(codes: np.ndarray) -> float:
    counts = np.bincount(codes).astype(float)
    return float(counts @ (counts - 1) / 2)


def _duplicates(table: Table) -> Iterator[Finding]:
    """Rows can match by chance, so the copies must far outnumber those that lines of one key would give."""
    frame = table.frame[table.names()]
    if not (copies := int(frame.duplicated().sum())) or frame.shape[1] < 3:
        return
    key = max(table.names(), key=lambda name: table.schema[name].distinct or 0)
    if (table.schema[key].distinct or 0) < len(table) / 5:
        return
    keys = pd.factorize(frame[key], use_na_sentinel=False)[0]
    first = frame.iloc[np.unique(keys, return_index=True)[1][keys]].set_axis(frame.index)
    varying = [name for name in frame if ((frame[name] != first[name]) & frame[name].notna()).any()]
    expected = 0.0
    if varying:
        alike = frame.groupby(varying, dropna=False, observed=True).ngroup().to_numpy()
        expected = _pairs(keys) * _pairs(alike) / _pairs(np.zeros(len(table), int))
    if copies >= max(3, 3 * expected + 5 * np.sqrt(expected)):
        share = copies / len(table)
        text = (
            f"{counted(copies, 'row')} ({percent(share)}) are exact copies of others, so totals may count them twice."
        )
        follow_up = "Drop the copies", (step("dropDuplicates"),)
        yield Finding("data problem", text, 0.65 + 0.3 * strength(share, 0.01), (), "copies", follow_up=follow_up)


def _absent_days(timeline: Timeline) -> Iterator[Finding]:
    days = timeline.calendar.unrecorded.to_series()
    days = days[timeline.covered.holds(days)]
    if len(days):
        runs = days.groupby((days.diff() != DAY).cumsum())
        longest = runs.get_group(runs.size().idxmax())
        more = f", or for {counted(len(days) - len(longest), 'other day')}" if len(longest) < len(days) else ""
        text = f"There are no rows at all for {Span(longest.iloc[0], longest.iloc[-1] + DAY).name}{more}"
        weight = 0.55 + 0.4 * strength(len(longest), 3)
        yield Finding("data problem", f"{text}, which looks like missing data.", weight, (timeline.column,), "absent")
    first, last = timeline.calendar.span or (timeline.covered.start, timeline.covered.stop)
    if strays := int(((timeline.dates < first) | (timeline.dates >= last + DAY)).sum()):
        usual = Span(first, last + DAY).name
        text = f"{timeline.column} lies far outside {usual} in {counted(strays, 'row')}, which may be slips."
        yield Finding("data problem", text, 0.6, (timeline.column,), "strays")


def _extremes(table: Table, name: str) -> Iterator[Finding]:
    """A gap at the top of the column far wider than the gaps just below it, which a long tail alone does not give.

    In a Pareto tail the kth gap between logarithms, times k, is exponential with one mean whatever k is.
    """
    cells = table.frame[name]
    few = max(1, min(len(cells) // 50, 1000))
    top = np.log(cells[cells > 0].nlargest(few + TAIL + 1).to_numpy(float))
    if len(top) < few + TAIL / 2:
        return
    gaps = -np.diff(top)
    count = int(np.argmax(gaps[:few])) + 1
    scaled = gaps * np.arange(1, len(gaps) + 1)
    usual = scaled[count:].mean()
    if gaps[count - 1] < np.log(FAR_BEYOND) or scaled[count - 1] < 15 * usual or not usual:
        return
    bound, unit = float(np.exp(top[count])), table.units.get(name, "")
    far = (cells > bound * 1.5).to_numpy()
    share = cells[far].sum() / cells.abs().sum()
    highest, following = number(float(cells.max()), unit), number(round(bound, 6), unit)
    text = (
        f"{name} is far beyond all the rest in {counted(count, 'row')}: up to {highest}, where the next is "
        f"{following}. That is {percent(share)} of its total, so check for a slip."
    )
    follow_up = "Show those rows", (step("filter", _over(name, bound * 1.5)), step("showRows"))
    yield Finding(
        "data problem", text, 0.65 + 0.3 * strength(share, 0.05), (name,), name, rows=far, follow_up=follow_up
    )


def _over(name: str, bound: float) -> Call:
    return Call(">", (Name(name), Constant(float(f"{bound:.3g}"))))


def _negatives(table: Table, name: str) -> Iterator[Finding]:
    below = int((table.frame[name] < 0).sum())
    if 0 < below <= 0.05 * len(table) and NEVER_NEGATIVE & set(words_of(name)[-1:]):
        text = f"{name} is below zero in {counted(below, 'row')}, which may be slips or reversals."
        yield Finding("data problem", text, 0.6, (name,), f"{name} negative")


def _spellings(table: Table, name: str) -> Iterator[Finding]:
    values = pd.Series(table.schema[name].values, dtype=str)
    plain = values.str.casefold().str.replace(r"[\s._'-]+", "", regex=True)
    repeated = plain[plain.duplicated(keep=False) & plain.str.fullmatch(r"[^\W\d]{2,}")]
    if len(repeated):
        quoted = listing(f'"{each}"' for each in values[plain == repeated.iloc[0]])
        text = f"{name} spells one value in several ways, such as {quoted}, which splits its figures."
        yield Finding("data problem", text, 0.7, (name,), f"{name} spelling")


def gaps(table: Table, names: list[str], dimensions: dict[str, Dimension]) -> tuple[list[Subject], list[Finding]]:
    """The columns whose gaps are worth searching for a pattern, and those that are largely empty.

    A column that is filled for one kind of row only, as an amount is for purchases, is neither.
    """
    subjects, findings = list[Subject](), list[Finding]()
    for name in [name for name in names if table.kinds[name] is not Kind.TEXT and table.frame[name].hasnans]:
        absent = table.frame[name].isna().to_numpy()
        others = (each for each in dimensions.values() if each.name != name and len(each) <= FEW_LEVELS)
        if absent.mean() >= MOSTLY_EMPTY and any(_decides(each, absent) for each in others):
            continue
        if absent.mean() >= MOSTLY_EMPTY and table.kinds[name] is not Kind.DATE:
            text = f"{name} is empty in {percent(absent.mean())} of the rows."
            findings.append(Finding("data problem", text, 0.45, (name,), "empty"))
        subject = Subject(
            name, absent.astype(float), "gaps", 0.8, Figure(f"the share of rows with no {name}", fraction=True)
        )
        if absent.sum() >= 10 and not absent.all() and not any(alike(subject, each) for each in subjects):
            subjects.append(subject)
    return subjects[:MOST_WITH_GAPS], findings


def _decides(dimension: Dimension, absent: np.ndarray) -> bool:
    shares = pd.Series(absent).groupby(dimension.codes).transform("mean")
    return bool((shares[absent] == 1).mean() >= 0.9)
