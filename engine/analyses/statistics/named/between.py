"""Named tests of a number or a category between groups."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import scipy

from engine.analyses.statistics.charts import counts_listing, shares_chart
from engine.analyses.statistics.comparison.mix import mix_test, standing_out
from engine.analyses.statistics.comparison.outcome import MOST_GROUPS
from engine.analyses.statistics.correlation import SPARSE_CELL, cross_counts
from engine.analyses.statistics.effects import digits, for_reading
from engine.analyses.statistics.groups import compare_groups, rank_p
from engine.analyses.statistics.named.result import Result, hedged, reported
from engine.analyses.statistics.telling import on_cause, rate_name
from engine.analyses.statistics.units import Units
from engine.analyses.statistics.variables import group_name
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.estimates import ALPHA, HIGH, LOW, rounded
from engine.core.table import Table
from engine.core.wording import label, listing, p_value, percent
from engine.daw.work import Work

Samples = list[np.ndarray]
TWO_GROUPS = {
    "t": "anova",
    "student t": "anova",
    "mann-whitney": "kruskal-wallis",
    "kolmogorov-smirnov": "kruskal-wallis",
}
"""The tests of two groups, each with its counterpart for more."""
BY_RANK = ("mann-whitney", "kruskal-wallis", "kolmogorov-smirnov")
MOST_FOR_TUKEY = 8
RANDOM_TABLES = 9999


def _welch(samples: Samples) -> Result:
    found = scipy.stats.ttest_ind(*samples, equal_var=False)
    return Result("Welch's t-test", found.pvalue, "t", found.statistic, (found.df,))


def _student(samples: Samples) -> Result:
    found = scipy.stats.ttest_ind(*samples)
    return Result("Student's t-test", found.pvalue, "t", found.statistic, (found.df,))


def _f_freedom(samples: Samples) -> tuple[int, int]:
    return len(samples) - 1, sum(map(len, samples)) - len(samples)


def _anova(samples: Samples) -> Result:
    found = scipy.stats.f_oneway(*samples)
    return Result("one-way ANOVA", found.pvalue, "F", found.statistic, _f_freedom(samples))


def _levene(samples: Samples) -> Result:
    found = scipy.stats.levene(*samples)
    return Result("Levene's test", found.pvalue, "F", found.statistic, _f_freedom(samples))


def _mann_whitney(samples: Samples) -> Result:
    found = scipy.stats.mannwhitneyu(*samples)
    return Result("Mann-Whitney test", found.pvalue, "U", found.statistic)


def _kruskal_wallis(samples: Samples) -> Result:
    found = scipy.stats.kruskal(*samples)
    return Result("Kruskal-Wallis test", found.pvalue, "H", found.statistic, (len(samples) - 1,))


def _kolmogorov_smirnov(samples: Samples) -> Result:
    found = scipy.stats.ks_2samp(*samples)
    return Result("Kolmogorov-Smirnov test", found.pvalue, "D", found.statistic)


OF_NUMBERS: dict[str, Callable[[Samples], Result]] = {
    "t": _welch,
    "student t": _student,
    "anova": _anova,
    "levene": _levene,
    "mann-whitney": _mann_whitney,
    "kruskal-wallis": _kruskal_wallis,
    "kolmogorov-smirnov": _kolmogorov_smirnov,
}


def _samples(values: pd.Series, groups: pd.Series) -> Samples:
    return [sample.to_numpy() for _, sample in values.groupby(groups, observed=True)]


def _clustered_p(name: str, values: pd.Series, groups: pd.Series, clusters: np.ndarray) -> float:
    if name == "kolmogorov-smirnov":
        first = ~pd.DataFrame({"cluster": clusters, "group": groups.to_numpy()}).duplicated().to_numpy()
        return _kolmogorov_smirnov(_samples(values[first], groups[first])).p
    if name in BY_RANK:
        return rank_p(values, groups, clusters)
    if name == "levene":
        values = (values - values.groupby(groups, observed=True).transform("median")).abs()
    return compare_groups(values, groups, clusters).p


def _for_clusters(work: Work, plain: Result, p: float, units: Units) -> tuple[Work, Result]:
    assert units.entity is not None
    work = work.remark(f"Taking every row as independent, as the textbook test does, would give {p_value(plain.p)}.")
    return work, Result(f"{plain.test} allowing for {units.entity.plural}", p)


def tell_numbers(work: Work, name: str, values: pd.Series, groups: pd.Series, units: Units, unit: str) -> Work:
    if name in TWO_GROUPS and groups.nunique() > 2:
        work = work.note(
            f"That test takes two groups, and {groups.name} has {groups.nunique()}, so I ran its extension."
        )
        name = TWO_GROUPS[name]
    samples, clusters, size = _samples(values, groups), units.clusters(values.index), units.size(values.index)
    if name not in BY_RANK and not any(np.ptp(sample) for sample in samples):
        raise UserError(f"{values.name} never varies within a group, so this test has no spread to go by. Try ranks.")
    with np.errstate(all="ignore"):
        result = OF_NUMBERS[name](samples)
    if not np.isfinite([result.p, result.statistic]).all():
        raise UserError(f"The groups of {groups.name} are too small for this test. Use more rows, or fewer groups.")
    if clusters is not None:
        work, result = _for_clusters(work, result, _clustered_p(name, values, groups, clusters), units)

    summary = values.groupby(groups, observed=True).agg(rows="size", mean="mean", SD="std", median="median")
    shown, what = ("median", "median") if name in BY_RANK else ("SD", "SD") if name == "levene" else ("mean", "average")
    aspect = {"median": "distribution of", "SD": "spread of", "mean": "average"}[shown]
    if shown == "median" and summary["median"].nunique() == 1:
        shown, what = "mean", "medians are equal, and the average"
    ends = summary[shown].sort_values(ascending=False, kind="stable").iloc[[0, -1]]
    high, low = (f"{rounded(value, unit)} for {group_name(groups.name, group)}" for group, value in ends.items())
    figures = f"the {what} is {high} and {low}" if len(summary) == 2 else f"the {what} runs from {low} to {high}"
    finding = hedged(result, f"the {aspect} {values.name} differs by {groups.name}", work.scope)
    work = reported(work, result, finding, figures, size)
    if name == "mann-whitney":
        work = work.note(_superiority(samples, groups))
    if name in ("t", "student t"):
        work = work.note(_gap(name, values, groups, clusters, unit))
    if name in ("anova", "student t") and clusters is None:
        work = work.note(_unequal_spreads(samples, values, groups, result))
    work = work.show(Listing(f"{values.name} by {groups.name}", summary.rename_axis("group").reset_index()))
    if name == "anova" and clusters is None and result.clear and 2 < len(samples) <= MOST_FOR_TUKEY:
        work = _with_tukey(work, samples, groups, unit)
    data = pd.DataFrame({"group": groups, "value": values})
    axes = Axis(str(groups.name)), Axis(str(values.name), unit)
    chart = Chart("box", finding, data, "group", "value", subtitle=f"{result}, {size}", x_axis=axes[0], y_axis=axes[1])
    return work.note(on_cause(groups) if result.clear else "").show(chart)


def _superiority(samples: Samples, groups: pd.Series) -> str:
    share = _mann_whitney(samples).statistic / len(samples[0]) / len(samples[1])
    higher, lower = (group_name(groups.name, group) for group in groups.cat.categories[:: 1 if share >= 0.5 else -1])
    return f"A value from {higher} is above one from {lower} {percent(max(share, 1 - share))} of the time, ties split."


def _gap(name: str, values: pd.Series, groups: pd.Series, clusters: np.ndarray | None, unit: str) -> str:
    (gap,) = compare_groups(values, groups, clusters).gaps.values()
    if name == "student t" and clusters is None:
        higher_first = sorted(_samples(values, groups), key=np.mean, reverse=True)
        low, high = scipy.stats.ttest_ind(*higher_first).confidence_interval()
        gap = replace(gap, low=low, high=high)
    return f"The gap is {rounded(gap.value, unit)} ({gap.interval(lambda end: rounded(end, unit))})."


def _unequal_spreads(samples: Samples, values: pd.Series, groups: pd.Series, result: Result) -> str:
    robust = compare_groups(values, groups, None)
    if (robust.p < ALPHA) == result.clear:
        return ""
    return f"Careful: this test assumes equal spreads. {robust.test} does not, and gives {p_value(robust.p)}."


def _with_tukey(work: Work, samples: Samples, groups: pd.Series, unit: str) -> Work:
    found, names = scipy.stats.tukey_hsd(*samples), [group_name(groups.name, g) for g in groups.cat.categories]
    ends, order = found.confidence_interval(), np.argsort([-sample.mean() for sample in samples])
    rows = [
        (names[i], names[j], found.statistic[i, j], ends.low[i, j], ends.high[i, j], found.pvalue[i, j])
        for i, j in combinations(order, 2)
    ]
    pairs = pd.DataFrame(rows, columns=["higher", "lower", "gap", LOW, HIGH, "p"]).sort_values("p", kind="stable")
    clear = [
        f"{each.higher} is above {each.lower} by {rounded(each.gap, unit)}"
        for each in pairs.itertuples()
        if each.p < ALPHA
    ]
    work = work.note(f"By Tukey's test, {listing(clear, most=3) or 'no one pair can be told apart'}.")
    return work.show(Listing("Each pair of groups (Tukey)", for_reading(pairs), in_chat=False))


def tell_counts(work: Work, name: str, values: pd.Series, groups: pd.Series, units: Units) -> Work:
    if values.nunique() > MOST_GROUPS:
        raise UserError(f"{values.name} has too many values to count. Use a test of numbers, such as Mann-Whitney.")
    counts, clusters, size = cross_counts(groups, values), units.clusters(values.index), units.size(values.index)
    found = scipy.stats.chi2_contingency(counts, correction=False)
    result = Result("chi-square test", found.pvalue, "χ²", found.statistic, (found.dof,))
    if name == "fisher":
        result = _fisher(counts.to_numpy(), work.seed)
    link = mix_test(values, groups, clusters, work.seed)[0]
    if clusters is not None:
        work, result = _for_clusters(work, result, link.p, units)
    measure, figures = _counts_in_words(counts, units.table)
    finding = hedged(result, f"the {measure} differs by {groups.name}", work.scope)
    work = reported(work, result, finding, figures if result.clear or counts.shape == (2, 2) else "", size)
    if name != "fisher" and clusters is None and found.expected_freq.min() < SPARSE_CELL:
        exact = _fisher(counts.to_numpy(), work.seed)
        work = work.note(f"Some expected counts are under 5, so trust Fisher's exact test instead: {p_value(exact.p)}.")
    if counts.shape == (2, 2) and name != "fisher" and clusters is None:
        corrected = scipy.stats.chi2_contingency(counts).pvalue
        work = work.remark(f"With Yates's continuity correction, which R and SciPy apply, {p_value(corrected)}.")
    work = work.note(
        f"The link's strength is {link.value:.2f} out of 1 (Cramér's V, {link.interval(digits)})." * bool(result.clear),
        on_cause(groups) if result.clear else "",
    )
    return work.show(shares_chart(groups, values, finding, f"{result}, {size}")).show(counts_listing(counts))


def _counts_in_words(counts: pd.DataFrame, table: Table) -> tuple[str, str]:
    """What is compared, and its figures."""
    name = str(counts.columns.name)
    if name not in table.kinds or (yes := table.yes(name)) is None:
        return f"mix of {name}", standing_out(counts)
    shares = (counts[label(yes)] / counts.sum(axis=1)).sort_values()
    low, high = (
        f"{percent(share)} for {group_name(counts.index.name, g)}" for g, share in shares.iloc[[0, -1]].items()
    )
    return rate_name(name, table), f"{high} against {low}"


def _fisher(counts: np.ndarray, seed: int) -> Result:
    if counts.shape == (2, 2):
        return Result("Fisher's exact test", scipy.stats.fisher_exact(counts).pvalue)
    # SciPy's own compares the tables' probabilities, which round to zero in a large table.
    tables = scipy.stats.random_table(counts.sum(axis=1), counts.sum(axis=0), seed=seed)
    rarity = scipy.special.gammaln(tables.rvs(RANDOM_TABLES) + 1).sum(axis=(1, 2))
    as_rare = (rarity >= scipy.special.gammaln(counts + 1).sum() - 1e-7).sum()
    return Result(f"Fisher's exact test on {RANDOM_TABLES:,} random tables", (as_rare + 1) / (RANDOM_TABLES + 1))
