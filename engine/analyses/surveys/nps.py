"""The Net Promoter Score."""

from typing import Any

import numpy as np
import pandas as pd

from engine.analyses.statistics.telling import brief
from engine.analyses.statistics.units import Cluster
from engine.analyses.surveys.questions import quoted, short_names, the_one
from engine.analyses.surveys.respondents import Respondents, on_the_gap, planned, respondents_of, unfiltered
from engine.analyses.surveys.scales import numbers_in
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.estimates import HIGH, LOW, NORMAL_QUANTILE
from engine.core.names import words_of
from engine.core.schema import Kind, Schema
from engine.core.wording import counted, percent
from engine.daw.arguments import Column, Expression
from engine.daw.registry import operation
from engine.daw.syntax import Name, Node
from engine.daw.work import Scene, Work

NAMES = {"nps", "enps", "recommend", "recommendation", "promoter", "ltr"}
KINDS = {"detractors": "Detractors (0 to 6)", "passives": "Passives (7 or 8)", "promoters": "Promoters (9 or 10)"}
MOST_OFF_THE_SCALE = 0.2
ENOUGH_TO_TELL = 20


def _score_column(score: str | None, schema: Schema) -> str:
    named = [
        facts
        for facts in schema.columns
        if facts.kind in (Kind.NUMBER, Kind.CATEGORY) and NAMES & set(words_of(f"{facts.name} {facts.description}"))
    ]
    numbers = [facts for facts in named if facts.numeric]
    return score or the_one([facts.name for facts in numbers or named], "scores from 0 to 10 for recommending you")


def _check(scene: Scene, score: str | None, by: Node | None, **_: object) -> Scene:
    return planned(scene, "bar" if by else "diverging", [_score_column(score, scene.schema)], by)


@operation(
    parent="survey",
    description="work out the Net Promoter Score[ from {score}][ for each {by}]",
    explanation="The percentage who score 9 or 10, less the percentage who score 0 to 6: from -100 to 100, with its "
    "interval. `score` is the column of answers from 0 to 10, and is found by its name. `by` gives it for each group.",
    illustration="If 45% are promoters and 20% detractors, the score is +25.",
    example="nps(support_calls, by: plan)",
    check=_check,
)
def nps(work: Work, score: Column | None = None, *, by: Expression | None = None, cluster: Cluster = None) -> Work:
    score = _score_column(score, work.table.schema)
    work, who = respondents_of(work, [score], by, cluster)
    work, votes = _votes(work, who.units.table.frame[score].dropna())
    groups = who.answering(votes.index)
    overall = _summary(votes, who)
    frame = pd.DataFrame([_summary(part, who) for _, part in votes.groupby(groups, observed=True)])
    frame.insert(0, "group", groups.cat.categories.astype(str))
    size, interval = who.size(votes.index), f"95% interval {_points(overall[LOW])} to {_points(overall[HIGH])}"
    if len(frame) > 1:
        best, worst = (frame.loc[place] for place in (frame["NPS"].idxmax(), frame["NPS"].idxmin()))
        p = who.p(votes, work.seed)
        ends = [f"{_points(each['NPS'])} for {who.name(each['group'])}" for each in (worst, best)]
        finding = f"NPS{work.scope} runs from {ends[0]} to {ends[1]}"
        work = work.lead(f"{finding}.").note(on_the_gap(p), who.caution(votes.index))
        work = work.note(f"Overall it is {_points(overall['NPS'])} ({interval}), from {size}.")
        work = work.tell(value=dict(zip(frame["group"], frame["NPS"], strict=True)), metrics={"p": p})
        axes: dict[str, Any] = {"x_axis": Axis(str(groups.name)), "y_axis": Axis("NPS")}
        drawn = frame.round({"NPS": 0})
        chart = Chart(
            "bar", finding, drawn, "group", "NPS", low=LOW, high=HIGH, subtitle=f"With 95% intervals; {size}", **axes
        )
    else:
        finding = f"NPS{work.scope} is {_points(overall['NPS'])}"
        shares = [percent(overall[kind]) for kind in KINDS]
        work = work.lead(f"{finding} ({interval}), from {size}.")
        work = work.note(
            f"{shares[2]} are promoters (9 or 10), {shares[1]} passives and {shares[0]} detractors (0 to 6)."
        )
        work = work.tell(
            value=overall["NPS"], metrics={"nps": overall["NPS"], "low": overall[LOW], "high": overall[HIGH]}
        )
        chart = _mix(overall, finding, short_names(work.table, [score])[score], size)
    work = work.remark(f"The scores are the answers to {quoted(score)}.")
    work = work.used("The Net Promoter Score's interval is an adjusted Wald interval, with three answers added.")
    table = frame.rename(columns={"group": str(groups.name)}) if who.compared else frame.drop(columns="group")
    work = work.show(chart).show(Listing("Net Promoter Score", table, tuple(KINDS)))
    return brief(work.tell(fewest_people=who.units.fewest_people(groups)).decide(score=Name(score)))


def _votes(work: Work, cells: pd.Series) -> tuple[Work, pd.Series]:
    """1 for a promoter, 0 for a passive and -1 for a detractor."""
    scores = numbers_in(cells)
    valid = scores.isin(range(11))
    if not valid.any() or (scores.notna() & ~valid).mean() > MOST_OFF_THE_SCALE:
        raise UserError(f"NPS needs whole scores from 0 to 10, and {cells.name} holds others. Name another column.")
    scores = scores[valid]
    every = numbers_in(unfiltered(work).frame[cells.name].dropna()).loc[lambda each: each.isin(range(11))]
    if len(every) >= ENOUGH_TO_TELL and (every.max() <= 5 or every.between(1, 7).all()):
        raise UserError(
            f"{cells.name} goes no higher than {every.max():.0f}, and NPS needs a scale from 0 to 10. Ask for the "
            "share who gave the top answers instead."
        )
    if others := int((~valid).sum()):
        work = work.remark(f"Left out {counted(others, 'answer')} with no score from 0 to 10.")
    return work, (scores >= 9).astype(float) - (scores <= 6)


def _summary(votes: pd.Series, who: Respondents) -> dict[str, float]:
    shares = {kind: float((votes == vote).mean()) for kind, vote in zip(KINDS, (-1, 0, 1), strict=True)}
    score, worth = shares["promoters"] - shares["detractors"], who.worth(votes)
    # Three answers are added, half of them passive, so that a small or unanimous group does not pass for certain.
    up, down = ((shares[kind] * worth + 0.75) / (worth + 3) for kind in ("promoters", "detractors"))
    half = NORMAL_QUANTILE * np.sqrt((up + down - (up - down) ** 2) / (worth + 3))
    low, high = max(min(up - down - half, score), -1), min(max(up - down + half, score), 1)
    return {"NPS": 100 * score, LOW: float(100 * low), HIGH: float(100 * high), "answers": len(votes), **shares}


def _points(score: float) -> str:
    return f"{round(score):+}" if round(score) else "0"


def _mix(overall: dict[str, float], finding: str, question: str, size: str) -> Chart:
    shares = np.array([overall[kind] for kind in KINDS])
    starts = shares.cumsum() - shares - shares[0] - shares[1] / 2
    data = pd.DataFrame({"question": question, " ": list(KINDS.values()), "share": shares, "start": starts})
    axes: dict[str, Any] = {"x_axis": Axis(""), "y_axis": Axis("Share of answers", fractions=True)}
    colours = ("#d55e00", "#c8c8c8", "#0072b2")
    return Chart(
        "diverging", finding, data, "question", "share", colour=" ", low="start", subtitle=size, colours=colours, **axes
    )
