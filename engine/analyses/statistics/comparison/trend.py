"""The answer when an average or a share is followed along a number or a date."""

import numpy as np
import pandas as pd

from engine.analyses.statistics.comparison.dated_trend import Trend, over_time
from engine.analyses.statistics.comparison.outcome import Outcome
from engine.analyses.statistics.groups import compare_groups
from engine.analyses.statistics.regression import regress
from engine.analyses.statistics.telling import CAUTION, verdict
from engine.analyses.statistics.variables import round_step
from engine.core.chart import Axis, Chart
from engine.core.estimates import HIGH, LOW, NORMAL_QUANTILE, Estimate, wilson
from engine.core.wording import listing, number
from engine.daw.work import Work

BANDS = 10
YEARS_A_STEP = {"year": 1, "month": 1 / 12, "day": 1 / 365.25}


def tell_trend(work: Work, outcome: Outcome, key: pd.Series, others: list[pd.Series], dates: pd.Series | None) -> Work:
    """`key` is in years where there are `dates`."""
    values = outcome.values
    if dates is None:
        step = round_step(key)
        along, each = f"as {key.name} rises", f"when {key.name} goes up by {number(step)}"
    else:
        unit = next((unit for unit, years in YEARS_A_STEP.items() if key.max() - key.min() >= 2 * years), "day")
        step, along, each = YEARS_A_STEP[unit], f"over time ({key.name})", f"a {unit}"

    def effect(held: list[pd.Series]) -> tuple[Estimate, Trend | None]:
        in_time = over_time(outcome, key, held, dates)
        slope = in_time.slope if in_time else regress(values, key, held, outcome.share, outcome.clusters).slope()
        return slope.mapped(lambda each: each * step), in_time

    def told(slope: Estimate) -> str:
        if outcome.share:
            odds = slope.mapped(lambda log_odds: np.exp(min(log_odds, 50)))
            return f"the odds are multiplied by {odds.value:.3g} {each} ({odds.interval(lambda end: f'{end:.3g}')})"
        return f"{'+' * bool(slope.value > 0)}{outcome.gap(slope.value)} {each} ({slope.interval(outcome.gap)})"

    slope, in_time = effect(others)
    finding = (
        f"The {outcome.measure} {'rises' if slope.value > 0 else 'falls'} {along}"
        if slope.clear
        else f"There is no clear evidence of a steady trend in the {outcome.measure} {along}"
    ) + work.scope
    adjusted = f" after adjusting for {listing(other.name for other in others)}" if others else ""
    method = f"{'logistic' if outcome.share else 'linear'} regression"
    if in_time:
        method += f", allowing for {in_time.seasons.named('what each period carries into the next')}"
    work = work.lead(f"{finding}{adjusted}: {told(slope)}.").remark(f"The trend was fitted by {method}.")
    work = work.used(f"A trend in the {outcome.measure} {along} was fitted{adjusted} ({method}, {outcome.size}).")
    work = work.tell(value=slope.value / step, metrics=slope.mapped(lambda each: each / step).metrics("slope"))
    caveat = CAUTION if slope.clear else "A trend within that interval may still exist."
    caveat = in_time.caveat if in_time else caveat
    work = work.note(f"{verdict(slope.p, outcome.size, clear=slope.clear)} {caveat}".strip())
    if others:
        plain = effect([])[0]
        turned = (
            " Adjusting reverses the direction."
            if plain.value * slope.value < 0 and (plain.clear or slope.clear)
            else ""
        )
        work = work.note(f"Without adjusting, on the same rows: {told(plain)}.{turned}")

    across = key if dates is None else dates[key.index]
    bands = key if key.nunique() <= BANDS else pd.qcut(key, BANDS, labels=False, duplicates="drop")
    means = _band_means(outcome, bands)
    work = work.note(_shape(means, outcome, f"at the lowest {key.name}" if dates is None else "at the start"))
    title = f"The {outcome.measure} {along}{work.scope}, before adjusting" if others else finding
    if not outcome.share:
        data, axes = (
            pd.DataFrame({"x": across, "y": values}),
            (Axis(str(key.name)), Axis(str(values.name), outcome.unit)),
        )
        return work.show(Chart("scatter", title, data, "x", "y", trend=True, x_axis=axes[0], y_axis=axes[1]))
    means["x"] = across.groupby(bands).mean()
    subtitle = f"In {len(means)} bands of {key.name}, with 95% intervals"
    return work.show(
        Chart(
            "line",
            title,
            means,
            "x",
            "mean",
            low=LOW,
            high=HIGH,
            subtitle=subtitle,
            x_axis=Axis(str(key.name)),
            y_axis=outcome.axis,
        )
    )


def _band_means(outcome: Outcome, bands: pd.Series) -> pd.DataFrame:
    """Each band's `mean`, `size` and interval."""
    means = outcome.values.groupby(bands).agg(["mean", "size"])
    if outcome.clusters is not None and len(means) > 1:
        found = compare_groups(outcome.values, bands.astype("category"), outcome.clusters, share=outcome.share)
        return means.join(found.groups[[LOW, HIGH]])
    half = NORMAL_QUANTILE * outcome.values.std() / np.sqrt(means["size"])
    ends = wilson(means["mean"], means["size"]) if outcome.share else (means["mean"] - half, means["mean"] + half)
    return means.assign(**{LOW: ends[0], HIGH: ends[1]})


def _shape(means: pd.DataFrame, outcome: Outcome, start: str) -> str:
    """The outcome at both ends, and at a peak or a dip between them that is well beyond chance."""
    first, last = means.iloc[0], means.iloc[-1]
    ends = f"It goes from {outcome.level(first['mean'])} {start} to {outcome.level(last['mean'])} at the other end"
    for sign, word in ((1, "peaks"), (-1, "dips")):
        turn = means.loc[(sign * means["mean"]).idxmax()]
        widths = [np.hypot(turn[HIGH] - turn[LOW], end[HIGH] - end[LOW]) for end in (first, last)]
        errors = np.array(widths) / (2 * NORMAL_QUANTILE)
        if all(sign * (turn["mean"] - end["mean"]) > 3 * e for end, e in zip((first, last), errors, strict=True)):
            return (
                f"Careful: one straight line fits poorly. {ends}, but {word} at {outcome.level(turn['mean'])} between."
            )
    return f"{ends}." if len(means) > 2 and means["size"].min() >= BANDS else ""
