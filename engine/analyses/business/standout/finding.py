"""One thing that stands out, and the figures that are searched for such things."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from engine.analyses.business.voice import Figure, figure_of
from engine.core.chart import Chart
from engine.core.names import is_code_name, words_of
from engine.core.schema import Kind
from engine.core.table import Table
from engine.daw.syntax import Name, Step, step
from engine.query.tabulation import tabulate
from engine.query.wording.context import share_where
from engine.query.wording.phrases import in_plain_words

FALSE_ALARMS = 0.01
"""The chance that each of the four searches (over time, segments over time, odd days, odd segments) finds anything in
pure noise. Each shares it out among all that it tries."""
MOST_NUMBERS, MOST_RATES = 8, 5
MONEY = ("revenue", "sales", "amount", "spend", "turnover", "income", "profit", "total", "value", "cost", "gmv", "mrr")
COUNTS = ("quantity", "qty", "units", "orders", "visits", "sessions", "signups", "clicks", "count", "tickets")
NOT_TOTALS = {"avg", "average", "mean", "rate", "per", "unit", "pct", "percent", "margin", "price", "score"}
CALENDAR = {"year", "month", "day", "week", "weekday", "quarter", "hour"}
DUPLICATE = 0.9
"""A number that goes this closely with an earlier one would only repeat its findings."""

Topic = Literal["trend", "break", "unusual period", "season", "concentration", "odd segment", "data problem"]


@dataclass(frozen=True, eq=False)
class Finding:
    topic: Topic
    text: str
    weight: float
    """How much it matters, from 0 to 1."""
    columns: tuple[str, ...]
    subject: str = ""
    """Of findings with one topic and subject, only the weightiest is told."""
    chart: Chart | None = None
    rows: np.ndarray | None = None
    """Those that its smallest figure rests on."""
    follow_up: tuple[str, tuple[Step, ...]] | None = None


def strength(effect: float, half: float) -> float:
    """From 0 to 1, and a half at an effect of this size."""
    return abs(effect) / (abs(effect) + half) if np.isfinite(effect) else 1


@dataclass(frozen=True, eq=False)
class Subject:
    """A column whose average or rate is searched."""

    column: str
    values: np.ndarray
    kind: Literal["number", "rate", "gaps"]
    importance: float
    figure: Figure

    @property
    def step(self) -> Step:
        return step("mean" if self.kind == "number" else "share", Name(self.column))

    @cached_property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.values)

    @cached_property
    def scores(self) -> np.ndarray:
        """What is tested: ranks for numbers, so that a few huge ones prove nothing."""
        return pd.Series(self.values).rank(pct=True).to_numpy() if self.kind == "number" else self.values


def _place_of(name: str) -> int:
    words, known = set(words_of(name)), MONEY + COUNTS
    words -= set() if words_of(name)[-1:] == ["total"] else {"total"}  # "Order total", but not "total requests".
    return (
        len(known) if words & NOT_TOTALS else next((at for at, word in enumerate(known) if word in words), len(known))
    )


def main_amount(table: Table, among: list[str]) -> str | None:
    """The column that a team would add up first, going by its name or its currency."""
    numbers = [name for name in among if table.kinds[name] is Kind.NUMBER and table.frame[name].sum() > 0]
    totals = [name for name in numbers if _place_of(name) < len(MONEY + COUNTS) and table.units.get(name) != "%"]
    return min(totals, key=_place_of, default=None)


def subjects_of(table: Table, among: list[str]) -> list[Subject]:
    """The yes/no columns and the numbers, those that look like outcomes first. People put outcomes last."""
    found = []
    for name in [name for name in among[::-1] if table.kinds[name] is Kind.YES_NO][:MOST_RATES]:
        cells = table.frame[name]
        values = np.where(cells.isna(), np.nan, cells == table.yes(name))
        found.append(Subject(name, values, "rate", 0.9, _rate_of(table, name)))
    main, kept = main_amount(table, among), list[Subject]()
    for name in sorted((name for name in among[::-1] if table.kinds[name] is Kind.NUMBER), key=_place_of):
        if len(kept) == MOST_NUMBERS or is_code_name(name) or set(words_of(name)) <= CALENDAR:
            continue
        importance = 0.85 if name == main else 0.7 if main is None else 0.6
        figure = Figure(f'average "{name}"' if len(name.split()) > 3 else f"average {name}", table.units.get(name, ""))
        subject = Subject(name, table.frame[name].to_numpy(float), "number", importance, figure)
        if _varies(subject) and not any(alike(subject, each) for each in [*kept, *found]):
            kept.append(subject)
    return [each for each in found if _varies(each)] + kept


def _rate_of(table: Table, name: str) -> Figure:
    figures = tabulate(table, (), [share_where(Name(name))])
    return figure_of(in_plain_words(figures, table, table).measures[0])


def _varies(subject: Subject) -> bool:
    return bool(subject.known.sum() >= 8 and np.ptp(subject.values[subject.known]))


def alike(one: Subject, other: Subject) -> bool:
    both = one.known & other.known
    first, second = one.scores[both], other.scores[both]
    return bool(
        both.sum() > 2 and np.ptp(first) and np.ptp(second) and abs(np.corrcoef(first, second)[0, 1]) > DUPLICATE
    )
