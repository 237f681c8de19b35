"""The report on how alike new rows and real ones are: one picture, one table and a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.analyses.suggestions import outcome_of
from engine.analyses.synthesis.judges import Utility, detection, utility
from engine.analyses.synthesis.likeness import Likeness, likeness, side_by_side
from engine.analyses.synthesis.synthesizer import Trial
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.schema import Kind
from engine.core.wording import AUC, percent
from engine.daw.work import Work

HARD_TO_TELL, EASY_TO_TELL = 0.62, 0.8
MUCH_LOST = 0.75
"""A model that keeps less than this of the real one's lead over guessing has lost much."""
LEARNABLE = {"AUC": (0.5, 0.6), "R²": (0.0, 0.1)}
"""What guessing scores, and what a model must score for its copy to be worth comparing."""
NOTABLE = 0.1
MOST_DOTS = 300
PANEL = "kind of fact"


@dataclass(frozen=True, eq=False)
class Judgement:
    found: Likeness
    detection: float | None
    utility: Utility | None
    outcome: str | None

    @property
    def kept(self) -> float | None:
        """How much of the real model's lead over guessing a model keeps that learnt from the new rows."""
        if self.utility is None or self.utility.real < LEARNABLE[self.utility.measure][1]:
            return None
        guess = LEARNABLE[self.utility.measure][0]
        return (self.utility.new - guess) / (self.utility.real - guess)

    @property
    def verdict(self) -> str:
        """A clause about the new rows, beside the real ones."""
        if self.detection is None:
            return "there are too few rows to test how alike they are"
        if self.detection > EASY_TO_TELL:
            return "they are easy to tell apart"
        if self.kept is not None and self.kept < MUCH_LOST:
            return f"they look much alike, but differ in what predicts {self.outcome}"
        return (
            "they are hard to tell apart" if self.detection <= HARD_TO_TELL else "they are alike, but can be told apart"
        )


def judged(
    work: Work, real: pd.DataFrame, new: pd.DataFrame, trials: Sequence[Trial], *, untold: bool, independent: bool
) -> Judgement:
    """Detection is on the trials' held rows if `untold`, as it must be where the new rows were made from the real.

    Unless the rows are `independent`, a column's p value would count one person many times, and is left out.
    """

    def aligned(trial: Trial) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
        known, made = side_by_side(pd.concat([trial.seen, trial.held])[list(real)], trial.made)
        return known.iloc[: len(trial.seen)], made, known.iloc[len(trial.seen) :]

    likely = outcome_of(work.table.schema)
    outcome = next((name for name in (work.label, likely.name if likely else None) if name in real), None)
    found, tests = likeness(*side_by_side(real, new)), [aligned(each) for each in trials]
    if not independent:
        found = replace(found, columns=found.columns.drop(columns="KS p", errors="ignore"))
    # Given several rows of each, a model would tell the two apart just by knowing their people again.
    thinned = tests if independent else [aligned(each.independent) for each in trials]
    pairs = [(held if untold else pd.concat([seen, held]), made) for seen, made, held in thinned]
    told = [auc for pair in pairs if (auc := detection(*pair)) is not None]
    learnt = [each for test in tests if outcome and (each := utility(*test, outcome))]
    means = {side: float(np.mean([getattr(each, side) for each in learnt])) for side in ("real", "new") if learnt}
    useful = replace(learnt[0], real=means["real"], new=means["new"]) if learnt else None
    return Judgement(found, float(np.mean(told)) if told else None, useful, outcome)


def reported(work: Work, judgement: Judgement, real: str, new: str) -> Work:
    """The work with the report's notes, chart and table. `real` and `new` are what to call the two sets of rows."""
    found, learnt, metrics = judgement.found, judgement.utility, {}
    if judgement.detection is not None:
        metrics["detection_auc"] = judgement.detection
        work = work.note(
            f"A model that tries to tell them apart scores {judgement.detection:.2f} (AUC), where 0.5 is guessing "
            "and 1 is always right."
        )
    if learnt and judgement.kept is not None:
        metrics["utility"] = learnt.new / learnt.real
        work = work.note(
            f"Trained on the {new}, a model of {judgement.outcome} scores {learnt.new:.2f} ({learnt.measure}) on "
            f"held-out {real}, against {learnt.real:.2f} when trained on the other {real}.",
            AUC if learnt.measure == "AUC" and judgement.detection is None else "",
        )
    worst = found.columns.loc[found.columns["difference"].idxmax()]
    work = work.note(
        f"The column that differs most is {worst['column']}, by {percent(worst['difference'])} of the rows.",
        _links(found.correlations, real, new),
    )
    work = work.tell(metrics={**work.answer.metrics, **metrics, "largest_difference": float(worst["difference"])})
    columns = found.columns.copy()
    # A date's mean would be a count of days.
    dated = columns["column"].isin(work.table.names(Kind.DATE))
    columns.loc[dated, columns.columns.intersection(["real mean", "new mean"])] = np.nan
    work = work.show(Listing("Likeness by column", columns, ("real gaps", "new gaps"), in_chat=False))
    work = work.used(
        "Numbers were compared by the two-sample Kolmogorov-Smirnov test, and categories by total variation."
    )
    chart = _picture(judgement, real, new)
    return work if chart is None else work.show(chart)


def _links(correlations: pd.DataFrame, real: str, new: str) -> str:
    if correlations.empty:
        return ""
    gaps = (correlations["real"] - correlations["new"]).abs()
    if gaps.max() < NOTABLE:
        return f"Every correlation is kept to within {np.ceil(gaps.max() * 100) / 100:.2f}."
    name, ours, theirs = correlations.loc[gaps.idxmax()]
    return f"The correlation that differs most is of {name}: {ours:.2f} in the {real}, {theirs:.2f} in the {new}."


def _picture(judgement: Judgement, real: str, new: str) -> Chart | None:
    found, links = judgement.found, judgement.found.correlations
    sign = np.where(links["real"] < 0, -1, 1)
    panels = {
        "Spread of numbers": found.spreads,
        "Category shares": found.shares,
        "Strength of correlations": links.assign(real=links["real"] * sign, new=links["new"] * sign),
    }
    if judgement.utility and judgement.kept is not None:
        panels[f"Importance for {judgement.outcome}"] = judgement.utility.importances
    parts = []
    for title, facts in panels.items():
        if len(facts):
            gaps = (facts["real"] - facts["new"]).abs()
            named = facts["name"].where((facts.index == gaps.idxmax()) & (gaps >= NOTABLE))
            parts.append(facts.assign(name=named, **{PANEL: title}).loc[gaps.nlargest(MOST_DOTS).index])
    if not parts:
        return None
    return Chart(
        "scatter",
        f"The {new} beside the {real}: {judgement.verdict}",
        pd.concat(parts, ignore_index=True),
        "real",
        "new",
        facet=PANEL,
        text="name",
        subtitle="Each dot is one fact about the table. On the line, the two agree.",
        x_axis=Axis(real),
        y_axis=Axis(new),
        diagonal=True,
    )
