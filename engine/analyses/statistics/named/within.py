"""Named tests of two measurements of the same rows, and of one column against a figure or a shape."""

import numpy as np
import pandas as pd
import scipy

from engine.analyses.statistics.charts import counts_listing
from engine.analyses.statistics.clustered import design_effect
from engine.analyses.statistics.correlation import cross_counts
from engine.analyses.statistics.groups import average
from engine.analyses.statistics.named.result import Result, hedged, reported
from engine.analyses.statistics.units import Units
from engine.analyses.statistics.variables import group_name
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.estimates import HIGH, LOW, holm, rounded, wilson
from engine.core.wording import number, percent
from engine.daw.work import Work

MOST_FOR_SHAPIRO = 5000


def _per_cluster(values: pd.Series, units: Units) -> pd.Series:
    clusters = units.clusters(values.index)
    return values if clusters is None else values.groupby(clusters).mean()


def _histogram(values: pd.Series, name: str, title: str, subtitle: str, unit: str) -> Chart:
    return Chart("histogram", title, values.to_frame(name), x=name, subtitle=subtitle, x_axis=Axis(unit=unit))


def tell_shift(work: Work, name: str, first: pd.Series, second: pd.Series | float, units: Units, unit: str) -> Work:
    """A t-test, Wilcoxon's signed-rank test or the sign test, against another column or against a figure."""
    paired = isinstance(second, pd.Series)
    # Without the rounding, equal changes would differ in their last bits.
    gaps, size = (first - second).round(12), units.size(first.index)
    if gaps.nunique() < 2 and (name == "t" or not gaps.any()):
        raise UserError("The difference is the same in every row, so there is nothing left to test.")
    each, mean = _per_cluster(gaps, units), average(gaps, units.clusters(gaps.index))
    if name == "t":
        statistic = () if len(each) < len(gaps) else ("t", gaps.mean() / gaps.sem(), (len(gaps) - 1,))
        result = Result("paired t-test" if paired else "one-sample t-test", mean.p, *statistic)
    elif not each.any():
        result = Result(f"{name} test", 1)
    elif name == "sign":
        result = Result("sign test", scipy.stats.binomtest(int((each > 0).sum()), int((each != 0).sum())).pvalue)
    else:
        found = scipy.stats.wilcoxon(each)
        result = Result("Wilcoxon signed-rank test", found.pvalue, "W", found.statistic)

    what, centre = ("average", np.mean) if name == "t" else ("median", np.median)
    if isinstance(second, pd.Series):
        claim = f"the {what} differs between {first.name} and {second.name}"
        figures = f"{rounded(centre(first), unit)} against {rounded(centre(second), unit)}"
        drawn, label = gaps, f"{first.name} minus {second.name}"
    else:
        claim = f"the {what} {first.name} differs from {number(second, unit)}"
        figures, drawn, label = f"it is {rounded(centre(first), unit)}", first, str(first.name)
    finding = hedged(result, claim, work.scope)
    work = reported(work, result, finding, figures, size)
    if name == "t":
        work = work.note(f"The gap is {rounded(mean.value, unit)} ({mean.interval(lambda end: rounded(end, unit))}).")
    else:
        higher, lower, same = (int(test.sum()) for test in (gaps > 0, gaps < 0, gaps == 0))
        work = work.note(f"{first.name} is higher in {higher:,}, lower in {lower:,} and the same in {same:,}.")
    return work.show(_histogram(drawn, label, finding, f"{result}, {size}", unit))


def _shares_chart(shares: list[pd.Series], units: Units, title: str, subtitle: str, line: float | None) -> Chart:
    data = pd.DataFrame({"of": [str(each.name) for each in shares], "share": [each.mean() for each in shares]})
    data[LOW], data[HIGH] = wilson(data["share"], np.array([_worth(each, units) for each in shares]))
    return Chart(
        "bar",
        title,
        data,
        "of",
        "share",
        low=LOW,
        high=HIGH,
        subtitle=f"With 95% intervals; {subtitle}",
        x_axis=Axis(""),
        y_axis=Axis("share of yes", fractions=True),
        reference=None if line is None else (line, percent(line)),
    )


