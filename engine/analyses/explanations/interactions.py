"""The pairs of columns that act together."""

import numpy as np
import pandas as pd

from engine.analyses.explanations import directions, telling
from engine.analyses.explanations.effect import axis_of
from engine.analyses.explanations.methods import curves
from engine.analyses.explanations.methods.interactions import pair_strengths
from engine.analyses.explanations.methods.probe import Probe
from engine.analyses.explanations.probing import is_group, probe_of
from engine.analyses.models.prediction.training import Trained
from engine.analyses.models.prediction.verdict import outcome_name
from engine.analyses.models.using.subject import Subject, subject_of
from engine.core.chart import Axis, Chart, ChartKind
from engine.core.errors import UserError
from engine.core.wording import listing, percent
from engine.daw.registry import Goal, operation
from engine.daw.work import Work

MOST_CANDIDATES = 12
MOST_DRAWN = 6
SMALLEST_SHARE = 0.03
SHARE_OF_TOP = 0.15
POINTS_ALONG, LINES = 12, 3
ROWS = 300
MOST_PARTS = 4
"""All those of a date, or a text's leading phrases."""


@operation(
    description="find the pairs of columns that act together on {label}",
    explanation="Changes two columns one at a time and then both at once. Where the two together do more or less than "
    "their separate effects add up to, the effect of one depends on the other.",
    illustration="A price rise hardly matters to customers on long contracts, and matters a lot to monthly ones.",
    example="label(churned) prediction interactions",
    goal=Goal.DRIVERS,
    needs=[Trained],
)
def interactions(work: Work) -> Work:
    if refusal := telling.without_signal(work, "which columns act together"):
        return refusal
    subject = subject_of(work)
    problem, scope = subject.model.problem, work.scope + subject.scope
    if subject.scope and not is_group(subject):
        raise UserError(
            f"I need more than {subject.words} to see which columns act together. Ask about a larger group."
        )
    rows, probe = probe_of(subject, work.seed, rows=ROWS)
    if len(probe.players) < 2:
        raise UserError("It takes two columns that say different things to act together. Give the model more inputs.")
    probe = probe.leading(MOST_CANDIDATES, work.seed)
    strengths = pair_strengths(probe, work.seed, chances=bool(problem.classes))
    names = {pair: " and ".join(telling.together(probe.players[at]) for at in pair) for pair in strengths}
    least = max(SMALLEST_SHARE, SHARE_OF_TOP * max(strengths.values()))
    strong = [pair for pair, share in strengths.items() if share >= least][:MOST_DRAWN]
    if strong:
        finding = f"{names[strong[0]]} act together most strongly on {outcome_name(problem)}{scope}"
        others = f"Weaker pairs: {'; '.join(names[pair] for pair in strong[1:3])}." if strong[1:] else ""
        notes, charts = _top_pair(rows, probe, strong[0], finding)
        work = telling.told(work, f"{finding}.", *notes, others)
    else:
        finding, charts = f"In this model, no two columns act together much on {outcome_name(problem)}{scope}", []
        most = (
            f"No pair accounts for {percent(SMALLEST_SHARE)} of how the predictions vary: each column acts on its own."
        )
        work = telling.told(work, f"{finding}.", most)
    drawn = strong or list(strengths)[:MOST_DRAWN]
    data = pd.DataFrame([(names[pair], strengths[pair]) for pair in drawn], columns=["Pair", "Strength"])
    ranking = Chart(
        "bar",
        f"The pairs that act together on {outcome_name(problem)}{scope}" if strong else finding,
        data.assign(Words=data["Strength"].map(percent)),
        x="Pair",
        y="Strength",
        text="Words",
        x_axis=Axis(""),
        y_axis=Axis("Share of the predictions' variation", fractions=True, high=None if strong else 0.2),
    )
    for chart in charts + ([ranking] if len(strong) != 1 or not charts else []):
        work = work.show(chart)
    if len(problem.columns) > sum(map(len, probe.players)):
        work = work.remark(f"I looked among the {len(probe.players)} columns that move the predictions most.")
    return work.tell(value={names[pair]: strengths[pair] for pair in drawn})


def _top_pair(rows: Subject, probe: Probe, pair: tuple[int, int], title: str) -> tuple[list[str], list[Chart]]:
    """A sentence and a chart of one column's effect at a few values of the other; none where only a gap varies."""
    problem = rows.model.problem
    first, second = (problem.places(probe.players[at][:1])[:MOST_PARTS] for at in pair)
    views = [_joint(rows, probe, one, other) for one in first for other in second]
    along, across, xs, lines, found = max(views, key=lambda view: _unadded(view[-1]).std() if view[-1].size else -1)
    if min(found.shape) < 2:
        return [], []
    own, other = problem.features[along], problem.features[across]
    start, end = sorted(np.unravel_index(np.ptp(found[:, None] - found, axis=2).argmax(), (len(xs), len(xs))))
    moves = found[end] - found[start]
    cases = [
        f"{telling.change(problem, moves[at])} with {other.column} at {directions.value(problem, other, lines[at])}"
        for at in (moves.argmax(), moves.argmin())
    ]
    ends = " to ".join(directions.value(problem, own, xs[at]) for at in (start, end))
    what = telling.measure(problem, rows.focus)
    values, x_axis = axis_of(problem, own, xs)
    colours = [f"{other.column} {directions.value(problem, other, each)}" for each in lines]
    data = pd.DataFrame({"Value": values.repeat(len(lines)), " ": colours * len(xs), "Prediction": found.ravel()})
    kind: ChartKind = "bar" if probe.named[along] else "line"
    chart = Chart(
        kind,
        title,
        data,
        "Value",
        "Prediction",
        colour=" ",
        x_axis=x_axis,
        y_axis=telling.supposed_axis(problem, rows.focus),
    )
    return [f"Taking {own.column} from {ends} changes the {what} by {listing(cases, 'but by')}."], [chart]


def _joint(rows: Subject, probe: Probe, one: int, other: int) -> tuple[int, int, np.ndarray, np.ndarray, np.ndarray]:
    """The feature with more values and the one with fewer, their grids, and the mean prediction on both."""
    along, across = sorted((one, other), key=lambda at: (probe.named[at], -len(curves.grid_of(probe, at))))
    xs, lines = curves.grid_of(probe, along, POINTS_ALONG), curves.grid_of(probe, across, LINES + probe.named[across])
    if not (len(xs) and len(lines)):
        return along, across, xs, lines, np.empty((len(xs), len(lines)))
    values = np.stack(np.meshgrid(xs, lines, indexing="ij"), axis=-1).reshape(-1, 2)
    found = curves.given(probe, [along, across], values)[..., rows.focus].mean(axis=0)
    return along, across, xs, lines, found.reshape(len(xs), len(lines))


def _unadded(found: np.ndarray) -> np.ndarray:
    """What is left of a grid after each feature's own effect."""
    return found - found.mean(axis=0) - found.mean(axis=1, keepdims=True)
