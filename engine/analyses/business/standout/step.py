"""The step that searches a table for what stands out."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from engine.analyses.business.dimensions import Dimension, dimensions_of
from engine.analyses.business.people import fewest_among
from engine.analyses.business.standout.concentration import concentration
from engine.analyses.business.standout.finding import FALSE_ALARMS, Finding, Subject, main_amount, subjects_of
from engine.analyses.business.standout.odd_days import odd_days
from engine.analyses.business.standout.odd_segments import odd_segments
from engine.analyses.business.standout.over_time import Tracked, grid_of, over_time, tracked
from engine.analyses.business.standout.problems import gaps, problems
from engine.analyses.business.timeline import Timeline, date_columns, dated
from engine.analyses.business.voice import Figure
from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import counted, listing, percent
from engine.daw.arguments import Column, DateColumn
from engine.daw.registry import Goal, operation
from engine.daw.syntax import Name, step
from engine.daw.work import Scene, Work
from engine.files.periods_across import periods_across
from engine.query.wording.phrases import row_nouns

FEWEST_ROWS = 12
MOST_FINDINGS, MOST_CHARTS, MOST_BUTTONS = 5, 3, 2
MOST_COLUMNS = 60


def _check(scene: Scene, columns: tuple[str, ...], **_: object) -> None:
    if not columns and periods_across(scene.schema):  # Planning answers this by turning the columns into rows.
        raise UserError("This table has a column for each period. Turn those into rows first, or name the columns.")
    if scene.schema.rows < FEWEST_ROWS or scene.schema.pictures:
        raise UserError(f"I need a table of at least {FEWEST_ROWS} rows to tell a finding from chance. Ask to see it.")


@operation(
    parent="business",
    goal=Goal.DESCRIBE,
    description="look for what stands out[ in {columns}]",
    explanation="Searches for trends, breaks, unusual periods, concentration, odd segments and faults in the data, and "
    "gives the five that matter most. It allows for how many it tried, so noise gives none. Name `columns` to look at "
    "those figures only.",
    illustration="You have just been sent a table, and do not yet know what to ask of it.",
    example="whatStandsOut",
    check=_check,
)
def what_stands_out(work: Work, *columns: Column, date: DateColumn | None = None) -> Work:
    table, timeline = work.table, None
    if len(table) < FEWEST_ROWS:
        raise UserError(f"There are too few rows{work.scope} to tell a finding from chance. Try more rows.")
    candidates = [name for name in date_columns(table.schema) if table.frame[name].count()]
    if date or candidates:
        work, timeline = dated(work, date)
    names = list(columns) or table.names()[:MOST_COLUMNS]
    measured = [name for name in names if table.kinds[name] is not Kind.CATEGORY] or table.names()[:MOST_COLUMNS]
    dimensions = dimensions_of(table, [timeline.column] if timeline else [])
    with_gaps, found = gaps(table, names, dimensions)
    subjects, amount = subjects_of(table, measured) + with_gaps, main_amount(table, measured)

    found += problems(table, names, timeline)
    found += odd_segments(table, subjects, dimensions)
    if amount:
        found += concentration(table, amount, dimensions)
    if timeline:
        found += _over_time(table, timeline, subjects, amount, dimensions)
    chosen = _weightiest([each for each in found if not columns or set(columns) & set(each.columns)])

    searched = listing(
        filter(
            None,
            [
                "trends" * bool(timeline),
                "breaks" * bool(timeline),
                "odd segments",
                "concentration",
                "faults in the data",
            ],
        )
    )
    work = work.remark(f"Searched {counted(len(table), 'row')} for {searched}, and allowed for the number of tries.")
    if len(table.names()) > MOST_COLUMNS and not columns:
        work = work.remark(f"Used the first {MOST_COLUMNS} columns. Name others to look at those.")
    work = work.used(
        "Series were screened by weighted least squares for a trend, a step or a brief excursion, allowing for serial "
        "correlation, and segments by score tests with clustered errors, on ranks for numbers. Each search had a "
        f"Bonferroni correction at {percent(FALSE_ALARMS)}."
    )
    rows = [(each.topic, each.text, ", ".join(each.columns)) for each in chosen]
    work = work.tell(
        value=[each.text for each in chosen], table=pd.DataFrame(rows, columns=["kind", "finding", "columns"])
    )
    if not chosen:
        return work.lead(f"Nothing stands out{work.scope} beyond what chance would give.")
    work = work.lead(f"In the rows{work.scope}: {chosen[0].text}" if work.scope else chosen[0].text)
    work = work.note(*(each.text for each in chosen[1:]))
    for chart in [each.chart for each in chosen if each.chart][:MOST_CHARTS]:
        work = work.show(chart)
    for question, steps in list(dict.fromkeys(each.follow_up for each in chosen if each.follow_up))[:MOST_BUTTONS]:
        if not (work.scope and steps[0].name == "dropDuplicates"):
            work = work.suggest(question, *steps)
    return work.tell(fewest_people=fewest_among(table, [each.rows for each in chosen if each.rows is not None]))


def _over_time(
    table: Table, timeline: Timeline, subjects: list[Subject], amount: str | None, dimensions: dict[str, Dimension]
) -> Iterator[Finding]:
    scheduled = timeline.calendar.scheduled or table.kinds[timeline.column] is not Kind.DATE
    figures = [
        tracked(each, scheduled=scheduled, is_total=scheduled and each.column == amount and each.kind == "number")
        for each in subjects
    ]
    if not scheduled:
        figures.insert(0, _volume(table, amount))
    yield from odd_days(timeline, figures)
    if grid := grid_of(timeline):
        # More returned orders are a rise in the return rate, which is followed by itself.
        rates = {each.column for each in subjects if each.kind == "rate"}
        yield from over_time(grid, figures, {name: each for name, each in dimensions.items() if name not in rates})


def _volume(table: Table, amount: str | None) -> Tracked:
    """How much is happening: tested on the number of rows, and told as the main amount if most rows have one."""
    everyone = np.ones(len(table), bool)
    if amount is None or (table.frame[amount].fillna(0) > 0).mean() < 0.9:
        return Tracked(
            Figure(f"the number of {row_nouns(table)[1]}"),
            step("count"),
            (),
            0.95,
            everyone.astype(float),
            everyone,
            True,
            (),
        )
    figure, values = Figure(amount, table.units.get(amount, "")), table.frame[amount].fillna(0).to_numpy(float)
    return Tracked(figure, step("sum", Name(amount)), (amount,), 1, values, everyone, True, ())


def _weightiest(found: list[Finding]) -> list[Finding]:
    """One on each subject, and a second or third of a topic only after the first of the others."""
    by_subject: dict[tuple[str, str], Finding] = {}
    for each in sorted(found, key=lambda each: -each.weight):
        odd = [other for other in by_subject.values() if other.topic == each.topic == "odd segment"]
        if any(each.columns[0] in other.columns[1:] and other.columns[0] in each.columns for other in odd):
            continue  # The same link between two columns, told from its other end.
        by_subject.setdefault((each.topic, each.subject), each)
    seen: Counter[str] = Counter()
    ranked = []
    for each in by_subject.values():
        ranked.append((each.weight * 0.85 ** seen[each.topic], each))
        seen[each.topic] += 1
    return [each for _, each in sorted(ranked, key=lambda pair: -pair[0])[:MOST_FINDINGS]]
