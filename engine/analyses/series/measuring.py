"""What every step about a series starts with: which dates, which period, and how a period's rows become one figure."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from engine.analyses.series.history import FEWEST_PERIODS, Combine, DatedRows, History, history
from engine.analyses.statistics.telling import rate_name
from engine.analyses.statistics.variables import (
    Scale,
    calendar_years,
    complete,
    holds_years,
    name_of,
    numbers_of,
    require_rows,
    scale_of,
    with_years_as_dates,
)
from engine.core.answer import Pause, Question
from engine.core.calendar import DAYS, NO_DATES, Every, calendar_of, series_holes
from engine.core.chart import Axis
from engine.core.errors import UserError
from engine.core.grain import people
from engine.core.names import is_birth_name
from engine.core.schema import Kind, Schema
from engine.core.table import Table
from engine.core.wording import counted, number, percent, upper_first
from engine.daw.calendars import unfiltered
from engine.daw.compiler import evaluate
from engine.daw.expressions import unit_of
from engine.daw.functions import Type
from engine.daw.syntax import Name, Node, columns_in, conjuncts, step
from engine.daw.work import ChartPlan, Scene, Selection, Work
from engine.query.wording.phrases import row_nouns

LEVEL_WORDS = re.compile(
    r"price|rate|ratio|percent|pct|share|score|index|level|temp|avg|average|mean|median|balance", re.I
)
STOCK_CHANGE = 0.02
OFFERS = {"seasonality": "Trend and season", "changePoints": "When did it change?", "unusualDays": "Unusual days"}
ADJECTIVES = {"day": "daily", "week": "weekly", "month": "monthly", "quarter": "quarterly", "year": "yearly"}


@dataclass(frozen=True, eq=False)
class Measure:
    rows: DatedRows
    every: Every
    combine: Combine
    quantity: Node | None
    name: str
    """Of the figure itself, whatever the period: "revenue"."""
    what: str
    """Such as "monthly revenue", "average price" or "the number of orders a week"."""
    unit: str
    totals: bool
    """Whether the figures of several periods add up."""
    share: bool

    def history(self, latest: int) -> History:
        return history(self.rows, self.every, self.combine, latest)

    def amount(self, value: float) -> str:
        """An estimate, with no more digits than it deserves."""
        return percent(value) if self.share else number(float(f"{value:.{self.digits}g}"), self.unit)

    def exact(self, value: float) -> str:
        return percent(value) if self.share else number(value, self.unit)

    @cached_property
    def digits(self) -> int:
        """One more for readings that vary little around a large number, such as air pressure."""
        amounts = self.rows.amounts
        return 4 if amounts is not None and amounts.std() < 0.1 * abs(amounts.mean()) else 3

    def gap(self, value: float) -> str:
        return (
            f"{number(float(f'{100 * value:.2g}'))} points" if self.share else number(float(f"{value:.3g}"), self.unit)
        )

    @property
    def subject(self) -> str:
        """`what`, to open a sentence. A column's own name keeps its spelling."""
        ours = self.what.startswith(("the ", "average ", ADJECTIVES[self.every] + " "))
        return upper_first(self.what) if ours else self.what

    @property
    def axis(self) -> Axis:
        return Axis(self.what.removeprefix("the "), self.unit, fractions=self.share)


def date_columns(schema: Schema, over: str | None) -> list[str]:
    """The columns that could date the rows, the likeliest first."""
    if over and schema[over].kind is not Kind.DATE and not holds_years(schema[over]):
        raise UserError(f"I can't go by {over}: it holds neither dates nor years. Name a column that does.")
    dates = sorted(schema.names(Kind.DATE), key=lambda name: (is_birth_name(name), schema[name].missing))
    found = [over] if over else dates or calendar_years(schema)
    if not found:
        raise UserError("This needs a column of dates, and the table has none. Attach one with dated rows.")
    return found


