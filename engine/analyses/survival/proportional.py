"""Whether a Cox model's ratios hold over the whole follow-up."""

import numpy as np
import pandas as pd

from engine.analyses.statistics.regression import Design, design
from engine.analyses.survival.estimators import CoxFit, cox_fit
from engine.analyses.survival.follow_up import FollowUp
from engine.core.answer import Listing
from engine.core.errors import UserError
from engine.core.estimates import ALPHA, holm
from engine.core.wording import listing, p_value
from engine.daw.registry import Goal, operation
from engine.daw.work import Scene, Work

TEST = "Proportional hazards were tested on the Schoenfeld residuals (Grambsch and Therneau's score test)."
NOTHING_TO_CHECK = "There are no hazard ratios to check yet. First compare survival between groups, or adjust it."


def drift(fit: CoxFit, layout: Design, names: list[str]) -> tuple[float, pd.Series]:
    """The p value for any ratio changing over time, and that for each column's."""
    places = {name: layout.places(place) for place, name in enumerate(names)}
    by_column = pd.Series({name: fit.proportional_p(terms) for name, terms in places.items() if len(terms)})
    return fit.proportional_p(np.arange(len(layout.terms))), by_column


def drifts(overall: float, by_column: pd.Series) -> bool:
    return bool(overall < ALPHA or (holm(by_column) < ALPHA).any())


def assumption(overall: float, by_column: pd.Series) -> str:
    changing = by_column.index[holm(by_column) < ALPHA]
    check = f"proportional hazards check, {p_value(overall)} overall"
    if drifts(overall, by_column):
        which = listing(changing) or by_column.idxmin()
        return f"Careful: the ratio for {which} changes over time ({check}), so read it as an average over follow-up."
    hinted = listing(by_column.index[by_column < ALPHA])
    hint = f", though there is a hint of it for {hinted}" if hinted else ""
    return f"I found no clear sign that the ratios change over time ({check}){hint}."


def _check(scene: Scene) -> None:
    if FollowUp not in scene.made:
        raise UserError(NOTHING_TO_CHECK)


@operation(
    goal=Goal.SURVIVAL,
    description="check that the hazard ratios stay the same over time",
    explanation="A Cox model gives each column one ratio for the whole follow-up. This tests, for each column and for "
    "all together, whether the ratio drifts as time goes on.",
    illustration="An operation may raise the risk of dying in the first month, and lower it ever after.",
    example="cox(months, churned, plan, age) hazardsCheck",
    check=_check,
)
def hazards_check(work: Work) -> Work:
    rows = work.get(FollowUp)
    names = [str(each.name) for each in rows.others]
    if not names or (layout := design(rows.others)).terms.empty:
        raise UserError(NOTHING_TO_CHECK)
    overall, by_column = drift(cox_fit(rows.times, rows.events, layout.matrix, rows.clusters), layout, names)
    frame = pd.DataFrame({"column": [*by_column.index, "all together"], "p": [*by_column, overall]})
    verdict = assumption(overall, by_column)
    remarks = tuple(each for each in work.answer.remarks if each != verdict)
    work = work.tell(remarks=remarks).tell(
        headline=verdict, notes=(), charts=(), listings=(), table=None, value=overall
    )
    work = work.note(
        f"That is for the Cox model of {rows.event}{work.scope} on {listing(names)}: {rows.size}.",
        f"{TEST} A small p means that a ratio drifts; a large one does not prove that it holds.",
    )
    work = work.tell(metrics={**work.answer.metrics, "proportional_hazards_p": overall})
    return work.used(TEST).show(Listing("Does each ratio change over time?", frame))
