"""The question that naturally comes after a figure."""

from engine.core.schema import Kind
from engine.daw.syntax import Call, Name, Node, Step, columns_in, step
from engine.daw.work import Reshaped, Selection, Work
from engine.query.result import Figures, Measure

MOST_GROUPS = 12


def with_follow_up(work: Work, figures: Figures) -> Work:
    """Offers the row behind an extreme, a breakdown of an overall figure, or a test of the gap between groups."""
    measure = figures.measures[0]
    if figures.frame[measure.name].isna().all() or not figures.total or not _can_be_asked_again(measure):
        return work
    if not figures.keys and measure.aggregate in ("min", "max"):
        order = step("sortBy", measure.subject, descending=measure.aggregate == "max")
        return work.suggest("Which row is that?", order, step("showRows", limit=1))
    if not measure.numeric:
        return work
    if not figures.keys:
        selection = work.find(Selection)
        whole = selection.whole if selection else work.table
        taken = [*figures.columns, *(columns_in(selection.condition) if selection else [])]
        for name in [] if work.has(Reshaped) else whole.names(Kind.CATEGORY):
            if name not in taken and 1 < (whole.schema[name].distinct or 0) <= MOST_GROUPS:
                return work.suggest(f"Break it down by {name}", step("groupBy", Name(name)), _step(measure))
    elif len(figures.keys) == 1 and 1 < len(figures.frame) <= MOST_GROUPS and figures.counted[measure.name].min() > 1:
        key, outcome = figures.keys[0], _outcome(work, measure)
        if outcome and not key.dated and len(figures.columns) > 1:
            return work.suggest("Is the difference real?", step("compare", outcome, by=key.node))
    elif len(figures.keys) == 2:
        first, second = figures.keys
        return work.suggest(f"Without the split by {second.name}", step("groupBy", first.node), _step(measure))
    return work


def _can_be_asked_again(measure: Measure) -> bool:
    return measure.where is None and not measure.within and measure.aggregate not in ("summarize", "first", "last")


def _step(measure: Measure) -> Step:
    return step(measure.aggregate, *measure.call.operands)


def _outcome(work: Work, measure: Measure) -> Node | None:
    """The column whose comparison tests just this figure."""
    match measure.aggregate, measure.operands:
        case "mean" | "share", [Name() as column]:
            return column
        case "share", [Call("=", (Name(name) as column, _))] if work.table.kinds[name] is Kind.YES_NO:
            return column
    return None