def check_series(scene: Scene, quantity: Node | None, over: str | None, **_: object) -> Scene:
    measured = columns_in(quantity) if quantity else []
    chart = ChartPlan(kind="line", columns=(date_columns(scene.schema, over)[0], *measured))
    return replace(scene, label=next(iter(measured), None)).put(chart)


def measured(
    work: Work,
    quantity: Node | None,
    over: str | None,
    every: Every | None,
    combine: Combine | None,
    *,
    finest: bool = False,
    most: int | None = None,
    asking: bool = False,
    apart: pd.Series | None = None,
) -> tuple[Work, Measure]:
    """Fills in what is not given, and writes it into the sentence.

    The period is the `finest` that the dates allow, in at `most` so many periods, or else the one in which people
    would report. With `asking`, the person chooses the dates and the combination. Rows that differ in `apart` are
    never combined.
    """
    require_rows(len(work.table), FEWEST_PERIODS, "follow a series")
    over, *rivals = date_columns(work.table.schema, over)
    if rivals and asking:
        choices = {name: str(Name(name)) for name in (over, *rivals)}
        raise Pause(Question(text="Which dates should I go by?", argument="over", choices=choices, recommended=(over,)))
    work, rows = _dated_rows(work.remark(f"Went by {over}." if rivals else ""), over)
    if quantity is None and (quantity := _only_figure(work.table, rows, over)):
        work = work.decide(quantity=quantity)
    if quantity:
        amounts = numbers_of(quantity, work.table)[rows.dates.index]
        require_rows(amounts.count(), FEWEST_PERIODS, "follow a series")
        blank = f"Skipped {counted(amounts.isna().sum(), 'row')} with no {amounts.name}." if amounts.hasnans else ""
        work, rows = work.remark(blank), replace(rows, amounts=amounts)

    shortest = rows.shortest_period()
    if every is None and finest:
        days = (rows.dates.max() - rows.dates.min()).days
        every = next((each for each in DAYS if DAYS[each] >= max(DAYS[shortest], days / (most or np.inf))), "year")
    every = every or rows.natural_period()
    if DAYS[every] < DAYS[rows.calendar.every] or DAYS[every] < DAYS[shortest] / 7:
        raise UserError(f"The dates in {over} are too far apart to go by {every}. Try by {shortest}.")
    work = work.decide(over=Name(over), every=every)
    if quantity is None:
        name = f"the number of {row_nouns(unfiltered(work, over))[1]}"
        return work, Measure(rows, every, "sum", None, name, f"{name} a {every}", "", totals=True, share=False)

    cells = [rows.periods_of(pd.DatetimeIndex(rows.dates), every).asi8]
    cells += [] if apart is None else [apart[rows.dates.index]]
    sizes = rows.dates.groupby(cells, observed=True).size()
    pooled, who = sizes.max() > 1, people(work.table)
    behind = sizes if who is None else who[rows.dates.index].groupby(cells, observed=True).nunique()
    work = work.tell(fewest_people=int(behind.min()) if len(behind) else None)
    if pooled and not combine:
        combine = "mean" if _is_level(quantity, work.table, rows) else "sum"
        if asking:
            raise Pause(_how_to_combine(quantity, every, combine))
        work = work.decide(combine=combine)
    # A lone reading is its own average, and a period without one is not zero.
    combine = combine or ("mean" if rows.calendar.scheduled or _is_level(quantity, work.table, rows) else "sum")
    name, share = name_of(quantity), combine == "mean" and scale_of(quantity, work.table.schema) is Scale.YES_NO
    what = name
    if share:
        name = what = "the " + (rate_name(name, work.table) if isinstance(quantity, Name) else f"share where {name}")
    elif pooled:
        what = f"{ADJECTIVES[every] if combine == 'sum' else 'average'} {name}"
    unit = unit_of(quantity, work.table)
    # A stock, such as a population, adds up across series but not across time.
    stock = rows.calendar.scheduled and every == rows.calendar.every and _barely_moves(rows)
    return work, Measure(rows, every, combine, quantity, name, what, unit, combine == "sum" and not stock, share)


