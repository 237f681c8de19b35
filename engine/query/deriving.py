"""New columns for the rest of a sentence: worked out from each row, or from the figures so far."""

from dataclasses import replace

from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.table import Table
from engine.daw.arguments import Expression, NewName, Ordered
from engine.daw.compiler import evaluate
from engine.daw.expressions import is_fraction, outline, period_of, unit_of
from engine.daw.registry import operation
from engine.daw.syntax import Node, columns_in
from engine.daw.work import Scene, Work
from engine.query import stages
from engine.query.as_table import as_column, as_labels, foreseen, grain_of, kind_of, table_of_figures
from engine.query.neighbours import needs_an_order, window_on_figures, window_on_rows
from engine.query.periods import with_empty_periods, with_incomplete_periods
from engine.query.result import Figures, Measure


def _check(scene: Scene, name: str, expression: Node, **_: object) -> Scene:
    if name in scene.schema:
        raise UserError(f'There is already a column called "{name}". Choose another name.')
    kind = kind_of(expression, scene.schema)
    if plan := stages.planned_result(scene):
        return stages.replanned(scene, plan.led_by(Measure("derive", name, kind=kind, of_figures=True)))
    return stages.planned_rows(scene, scene.schema.plus(foreseen(name, kind)))


@operation(
    parent="reshape",
    description='work out "{name}" as {expression}[, within each {within}][, in order of {by}]',
    explanation="Adds a column for the rest of the sentence. After figures it is a new figure, made from those. "
    "Aggregates and window functions in the expression see the row's own `within` group, in the order `by`. That order "
    "is by default the table's date; after figures, it is their calendar, apart for each of their other keys.",
    illustration="Work out each order's profit, or the days since the same customer's last order.",
    example='derive("per month", spend / months) groupBy(plan) median(`per month`)',
    check=_check,
)
def derive(
    work: Work, name: NewName, expression: Expression, within: tuple[Expression, ...] = (), by: Ordered | None = None
) -> Work:
    if (figures := stages.result_of(work)) is not None:
        table = table_of_figures(figures, work.table)
        of_totals = any(each.grows_with_time for each in figures.measures if each.name in columns_in(expression))
        measure = Measure(
            "derive",
            name,
            unit=unit_of(expression, table),
            fraction=is_fraction(expression, table),
            kind=kind_of(expression, outline(table, expression)),
            of_totals=of_totals,
            of_figures=True,
        )
        return stages.reworked(work, with_figure(work, figures, measure, expression, within, by))
    table = work.table
    kind = kind_of(expression, outline(table, expression))
    cells = as_column(evaluate(expression, table, window=window_on_rows(work, expression, within, by)), kind)
    return stages.reshaped(work, _with_column(table, name, expression, kind, cells))


def _with_column(table: Table, name: str, expression: Node, kind: Kind, cells: object) -> Table:
    shaping = table.shaping
    if period := period_of(expression, table):
        shaping = replace(shaping, periods={**shaping.periods, name: period})
    if is_fraction(expression, table):
        shaping = replace(shaping, fractions=shaping.fractions | {name})
    # What is worked out from one looked-up row alone is repeated just as that row is.
    keys = {shaping.once_per.get(each) for each in columns_in(expression)}
    if len(keys) == 1 and (key := keys.pop()):
        shaping = replace(shaping, once_per={**shaping.once_per, name: key})
    frame = table.frame.copy(deep=False)
    frame[name] = cells
    units = {**table.units, name: unit_of(expression, table)}
    return replace(
        table, frame=frame, kinds={**table.kinds, name: kind}, units=units, shaping=shaping, known_grain=grain_of(table)
    )


def with_figure(
    work: Work,
    figures: Figures,
    measure: Measure,
    expression: Node,
    within: tuple[Node, ...] = (),
    by: Node | None = None,
) -> Figures:
    """The figures, led by a new one that the expression makes of them."""
    if needs_an_order(expression) and not (figures.partial or figures.reworked or figures.ordered):
        figures = _with_every_period(work, figures)
    table = table_of_figures(figures, work.table)
    cells = evaluate(expression, table, window=window_on_figures(figures, expression, within, by))
    read = [name for name in columns_in(expression) if name in figures.counted]
    frame, counted = figures.frame.copy(deep=False), figures.counted.copy(deep=False)
    frame[measure.name] = cells if measure.kind is Kind.YES_NO else as_labels(cells)
    counted[measure.name] = counted[read].min(axis=1) if read else figures.rows
    return replace(figures, frame=frame, counted=counted).led_by(measure)


def _with_every_period(work: Work, figures: Figures) -> Figures:
    """A month with no rows has a total of 0, and is the month before the next."""
    if not any(each.grows_with_time for each in figures.measures):
        return figures
    filled = with_empty_periods(figures, work.table, stages.selected_by(work))
    return figures if filled is figures else with_incomplete_periods(work, filled)
