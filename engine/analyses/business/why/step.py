"""The step that says why a figure moved."""

import numpy as np
import pandas as pd

from engine.analyses.business.dimensions import Dimension, dimensions_of
from engine.analyses.business.people import fewest_among
from engine.analyses.business.periods import ARGUMENTS, TITLES, Period, Periods, check_periods, time_key, two_periods
from engine.analyses.business.review import afresh, concluding, measures_of
from engine.analyses.business.timeline import TimeColumn
from engine.analyses.business.versus import headline, pace
from engine.analyses.business.voice import figure_of, relative
from engine.analyses.business.why import telling
from engine.analyses.business.why.ledger import Ledger, can_be_split, counts_values, ledger_of, row_parts
from engine.analyses.business.why.mix import PriceVolume, mix_of, price_volume, quantity_column
from engine.analyses.business.why.parts import parts_of
from engine.analyses.business.why.search import FALSE_ALARMS, Mover, movers
from engine.analyses.business.why.season import Precedent, precedent
from engine.core.errors import UserError
from engine.core.wording import listing, percent
from engine.daw.arguments import NumberColumn
from engine.daw.compiler import evaluate
from engine.daw.registry import operation
from engine.daw.syntax import Name, columns_in
from engine.daw.work import Scene, Work
from engine.query.result import FigurePlan, Figures, Measure
from engine.query.wording.phrases import capital

MOST_POINTS = 3


def _check(scene: Scene, period: Period, base: Period, date: str | None, quantity: str | None) -> Scene:
    measure, *others = measures_of(scene.get(FigurePlan))
    if others:
        raise UserError("I can explain one figure at a time. Ask about each by itself, or about their ratio.")
    if not can_be_split(measure):
        raise UserError(
            f"The {measure.name} can't be split into parts that add up, so I can't say what moved it. "
            "Ask about the total, the count, the average or a rate."
        )
    return concluding(scene, "waterfall", check_periods(scene, period, base, date))


@operation(
    parent="review",
    needs=[Figures],
    description="find what made it change[ in {period}][, against {base}]",
    titles=TITLES,
    explanation="Searches every category, and every pair of them, for the few segments that moved unlike the rest; "
    "after groupBy, only its keys. It splits a total into price, volume and mix where there is a `quantity` column, "
    f"and an average or a rate into rate and mix, and says when a change is just the season. {ARGUMENTS}",
    illustration="Revenue fell in October. Was it one region, lower prices, or the time of year?",
    example='sum(spend) whyChanged("2024Q4")',
    check=_check,
)
def why_changed(
    work: Work,
    period: Period = None,
    base: Period = None,
    *,
    date: TimeColumn | None = None,
    quantity: NumberColumn | None = None,
) -> Work:
    (measure,) = measures_of(work.get(Figures))
    work, periods = two_periods(afresh(work), period, base, date)
    dates, figure = periods.timeline.dates, figure_of(measure)
    compared = (periods.before.holds(dates) | periods.after.holds(dates)).to_numpy()
    dimensions = _dimensions(work, measure, periods)
    table = work.table.rows(pd.Series(compared, dates.index))
    ledger = ledger_of(table, measure, periods, {name: each.taken(compared) for name, each in dimensions.items()})
    before, after = ledger.figures()
    for span, value, rows in zip(periods.spans, (before, after), (~ledger.later, ledger.later), strict=True):
        if np.isnan(value) or not rows.any():
            raise UserError(f"There are no rows to explain {span.during}{work.scope}. Try other periods or rows.")

    mix = None if ledger.base is None else mix_of(ledger)
    adjusted = mix.removed_from(ledger) if mix else ledger
    found, searched = movers(adjusted)
    parts = parts_of(ledger, adjusted, found, mix)
    work, causes = _price_volume(work, ledger, measure, quantity, compared)
    whole, first = _precedents(work, measure, periods, dimensions, found)

    points = telling.points(figure, periods, ledger, parts, mix, causes, whole, first)
    points = [points[0], *periods.cautions, pace(periods, measure, before, after), *points[1:]]
    lead, *points = filter(None, points)
    work = work.lead(f"{headline(figure, work.scope, periods, before, after)} {lead}")
    work = work.note(*points[:MOST_POINTS]).remark(*points[MOST_POINTS:], _search(searched, dimensions, measure))
    work = work.show(telling.table_of(parts, figure, periods)).show(telling.waterfall(parts, figure, periods, ledger))
    metrics = {"before": before, "after": after, "change": after - before, "relative_change": relative(before, after)}
    if mix:
        metrics |= {"mix": mix.effect, "rate": after - before - mix.effect}
    if causes:
        work = work.show(telling.causes_table(causes, figure))
        metrics |= {"volume": causes.volume, "mix": causes.mix, "price": causes.price}
    work = work.used(*_methods(periods, searched, mix is not None, causes is not None))
    shown = [part.rows & rows for part in parts if part.rows is not None for rows in (ledger.later, ~ledger.later)]
    return work.tell(
        fewest_people=fewest_among(table, [*shown, ledger.later, ~ledger.later]),
        value={part.name: part.effect for part in parts},
        metrics={name: value for name, value in metrics.items() if np.isfinite(value)},
    )


