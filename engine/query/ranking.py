"""The groups with the highest or the lowest figure, or with enough rows."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any

import pandas as pd
from pydantic import Field, JsonValue

from engine.core.errors import UserError
from engine.core.wording import counted, listing
from engine.daw.arguments import Column
from engine.daw.compiler import Window, meeting
from engine.daw.registry import family, operation
from engine.daw.syntax import Call, Constant, Name
from engine.daw.work import Scene, Work
from engine.query import stages
from engine.query.as_table import table_of_figures
from engine.query.result import FigurePlan, Figures
from engine.query.wording import cautions, context, findings, telling
from engine.query.wording.phrases import called

HowMany = Annotated[int, Field(ge=1)]
WITHIN = "[ for each {within}][, going by {by}]"


@dataclass(frozen=True)
class Contenders:
    """All the groups that were ranked, in their order."""

    figures: Figures


def _ranked_by(plan: Any, by: str | None) -> Any:
    """The plan or the figures, with the figure that is ranked by in front."""
    first = [each for each in plan.measures if each.name == by]
    if by is not None and not first:
        raise UserError(f"{by} is not one of the figures. To keep the first few by it, use sortBy and take.")
    rest = [each for each in plan.measures if each not in first]
    return replace(plan, measures=(*(replace(each, supporting=False) for each in first), *rest))


def _check(scene: Scene, n: int, within: tuple[str, ...], by: str | None) -> Scene:
    plan: FigurePlan = _ranked_by(stages.to_rework(scene, "A ranking"), by)
    if not plan.keys:
        raise UserError("top and bottom rank groups, so they need groupBy. To rank rows, use sortBy and showRows.")
    if not plan.measures[0].can_be_ranked:
        raise UserError(f"The {plan.measures[0].name} can't be ranked. Rank by a count, a total or an average.")
    if not set(within) < {key.name for key in plan.keys}:
        raise UserError(f"To rank within each {listing(within)}, group by that and by what is to be ranked.")
    return stages.replanned(scene, replace(plan, ranked=True, reworked=plan.reworked or bool(within)))


family(
    "ranking",
    parent="rework",
    check=_check,
    explanation="Puts the groups in the order of their first figure, or of the figure `by`, and keeps the first few: "
    "of all, or `within` each group of some of the keys. Groups that tie for a single first place are all kept.",
    illustration="Which three shops sold the most?",
)


@operation(
    parent="ranking",
    description="keep the {n} with the highest figure" + WITHIN,
    example="groupBy(region, plan) sum(spend) top(1, within: region)",
)
def top(work: Work, n: HowMany = 1, within: tuple[Column, ...] = (), by: Column | None = None) -> Work:
    return _ranked(work, n, within, by, highest=True)


@operation(
    parent="ranking",
    description="keep the {n} with the lowest figure" + WITHIN,
    example="groupBy(plan) mean(age) bottom(1)",
)
def bottom(work: Work, n: HowMany = 1, within: tuple[Column, ...] = (), by: Column | None = None) -> Work:
    return _ranked(work, n, within, by, highest=False)


def _check_sizes(scene: Scene, least: int) -> Scene:
    plan = stages.to_rework(scene, "largeGroups")
    if not plan.keys:
        raise UserError("largeGroups comes after groupBy and its figures.")
    return stages.replanned(scene, plan)


@operation(
    parent="rework",
    description="keep the groups of at least {least} rows",
    explanation="Leaves out the small groups, whose figures are high or low mostly by chance.",
    illustration="A player with one game and one win should not head the league.",
    example="groupBy(region) mean(spend) largeGroups(2)",
    check=_check_sizes,
)
def large_groups(work: Work, least: HowMany) -> Work:
    figures = stages.figures_of(work)
    kept = figures.rows.index[figures.rows >= least]
    if kept.empty:
        largest = f" The largest has {figures.rows.max():,}." if len(figures.rows) else ""
        raise UserError(f"No group{work.scope} has {least:,} rows.{largest}")
    among = f"the {len(kept):,} of {figures.so_many_groups(len(figures.rows))} with at least {figures.so_many(least)}"
    return stages.reworked(
        telling.narrowed(work, f" among {among}"), replace(figures.taken(kept), out_of=len(kept), partial=True)
    )


def _ranked(work: Work, n: int, within: tuple[str, ...], by: str | None, *, highest: bool) -> Work:
    figures: Figures = _ranked_by(stages.figures_of(work), by)
    measure = figures.measures[0]
    # An incomplete period's total can be the highest in spite of it, but a change from or to it says nothing.
    every = figures.frame[measure.name].dropna() if highest and not measure.of_totals else figures.comparable(measure)
    values = every.sort_values(ascending=not highest, kind="stable")
    if values.empty:
        raise UserError(f"No group{work.scope} has enough values to give the {measure.spoken}, so I can't rank them.")
    if within:
        kept = _first_within(work, figures.taken(values.index), n, within, highest)
    else:
        kept = findings.tied_with(values, values.index[0]) if n == 1 or len(values) == 1 else values.index[:n]
    end = findings.superlative(measure, highest) + (f" for their {listing(within)}" if within else "")
    ranked = figures.choosing(kept, f"with {end}")
    # Charts follow a category's own order, and here the rank is the order.
    categories = [key.name for key in figures.keys if isinstance(ranked.frame[key.name].dtype, pd.CategoricalDtype)]
    frame = ranked.frame.astype(dict.fromkeys(categories, object))
    ranked = replace(ranked, frame=frame, ranked=True, reworked=figures.reworked or bool(within))
    if within:
        return stages.reworked(work, ranked, partial(_tell_within, within=within, n=n, highest=highest))
    work = work.put(Contenders(replace(figures.taken(values.index), ranked=True)))
    return stages.reworked(work, ranked, partial(_tell, every=figures, n=n, highest=highest))


def _first_within(work: Work, in_order: Figures, n: int, within: tuple[str, ...], highest: bool) -> pd.Index:
    figure = Name(in_order.measures[0].name)
    if n == 1:
        keep = Call("=", (figure, Call("max" if highest else "min", (figure,))))
    else:
        keep = Call("<=", (Call("position", ()), Constant(n)))
    meets = meeting(keep, table_of_figures(in_order, work.table), Window(tuple(map(Name, within))))
    return in_order.frame[meets].sort_values(list(within), kind="stable").index


def _tell(work: Work, ranked: Figures, *, every: Figures, n: int, highest: bool) -> Work:
    measure, kept = ranked.measures[0], ranked.frame.index
    values = work.get(Contenders).figures.frame[measure.name]
    among = f" among those {' and '.join(every.chosen)}" if every.chosen else ""
    scope = telling.scope_of(work) + among
    if n == 1 or len(values) == 1:
        found = findings.holders(ranked, kept, measure, highest, scope) + context.all_together(work, every)
        notes = [_runners_up(work, every, kept[0], values.index[1:]) if len(kept) == 1 else ""]
    else:
        which = f"{every.so_many_groups(len(kept))} with {findings.superlative(measure, highest)}{scope}"
        found = f"The {which} are {findings.with_figures(ranked, kept)}"
        cut = findings.tied_with(values, kept[-1]).difference(kept, sort=False)
        notes = (
            [f"Left off, but tied with {called(every, kept[-1])}: {findings.named(every, cut)}."] if len(cut) else []
        )
    passed_over = every.frame[measure.name].dropna().drop(values.index)
    if ((passed_over >= values[kept[-1]]) if highest else (passed_over <= values[kept[-1]])).any():
        found += findings.leaving_aside(every)
    notes.append(cautions.small_groups(every, list(kept[: findings.MOST_NAMED])))
    notes.append(context.what_kind(work, every) if measure.fraction else "")
    out_of = f"That is out of {every.so_many_groups(len(values))}"
    if n > len(values):
        notes.append(f"{out_of}, fewer than the {n:,} asked for.")
    else:
        work = work.remark(f"{out_of}.")
    labels = ranked.group_names()
    value: JsonValue = labels[0] if len(labels) == n == 1 else [*labels]
    return telling.told(work, ranked, f"{findings.opened(ranked, found)}.", *notes, value=value)


def _runners_up(work: Work, figures: Figures, leader: int, others: pd.Index) -> str:
    """Who comes next, and whether chance alone could have put them behind."""
    if others.empty:
        return ""
    close = cautions.too_close(work, figures, leader, others)
    return f"Next: {findings.with_figures(figures, others[:2])}. {close}".strip()


def _tell_within(work: Work, ranked: Figures, *, within: tuple[str, ...], n: int, highest: bool) -> Work:
    measure = ranked.measures[0]
    outer = tuple(key for key in ranked.keys if key.name in within)
    inner = tuple(key for key in ranked.keys if key not in outer)
    groups, winners = (replace(ranked, keys=keys).group_names() for keys in (outer, inner))
    value: dict[str, Any] = {}
    for group, winner in zip(groups, winners, strict=True):
        value.setdefault(group, []).append(winner)
    value = {group: each[0] if len(each) == n == 1 else each for group, each in value.items()}
    leaders = ranked.frame.index[~pd.Series(groups).duplicated().to_numpy()]
    said = [
        f"{called(ranked, place, inner)} for {called(ranked, place, outer)} ({findings.figure(ranked, place, measure)})"
        for place in leaders[: findings.MOST_NAMED]
    ]
    more = [f"so on for {counted(len(leaders), 'group')}"] if len(leaders) > len(said) else []
    best = findings.superlative(measure, highest) + telling.scope_of(work)
    headline = f"For each {listing(within)}, {best} belongs to: {listing([*said, *more])}."
    tied = [group for group, each in value.items() if n == 1 and isinstance(each, list)]
    ties = f"There is a tie for {listing(tied, most=3)}." if tied else ""
    small = cautions.small_groups(ranked, list(leaders[: findings.MOST_NAMED]))
    return telling.told(work, ranked, headline, ties, small, value=value)
