"""The question that naturally comes after a figure."""

from engine.core.schema import Kind
from engine.daw.syntax import Call, Name, Node, Step, step
from engine.daw.work import Work
from engine.query.result import Figures, Measure

MOST_GROUPS = 12


def with_follow_up(work: Work, figures: Figures) -> Work:
    """Offers the row behind an extreme, a breakdown of an overall figure, or a test of the gap between groups."""
    measure = figures.measures[0]
    if figures.frame[measure.name].isna().all() or not figures.total:
        return work
    if not figures.keys and measure.aggregate in ("min", "max"):
        order = step("sortBy", measure.subject, descending=measure.aggregate == "max")
        return work.suggest("Which row is that?", order, step("showRows", limit=1))
    if not measure.numeric:
        return work
    if not figures.keys:
        for name in work.table.names(Kind.CATEGORY):
            if name not in figures.columns and 1 < work.table.frame[name].nunique() <= MOST_GROUPS:
                return work.suggest(f"Break it down by {name}", step("groupBy", Name(name)), _step(measure))
    elif len(figures.keys) == 1 and 1 < len(figures.frame) <= MOST_GROUPS and figures.counted[measure.name].min() > 1:
        key, outcome = figures.keys[0], _outcome(work, measure)
        if outcome and not key.dated and len(figures.columns) > 1:
            return work.suggest("Is the difference real?", step("compare", outcome, by=key.node))
    elif len(figures.keys) == 2:
        first, second = figures.keys
        return work.suggest(f"Without the split by {second.name}", step("groupBy", first.node), _step(measure))
    return work


def _step(measure: Measure) -> Step:
    return step(measure.aggregate, *measure.operands, *([] if measure.rank is None else [measure.rank]))


def _outcome(work: Work, measure: Measure) -> Node | None:
    """The column whose comparison tests just this figure."""
    match measure.aggregate, measure.operands:
        case "mean" | "share", [Name() as column]:
            return column
        case "share", [Call("=", (Name(name) as column, _))] if work.table.kinds[name] is Kind.YES_NO:
            return column
    return None
