"""Many rows' contributions at once: how they spread for each column, and how they combine in each row."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.explanations import telling
from engine.analyses.explanations.methods.shapley import shapley
from engine.analyses.explanations.probing import MOST_PLAYERS, probe_of, sizes
from engine.analyses.models.prediction.reports.judged import planning
from engine.analyses.models.prediction.training import Trained
from engine.analyses.models.using.subject import Subject, subject_of
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.wording import counted, having, label, listing
from engine.daw.registry import Goal, family, operation
from engine.daw.work import Work

FEWEST_ROWS = 10
MOST_DRAWN = 8
MOST_NAMED = 3
SHARE_OF_TOP_NAMED = 0.2
CLEAR_CORRELATION = 0.6
END_SHARE = 0.1

family("contributions", goal=Goal.DRIVERS, needs=[Trained])


@dataclass(frozen=True, eq=False)
class _Spread:
    rows: Subject
    """From the lowest prediction to the highest."""
    players: list[tuple[str, ...]]
    """Those drawn, the most important first."""
    parts: np.ndarray
    """The contributions by row and player."""
    finding: str
    importances: dict[str, float]


def _spread(work: Work) -> _Spread:
    subject = subject_of(work)
    if len(subject) < FEWEST_ROWS:
        raise UserError(
            f"This chart needs more than {subject.words}. Ask about a larger group, or ask why for one row."
        )
    rows, probe = probe_of(subject, work.seed)
    probe = probe.leading(MOST_PLAYERS, work.seed)
    found = shapley(probe, work.seed)[..., [rows.focus]]
    shares = sizes(found)
    order = np.argsort(-shares, kind="stable")[:MOST_DRAWN]
    top = [probe.players[at] for at in order[:MOST_NAMED] if shares[at] >= SHARE_OF_TOP_NAMED * shares.max()]
    problem = subject.model.problem
    finding = (
        f"{listing(map(telling.together, top))} {'moves' if len(top) == 1 else 'move'} the "
        f"{telling.measure(problem, rows.focus)} most{work.scope}{subject.scope}"
    )
    importances = {
        column: float(share) for columns, share in zip(probe.players, shares, strict=True) for column in columns
    }
    return _Spread(rows, [probe.players[at] for at in order], found[:, order, 0], finding, importances)


def _told(work: Work, spread: _Spread, chart: Chart, *notes: str) -> Work:
    work = telling.told(work, f"{spread.finding}.", *notes).remark(
        telling.collinear_note(spread.players), telling.unmeasured_note(spread.rows.model.problem, spread.importances)
    )
    if len(spread.rows) < (every := len(subject_of(work))):
        work = work.remark(f"The chart shows {len(spread.rows):,} of the {every:,} rows, picked evenly by prediction.")
    return work.tell(importances=spread.importances).show(chart)


@operation(
    parent="contributions",
    description="chart how each column moves each row's prediction of {label}",
    explanation="A line for each column and a dot for each row, placed by how far that column moves its prediction "
    "(its SHAP value) and coloured by whether the row's value is high or low.",
    illustration="Orange dots far to the right for support calls: customers who call a lot are likelier to leave.",
    example="label(churned) prediction beeswarm",
    check=lambda scene: planning(scene, "beeswarm"),
)
def beeswarm(work: Work) -> Work:
    if refusal := telling.without_signal(work, "how the columns act"):
        return refusal
    spread = _spread(work)
    problem = spread.rows.model.problem
    swarms = [
        _swarm(spread.rows, columns, parts) for columns, parts in zip(spread.players, spread.parts.T, strict=True)
    ]
    chart = Chart(
        "beeswarm",
        spread.finding,
        pd.concat([dots for dots, _ in swarms], ignore_index=True),
        x="Column",
        y="Contribution",
        value="Value",
        subtitle="Each dot is a row",
        x_axis=Axis(""),
        y_axis=telling.axis(problem, f"change in the {telling.measure(problem, spread.rows.focus)}"),
        value_axis=Axis("The row's own value"),
        colours=(telling.LOWERS, telling.RAISES),
    )
    return _told(work, spread, chart, *(words for _, words in swarms[:MOST_NAMED]))


def _swarm(rows: Subject, columns: tuple[str, ...], parts: np.ndarray) -> tuple[pd.DataFrame, str]:
    """One column's dots, and a sentence on them. A category is drawn as having, or not, the value that pushes most."""
    problem, name = rows.model.problem, telling.together(columns)
    place = problem.places(columns[:1])[0]
    cells, levels = pd.Series(rows.x[:, place]), problem.features[place].levels
    drawn, shades = name, (cells.rank() - 0.5) / max(cells.count(), 1)
    if levels and cells.count():
        code = pd.Series(parts - parts.mean()).groupby(cells).sum().idxmax()
        drawn = telling.together(columns, having(columns[0], levels[int(code)]))
        shades = (cells == code).astype(float).where(cells.notna())
    elif wording := problem.features[place].wording:
        drawn, shades = f'{name} mentions "{wording}"', cells
    link = pd.DataFrame({"shade": shades, "part": parts}).corr("spearman").iloc[0, 1]
    if not abs(link) >= CLEAR_CORRELATION:
        way = "with no single direction"
    elif phrase := problem.features[place].wording:
        way = f'and "{phrase}" pushes it {"up" if link > 0 else "down"}'
    elif levels:
        way = f"and {label(levels[int(code)])} pushes it up"
    else:
        way = f"and {'later' if problem.features[place].part == 'date' else 'higher'} values push it "
        way += "up" if link > 0 else "down"
    low, high = (telling.change(problem, end) for end in (parts.min(), parts.max()))
    dots = pd.DataFrame({"Column": drawn, "Contribution": parts, "Value": shades})
    return dots, f"{name} moves it by {' to '.join(dict.fromkeys([low, high]))}, {way}."


@operation(
    parent="contributions",
    description="chart, row by row, which columns raise and lower the prediction of {label}",
    explanation="A strip for each row, from the lowest prediction to the highest, shaded by how far each column moves "
    "its prediction (its SHAP value). Rows that are high for different reasons look different.",
    illustration="Of the customers likeliest to leave, some are there for their calls and others for their plan.",
    example="label(churned) prediction shapHeatmap",
    check=lambda scene: planning(scene, "heatmap"),
)
def shap_heatmap(work: Work) -> Work:
    if refusal := telling.without_signal(work, "how the columns act"):
        return refusal
    spread = _spread(work)
    problem, names = spread.rows.model.problem, [telling.together(columns) for columns in spread.players]
    count = len(spread.rows)
    cells = pd.MultiIndex.from_product([range(1, count + 1), names], names=["Rank", "Column"]).to_frame(index=False)
    chart = Chart(
        "heatmap",
        spread.finding,
        cells.assign(Contribution=spread.parts.ravel()),
        x="Rank",
        y="Column",
        value="Contribution",
        x_axis=Axis(f"{counted(count, 'row')}, from the lowest prediction to the highest"),
        y_axis=Axis(""),
        value_axis=telling.axis(problem, "lowers or raises it by"),
        colours=(telling.LOWERS, telling.RAISES),
    )
    size, notes = round(END_SHARE * count), []
    for end, parts, pick in (("highest", spread.parts[-size:], np.argmax), ("lowest", spread.parts[:size], np.argmin)):
        at = int(pick(parts.mean(axis=0)))
        pushed = telling.change(problem, parts[:, at].mean())
        notes.append(f"The {end} predictions owe most to {names[at]} ({pushed} on average).")
    return _told(work, spread, chart, *notes)
