"""Puts the reasons for a change into words, a table and a waterfall."""

import math

import numpy as np
import pandas as pd

from engine.analyses.business.periods import Periods
from engine.analyses.business.voice import Figure, relative
from engine.analyses.business.why.ledger import Ledger
from engine.analyses.business.why.mix import Mix, PriceVolume
from engine.analyses.business.why.parts import Part
from engine.analyses.business.why.season import FEWEST_CHANGES, Precedent
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.wording import counted, listing, percent
from engine.query.wording.phrases import capital

PLAIN = Figure("")
ONE_OFF = 5
"""How many times the next largest a row must be, to be a reason by itself."""


def points(
    figure: Figure,
    periods: Periods,
    ledger: Ledger,
    parts: list[Part],
    mix: Mix | None,
    causes: PriceVolume | None,
    whole: Precedent | None,
    first: Precedent | None,
) -> list[str]:
    """What there is to say, the main reason first."""
    before, after = ledger.figures()
    unusual = [part for part in parts if part.unusual]
    said = [
        _segment(part, parts[-1] if place == 0 else None, figure, after - before) for place, part in enumerate(unusual)
    ]
    if first and first.is_seasonal:
        said[0] += f" That is its season: {_in_earlier_years(first)}."
    if mix:
        leads = not unusual or abs(mix.effect) >= abs(unusual[0].effect)
        said.insert(0 if leads else 1, _mix(mix, figure, after - before))
    if one_off := _one_off(ledger, figure, periods):
        said.insert(0, one_off)
    seasonal = whole is not None and whole.is_seasonal
    if whole and seasonal:
        said.append(
            f"{'The time of year plays a part' if said else 'That is just the season'}: {_in_earlier_years(whole)}."
        )
    if not (unusual or mix or one_off):
        said.append(_broad(ledger))
    if causes:
        said.insert(1 if not unusual else min(2, len(said)), _causes(causes, figure))
    if whole and not seasonal:
        said.append(_history(whole, periods, ordinary=not (unusual or mix)))
    return said


def _segment(part: Part, rest: Part | None, figure: Figure, change: float) -> str:
    size = figure.step(part.effect)
    if part.effect * change <= 0:
        role = (
            f"went the other way, by {size}" if rest is None else f"{'added' if part.effect > 0 else 'took off'} {size}"
        )
    elif abs(part.effect) > abs(change):
        role = f"more than accounts for that, {'adding' if part.effect > 0 else 'taking off'} {size}"
    else:
        role = f"accounts for {size} of that" if rest else f"accounts for another {size}"
    others = (
        f", while the rest {figure.went(rest.before, rest.after)}"
        if rest and math.isfinite(rest.after - rest.before)
        else ""
    )
    return f"{part.name} {role}: it {figure.went(part.before, part.after)}{others}."


def _mix(mix: Mix, figure: Figure, change: float) -> str:
    level, within = mix.leader, change - mix.effect
    rate, average = mix.usual_rates[level], mix.usual_rates @ mix.shares.mean(axis=0)
    verdict = "It is the mix" if abs(mix.effect) >= 2 * abs(within) else "Part of it is the mix"
    return (
        f"{verdict} of {mix.dimension.name} ({figure.signed(mix.effect)}): {mix.dimension.said(level)}, which runs "
        f"{'high' if rate > average else 'low'} at {figure.said(rate)}, grew from {percent(mix.shares[0, level])} to "
        f"{percent(mix.shares[1, level])} of the whole. With the mix held still, the change is {figure.signed(within)}."
    )


def _one_off(ledger: Ledger, figure: Figure, periods: Periods) -> str:
    if ledger.base is not None or ledger.cells is not None or len(ledger.amount) < 30:
        return ""
    second, largest = np.argpartition(np.abs(ledger.amount), -2)[-2:]
    amount, later = ledger.amount[largest], bool(ledger.later[largest])
    before, after = ledger.figures()
    effect = amount if later else -amount
    if (
        abs(amount) < ONE_OFF * abs(ledger.amount[second])
        or not effect * (after - before) > 0.4 * (after - before) ** 2
    ):
        return ""
    without = (before, after - amount) if later else (before - amount, after)
    return (
        f"A single row of {figure.said(amount)} {periods.spans[later].during} is behind much of that: without it, "
        f"{figure.name} {figure.went(*without)}."
    )


