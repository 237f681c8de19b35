"""How a query passes from one step to the next.

`groupBy` and the figures after it are one aggregation. What comes next decides what becomes of its result:

- A step that reworks it, such as `filter`, `top` or `growth`, sees it as a table and leaves it a result.
- A step that presents it, such as a chart or the sentence's end, has it told. That step still sees the rows.
- Any other step takes it for its table, so it can be grouped again, tested, forecast or learned from.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto

from engine.core.errors import UserError
from engine.core.schema import Schema
from engine.core.table import Table
from engine.core.wording import listing
from engine.daw.registry import Goal, Symbol, family
from engine.daw.syntax import Node
from engine.daw.work import Reshaped, Scene, Selection, Work
from engine.query.as_table import Aliases, aliases_of, schema_of, table_of_figures
from engine.query.periods import with_incomplete_periods
from engine.query.privacy import fewest_people
from engine.query.ranges import with_ranges
from engine.query.result import ROW_COUNT, FigurePlan, Figures, Key, Measure
from engine.query.tabulation import tabulate
from engine.query.wording.phrases import in_plain_words
from engine.query.wording.telling import MadeFrom, described, with_grounds

MOST_KEYS_DRAWN = 3
Teller = Callable[[Work, Figures], Work]
ON_ROWS_OR_FIGURES = ("filter", "derive", "sortBy", "take")

family(
    "rework",
    goal=Goal.QUERY,
    needs=[Figures],
    explanation="Works on the figures before it: ranks them, sets them against each other, or follows them over time.",
    illustration="From each month's sales, find the best three months, or how much each grew.",
)


family(
    "reshape",
    goal=Goal.QUERY,
    yields=[Reshaped],
    explanation="Makes a table for the rest of the sentence, and changes nothing in the stored one. If no step "
    "follows, that table is listed.",
    illustration="Like a scratch sheet beside the real one.",
)


class Use(Enum):
    ADDS_FIGURE = auto()
    REWORKS = auto()
    PRESENTS = auto()
    TAKES_AS_TABLE = auto()
    TAKES_THE_ROWS = auto()


def _use(step: Symbol | None, keys: tuple[Key, ...]) -> Use:
    if step is not None and step.is_a("figure"):
        return Use.ADDS_FIGURE
    if step is not None and step.is_a("rework", *ON_ROWS_OR_FIGURES):
        return Use.REWORKS
    if step is None or step.is_a("finish") or Figures in (step.inherited("needs") or ()):
        return Use.PRESENTS
    if step.is_a("backToRows"):
        return Use.TAKES_THE_ROWS
    # Nothing can be learned from one overall figure, so in mean(age) histogram(age) the chart is of the rows.
    return Use.TAKES_AS_TABLE if keys or step.is_a("groupBy", "overall", "reshape") else Use.TAKES_THE_ROWS


def _goes_on(step: Symbol | None, measures: tuple[Measure, ...]) -> bool:
    """Whether the aggregation is still open at this step. Until its first figure, the rows can still be narrowed."""
    return step is not None and (
        step.is_a("figure") or (not measures and step.is_a("groupBy", "filter", "derive", "label"))
    )


@dataclass(frozen=True)
class PlannedAggregation:
    plan: FigurePlan

    def before(self, scene: Scene, step: Symbol | None) -> Scene:
        if _goes_on(step, self.plan.measures):
            return scene
        plan = replace(self.plan, measures=self.plan.measures or (ROW_COUNT,))
        return PlannedResult(plan, scene.schema, scene.aliases).before(scene.put(plan), step)


@dataclass(frozen=True)
class PlannedResult:
    plan: FigurePlan
    source: Schema
    source_aliases: Aliases

    def before(self, scene: Scene, step: Symbol | None) -> Scene:
        use = _use(step, self.plan.keys)
        if use in (Use.PRESENTS, Use.TAKES_THE_ROWS):
            pending = self if use is Use.PRESENTS else None
            return replace(scene, pending=pending, schema=self.source, aliases=self.source_aliases)
        schema = schema_of(self.plan, self.source)
        aliases = aliases_of(self.plan, self.source, self.source_aliases, as_written=use is Use.REWORKS)
        if use is Use.REWORKS:
            return replace(scene, pending=self, schema=schema, aliases=aliases)
        scene = replace(scene.without(FigurePlan), pending=None, aliases=aliases, made=scene.made | {Reshaped})
        return scene.having(schema)


def planned_result(scene: Scene) -> FigurePlan | None:
    """The figures that the step being checked is to rework; None if it works on rows."""
    return scene.pending.plan if isinstance(scene.pending, PlannedResult) else None


def to_rework(scene: Scene, step: str) -> FigurePlan:
    if (plan := planned_result(scene)) is None:
        raise UserError(f"{step} works on figures, and by then they have become a plain table. Put it sooner.")
    return plan


def replanned(scene: Scene, plan: FigurePlan, drawn: FigurePlan | None = None) -> Scene:
    """The scene with a reworked result, and with what a chart of it would draw if that is something else."""
    assert isinstance(scene.pending, PlannedResult)
    require_distinct_names(plan)
    drawn = drawn or plan
    return replace(scene.put(drawn), pending=replace(scene.pending, plan=plan), closing=chart_for(drawn))


def planned_rows(scene: Scene, schema: Schema) -> Scene:
    """The scene on a table that a step has reshaped."""
    return replace(scene.having(schema), closing="showRows")


def chart_for(plan: FigurePlan) -> str | None:
    return "figurePlot" if 0 < len(plan.keys) <= MOST_KEYS_DRAWN else None


def require_distinct_names(plan: FigurePlan) -> None:
    names = [each.name for each in plan.keys] + [each.name for each in plan.measures or (ROW_COUNT,)]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise UserError(f'"{repeated}" would be in the result twice. Ask for it once, or give one another name.')


@dataclass(frozen=True)
class Aggregation:
    """Worked out only once all its figures are known, so that the rows are read once."""

    keys: tuple[Key, ...] = ()
    measures: tuple[Measure, ...] = ()

    def before(self, work: Work, step: Symbol | None) -> Work:
        if _goes_on(step, self.measures):
            return work
        figures = tabulate(work.table, self.keys, self.measures or (ROW_COUNT,), selected_by(work))
        if self.keys and not figures.total and _use(step, self.keys) is Use.PRESENTS:
            reason = f"none has a value for {listing((key.name for key in self.keys), 'or')}"
            raise UserError(
                f"There are no rows{work.scope} to group{': ' + reason if figures.ungrouped else ''}. "
                + with_ranges(work, "Try other rows or another column.")
            )
        selection = work.find(Selection)
        figures = in_plain_words(figures, work.table, selection.whole if selection else work.table)
        result = Result(with_incomplete_periods(work, figures))
        return result.before(replace(work, pending=result), step)


def selected_by(work: Work) -> Node | None:
    selection = work.find(Selection)
    return selection.condition if selection else None


@dataclass(frozen=True)
class Result:
    figures: Figures
    tell: Teller | None = described
    """None once it has been told."""
    notes: tuple[str, ...] = ()

    def before(self, work: Work, step: Symbol | None) -> Work:
        use = _use(step, self.figures.keys)
        if use is Use.REWORKS:
            return work
        if use in (Use.PRESENTS, Use.TAKES_THE_ROWS):
            work = self.tell(work, self.figures).note(*self.notes) if self.tell else work
            return replace(work, pending=replace(self, tell=None) if use is Use.PRESENTS else None)
        assert step is not None
        return self._as_table(work, for_a_query=step.is_a("groupBy", "overall", "figure", "reshape", "showRows"))

    def _as_table(self, work: Work, *, for_a_query: bool) -> Work:
        figures = self.figures
        work = with_grounds(work, figures).note(*self.notes)
        if not for_a_query and figures.cut_short:
            # A forecast or a test would take a period's low total at face value.
            figures = figures.taken(figures.comparable(figures.measures[0]).index)
            work = work.remark(f"Left out as incomplete: {listing(each.group for each in figures.cut_short)}.")
        table = table_of_figures(figures, work.table)
        shaping = replace(table.shaping, fewest_people=fewest_people(work.table, figures))
        table = replace(table, frame=table.frame.reset_index(drop=True), shaping=shaping)
        if not for_a_query:
            measures = listing(each.spoken for each in figures.told)
            work = work.remark(f"Each row here is one of {figures.so_many_groups(len(table))}, with its {measures}.")
        return reshaped(replace(work.without(Figures), pending=None), table, MadeFrom(figures))


def result_of(work: Work) -> Figures | None:
    """The figures that the running step is to rework; None if it works on rows."""
    return work.pending.figures if isinstance(work.pending, Result) else None


def figures_of(work: Work) -> Figures:
    assert isinstance(work.pending, Result)
    return work.pending.figures


def reworked(work: Work, figures: Figures, tell: Teller = described, *notes: str) -> Work:
    assert isinstance(work.pending, Result)
    return replace(work, pending=Result(figures, tell, (*work.pending.notes, *notes)))


def reshaped(work: Work, table: Table, *products: object) -> Work:
    """The work on a table that the steps so far have made, for the rest of the sentence."""
    for product in (Reshaped(work.so_far), *products):
        work = work.put(product)
    return work.having(table)
