"""Puts figures into the answer: the headline, what goes with it, the tables and a follow-up."""

import re
from dataclasses import dataclass, replace

from pydantic import JsonValue

from engine.core.spelling import spelt
from engine.core.wording import label, percent
from engine.daw.compiler import evaluate, holds_several
from engine.daw.work import Selection, Work
from engine.query.privacy import fewest_people
from engine.query.result import CutShort, Figures, Measure
from engine.query.wording import cautions, context, findings
from engine.query.wording.follow_ups import with_follow_up
from engine.query.wording.phrases import shortened
from engine.query.wording.presentation import listings_of, table_of, value_of
from engine.query.wording.trend import is_over_time, trend, trends


@dataclass(frozen=True)
class MadeFrom:
    """The figures that the table was made from, so that its rows can be told as what they are."""

    figures: Figures


@dataclass(frozen=True)
class Narrowed:
    """What has been left by steps other than a filter on the rows."""

    clause: str
    out_of: int | None = None


def narrowed(work: Work, clause: str, out_of: int | None = None) -> Work:
    """The work with this clause added to what its answer is said to be about."""
    earlier = work.find(Narrowed) or Narrowed("")
    return work.put(Narrowed(earlier.clause + clause, earlier.out_of or out_of))


def scope_of(work: Work) -> str:
    """A clause on which rows the figures are of, and which groups those rows stand for."""
    made_from, left = work.find(MadeFrom), work.find(Narrowed)
    chosen = " and ".join(made_from.figures.chosen) if made_from else ""
    rows = work.scope + (left.clause if left else "")
    if chosen and rows.startswith(" where"):
        return f" {chosen} (counting rows{rows})"
    return (f" {chosen}" if chosen else "") + rows


def with_grounds(work: Work, figures: Figures) -> Work:
    """The work with what the figures rest on: incomplete periods, repeated amounts and rows left out."""

    def bears_on_it(period: CutShort) -> bool:
        if figures.ranked or figures.measures[0].of_figures or period.key not in figures.frame or not figures.partial:
            return True
        return period.group in set(spelt(figures.frame[period.key].drop_duplicates()))

    warnings = dict.fromkeys(each.warning for each in filter(bears_on_it, figures.cut_short))
    return work.note(*warnings, *context.repeated_amounts(work, figures)).remark(*findings.left_out(figures))


def told(work: Work, figures: Figures, headline: str, *notes: str, value: JsonValue, offer: bool = False) -> Work:
    """The work with these figures as its result. `offer` adds a follow-up."""
    # With the users already named, "for users where" would name them twice.
    headline = re.sub(r"\b(\w+) for \1 where\b", r"\1 where", headline)
    headline, *said = (shortened(each, work.table.names()) for each in (headline, *notes))
    work = with_grounds(work.lead(headline), figures).note(*said)
    for each in listings_of(figures, scope_of(work)):
        work = work.show(each)
    fewest = min(filter(None, [work.answer.fewest_people, fewest_people(work.table, figures)]), default=None)
    work = work.tell(value=value, table=table_of(figures), fewest_people=fewest)
    work = with_follow_up(work, figures) if offer and not figures.reworked else work
    return work.put(replace(figures, finding=headline))


def described(work: Work, figures: Figures) -> Work:
    """The work with the figures told plainly: each of them overall, their trend, or the highest and lowest groups."""
    if figures.chosen:
        return listed(work, figures)
    said = _by_group(work, figures) if figures.keys else _overall(work, figures)
    return told(work, figures, *said, context.what_kind(work, figures), value=value_of(figures), offer=True)


def listed(work: Work, figures: Figures) -> Work:
    """The work with the groups that have been chosen, by name."""
    count, chosen = len(figures.frame), " and ".join(figures.chosen)
    out_of = f"the {figures.so_many_groups(figures.out_of)}{scope_of(work)}"
    if not count:
        return told(work, figures, f"Among {out_of}, there is none {chosen}.", value=value_of(figures))
    values = figures.frame[figures.measures[0].name]
    by_size = figures.measures[0].numeric and not figures.ordered and not figures.keys[0].ordered
    places = values.sort_values(ascending=False, kind="stable").index if by_size else values.index
    there = f"there {'is' if count == 1 else 'are'} {count:,} {chosen}"
    headline = f"Of {out_of}, {there}: {findings.with_figures(figures, places)}."
    return told(work, figures, headline, cautions.small_groups(figures, list(places[:3])), value=value_of(figures))


def _overall(work: Work, figures: Figures) -> list[str]:
    selection, made_from = work.find(Selection), work.find(MadeFrom)
    if made_from:
        out_of = made_from.figures.out_of if len(work.table) < made_from.figures.out_of else None
    else:
        left = selection or work.find(Narrowed)
        out_of = left.out_of if left else None
    first = figures.measures[0]
    said = [findings.overall(figures, measure, scope_of(work), out_of) for measure in figures.told]
    said += [context.beside_the_whole(work, first) if len(figures.measures) == 1 else ""]
    said += [context.parts_of_a_verdict(work, first)]
    return said + [_how_common(work, figures, measure) for measure in figures.told if measure.aggregate == "mode"]


def _by_group(work: Work, figures: Figures) -> list[str]:
    scope, (first, *others) = scope_of(work), figures.told
    rest = [findings.across_groups(figures, measure, scope)[0] for measure in others]
    if is_over_time(figures, first):
        ends = (
            ""
            if first.aggregate == "runningTotal" or len(figures.frame) < 3
            else findings.across_groups(figures, first, "")[0]
        )
        return [f"{trend(figures, first, scope)}.", ends, *rest, cautions.small_groups(figures, [], among_all=True)]
    headline, singled_out = findings.across_groups(figures, first, scope, context.all_together(work, figures))
    if moved := trends(figures, first, scope):
        headline, rest = f"{moved}.", [headline, *rest]
    small = cautions.small_groups(figures, singled_out, among_all=True)
    overlap = any(holds_several(key.node, work.table) for key in figures.keys)
    several = f"One {figures.nouns[0]} can have several of these, so the groups overlap." if overlap else ""
    return [headline, *rest, several, small, cautions.rivals(work, figures)]


def _how_common(work: Work, figures: Figures, measure: Measure) -> str:
    value, subject = figures.value(0, measure), measure.operands[0]
    if value is None or measure.where is not None or holds_several(subject, work.table):
        return ""
    counts = evaluate(subject, work.table).value_counts()
    which = "Each" if isinstance(value, tuple) else label(value)
    return f"{which} occurs in {figures.so_many(int(counts.max()))} ({percent(counts.max() / counts.sum())})."
