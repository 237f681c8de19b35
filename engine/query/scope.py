"""The steps that say what a sentence is about: its target and its rows."""

from dataclasses import dataclass, replace

from engine.core.schema import Kind
from engine.core.wording import counted, listing, number
from engine.core.wording import label as written
from engine.daw.arguments import Column, Condition
from engine.daw.compiler import evaluate
from engine.daw.functions import Type
from engine.daw.registry import family, operation
from engine.daw.syntax import Call, Node, columns_in
from engine.daw.work import Scene, Selection, Work
from engine.query.periods import YEARS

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
    if meets.nunique() == 1 and (ranges := _ranges(work, condition)):
        work = work.note(ranges if table.frame.empty else f"Every row with a value meets that condition. {ranges}")
        work = work.put(Ranges(ranges)) if table.frame.empty else work
    return work.having(table).put(Selection(whole, len(table), len(every_row), every_row))


@dataclass(frozen=True)
class Ranges:
    """What the columns held, by which a filter kept no row."""

    said: str


def with_ranges(work: Work, advice: str) -> str:
    """Advice for a refusal that no rows have caused, after what the filter's columns hold."""
    ranges = work.find(Ranges)
    return f"{ranges.said} {advice}" if ranges else advice


def _compared(condition: Node) -> list[str]:
    match condition:
        case Call("and" | "or" | "not", parts):
            return [name for part in parts for name in _compared(part)]
        case Call("missing", _):
            return []
    return columns_in(condition)


def _ranges(work: Work, condition: Node) -> str:
    """The range of each number or date in the condition: one that keeps all or none often has the wrong scale."""
    table, said = work.table, []
    for name in dict.fromkeys(_compared(condition)):
        if table.kinds[name] in (Kind.NUMBER, Kind.DATE) and len(cells := table.frame[name].dropna()):
            ends = cells.agg(["min", "max"]).tolist()
            # A year takes no thousands separator.
            plain = table.kinds[name] is Kind.DATE or (not table.units.get(name) and set(ends) <= set(YEARS))
            low, high = (written(end) if plain else number(end, table.units.get(name, "")) for end in ends)
            said.append(f"{name} is always {low}" if low == high else f"{name} runs from {low} to {high}")
    return f"In the {f'rows{work.scope}' if work.scope else 'table'}, {listing(said)}." if said else ""
