"""The answer when an average or a share is compared between groups."""

import numpy as np
import pandas as pd

from engine.analyses.statistics.comparison.outcome import Outcome, small_groups
from engine.analyses.statistics.groups import Comparison, compare_adjusted, compare_groups, rank_p, standard_gap
from engine.analyses.statistics.regression import regress
from engine.analyses.statistics.telling import by_test, on_cause, verdict
from engine.analyses.statistics.variables import group_name
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.estimates import ALPHA, HIGH, LOW
from engine.core.wording import listing, number, p_value, percent
from engine.daw.work import Work

PAIRS_TOLD = 3
MOST_BARS = 20
SKEWED = 2


def tell_differences(work: Work, outcome: Outcome, groups: pd.Series, others: list[pd.Series]) -> Work:
    values = outcome.values
    plain = compare_groups(values, groups, outcome.clusters, share=outcome.share, seed=work.seed)
    fit = regress(values, groups, others, outcome.share, outcome.clusters) if others else None
    found = compare_adjusted(fit, groups) if fit else plain
    adjusted = f" after adjusting for {listing(each.name for each in others)}" if others else ""
    top, bottom = found.groups.index[[0, -1]]
    high, low = (group_name(groups.name, group) for group in (top, bottom))
    levels = [outcome.level(value) for value in found.groups["value"].iloc[[0, -1]]]
    gap, two = found.gaps[top, bottom], len(found.groups) == 2

    if found.p >= ALPHA:
        between = f"between {high} and {low}" if two and (high, low) == (top, bottom) else f"by {groups.name}"
        finding = f"There is no clear evidence that the {outcome.measure} differs {between}"
    elif two and (high, low) != (top, bottom):
        finding = f"The {outcome.measure} is higher where {groups.name} is {top} than where it is {bottom}"
    elif two:
        finding = f"The {outcome.measure} is higher for {high} than for {low}"
    else:
        finding = f"The {outcome.measure} differs by {groups.name}"
    finding += work.scope + adjusted
    if two:
        size = f"a gap of {outcome.gap_in_full(gap.value)} ({gap.interval(outcome.gap)})"
        named = found.p < ALPHA or (high, low) == (top, bottom)
        both = " against ".join(levels) if named else f"{levels[0]} for {high} against {levels[1]} for {low}"
        work = work.lead(f"{finding}: {both}, {size}.")
        work = work.tell(value=float(gap.value), metrics=gap.metrics("difference"))
    else:
        overall = outcome.level(values.mean())
        ends = (
            f"it is highest for {high}, at {levels[0]} against {overall} overall, and lowest for {low}, at {levels[1]}"
        )
        span = f"it runs from {levels[1]} for {low} to {levels[0]} for {high}"
        work = work.lead(f"{finding}: {ends if found.p < ALPHA else span}.")
        work = work.tell(value=found.groups["value"].to_dict(), metrics={"p": found.p})
    clear = found.p < ALPHA
    unproven = "" if clear else " That does not show they are equal: the intervals allow for some gap."
    work = work.note("" if fit else _skew_warning(found, outcome, groups))
    work = work.note(
        " ".join([verdict(found.p, outcome.size, clear=clear) + unproven, on_cause(groups) * clear]).strip()
    )
    work = work.remark(by_test(found.test))
    work = work.used(f"The {outcome.measure} was compared by {groups.name}{adjusted} ({found.test}, {outcome.size}).")

    if not two:
        work = _with_pairs(work, found, outcome, groups)
    if fit:
        work = work.note(_before_adjusting(plain, found, outcome, groups))
    if fit and two and outcome.share:
        odds = fit.slope().mapped(lambda log_odds: np.exp(log_odds if top == groups.cat.categories[1] else -log_odds))
        work = work.note(f"The adjusted odds ratio is {number(odds.value)} ({odds.interval()}).")
    work = work.note(small_groups(groups, outcome.units))
    if not fit:
        size = _size(found, outcome, groups)
        work = work.note(size) if two and (clear or outcome.share) else work.remark(size)
    return show_groups(work, found, outcome, str(groups.name), finding)


def _before_adjusting(plain: Comparison, found: Comparison, outcome: Outcome, groups: pd.Series) -> str:
    top, bottom = found.groups.index[[0, -1]]
    before = plain.groups["value"]
    figures = " and ".join(f"{outcome.level(before[g])} for {group_name(groups.name, g)}" for g in (top, bottom))
    reverses = before[top] < before[bottom] and min(plain.p, found.p) < ALPHA
    turned = " Adjusting reverses the direction." if reverses else ""
    return f"Without adjusting, the same rows give {figures} ({p_value(plain.p)}).{turned}"


