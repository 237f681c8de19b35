"""Puts figures into the answer. Each figure step tells the whole result again, in place of what the last one told."""

from dataclasses import dataclass, replace

from pydantic import JsonValue

from engine.core.answer import Answer
from engine.core.errors import UserError
from engine.core.wording import counted, label, listing, percent
from engine.daw.compiler import evaluate
from engine.daw.work import Selection, Work
from engine.query import context, findings
from engine.query.follow_ups import with_follow_up
from engine.query.periods import with_incomplete_periods
from engine.query.presentation import listings_of, value_of
from engine.query.result import Figures, Measure
from engine.query.scope import with_ranges
from engine.query.tabulation import tabulate

PARTS = ("notes", "remarks", "listings", "suggestions")


@dataclass(frozen=True)
class Told:
    """What the last figure step added to the answer."""

    answer: Answer


def retold(work: Work, figures: Figures, headline: str, *notes: str, value: JsonValue, offer: bool = False) -> Work:
    """The work with these figures as its result. `offer` adds a follow-up."""
    said = work.tell(headline=headline, **dict.fromkeys(PARTS, ()))
    said = said.note(*(each.warning for each in figures.cut_short), *notes)
    said = said.remark(*findings.left_out(figures)).tell(listings=tuple(listings_of(figures, work.scope)))
    new = (with_follow_up(said, figures) if offer else said).answer
    old = work.products.get(Told, Told(Answer())).answer
    if work.answer.headline == old.headline:
        work = work.tell(headline="")
    work = work.lead(headline)
    kept = {part: [each for each in getattr(work.answer, part) if each not in getattr(old, part)] for part in PARTS}
    merged = {part: (*kept[part], *getattr(new, part)) for part in PARTS}
    return work.tell(value=value, **merged).put(Told(new)).put(replace(figures, finding=headline))


def described(work: Work, figures: Figures) -> Work:
    """The work with the figures told plainly: each of them overall, or its highest and lowest groups."""
    figures = with_incomplete_periods(work, figures)
    if not figures.keys:
        selection = work.find(Selection)
        out_of = selection.out_of if selection else len(work.table)
        said = [findings.overall(figures, measure, work.scope, out_of) for measure in figures.measures]
        said += [context.beside_the_whole(work, figures.measures[0]) if len(figures.measures) == 1 else ""]
        said += [_how_common(work, figures, measure) for measure in figures.measures if measure.aggregate == "mode"]
    elif not figures.total:
        reason = f"none has a value for {listing((key.name for key in figures.keys), 'or')}"
        raise UserError(
            f"There are no rows{work.scope} to group{': ' + reason if figures.ungrouped else ''}. "
            + with_ranges(work, "Try other rows or another column.")
        )
    else:
        found = [findings.across_groups(figures, measure, work.scope) for measure in figures.measures]
        said = [sentence for sentence, _ in found]
        said += [findings.small_groups(figures, found[0][1], among_all=True), context.rivals(work, figures)]
        said += [context.span(figures) if figures.is_series else _benchmark(work, figures)]
    return retold(work, figures, *said, context.what_kind(work, figures), value=value_of(figures), offer=True)


def _how_common(work: Work, figures: Figures, measure: Measure) -> str:
    value = figures.value(0, measure)
    if value is None:
        return ""
    counts = evaluate(measure.operands[0], work.table).value_counts()
    which = "Each" if isinstance(value, tuple) else label(value)
    return f"{which} occurs in {counted(int(counts.max()), 'row')} ({percent(counts.max() / counts.sum())})."


def _benchmark(work: Work, figures: Figures) -> str:
    """The first figure for all the rows together, to judge the groups by."""
    measure = figures.measures[0]
    if measure.aggregate not in ("mean", "share", "median", "sum") or len(figures.frame) < 2:
        return ""
    together = tabulate(work.table, (), [measure])
    if together.value(0, measure) is None:
        return ""
    also = ", with those in no group," if figures.ungrouped else ""
    return f"For all the rows{work.scope}{also} the {measure.name} comes to {findings.quoted(together, 0, measure)}."
