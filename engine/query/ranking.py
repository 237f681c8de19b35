"""The groups with the highest or the lowest figure, or with enough rows."""

from dataclasses import replace
from typing import Annotated

import pandas as pd
from pydantic import Field

from engine.core.errors import UserError
from engine.core.wording import counted, listing
from engine.daw.registry import Goal, family, operation
from engine.daw.work import Scene, Work
from engine.query import context, findings
from engine.query.query import Concluded
from engine.query.result import FigurePlan, Figures
from engine.query.telling import Told, described, retold

HowMany = Annotated[int, Field(ge=1)]
MOST_NAMED = 5


class Ranked:
    """Yielded by a step after which the groups cannot be ranked."""


def _check(scene: Scene, n: int) -> None:
    plan = scene.get(FigurePlan)
    if not plan.keys:
        raise UserError("top and bottom rank groups, so they need groupBy. To rank rows, use sortBy and showRows.")
    if Ranked in scene.made:
        raise UserError("I can rank the groups only once, and not after comparing two of them. Ask for each by itself.")
    if plan.measures[0].aggregate in ("mode", "values"):
        raise UserError(f"The {plan.measures[0].name} can't be ranked. Rank by a count, a total or an average.")


family(
    "ranking",
    goal=Goal.QUERY,
    needs=[Figures],
    yields=[Concluded, Ranked],
    check=_check,
    explanation="Puts the groups in the order of their first figure and keeps the first few. I name any ties, and warn "
    "when a leading group is small.",
    illustration="Which three shops sold the most?",
)


@operation(
    parent="ranking", description="keep the {n} with the highest figure", example="groupBy(region) sum(spend) top(2)"
)
def top(work: Work, n: HowMany = 1) -> Work:
    return _ranked(work, n, highest=True)


@operation(
    parent="ranking", description="keep the {n} with the lowest figure", example="groupBy(plan) mean(age) bottom(1)"
)
def bottom(work: Work, n: HowMany = 1) -> Work:
    return _ranked(work, n, highest=False)


def _check_sizes(scene: Scene, least: int) -> None:
    if not scene.get(FigurePlan).keys or Concluded in scene.made:
        raise UserError("largeGroups comes after groupBy and its figures, and before any ranking or difference.")


@operation(
    goal=Goal.QUERY,
    description="keep the groups of at least {least} rows",
    explanation="Leaves out the small groups, whose figures are high or low mostly by chance.",
    illustration="A player with one game and one win should not head the league.",
    example="groupBy(region) mean(spend) largeGroups(2)",
    needs=[Figures],
    yields=[Concluded],
    check=_check_sizes,
)
def large_groups(work: Work, least: HowMany) -> Work:
    figures = work.get(Figures)
    kept = figures.rows.index[figures.rows >= least]
    if kept.empty:
        raise UserError(f"No group{work.scope} has {least:,} rows. The largest has {figures.rows.max():,}.")
    told = described(work, figures.taken(kept))
    among = f"{len(kept):,} of {counted(len(figures.rows), 'group')} have at least {counted(least, 'row')}."
    headline = f"{among} Among those, {told.answer.headline[0].lower()}{told.answer.headline[1:]}"
    return retold(work, told.get(Figures), headline, *told.get(Told).answer.notes, value=told.answer.value)


def _ranked(work: Work, n: int, highest: bool) -> Work:
    figures = work.get(Figures)
    measure = figures.measures[0]
    every = figures.frame[measure.name].dropna()
    values = (every if highest else figures.comparable(measure)).sort_values(ascending=not highest, kind="stable")
    if values.empty:
        raise UserError(f"No group{work.scope} has enough values to give the {measure.name}, so I can't rank them.")
    kept = values.index[:n]
    tied = findings.tied_with(values, kept[-1])
    if len(kept) == 1:
        kept = tied
        found = findings.holders(figures, tied, measure, highest)
        notes = [_runners_up(work, figures, values.index[0], values.index[len(tied) :]) if len(tied) == 1 else ""]
    else:
        first = (
            f"{figures.group_name(place)} ({findings.quoted(figures, place, measure)})" for place in kept[:MOST_NAMED]
        )
        names = [*first, *([f"{len(kept) - MOST_NAMED:,} more"] if len(kept) > MOST_NAMED else [])]
        found = f"{listing(names)} have {findings.superlative(measure, highest)}"
        cut = tied.difference(kept, sort=False)
        notes = [
            f"Left off, but tied with {figures.group_name(kept[-1])}: {findings.named(figures, cut)}."
            if len(cut)
            else ""
        ]
    if (every.drop(values.index) <= values[kept[-1]]).any():
        found += findings.leaving_aside(figures)
    notes.append(findings.small_groups(figures, list(kept[:MOST_NAMED])))
    fewer = f", fewer than the {n:,} asked for" if n > len(values) else ""
    notes.append(context.what_kind(work, figures) if measure.fraction else "")
    notes.append(f"That is out of {counted(len(values), 'group')}{fewer}.")
    ranked = figures.taken(kept)
    # Charts follow a category's own order, and here the rank is the order.
    categories = [key.name for key in figures.keys if isinstance(ranked.frame[key.name].dtype, pd.CategoricalDtype)]
    ranked = replace(ranked, frame=ranked.frame.astype(dict.fromkeys(categories, object)), ranked=True)
    labels = ranked.group_names()
    headline = f"{findings.opening(figures, work.scope)} {found}."
    return retold(work, ranked, headline, *notes, value=labels[0] if len(labels) == n == 1 else [*labels])


def _runners_up(work: Work, figures: Figures, leader: int, others: pd.Index) -> str:
    """Who comes next, and whether chance alone could have put them behind."""
    measure = figures.measures[0]
    if others.empty:
        return ""
    following = listing(
        f"{figures.group_name(place)} ({findings.quoted(figures, place, measure)})" for place in others[:2]
    )
    return f"Next: {following}. {context.too_close(work, figures, leader, others)}".strip()
