"""Questions to which each person may give several answers."""

import pandas as pd

from engine.analyses.statistics.telling import brief
from engine.analyses.statistics.units import Cluster
from engine.analyses.surveys.questions import quoted, short_names, the_one
from engine.analyses.surveys.respondents import planned, respondents_of
from engine.analyses.surveys.shares import bars, differences, shares_of, tabled
from engine.core.errors import UserError
from engine.core.schema import Kind, Schema
from engine.core.several import single_values
from engine.core.table import Table
from engine.core.wording import counted, listing, number, percent
from engine.daw.arguments import Column, Expression
from engine.daw.registry import operation
from engine.daw.syntax import Node
from engine.daw.work import Scene, Work

MOST_OPTIONS = 40


def _columns(question: tuple[str, ...], schema: Schema) -> list[str]:
    names = list(dict.fromkeys(question)) or [the_one(schema.names(Kind.SEVERAL), "lists of answers")]
    if len(names) == 1 and schema[names[0]].kind not in (Kind.SEVERAL, Kind.CATEGORY):
        raise UserError(
            f"{names[0]} holds no lists of answers. Name a column that does, or one column for each option."
        )
    for name in names if len(names) > 1 else ():
        if schema[name].kind is not Kind.YES_NO and (schema[name].distinct or 0) > 1:
            raise UserError(f"With a column for each option, each is a yes or no, or a tick or blank. {name} is not.")
    return names


def _check(scene: Scene, question: tuple[str, ...], by: Node | None, **_: object) -> Scene:
    return planned(scene, "bar", _columns(question, scene.schema), by)


@operation(
    parent="survey",
    description="work out the share who chose each option[ of {question}][, for each {by}]",
    explanation="For a question where people tick all that apply: the share of those who answered that chose each "
    "option. `question` is one column of lists, which is found if there is only one, or a yes/no column for each "
    "option. `by` gives it for each group.",
    illustration="Which features do customers use, when each may use several?",
    example="multiSelect(plan, by: region)",
    check=_check,
)
def multi_select(work: Work, *question: Column, by: Expression | None = None, cluster: Cluster = None) -> Work:
    names = _columns(question, work.table.schema)
    work, who = respondents_of(work, names, by, cluster)
    table = who.units.table
    answered = table.frame.index[table.frame[names].notna().any(axis=1)]
    ticks = _ticks(table, names)
    counts = ticks.value_counts()
    if counts.empty:
        raise UserError(f"Nobody{work.scope} chose any option. Try other rows.")
    marks = {
        str(option): pd.Series(answered.isin(ticks.index[ticks == option]), answered, float)
        for option in counts.index[:MOST_OPTIONS]
    }
    shares = shares_of(marks, who, work.seed)
    first, *others = shares.overall.itertuples()
    tied = [first.item, *(each.item for each in others if each.share == first.share)]
    finding = f"{listing(tied, most=3)} {'is' if len(tied) == 1 else 'are'} chosen most{work.scope}"
    then = listing(f"{each.item} ({percent(each.share)})" for each in others[len(tied) - 1 :][:2])
    work = work.lead(f"{finding}: in {percent(first.share)} of {who.size(answered)}{then and ', then '}{then}.")
    work = work.note(*differences(shares, "option"))
    if len(ticks) > len(answered):
        each = number(round(len(ticks) / len(answered), 1))
        work = work.note(f"People chose {each} options on average, so the shares add up to over 100%.")
    work = work.remark(
        f"The question was {quoted(short_names(table, names)[names[0]])}." if len(names) == 1 else "",
        f"Left out {counted(len(table) - len(answered), 'row')} with no answer." if len(answered) < len(table) else "",
        f"These are the {MOST_OPTIONS} commonest of {len(counts):,} options." if len(counts) > MOST_OPTIONS else "",
    )
    work = tabled(work, shares, "option", "The share who chose each option")
    return brief(work.show(bars(shares, finding, "Share who chose it")))


def _ticks(table: Table, names: list[str]) -> pd.Series:
    """Each option that was chosen, under the index of its row."""
    if len(names) == 1:
        return single_values(table.frame[names[0]])
    ticks = []
    for name, option in short_names(table, names).items():
        cells = table.frame[name].dropna()
        if table.kinds[name] is Kind.YES_NO:
            cells = cells[cells == table.yes(name)]
        ticks.append(pd.Series(option, cells.index[~cells.astype(str).str.fullmatch(r"(?i)no|false|0(?:\.0)?")]))
    return pd.concat(ticks)