def _size(found: Comparison, outcome: Outcome, groups: pd.Series) -> str:
    """The effect's size on a scale that does not depend on the units."""
    assert found.strength is not None
    top, bottom = found.groups.index[[0, -1]]
    if len(found.groups) > 2 and outcome.share:
        ends = found.strength.interval(lambda end: f"{end:.2f}")
        return f"The link's strength is {found.strength.value:.2f} out of 1 (Cramér's V, {ends})."
    if len(found.groups) > 2:
        part = found.strength.mapped(np.square)
        return f"{groups.name} accounts for {percent(part.value)} of the variation ({part.interval(percent)})."
    if outcome.share:
        high, low = found.groups["value"]
        counts = [f"{round(each.value * each.rows):,} of {each.rows:,}" for each in found.groups.itertuples()]
        times = f", or {number(high / low)} times as common" if low else ""
        return f"That is {counts[0]} against {counts[1]}{times}."
    size = standard_gap(outcome.values[groups == top], outcome.values[groups == bottom])
    word = next(word for least, word in [(0.8, "large"), (0.5, "medium"), (0.2, "small"), (0, "tiny")] if size >= least)
    return f"Next to the spread within the groups, the gap is {word} (Hedges' g = {size:.2f})." if size < np.inf else ""


def _skew_warning(found: Comparison, outcome: Outcome, groups: pd.Series) -> str:
    """Where a few extreme values decide the averages, what a test of ranks says instead."""
    if outcome.share or not abs(outcome.values.skew()) > SKEWED:
        return ""
    grouped = outcome.values.groupby(groups, observed=True)
    p = rank_p(outcome.values, groups, outcome.clusters)
    medians = grouped.median()[found.groups.index[[0, -1]]]
    if (p < ALPHA) == (found.p < ALPHA) and not (p < ALPHA and medians.iloc[0] < medians.iloc[1]):
        return ""
    figures = " and ".join(f"{outcome.level(m)} for {group_name(groups.name, g)}" for g, m in medians.items())
    verdict = "do differ" if p < ALPHA else "do not clearly differ"
    return (
        f"Careful: a few extreme values weigh heavily on these averages. The medians are {figures}, and by rank order "
        f"the groups {verdict} ({p_value(p)})."
    )


def _with_pairs(work: Work, found: Comparison, outcome: Outcome, groups: pd.Series) -> Work:
    pairs = sorted(found.gaps.items(), key=lambda item: (not item[1].clear, -item[1].value))
    clear = [
        f"{' is above '.join(group_name(groups.name, name) for name in names)} by {outcome.gap_in_full(gap.value)}"
        for names, gap in pairs
        if gap.clear
    ]
    count = f"{len(clear):,} clearly differ{'s' * (len(clear) == 1)}" if clear else "none can be told apart for sure"
    widest = f"{'. The widest' if len(clear) > PAIRS_TOLD else ''}: {'; '.join(clear[:PAIRS_TOLD])}" if clear else ""
    if clear or found.p < ALPHA:
        work = work.note(f"Of the {len(pairs):,} pairs, {count}{widest}.")
    work = work.remark("Each pair's p value allows for how many pairs there are (Holm's correction).")
    rows = [(*names, gap.value, gap.low, gap.high, gap.p) for names, gap in pairs]
    frame = pd.DataFrame(rows, columns=["higher", "lower", "gap", LOW, HIGH, "corrected p"])
    fractions = ("gap", LOW, HIGH) if outcome.share else ()
    return work.show(Listing("Each pair of groups", frame, fractions, file="csv", in_chat=False))


def show_groups(work: Work, found: Comparison, outcome: Outcome, key: str, finding: str) -> Work:
    frame = found.groups.rename(columns={"value": outcome.measure}).rename_axis("group").reset_index()
    drawn, subtitle = frame, f"With 95% intervals; {p_value(found.p)}, {outcome.size}"
    if len(frame) > MOST_BARS:
        drawn = pd.concat([frame.head(MOST_BARS // 2), frame.tail(MOST_BARS // 2)])
        subtitle += f"; the highest and lowest {MOST_BARS // 2} of {len(frame)} groups"
    chart = Chart(
        "bar",
        finding,
        drawn,
        "group",
        outcome.measure,
        low=LOW,
        high=HIGH,
        subtitle=subtitle,
        x_axis=Axis(key),
        y_axis=outcome.axis,
    )
    fractions = (outcome.measure, LOW, HIGH) if outcome.share else ()
    return work.show(chart).show(Listing(f"The {outcome.measure} by {key}", frame, fractions))
