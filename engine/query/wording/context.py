"""What a figure should be held against, and what kind of number it is."""

import re
from dataclasses import replace

from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import listing, upper_first
from engine.daw.expressions import words
from engine.daw.syntax import Call, Name, Node, all_of, columns_in, conjuncts
from engine.daw.work import Reshaped, Selection, Work
from engine.query.as_table import grain_of
from engine.query.result import Figures, Measure
from engine.query.tabulation import tabulate
from engine.query.wording import findings
from engine.query.wording.phrases import in_plain_words, statement

LEAVING = re.compile(r"churn|attrit|turnover|cancel|quit|resign|exited|(\b|_)left(\b|_)", re.I)
"""In the name of a yes/no column: it says who has gone."""
HIGHEST_RATE = 100
AVERAGES = ("mean", "share", "median", "rate", "weightedMean")


def share_where(condition: Node) -> Measure:
    return Measure("share", f"share where {statement(condition)}", condition=condition, fraction=True)


def _of_all(table: Table, measure: Measure, whole: Table) -> Figures | None:
    figures = in_plain_words(tabulate(table, (), [measure]), table, whole)
    return None if figures.value(0, measure) is None else figures


def beside_the_whole(work: Work, measure: Measure) -> str:
    """For a figure of some rows, the same of all. A count of a group's yeses is also given as that group's rate."""
    selection = work.find(Selection)
    if selection is None or not selection.out_of or work.has(Reshaped) or measure.of_figures:
        return ""
    whole = selection.whole
    if measure.aggregate == "count":
        parts = conjuncts(selection.condition)
        flags = [part for part in parts if [whole.kinds.get(name) for name in columns_in(part)] == [Kind.YES_NO]]
        if not flags or len(parts) < 2:
            return ""
        base = all_of([part for part in parts if part is not flags[-1]])
        rate = share_where(flags[-1])
        own, overall = (_of_all(whole, each, whole) for each in (replace(rate, where=base), rate))
        if own is None or overall is None:
            return ""
        said = [findings.quoted(each, 0, each.measures[0]) for each in (own, overall)]
        return f"Where {statement(base)}, the {overall.measures[0].spoken} is {said[0]}. Overall it is {said[1]}."
    if measure.aggregate == "countWhere" and measure.condition is not None:
        measure = share_where(measure.condition)
    if measure.aggregate not in AVERAGES or not (overall := _of_all(whole, measure, whole)):
        return ""
    return f"For all the {overall.nouns[1]}, it is {findings.figure(overall, 0, overall.measures[0])}."


def all_together(work: Work, figures: Figures) -> str:
    """A clause to judge the groups by, such as ", against 26.5% overall"."""
    measure = figures.measures[0]
    if measure.of_figures or figures.reworked or figures.partial or len(figures.frame) < 2:
        return ""
    if measure.additive and not measure.fraction and not work.table.shaping.once_per:
        return f", of {measure.said(figures.frame[measure.name].sum().item())} in all"
    if measure.aggregate in AVERAGES and (value := tabulate(work.table, (), [measure]).value(0, measure)) is not None:
        return f", against {measure.said(value)} overall"
    return ""


def parts_of_a_verdict(work: Work, measure: Measure) -> str:
    """The figures that a yes or a no rests on."""
    match measure.aggregate, measure.subject:
        case "whether", Call("<" | "<=" | ">" | ">=" | "=" | "!=" | "between", sides):
            parts = [Measure("summarize", words(side), side) for side in dict.fromkeys(sides) if isinstance(side, Call)]
        case "whether", Call("any" | "all", (condition,)):
            parts = [Measure("countWhere", f"the number of rows where {statement(condition)}", condition=condition)]
        case _:
            return ""
    found = tabulate(work.table, (), [replace(each, where=measure.where) for each in parts])
    said = listing(f"{each.name} is {findings.figure(found, 0, each)}" for each in found.measures)
    return f"{upper_first(said)}." if said else ""


def repeated_amounts(work: Work, figures: Figures) -> list[str]:
    """Says how a total was taken of an amount that belongs to an order or a customer, not to each row."""
    table, notes = work.table, []
    for measure in figures.measures:
        if measure.aggregate != "sum" or not isinstance(measure.subject, Name) or measure.of_figures:
            continue
        name = measure.subject.name
        if key := table.shaping.once_per.get(name):
            notes.append(f"{name} is counted once for each {listing(key)}, however many rows share it.")
        elif owner := next((each for each in grain_of(table).entities[::-1] if name in each.constant), None):
            once = replace(table, shaping=replace(table.shaping, once_per={name: (owner.key,)}))
            total = findings.figure(tabulate(once, (), [measure]), 0, measure)
            notes.append(
                f"{name} is the same on all of each {owner.noun}'s rows, and this adds up every row. "
                f"Counted once for each {owner.noun}, it comes to {total}."
            )
    return notes


def what_kind(work: Work, figures: Figures) -> str:
    """Heads off taking a share for a yearly rate, a count for a rate, or a ratio for an official figure."""
    measure, table = figures.measures[0], work.table
    if measure.of_figures:
        return ""
    leaving = any(table.kinds[name] is Kind.YES_NO and LEAVING.search(name) for name in columns_in(*measure.operands))
    if leaving and measure.of_rows and not (figures.keys or work.scope or table.names(Kind.DATE)):
        return "The table has no dates, so I can't tell what period this covers: it may not be a yearly rate."
    match measure.subject:
        case Call("/", (above, below)) if measure.fraction and measure.aggregate != "summarize":
            return f"This is {words(above)} as a share of {words(below)}. An official rate may use another base."
        case Name(name) if figures.is_series and table.units.get(name) != "%" and measure.aggregate == "mean":
            cells = table.frame[name].dropna()
            if measure.numeric and len(cells) and cells.min() > HIGHEST_RATE and (cells % 1 == 0).all():
                return f"{name} holds large whole numbers, so it is a count or an amount, not a rate."
    return ""