def _worth(values: pd.Series, units: Units) -> float:
    """How many independent rows these are worth."""
    clusters = units.clusters(values.index)
    return len(values) / (1 if clusters is None else design_effect(values.to_numpy(), clusters))


def tell_paired_shares(work: Work, first: pd.Series, second: pd.Series, units: Units) -> Work:
    """McNemar's exact test, which is the sign test of the rows that changed."""
    changes, size = _per_cluster(first - second, units), units.size(first.index)
    lost, changed = int((changes > 0).sum()), int((changes != 0).sum())
    result = Result("McNemar's exact test", scipy.stats.binomtest(lost, changed).pvalue if changed else 1)
    finding = hedged(result, f"the share of yes differs between {first.name} and {second.name}", work.scope)
    work = reported(work, result, finding, f"{percent(first.mean())} against {percent(second.mean())}", size)
    only_first, only_second = int((first > second).sum()), int((first < second).sum())
    work = work.note(f"{only_first:,} are yes only in {first.name}, and {only_second:,} only in {second.name}.")
    counts = cross_counts(*(each.map({0: "no", 1: "yes"}) for each in (first, second)))
    return work.show(_shares_chart([first, second], units, finding, f"{result}, {size}", None)).show(
        counts_listing(counts)
    )


def tell_share(work: Work, values: pd.Series, measure: str, expected: float, units: Units) -> Work:
    if not 0 < expected < 1:
        raise UserError("Give the share to test against as a fraction between 0 and 1, such as 0.5.")
    worth, size = _worth(values, units), units.size(values.index)
    trials = max(1, round(worth))
    result = Result(
        "exact binomial test", scipy.stats.binomtest(round(values.mean() * trials), trials, expected).pvalue
    )
    finding = hedged(result, f"the {measure} differs from {percent(expected)}", work.scope)
    low, high = map(percent, wilson(values.mean(), worth))
    work = reported(work, result, finding, f"it is {percent(values.mean())}", size)
    work = work.note(f"That is {int(values.sum()):,} of {len(values):,} (95% interval {low} to {high}).")
    return work.show(_shares_chart([values], units, finding, f"{result}, {size}", expected))


def tell_normality(work: Work, values: pd.Series, groups: pd.Series | None, units: Units, unit: str) -> Work:
    """In each group, if there are groups. The reply gives the least normal one."""
    if (clusters := units.clusters(values.index)) is not None:
        values = values[~pd.Series(clusters).duplicated().to_numpy()]
        work = work.remark("Used the first row of each, as the test needs independent values.")
    parts = {"all rows": values}
    if groups is not None:
        parts = {group_name(groups.name, g): each for g, each in values.groupby(groups, observed=True)}
    parts = {name: each for name, each in parts.items() if each.nunique() > 2}
    if not parts:
        raise UserError(f"{values.name} has too few different values to have a shape. Try another column.")
    if max(map(len, parts.values())) > MOST_FOR_SHAPIRO:
        work = work.remark(f"Used a sample of {MOST_FOR_SHAPIRO:,}, the most that the test takes.")
    samples = (each.sample(min(len(each), MOST_FOR_SHAPIRO), random_state=work.seed) for each in parts.values())
    frame = pd.DataFrame([scipy.stats.shapiro(each) for each in samples], list(parts), ["W", "p"])
    worst = frame["p"].idxmin()
    result = Result("Shapiro-Wilk test", holm(frame["p"]).min(), "W", frame.at[worst, "W"])
    where = "" if groups is None else f" for {worst}" if result.clear else f" in any {groups.name} group"
    finding = hedged(result, f"the shape of {values.name} departs from a normal distribution{where}", work.scope)
    size = units.counted(len(parts[worst]))
    work = reported(work, result, finding, f"its skewness is {parts[worst].skew():z.2f}", size)
    if result.clear and len(parts[worst]) > 200:
        work = work.note("With this many values, even a slight departure is clear. Go by the chart.")
    if groups is not None:
        work = work.show(Listing("Shapiro-Wilk test in each group", frame.reset_index(names="group")))
    return work.show(_histogram(parts[worst], str(values.name), finding, f"{result}, {size}", unit))
