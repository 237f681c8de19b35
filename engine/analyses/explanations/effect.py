"""How the prediction changes as one column runs through its values."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from engine.analyses.explanations import directions, phrases, telling
from engine.analyses.explanations.methods import curves
from engine.analyses.explanations.methods.probe import Probe, evenly
from engine.analyses.explanations.probing import is_group, probe_of
from engine.analyses.models.codebook import Feature
from engine.analyses.models.effects import Effect, Shape, described
from engine.analyses.models.prediction.training import Trained
from engine.analyses.models.prediction.verdict import observed_name
from engine.analyses.models.problem import Problem
from engine.analyses.models.using.subject import Subject, subject_of
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.wording import counted, listing, percent
from engine.daw.arguments import Column
from engine.daw.registry import Goal, operation
from engine.daw.work import ChartPlan, Scene, Work

Method = Literal["pdp", "ice", "ale"]

ROWS = {"pdp": 500, "ice": 500, "ale": 3_000}
MOST_LINES = 40
FEWEST_GAPS = 10
# Beside how much the predictions differ from row to row.
NEGLIGIBLE, SLIGHT = 0.1, 0.25
MIXED_SHARE = 0.15
HOW = {
    "pdp": "Not observed figures: each row is given each value in turn",
    "ice": "A pale line for each of some rows, given each value in turn",
    "ale": "Each row moves only near its own value (accumulated local effects)",
}


@dataclass(frozen=True, eq=False)
class _Curve:
    feature: Feature
    grid: np.ndarray
    lines: np.ndarray
    """By row and value; one line for all the rows when their local effects were accumulated."""

    @property
    def mean(self) -> np.ndarray:
        return self.lines.mean(axis=0)


def _check(scene: Scene, column: str, method: Method) -> Scene:
    outcome, kind = scene.required_label(), scene.schema[column].kind
    if column == outcome:
        raise UserError(f"{column} is what the model predicts. Name a column that it is predicted from.")
    drawn = "line" if kind in (Kind.NUMBER, Kind.DATE) or method == "ice" else "bar"
    return scene.put(scene.find(ChartPlan) or ChartPlan(kind=drawn, columns=(column, outcome)))


@operation(
    description="chart how the prediction of {label} changes with {column}",
    explanation="Gives rows each value of the column in turn, leaves the rest as it is, and averages the predictions "
    "(partial dependence). ICE draws the rows one by one; ALE moves each row only a little, which suits columns that "
    "go with others.",
    illustration="The chance of leaving is flat up to two support calls, and climbs steeply after that.",
    example="label(churned) prediction effect(age)",
    goal=Goal.EXPLAIN,
    needs=[Trained],
    check=_check,
)
def effect(work: Work, column: Column, method: Method = "pdp") -> Work:
    subject = subject_of(work)
    problem = subject.model.problem
    telling.require_inputs(problem, [column])
    if refusal := telling.without_signal(work, f"how {column} acts"):
        return refusal
    if column in problem.texts:
        return _by_phrase(work, subject, column)
    places = problem.places({column})
    if method == "ale" and (problem.features[places[0]].levels or not is_group(subject)):
        work, method = work.remark("ALE needs many rows and values in order, so this is partial dependence."), "pdp"
    rows, probe = probe_of(subject, work.seed, rows=ROWS[method] // len(places))
    if len(curves.grid_of(probe, places[0])) < 2:
        rows, probe = probe_of(subject, work.seed, rows=ROWS[method] // len(places), within=False)
        method = "pdp" if method == "ale" else method
    grids = {place: grid for place in places if len(grid := curves.grid_of(probe, place)) > 1}
    if not grids:
        raise UserError(f"{column} has one value at most, so there is no curve to draw. Ask about another column.")
    curve = max((_curve(rows, probe, *each, method) for each in grids.items()), key=lambda each: each.mean.std())
    spread = float(subject.model.predicted[:, rows.focus].std())
    found = _shape(problem, curve, rows.focus)
    finding, detail = _finding(problem, curve, found, spread)
    finding += work.scope + subject.scope
    collinear = [other for columns in probe.players if column in columns for other in columns if other != column]
    work = telling.told(
        work,
        f"{finding}. {detail}",
        directions.explanation(problem, directions.seen_in(subject, found), found),
        _mixed(curve) if method != "ale" else "",
        _when_empty(rows, probe, places),
        f"The model also has {listing(collinear, most=3)}, saying nearly the same, so this may understate it."
        if collinear
        else "",
    )
    if (count := len(curve.feature.levels)) > len(curve.grid):
        work = work.remark(f"The chart has {len(curve.grid)} of the {count:,} values of {column}, the commonest here.")
    return work.show(_chart(rows, curve, method, finding, spread))


def _by_phrase(work: Work, subject: Subject, column: str) -> Work:
    problem, rows, output = subject.model.problem, directions.rows_to_count(subject), subject.focus
    rates = phrases.rates_by_phrase(problem, rows, column, output)
    work = telling.told(work, phrases.in_words(problem, rates, column, output))
    if rates.empty:
        return work
    what = observed_name(problem, output)
    title = f'The {what} is highest where {column} mentions "{rates["Phrase"][rates["With it"].idxmax()]}"'
    overall = float(problem.truth[rows, output].mean())
    if rates["With it"].max() < overall:
        title = f'The {what} is lowest where {column} mentions "{rates["Phrase"][rates["With it"].idxmin()]}"'
    chart = phrases.as_chart(rates, title, telling.axis(problem, what), overall)
    return work.show(chart).show(phrases.as_listing(problem, rates, column, output))


def _curve(rows: Subject, probe: Probe, place: int, grid: np.ndarray, method: Method) -> _Curve:
    feature = rows.model.problem.features[place]
    if method == "ale":
        return _Curve(feature, grid, curves.accumulated(probe, place, grid)[None, :, rows.focus])
    lines = curves.individual(probe, place, grid)[..., rows.focus]
    order = np.argsort(-lines.mean(axis=0), kind="stable") if feature.levels else np.arange(len(grid))
    return _Curve(feature, grid[order], lines[:, order])


def _shape(problem: Problem, curve: _Curve, output: int) -> Effect:
    mean = curve.mean.clip(0, 1) if problem.classes else curve.mean
    points = pd.DataFrame({"min": curve.grid, "max": curve.grid, "level": mean, "error": 0.0})
    return described(curve.feature, output, points)


def _finding(problem: Problem, curve: _Curve, found: Effect, spread: float) -> tuple[str, str]:
    """What the curve does, and how far it moves. Its levels are not told: they would be taken for rates."""
    what, column, reach = (
        f"{'predicted ' * bool(problem.classes)}{telling.measure(problem, found.output)}",
        curve.feature.column,
        np.ptp(curve.mean),
    )
    if found.highest is None or found.lowest is None or reach <= NEGLIGIBLE * spread:
        moved = f"With the other columns left as they are, it moves by {telling.distance(problem, reach)} at most."
        return f"The {what} hardly changes with {column}", moved
    course = {
        Shape.RISES: "rises with",
        Shape.FALLS: "falls with",
        Shape.PEAKS: "rises and then falls with",
        Shape.DIPS: "falls and then rises with",
    }.get(found.shape, "differs by")
    high, low = (directions.where(problem, curve.feature, band) for band in (found.highest, found.lowest))
    gap = telling.distance(problem, found.highest.level - found.lowest.level)
    little = ", but only a little" if reach < SLIGHT * spread else ""
    return (
        f"The {what} {course} {column}{little}",
        f"With the other columns left as they are, it is {gap} higher {high} than {low}.",
    )


def _mixed(curve: _Curve) -> str:
    """A warning where the mean hides rows that go opposite ways."""
    moves = curve.lines[:, curve.mean.argmax()] - curve.lines[:, curve.mean.argmin()]
    against = -moves[moves < 0].sum() / (np.abs(moves).sum() or 1)
    if against < MIXED_SHARE:
        return ""
    return f"Rows differ: {percent(round((moves < 0).mean(), 2))} of them go the other way, depending on other columns."


def _when_empty(rows: Subject, probe: Probe, places: list[int]) -> str:
    if np.isnan(probe.pool[:, places[0]]).sum() < FEWEST_GAPS:
        return ""
    found = curves.given(probe, places, np.full((1, len(places)), np.nan))[..., rows.focus].mean()
    problem = rows.model.problem
    moved = telling.change(problem, found - rows.outputs[:, rows.focus].mean())
    return f"Leaving {problem.features[places[0]].column} empty moves the prediction by {moved} on average."


def axis_of(problem: Problem, feature: Feature, grid: np.ndarray) -> tuple[pd.Index, Axis]:
    """A grid's values as the table has them, and their axis."""
    if feature.part == "number":
        return pd.Index(grid), Axis(feature.column, problem.table.units.get(feature.column, ""))
    if feature.part == "date":
        return pd.to_datetime(grid, unit="D"), Axis(feature.column)
    return pd.Index([directions.value(problem, feature, each) for each in grid]), Axis(feature.column)


