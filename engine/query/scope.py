"""The steps that say what a sentence is about: its target and its rows."""

from dataclasses import replace

import pandas as pd

from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import counted, listing
from engine.daw.arguments import Column, Condition, Expression, Ordered
from engine.daw.compiler import evaluate, meeting
from engine.daw.functions import Type
from engine.daw.registry import family, operation, symbol
from engine.daw.syntax import Call, Node, Sentence, all_of, columns_in, conjuncts
from engine.daw.work import Reshaped, Scene, Selection, Work
from engine.query import stages
from engine.query.as_table import grain_of, table_of_figures
from engine.query.neighbours import window_on_figures, window_on_rows
from engine.query.ranges import Ranges, ranges_in
from engine.query.result import Figures
from engine.query.wording.phrases import scope_of, whose
from engine.query.wording.telling import narrowed

READING_ONLY_WHAT_THEY_NAME = ("groupBy", "overall", "figure", "ranking", "combine", "window", "figurePlot", "style")

family("scope", explanation="Says what the later steps are about. It changes nothing in the stored table.")


def _set_label(scene: Scene, column: str) -> Scene:
    return replace(scene, label=column)


@operation(
    parent="scope",
    description="",
    explanation="Names the outcome: the column to predict or explain. It is never used as an input.",
    illustration="To learn who cancels, the outcome is the column that says who did.",
    example="label(churned) prediction",
    check=_set_label,
)
def label(work: Work, column: Column) -> Work:
    return replace(work, label=column)


def _check_filter(scene: Scene, within: tuple[Node, ...], **_: object) -> Scene:
    plan = stages.planned_result(scene)
    if plan is None:
        made = scene.made | {Reshaped} if within else scene.made
        return replace(scene, made=made, closing="showRows" if Reshaped in made else None)
    if not plan.keys:
        raise UserError("A filter after one overall figure has nothing to choose from. Put it before the figure.")
    return stages.replanned(scene, replace(plan, reworked=True))


@operation(
    parent="scope",
    description="look only at rows where {condition}[, judged within each {within}][, in order of {by}]",
    explanation="Keeps the rows that meet a condition, or after figures, the groups. A row where a missing value "
    "leaves that unknown is not kept. With `within`, aggregates in the condition are of the row's own group, so "
    '`filter(any(event = "signup") and not any(event = "pay"), within: user)` keeps all the rows of those users. `by` '
    "is the order for window functions.",
    illustration="Of all customers, look only at those over 40 in the north.",
    example='filter(age > 40 and region = "North") count',
    yields=[Selection],
    check=_check_filter,
)
def filter_(work: Work, condition: Condition, within: tuple[Expression, ...] = (), by: Ordered | None = None) -> Work:
    if (figures := stages.result_of(work)) is not None:
        table = table_of_figures(figures, work.table)
        meets = meeting(condition, table, window_on_figures(figures, condition, within, by))
        return _choosing(work, figures.taken(meets.index[meets]), condition, table)
    meets = evaluate(condition, work.table, Type.TRUTH, window_on_rows(work, condition, within, by))
    table = _needed_later(work).rows(meets.fillna(False).astype(bool))
    work = _with_cautions(work, condition, meets)
    earlier = work.find(Selection)
    whole, filters = (earlier.whole, earlier.filters) if earlier else (work.table, ())
    filters = (*filters, (condition, within))
    every_condition = Call("and", (earlier.condition, condition)) if earlier else condition
    work = work.put(Selection(every_condition, len(table), len(whole), whole, filters, scope_of(filters, whole)))
    return stages.reshaped(work, table) if within or by or work.has(Reshaped) else work.having(table)


def _choosing(work: Work, kept: Figures, condition: Node, table: Table) -> Work:
    """A condition on the keys only narrows what the answer is about. One on the figures is what it lists."""
    keys = {key.name for key in kept.keys}
    on_keys = [part for part in conjuncts(condition) if set(columns_in(part)) <= keys]
    on_figures = tuple(whose(part, table) for part in conjuncts(condition) if part not in on_keys)
    work = narrowed(work, scope_of([(part, ()) for part in on_keys], table))
    out_of = int(meeting(all_of(on_keys), table).sum()) if on_keys else kept.out_of
    return stages.reworked(
        work, replace(kept, chosen=kept.chosen + on_figures, out_of=out_of, ranked=False, partial=True)
    )


def _needed_later(work: Work) -> Table:
    """The table without the columns that the rest of the sentence cannot read, as copying those is slow."""
    table, later = work.table, [symbol(each.name) for each in work.to_come]
    if not any(each.is_a("figure") for each in later):
        return table
    if not all(each.is_a(*READING_ONLY_WHAT_THEY_NAME, *stages.ON_ROWS_OR_FIGURES) for each in later):
        return table
    if work.has(Reshaped):
        return table
    grain = grain_of(table)
    needed = {*Sentence(work.so_far + work.to_come).columns, *table.names(Kind.DATE), work.label}
    needed |= {entity.key for entity in grain.entities}
    kept = [name for name in table.names() if name in needed]
    return replace(
        table, frame=table.frame[kept], kinds={name: table.kinds[name] for name in kept}, known_grain=grain.among(kept)
    )


def _with_cautions(work: Work, condition: Node, meets: pd.Series) -> Work:
    if unsure := int(meets.isna().sum()):
        gaps = [name for name in columns_in(condition) if work.table.frame[name].hasnans]
        work = work.remark(f"Left out {counted(unsure, 'row')} with no {listing(gaps, 'or') or 'value'} to judge by.")
    kept = int(meets.sum())
    if unsure < len(meets) and kept in (0, len(meets) - unsure) and (ranges := ranges_in(work, condition)):
        return (
            work.note(f"Every row with a value meets that condition. {ranges}")
            if kept
            else work.note(ranges).put(Ranges(ranges))
        )
    return work
