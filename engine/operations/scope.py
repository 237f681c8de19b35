"""The steps that say what a sentence is about: its target and its rows."""

from dataclasses import replace

from engine.daw.arguments import Column, Condition
from engine.daw.expressions import evaluate
from engine.daw.functions import Type
from engine.daw.registry import family, operation
from engine.daw.syntax import Call, columns_in
from engine.daw.work import Scene, Selection, Work
from engine.wording import counted, listing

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


@operation(
    parent="scope",
    description="look only at rows where {condition}",
    explanation="Keeps the rows that meet a condition. A row where a missing value leaves that unknown is not kept.",
    illustration="Of all customers, look only at those over 40 in the north.",
    example='filter(age > 40 and region = "North") count',
    yields=[Selection],
)
def filter_(work: Work, condition: Condition) -> Work:
    meets = evaluate(condition, work.table, Type.TRUTH)
    table = work.table.rows(meets.fillna(False).astype(bool))
    if unsure := int(meets.isna().sum()):
        gaps = [name for name in columns_in(condition) if work.table.frame[name].hasnans]
        work = work.remark(f"Left out {counted(unsure, 'row')} with no {listing(gaps, 'or') or 'value'} to judge by.")
    earlier = work.find(Selection)
    whole = Call("and", (earlier.condition, condition)) if earlier else condition
    every_row = earlier.whole if earlier else work.table
    return work.having(table).put(Selection(whole, len(table), len(every_row), every_row))