def _chart(rows: Subject, curve: _Curve, method: Method, title: str, spread: float) -> Chart:
    problem = rows.model.problem
    values, x_axis = axis_of(problem, curve.feature, curve.grid)
    data = pd.DataFrame({"Value": values, "Prediction": curve.mean})
    chart = Chart(
        "bar" if curve.feature.levels and method != "ice" else "line",
        title,
        data,
        x="Value",
        y="Prediction",
        subtitle=HOW[method]
        + (f"; the mean of {counted(len(rows), 'row')}" if method == "pdp" and len(rows) > 1 else ""),
        x_axis=x_axis,
        y_axis=telling.supposed_axis(problem, rows.focus),
    )
    if chart.kind == "line" and method != "ice" and np.ptp(curve.mean) < 0.9 * spread:
        # An axis that hugged a nearly flat curve would make it look steep.
        low = (curve.mean.min() + curve.mean.max() - spread) / 2
        low = float(np.clip(low, 0, 1 - spread) if problem.classes else low)
        chart = replace(chart, y_axis=replace(chart.y_axis, low=low, high=low + spread))
    if method != "ice":
        return chart
    strands = curve.lines[evenly(curve.lines.mean(axis=1), MOST_LINES)]
    named = {f"Row {number}": line for number, line in enumerate(strands, 1)}
    return replace(chart, data=data.assign(**named), strands=tuple(named))