def _dimensions(work: Work, measure: Measure, periods: Periods) -> dict[str, Dimension]:
    """The keys of the figure if it has any, or else every column that makes segments."""
    figures = work.get(Figures)
    keyed = time_key(figures, work.table.schema)
    if keys := [key for key in figures.keys if not keyed or key != keyed[0]]:
        return {key.name: Dimension.of(key.name, evaluate(key.node, work.table)) for key in keys}
    found = dimensions_of(work.table, [periods.timeline.column, *columns_in(*measure.operands)])
    # A column that only restates the date, such as the month's name, would explain everything.
    earlier, later = (span.holds(periods.timeline.dates).to_numpy() for span in periods.spans)
    return {name: each for name, each in found.items() if np.isin(each.codes[later], each.codes[earlier]).any()}


def _price_volume(
    work: Work, ledger: Ledger, measure: Measure, given: str | None, rows: np.ndarray
) -> tuple[Work, PriceVolume | None]:
    name = given or quantity_column(work.table, columns_in(*measure.operands))
    if measure.aggregate != "sum" or name is None:
        return work, None
    causes = price_volume(ledger, name, work.table.frame[name].to_numpy(float)[rows])
    return work.decide(quantity=Name(name)) if causes else work, causes


def _precedents(
    work: Work, measure: Measure, periods: Periods, dimensions: dict[str, Dimension], found: list[Mover]
) -> tuple[Precedent | None, Precedent | None]:
    """The history of the whole figure, and of the first segment that moved."""
    if counts_values(measure):  # What a row adds to it depends on the period.
        return None, None
    amount, base = row_parts(measure, work.table)
    if not found:
        return precedent(periods, amount, base), None
    inside = found[0].segment.rows(dimensions)
    return precedent(periods, amount, base), precedent(
        periods, amount * inside, None if base is None else base * inside
    )


def _methods(periods: Periods, searched: int, mix: bool, causes: bool) -> list[str]:
    said = [f"{capital(periods.after.name)} was compared with {periods.before.name}, by {periods.timeline.column}."]
    if searched:
        said.append(
            f"Each of {searched:,} segments was set against the rest, and named only if it moved beyond the table's "
            f"own noise, with a Bonferroni correction at {percent(FALSE_ALARMS)}."
        )
    if mix:
        said.append("Rate and mix were separated by Kitagawa's decomposition.")
    if causes:
        said.append(
            "Volume is the change in units at the earlier average price, price is each item's change in price at its "
            "later units, and mix is the remainder."
        )
    return said


def _search(searched: int, dimensions: dict[str, Dimension], measure: Measure) -> str:
    if not searched:
        return ""
    said = f"Searched {searched:,} segments by {listing(dimensions)}, and allowed for that many tries."
    if counts_values(measure):
        said += " What is counted once but lies in several segments is shared among them."
    return said
