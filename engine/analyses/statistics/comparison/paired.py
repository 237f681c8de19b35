"""Two measurements of the same rows, such as before and after."""

import numpy as np
import pandas as pd
import scipy

from engine.analyses.statistics.groups import average
from engine.analyses.statistics.telling import brief, verdict
from engine.analyses.statistics.units import Cluster, units_for
from engine.analyses.statistics.variables import complete, numbers_of, require_rows
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.estimates import ALPHA, Estimate, rounded
from engine.core.schema import Kind
from engine.core.wording import p_value
from engine.daw.arguments import Column
from engine.daw.registry import Goal, operation
from engine.daw.syntax import Name
from engine.daw.work import ChartPlan, Scene, Work


def _check(scene: Scene, first: str, second: str, **_: object) -> Scene:
    facts = [scene.schema[first], scene.schema[second]]
    if first == second or any(each.kind is not Kind.NUMBER for each in facts):
        raise UserError("A paired test needs two different columns of numbers, such as a score before and after.")
    if len({each.unit for each in facts} - {""}) > 1:
        raise UserError(f"{first} is in {facts[0].unit} and {second} in {facts[1].unit}, so their gap means nothing.")
    return scene.put(ChartPlan(kind="histogram", columns=(first, second)))


@operation(
    goal=Goal.COMPARE,
    description="test whether {first} and {second} really differ, row by row",
    explanation="For two measurements of the same people or things. Each row is its own control, so a small but steady "
    "change shows even where the rows differ a lot from each other.",
    illustration="Pupils sat a test before and after a course. Did their marks really go up?",
    example="pairedTest(age, months)",
    check=_check,
)
def paired_test(work: Work, first: Column, second: Column, *, cluster: Cluster = None) -> Work:
    work, units = units_for(work, [first, second], cluster)
    pair, lost = complete(*(numbers_of(Name(name), units.table) for name in (first, second)))
    require_rows(len(pair[0]), 4, "compare")
    units.require_enough(pair[0].index)
    high, low = sorted(pair, key=lambda each: -each.mean())
    # Without the rounding, equal changes would differ in their last bits.
    gaps, unit = (high - low).round(12), work.table.units.get(first, "")
    clusters, size = units.clusters(gaps.index), units.size(gaps.index)
    gap, test = _tested(gaps, clusters)
    finding = (
        f"{high.name} is higher than {low.name}"
        if gap.clear
        else f"There is no clear evidence that {high.name} and {low.name} differ"
    ) + work.scope
    evidence = f"{test}, {p_value(gap.p)}, {size}"
    change = f"{high.name} minus {low.name}"
    chart = Chart("histogram", finding, gaps.to_frame(change), x=change, subtitle=evidence, x_axis=Axis(unit=unit))
    return brief(
        work.lead(
            f"{finding}: {rounded(high.mean(), unit)} against {rounded(low.mean(), unit)} on average, a gap of "
            f"{rounded(gap.value, unit)} ({gap.interval(lambda end: rounded(end, unit))})."
        )
        .tell(value=float(gap.value), metrics=gap.metrics("difference"))
        .note(
            verdict(gap.p, size, clear=gap.clear),
            _by_rank(gaps if clusters is None else gaps.groupby(clusters).mean(), gap),
            f"{high.name} is higher in {units.counted(int((gaps > 0).sum()))}, lower in {(gaps < 0).sum():,} and the "
            f"same in {(gaps == 0).sum():,}.",
            "With no comparison group, this does not show what caused the gap." if gap.clear else "",
        )
        .remark(lost, f"The test was a {test}.")
        .used(f"{high.name} and {low.name} were compared within rows ({test}, {size}).")
        .show(chart)
    )


def _tested(gaps: pd.Series, clusters: np.ndarray | None) -> tuple[Estimate, str]:
    if gaps.nunique() > 1:
        return average(gaps, clusters), "paired t-test"
    size, count = float(gaps.iloc[0]), len(gaps) if clusters is None else clusters.max() + 1
    return Estimate(size, size, size, 0.5 ** (count - 1) if size else 1), "sign test"


def _by_rank(gaps: pd.Series, gap: Estimate) -> str:
    if gaps.nunique() < 2 or not np.isfinite(p := scipy.stats.wilcoxon(gaps).pvalue) or (p < ALPHA) == gap.clear:
        return ""
    return f"A test by rank, which extreme rows do not sway, disagrees (Wilcoxon, {p_value(p)}): this is unsettled."
