"""What a table holds: its columns, their usual values and their gaps."""

import pandas as pd

from engine.analyses.tables.dates import with_absent_dates
from engine.core import calendar_words, overview
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.schema import ColumnFacts, Kind
from engine.core.several import single_values
from engine.core.wording import counted, having, label, listing, number, percent
from engine.daw.arguments import Column
from engine.daw.registry import Goal, family, operation
from engine.daw.work import Work
from engine.query.ranges import with_ranges

MOST_CHARTS = 4
MOST_BARS = 12

family(
    "overview",
    goal=Goal.DESCRIBE,
    explanation="Counts what is in the table, with no model and no guessing.",
    illustration="With a new export of orders, see which columns it has, their usual values and where data is missing.",
)


def _with_rows(work: Work) -> None:
    if not len(work.table):
        raise UserError(
            f"There are no rows{work.scope}, so there is nothing to describe. {with_ranges(work, 'Try other rows.')}"
        )


@operation(parent="overview", description="summarise the table[, looking at {columns}]", example="describe(age, plan)")
def describe(work: Work, *columns: Column) -> Work:
    _with_rows(work)
    if columns:
        first, *others = (_summary(work, name) for name in columns)
        work = work.lead(first).note(*others)
        if len(columns) == 1 and work.table.kinds[columns[0]] is Kind.NUMBER and columns[0] not in work.table.units:
            work = work.remark("The file gives only the column's name. Tell me its unit, and I will use it.")
        for chart in filter(None, (_chart(work, name) for name in columns[:MOST_CHARTS])):
            work = work.show(chart)
        return work
    schema, frame = work.table.schema, work.table.frame
    rows = pd.DataFrame(
        {
            "Column": column.name,
            "Kind": str(column.kind),
            "Values": overview.contents(column),
            "Average": frame[column.name].mean() if column.kind is Kind.NUMBER else None,
            "Median": frame[column.name].median() if column.kind is Kind.NUMBER else None,
            "Missing": column.missing,
        }
        for column in schema.columns
    )
    repeated = int(frame.duplicated().sum())
    return (
        work.lead(f"The table has {overview.size(schema)}{work.scope}.")
        .note(overview.belonging(schema), *overview.columns_by_kind(schema), overview.gaps(schema), *_calendar(work))
        .note(f"It has {counted(repeated, 'exact repeat')} of an earlier row." if repeated else "")
        .show(Listing("The columns", rows))
    )


def _calendar(work: Work) -> list[str]:
    """A filter leaves dates without rows that are not absent from the file."""
    return [] if work.scope else calendar_words.described(work.table)


def _summary(work: Work, name: str) -> str:
    facts, cells = work.table.facts(name), work.table.frame[name].dropna()
    subject = f"{name}{work.scope}"
    if cells.empty:
        return f"{subject} is empty in all {counted(len(work.table), 'row')}."
    base = f"({counted(len(cells), 'row')}{f'; {facts.missing:,} more are missing' if facts.missing else ''})"
    if facts.kind is Kind.NUMBER:
        mean, low, median, high = (number(x, facts.unit) for x in (cells.mean(), *cells.quantile([0.25, 0.5, 0.75])))
        return (
            f"{subject} runs from {overview.contents(facts)} {base}. The average is {mean}, the median is {median}, "
            f"and half of the rows lie between {low} and {high}."
        )
    if facts.kind is Kind.DATE:
        return f"{subject} runs from {overview.contents(facts)} {base}."
    if not _has_groups(facts):
        return f"{subject} has {overview.contents(facts)} {base}."
    counts = _counts(facts, cells)
    shares = (f"{label(value)} {percent(count / len(cells))}" for value, count in counts[counts > 0].items())
    return f"{subject} has {counted(facts.distinct or 0, 'value')} {base}: {listing(shares, most=5)}."


def _has_groups(facts: ColumnFacts) -> bool:
    return facts.kind in (Kind.CATEGORY, Kind.YES_NO, Kind.SEVERAL)


def _counts(facts: ColumnFacts, cells: pd.Series) -> pd.Series:
    """How many rows have each value, the commonest first."""
    return (single_values(cells) if facts.kind is Kind.SEVERAL else cells).value_counts()


def _chart(work: Work, name: str) -> Chart | None:
    facts, cells = work.table.facts(name), work.table.frame[name].dropna()
    if (facts.distinct or 0) < 2:
        return None
    subtitle = f"{counted(len(cells), 'row')}{work.scope}"
    if facts.kind is Kind.NUMBER:
        title = f"The median {name} is {number(cells.median(), facts.unit)}"
        return Chart("histogram", title, cells.to_frame(), x=name, subtitle=subtitle, x_axis=Axis(unit=facts.unit))
    if not _has_groups(facts):
        return None
    counts = _counts(facts, cells).head(min(MOST_BARS, facts.distinct or 0))
    data = pd.DataFrame({"value": [label(value) for value in counts.index], "rows": counts.to_numpy()})
    if len(counts) < (facts.distinct or 0):
        subtitle += f"; the {len(counts)} commonest of {facts.distinct:,} values"
    title = f"{having(name, data.value[0])} in {percent(data.rows[0] / len(cells))} of rows"
    return Chart("bar", title, data, x="value", y="rows", subtitle=subtitle, x_axis=Axis(name), y_axis=Axis("Rows"))


@operation(
    parent="overview",
    description="count the missing values in each column, and any dates with no rows",
    example="missingReport",
)
def missing_report(work: Work) -> Work:
    _with_rows(work)
    if work.table.frame.isna().any(axis=None):
        return with_absent_dates(_empty_cells(work))
    if (told := with_absent_dates(work)) is not work:
        return told.note(f"The {counted(len(work.table), 'row')}{work.scope} have no empty cells.")
    return work.lead(f"No values are missing in any of the {counted(len(work.table), 'row')}{work.scope}.")


def _empty_cells(work: Work) -> Work:
    rows, absent = len(work.table), work.table.frame.isna()
    counts = absent.sum().loc[lambda each: each > 0].sort_values(ascending=False, kind="stable")
    incomplete = int(absent.any(axis=1).sum())
    data = pd.DataFrame({"Column": counts.index, "Missing": counts.to_numpy(), "Share": counts.to_numpy() / rows})
    title = f"{data.Column[0]} is missing in {percent(data.Share[0])} of rows{work.scope}"
    share = percent(incomplete / rows)
    return (
        work.lead(f"A value is missing in {incomplete:,} of {counted(rows, 'row')}{work.scope} ({share}).")
        .note(overview.gaps(work.table.schema))
        .show(Chart("bar", title, data, x="Column", y="Share", y_axis=Axis("Rows with a gap", fractions=True)))
        .show(Listing("Missing values", data, fractions=("Share",)))
    )
