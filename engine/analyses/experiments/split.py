"""Whether the arms are of the sizes that were planned. If not, people were lost or misrouted, and not by chance."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pandas as pd
import scipy
from pydantic import Field

from engine.analyses.experiments.arms import arms_column
from engine.analyses.experiments.enrolment import Enrolment, enrolled
from engine.analyses.experiments.segments import segment_columns
from engine.analyses.statistics.correlation import association
from engine.analyses.statistics.variables import complete, group_name, groups_of
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.estimates import ALPHA, holm
from engine.core.wording import listing, p_value, percent
from engine.daw.arguments import Column
from engine.daw.registry import operation
from engine.daw.syntax import Name
from engine.daw.work import ChartPlan, Scene, Work

Planned = tuple[Annotated[float, Field(gt=0)], ...]
MISMATCH = 0.001
"""The usual threshold. Every test is checked, so one in twenty would be far too many alarms."""
FITS = 0.01
USUAL_PLANS = ((2, 1), (75, 25), (80, 20), (90, 10), (95, 5), (99, 1), (70, 30), (2, 1, 1), (80, 10, 10))


@dataclass(frozen=True, eq=False)
class Split:
    sizes: pd.Series
    """Each arm's, the largest first."""
    plan: np.ndarray
    """Each arm's planned share."""
    guessed: bool = False
    """Whether the plan is an uneven one that was only inferred from the sizes."""

    @property
    def p(self) -> float:
        expected = self.plan * self.sizes.sum()
        return float(scipy.special.chdtrc(len(expected) - 1, ((self.sizes - expected) ** 2 / expected).sum()))

    @property
    def is_off(self) -> bool:
        return self.p < MISMATCH

    @property
    def planned(self) -> str:
        even = len(set(self.plan)) == 1
        return "an even split" if even else f"a {'/'.join(f'{share * 100:.0f}' for share in self.plan)} split"

    @property
    def shares(self) -> str:
        shares = self.sizes / self.sizes.sum()
        return listing(
            f"{percent(share)} in {group_name(shares.index.name, str(arm))}" for arm, share in shares.items()
        )

    @property
    def caution(self) -> str:
        if self.guessed:
            return f"The arms are uneven ({self.shares}). That is sound only if {self.planned} was planned."
        if not self.is_off:
            return ""
        return (
            f"Don't act on this yet: with {self.shares}, the arms are further from {self.planned} than chance allows "
            f"({p_value(self.p)}). Unless that was planned, some were lost or misassigned, which can bias the result."
        )


def split_of(enrolment: Enrolment, planned: tuple[float, ...]) -> Split:
    sizes = enrolment.sizes().sort_values(ascending=False, kind="stable").rename_axis(enrolment.arms.name)
    if planned:
        if len(planned) != len(sizes):
            raise UserError(f"{sizes.index.name} has {len(sizes)} arms here. Give a planned share for each.")
        return Split(sizes, np.sort(planned)[::-1] / sum(planned))
    even = Split(sizes, np.full(len(sizes), 1 / len(sizes)))
    usual = [Split(sizes, np.divide(plan, sum(plan)), guessed=True) for plan in USUAL_PLANS if len(plan) == len(sizes)]
    best = max(usual, key=lambda each: each.p, default=even)
    return best if even.is_off and best.p >= FITS else even


def _check(scene: Scene, by: str | None, **_: object) -> Scene:
    return scene.put(ChartPlan(kind="bar", columns=(arms_column(by, scene.schema),), aggregate="count"))


@operation(
    parent="experiment",
    description="check that the test's arms[ in {by}] are of the planned sizes[, {planned},] and alike",
    explanation="Tests whether the arms' sizes are further from the plan than chance allows (a sample ratio mismatch), "
    "and whether the arms have the same mix of people. `by` is the column of arms, and `planned` their intended shares "
    "in any order, such as [90, 10]; without it the plan is an even split.",
    illustration="If a page that crashes keeps some visitors from being counted, its arm is too small.",
    example="splitCheck(by: region)",
    check=_check,
)
def split_check(work: Work, *, by: Column | None = None, planned: Planned = ()) -> Work:
    by = arms_column(by, work.table.schema)
    work, enrolment = enrolled(work, by)
    split = split_of(enrolment, planned)
    total = enrolment.counted(int(split.sizes.sum()))
    if split.is_off:
        finding, fit = "The split is off", f"which is further from {split.planned} than chance allows"
    elif split.guessed:
        finding, fit = "The split is uneven", f"which is sound only if {split.planned} was planned"
    else:
        finding, fit = "The split looks sound", f"which fits {split.planned}"
    work = work.lead(f"{finding}{work.scope}: of {total}, there are {split.shares}, {fit} ({p_value(split.p)}).")
    advice = "Unless that was planned, some were lost or misassigned. Find out why before you trust any result."
    work = work.note(advice if split.is_off else "", enrolment.caution, _balance(enrolment, work.seed))
    work = work.used(f"The arms' sizes were tested against {split.planned} by a chi-squared test, at p < {MISMATCH}.")

    names = [group_name(by, str(arm)) for arm in split.sizes.index]
    frame = pd.DataFrame({"arm": names, "size": split.sizes.to_numpy(), "planned share": split.plan})
    frame.insert(2, "share", frame["size"] / frame["size"].sum())
    drawn = frame.rename(columns={"share": "Actual", "planned share": "Planned"})
    drawn = drawn.melt("arm", ["Actual", "Planned"], " ", "share")
    axes: dict[str, Any] = {"x_axis": Axis(""), "y_axis": Axis(f"Share of the {total}", fractions=True)}
    subtitle = f"Against {split.planned}; {p_value(split.p)}"
    work = work.show(Chart("bar", finding, drawn, "arm", "share", colour=" ", subtitle=subtitle, **axes))
    work = work.show(Listing("The arms' sizes", frame, ("share", "planned share")))
    fewest = enrolment.units.fewest_people(enrolment.arms)
    return work.tell(value=not split.is_off, metrics={"p": split.p}, fewest_people=fewest).decide(by=Name(by))


def _balance(enrolment: Enrolment, seed: int) -> str:
    found = {}
    for name in segment_columns(enrolment):
        (groups, arms), _ = complete(groups_of(Name(name), enrolment.units.table)[enrolment.arms.index], enrolment.arms)
        if min(groups.nunique(), arms.nunique()) > 1:
            found[name] = association(groups, arms, seed, enrolment.units.clusters(arms.index))[0].p
    uneven = [name for name, p in zip(found, holm(list(found.values())), strict=True) if p < ALPHA]
    if uneven:
        return (
            f"The arms differ in {listing(uneven, most=4)} by more than chance would give. That is a fault in the "
            "assignment, unless the test itself changes it."
        )
    return f"The arms are alike in {listing(found, most=4)}." if found else ""