def _broad(ledger: Ledger) -> str:
    if not ledger.dimensions:
        return "The table has no categories to split it by."
    also = "" if ledger.base is None else ", nor did their mix"
    return f"No segment moved clearly out of line with the rest{also}."


def _moved(change: float) -> str:
    return PLAIN.went(1, math.exp(change))


def _in_earlier_years(precedent: Precedent) -> str:
    years = len(precedent.same_season)
    when = "a year earlier" if years == 1 else f"on average in the {years} years before"
    return f"between the same periods {when}, it {_moved(float(np.mean(precedent.same_season)))}"


def _history(precedent: Precedent, periods: Periods, *, ordinary: bool) -> str:
    count, as_large = len(precedent.others), precedent.as_large
    if ordinary and count >= FEWEST_CHANGES and as_large >= count / 5:
        noun = periods.after.every or "period"
        return f"A move of this size is ordinary: {as_large} of {counted(count, 'earlier ' + noun)} moved as much."
    if not precedent.same_season:
        return ""
    verdict = "It is not the season" if np.mean(precedent.same_season) / precedent.now < 0.3 else "For comparison"
    return f"{verdict}: {_in_earlier_years(precedent)}." if precedent.now else ""


def _causes(causes: PriceVolume, figure: Figure) -> str:
    said = {
        f"volume {figure.signed(causes.volume)} ({causes.quantity} {PLAIN.went(*causes.units)})": causes.volume,
        f"{'price' if causes.item else 'average price'} {figure.signed(causes.price)}": causes.price,
    }
    if causes.item:
        said[f"the mix of {causes.item} {figure.signed(causes.mix)}"] = causes.mix
    return f"By cause: {listing(sorted(said, key=lambda each: -abs(said[each])))}."


def causes_table(causes: PriceVolume, figure: Figure) -> Listing:
    effects = {"Volume": causes.volume, "Price": causes.price}
    if causes.item:
        effects[f"Mix of {causes.item}"] = causes.mix
    frame = pd.DataFrame({"cause": list(effects), "change": list(effects.values())})
    return Listing(f"The change in {figure.name}, by price and volume", frame)


def table_of(parts: list[Part], figure: Figure, periods: Periods) -> Listing:
    before, after = periods.before.label, periods.after.label
    own = all(math.isclose(part.effect, part.after - part.before, abs_tol=1e-6) for part in parts)
    effect = "change" if own else "effect on the whole"
    frame = pd.DataFrame(
        {
            "segment": [part.name for part in parts],
            "by": [part.columns for part in parts],
            before: [part.before for part in parts],
            after: [part.after for part in parts],
            effect: [part.effect for part in parts],
            "% change": [relative(part.before, part.after) for part in parts],
        }
    )
    fractions = (before, after, effect, "% change") if figure.fraction else ("% change",)
    return Listing(f"What moved {figure.name} {periods.after.during}", frame.dropna(axis=1, how="all"), fractions)


def waterfall(parts: list[Part], figure: Figure, periods: Periods, ledger: Ledger) -> Chart:
    before, after = ledger.figures()
    data = pd.DataFrame(
        {
            "step": [capital(periods.before.name), *(part.name for part in parts), capital(periods.after.name)],
            "figure": [before, *(part.effect for part in parts), after],
            "text": [figure.said(before), *(figure.signed(part.effect) for part in parts), figure.said(after)],
        }
    )
    title = f"{capital(figure.name)} {figure.went(before, after)} {periods.after.during}"
    leader = max(parts, key=lambda part: part.effect * np.sign(after - before) * part.unusual)
    if leader.unusual and leader.effect * (after - before) > 0:
        title += f", led by {leader.name}"
    axis = Axis(figure.bare, figure.unit, figure.fraction)
    return Chart("waterfall", title, data, "step", "figure", text="text", x_axis=Axis(""), y_axis=axis)
