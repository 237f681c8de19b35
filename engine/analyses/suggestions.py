"""Questions that fit a table, for someone who has not asked one yet."""

from collections.abc import Iterator

from engine.analyses.pictures.vision.maps import METHODS
from engine.core.errors import UserError
from engine.core.report import Suggestion
from engine.core.schema import ColumnFacts, Kind, Schema
from engine.daw.parser import parse
from engine.daw.planning import make_plan
from engine.daw.syntax import Name, step
from engine.daw.work import Scene

ROWS_FOR_A_SEARCH = 30
ROWS_FOR_A_MODEL = 50
MOST_GROUPS = 12
LONG_SPAN_YEARS = 4


def outcome_of(schema: Schema) -> ColumnFacts | None:
    """The column that most looks like what the table was collected to explain: people put it last, or else first."""
    usable = [
        column
        for column in schema.columns
        if column.kind in (Kind.YES_NO, Kind.NUMBER, Kind.CATEGORY) and (column.distinct or 0) > 1
    ]
    flags = [column for column in (usable[-1:] + usable[:2] + usable[::-1]) if column.kind is Kind.YES_NO]
    amounts = [column for column in usable[::-1] if column.kind is Kind.NUMBER and (column.distinct or 0) > MOST_GROUPS]
    return next(iter(flags + amounts), None)


def suggest(scene: Scene, count: int = 3) -> list[Suggestion]:
    """So many questions, each of which can run on this table."""
    found = []
    for question, daw in _candidates(scene.schema):
        try:
            make_plan(parse(daw), scene, frozenset())
        except UserError:
            continue
        found.append(Suggestion(question=question, daw=daw))
        if len(found) == count:
            break
    return found


def _candidates(schema: Schema) -> Iterator[tuple[str, str]]:
    if schema.pictures:
        yield f"What {'is this' if schema.rows == 1 else 'are these'}, and why?", "saliency"
        yield "Train a classifier on these", "trainHead pictureQuality"
        yield "Which method is most reliable?", f"{step('saliency', *METHODS)} predictionChange stability"
        return
    if schema.rows >= ROWS_FOR_A_SEARCH:
        yield "What stands out?", "whatStandsOut"
    outcome = outcome_of(schema)
    groups = [c.name for c in schema.columns if c.kind is Kind.CATEGORY and 2 <= (c.distinct or 0) <= MOST_GROUPS]
    figure, words = "count", "the number of rows"
    if outcome:
        name = Name(outcome.name)
        rate = outcome.kind is Kind.YES_NO
        figure, words = (
            (f"share({name})", f"the {outcome.name} rate") if rate else (f"mean({name})", f"average {outcome.name}")
        )
        if schema.rows >= ROWS_FOR_A_MODEL:
            yield f"What drives {outcome.name}?", f"label({name}) prediction featureImportance"
    for group in groups[:1]:
        yield f"What is {words} by {group}?", f"groupBy({Name(group)}) {figure}"
    for date in [column for column in schema.columns if column.kind is Kind.DATE and (column.distinct or 0) > 2][:1]:
        period = "year" if int(str(date.high)[:4]) - int(str(date.low)[:4]) > LONG_SPAN_YEARS else "month"
        yield f"How does {words} change by {period}?", f"groupBy({period}({Name(date.name)})) {figure}"
    if len(schema.names(Kind.NUMBER)) > 1:
        yield "Which columns move together?", "correlation"
        if schema.rows >= ROWS_FOR_A_MODEL:
            yield "Are there natural groups?", "clustering"
    yield "What is in each column?", "describe"
    yield "Which values are missing?", "missingReport"
    yield "Show me the first rows", "showRows"