def offering(work: Work, measure: Measure, *steps: str) -> Work:
    """With buttons that ask these other things of the same series."""
    if work.table.shaping.nouns:
        # A button keeps only the filters, and this table was made by other steps.
        return work
    figure = (measure.quantity,) if measure.quantity else ()
    for name in steps:
        again = step(name, *figure, over=Name(measure.rows.calendar.column), combine=measure.combine)
        work = work.suggest(OFFERS[name], again)
    return work


def _dated_rows(work: Work, over: str) -> tuple[Work, DatedRows]:
    table = unfiltered(work, over)
    whole = with_years_as_dates(table, over)
    calendar, every_date = calendar_of(whole, over), whole.frame[over]
    (dates,), lost = complete(every_date[work.table.frame.index])
    require_rows(len(dates), FEWEST_PERIODS, "follow a series")
    assert calendar.span
    timely = every_date.between(calendar.span[0], calendar.span[1] + pd.Timedelta(days=1), inclusive="left")
    if strays := int((~timely[dates.index]).sum()):
        work = work.remark(f"Left out {counted(strays, 'row')} whose {over} is far from all the others.")
        dates = dates[timely[dates.index]]
        require_rows(len(dates), FEWEST_PERIODS, "follow a series")

    selection, skipped = work.find(Selection), NO_DATES
    if selection and table is not work.table:
        for condition in conjuncts(selection.condition):
            if columns_in(condition) == [over]:
                timely &= evaluate(condition, table, Type.TRUTH).fillna(False).astype(bool)
        skipped = pd.DatetimeIndex(every_date[~timely].dropna().dt.normalize().unique())
    covered = pd.Series(np.unique(every_date[timely].to_numpy()))
    skipped = skipped.difference(pd.DatetimeIndex(covered).normalize()) if len(skipped) else skipped

    series, holes = None, series_holes(whole, over)
    if calendar.series:
        series = whole.frame.groupby(list(calendar.series), observed=True, dropna=False).ngroup()
    lacking = pd.DataFrame({"date": holes[over].array, "series": 0 if series is None else series[holes.index].array})
    series = None if series is None else series[dates.index]
    return work.remark(lost), DatedRows(dates, None, calendar, covered, skipped, lacking, series)


def _only_figure(table: Table, rows: DatedRows, over: str) -> Node | None:
    """Where every date has the same number of rows, counting them says nothing, so a column of numbers is meant."""
    counts = rows.dates.value_counts()
    numbers = [name for name in table.names(Kind.NUMBER) if name not in (over, *rows.calendar.series)]
    numbers = [name for name in numbers if name not in calendar_years(table.schema)]
    if not numbers or not rows.calendar.scheduled or (counts == counts.median()).mean() < 0.9:
        return None
    if len(numbers) > 1:
        choices = {name: str(Name(name)) for name in numbers[:12]}
        text = "Which figure should I follow?"
        raise Pause(Question(text=text, argument="quantity", choices=choices, recommended=(numbers[0],)))
    return Name(numbers[0])


def _is_level(quantity: Node, table: Table, rows: DatedRows) -> bool:
    """Whether these are readings that do not add up: prices, rates, or a stock such as a headcount."""
    if unit_of(quantity, table) == "%" or scale_of(quantity, table.schema) is Scale.YES_NO:
        return True
    if LEVEL_WORDS.search(name_of(quantity)):
        return True
    return rows.dates.is_unique and _barely_moves(rows)


def _barely_moves(rows: DatedRows) -> bool:
    """From one date to the next, as a stock does."""
    assert rows.amounts is not None
    readings = rows.amounts.groupby(rows.dates).sum()
    return bool(readings.diff().var() < STOCK_CHANGE * readings.var())


def _how_to_combine(quantity: Node, every: Every, likelier: Combine) -> Question:
    return Question(
        text=f"There are several rows a {every}. Should I forecast the total of {name_of(quantity)}, or its average?",
        argument="combine",
        choices={"Total": '"sum"', "Average": '"mean"'},
        recommended=("Average" if likelier == "mean" else "Total",),
    )
