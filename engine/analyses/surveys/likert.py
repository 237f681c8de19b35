"""Questions that are answered on a scale: the share who agree, and the whole spread of answers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.statistics.telling import brief
from engine.analyses.statistics.units import Cluster
from engine.analyses.surveys.questions import quoted, short_names
from engine.analyses.surveys.respondents import on_the_gap, planned, respondents_of, unfiltered
from engine.analyses.surveys.scales import Scale, questions_on_a_scale, scale_of
from engine.analyses.surveys.shares import Shares, bars, differences, shares_of, tabled
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.estimates import HIGH, LOW
from engine.core.wording import counted, listing, percent
from engine.daw.arguments import Column, Expression
from engine.daw.registry import operation
from engine.daw.syntax import Node
from engine.daw.work import Scene, Work

MOST_BARS = 24
SHADES = {
    -1: ("#7f3300", "#b34a00", "#d55e00", "#eb9a5c", "#f7cfae"),
    0: ("#c8c8c8",),
    1: ("#003e61", "#005a8c", "#0072b2", "#62aad3", "#b7d9ed"),
}
"""From the strongest answer of each side to the mildest."""


@dataclass(frozen=True, eq=False)
class Answers:
    scale: Scale
    given: dict[str, pd.Series]
    """By the questions' short names."""
    agreeing: Shares
    finding: str


def _check(scene: Scene, questions: tuple[str, ...], by: Node | None, kind: str) -> Scene:
    names = list(questions) or questions_on_a_scale(scene.schema)
    if all(scene.schema[name].distinct is not None for name in names):
        scale_of([scene.schema[name] for name in names], scene.schema.rows)
    return planned(scene, kind, names, by)


@operation(
    parent="survey",
    description="work out the share who agree[ with {questions}][, for each {by}]",
    explanation="The share who chose an answer above the middle of the scale, such as Agree or Strongly agree, or 4 or "
    '5 of 5, with its interval. "Don\'t know" is left out. Without `questions`, it takes all that share a scale. `by` '
    "gives it for each group.",
    illustration="What share of staff agree that they are fairly paid?",
    example="agreement(support_calls, by: plan)",
    check=lambda scene, questions, by, **_: _check(scene, questions, by, "bar"),
)
def agreement(work: Work, *questions: Column, by: Expression | None = None, cluster: Cluster = None) -> Work:
    work, answers = _answers(work, questions, by, cluster)
    shares = answers.agreeing
    work = tabled(work, shares, "question", f"The share who {answers.scale.verb(1)}")
    if len(shares.overall) == 1 and not shares.compared:
        share, low, high = shares.overall.loc[0, ["share", LOW, HIGH]]
        work = work.tell(value=share, metrics={"share": share, "low": low, "high": high})
        return brief(work.show(_diverging(answers)))
    return brief(work.show(bars(shares, answers.finding, f"Share who {answers.scale.verb(1)}")))


@operation(
    parent="survey",
    description="show the spread of answers[ to {questions}] in the scale's order[, for each {by}]",
    explanation="Gives the share who chose each answer, from the lowest to the highest, as bars that spread out from "
    "the middle of the scale. Without `questions`, it takes all that share a scale. `by` gives it for each group.",
    illustration="See at a glance which of ten statements people disagree with most.",
    example="likert(support_calls, by: plan)",
    check=lambda scene, questions, by, **_: _check(scene, questions, by, "diverging"),
)
def likert(work: Work, *questions: Column, by: Expression | None = None, cluster: Cluster = None) -> Work:
    work, answers = _answers(work, questions, by, cluster)
    shares, spread = answers.agreeing, _spread(answers)
    levels = list(answers.scale.levels)
    keys = ["question", "group"] if shares.compared else ["question"]
    table = spread[[*keys, *levels, "answers"]].rename(columns={"group": str(shares.who.groups.name)})
    work = work.note(shares.who.caution(shares.rows)).tell(fewest_people=shares.fewest_people)
    if len(spread) == 1:
        work = work.tell(value=spread.loc[0, levels].to_dict())
    return brief(work.show(_diverging(answers)).show(Listing("The share who gave each answer", table, tuple(levels))))


def _answers(work: Work, questions: tuple[str, ...], by: Node | None, cluster: Cluster) -> tuple[Work, Answers]:
    whole = unfiltered(work)
    names = list(dict.fromkeys(questions)) or questions_on_a_scale(whole.schema)
    work, who = respondents_of(work, names, by, cluster)
    scale, frame = scale_of([whole.facts(name) for name in names], len(whole)), who.units.table.frame
    short = short_names(work.table, names)
    given = {short[name]: answered for name in names if len(answered := scale.answers(frame[name]))}
    if not given:
        raise UserError(f"Nobody{work.scope} gave an answer on the scale. Try other rows.")
    favour = scale.on_side(1)
    shares = shares_of({name: each.isin(favour).astype(float) for name, each in given.items()}, who, work.seed)
    work, finding = _told(work, scale, given, shares)
    if unsure := int(frame[names].count().sum()) - sum(map(len, given.values())):
        work = work.remark(f"Left out {counted(unsure, 'answer')} off the scale, such as “Don't know”.")
    work = work.note(scale.assumed).remark(f"Counted {listing(favour)} as in favour." if favour else "")
    return work, Answers(scale, given, shares, finding)


def _told(work: Work, scale: Scale, given: dict[str, pd.Series], shares: Shares) -> tuple[Work, str]:
    verb, size = scale.verb(1), shares.who.size(shares.rows)
    link = "with" if verb == "agree" else "to"
    best, worst = (shares.overall.iloc[place] for place in (0, -1))
    against = {name: float(each.isin(scale.on_side(-1)).mean()) for name, each in given.items()}
    if len(given) > 1:
        finding = (
            f"{'Agreement' if verb == 'agree' else f'The share who {verb}'}{work.scope} is highest for "
            f"{quoted(best['item'])} ({percent(best['share'])}) and lowest for {quoted(worst['item'])} "
            f"({percent(worst['share'])})"
        )
        most = max(against, key=against.__getitem__)
        opposed = f"The share who {scale.verb(-1)} is highest for {quoted(most)}: {percent(against[most])}."
        work = work.lead(f"{finding}, from {size}.").note(
            *differences(shares, "question"), opposed if against[most] else ""
        )
        return work, finding
    question, interval = quoted(best["item"]), f"95% interval {percent(best[LOW])} to {percent(best[HIGH])}"
    if shares.compared:
        finding = f"The share who {verb} {link} {question}{work.scope} is {shares.ends(best['item'])}"
        overall = f"Overall it is {percent(best['share'])} ({interval}), from {size}."
        return work.lead(f"{finding}.").note(on_the_gap(shares.p.iloc[0]), overall), finding
    finding = f"{percent(best['share'])}{work.scope} {verb} {link} {question}"
    rest = [f"{percent(against[best['item']])} {scale.verb(-1)}"] if scale.on_side(-1) else []
    if middle := scale.on_side(0):
        rest.append(f"{percent(given[best['item']].isin(middle).mean())} answer {middle[0]}")
    return work.lead(f"{finding} ({interval}), from {size}.").note(f"{listing(rest)}." if rest else ""), finding


def _spread(answers: Answers) -> pd.DataFrame:
    """A row for each question and group, with the share at each level."""
    rows = []
    for question in answers.agreeing.overall["item"]:
        given = answers.given[question]
        for group, part in given.groupby(answers.agreeing.who.answering(given.index), observed=True):
            shares = part.value_counts(normalize=True, sort=False).to_dict()
            rows.append({"question": question, "group": group, **shares, "answers": len(part)})
    return pd.DataFrame(rows)


def _diverging(answers: Answers) -> Chart:
    scale, shares, spread = answers.scale, answers.agreeing, _spread(answers)
    size = shares.who.size(shares.rows)
    if len(spread) > MOST_BARS:
        size += f"; the first {MOST_BARS} of {len(spread)} bars"
    spread = spread.head(MOST_BARS)
    names = spread["question"]
    if shares.compared:
        groups = spread["group"].map(shares.who.name)
        names = groups if len(answers.given) == 1 else names + ": " + groups
    widths = spread[list(scale.levels)].to_numpy()
    starts = widths.cumsum(axis=1) - widths - (widths @ ((1 - np.array(scale.sides)) / 2))[:, None]
    data = pd.DataFrame({"bar": names.repeat(len(scale.levels)), " ": scale.levels * len(spread)})
    data = data.assign(share=widths.ravel(), start=starts.ravel())
    colours = [*_shades(scale, -1), *_shades(scale, 0), *_shades(scale, 1)[::-1]]
    return Chart(
        "diverging",
        answers.finding,
        data.reset_index(drop=True),
        "bar",
        "share",
        colour=" ",
        low="start",
        subtitle=size,
        colours=tuple(colours),
        x_axis=Axis(""),
        y_axis=Axis("Share of answers", fractions=True),
    )


def _shades(scale: Scale, side: int) -> list[str]:
    count, shades = len(scale.on_side(side)), SHADES[side]
    if side and count <= 3:
        return list(shades[2 : 2 + count])
    return [shades[place * len(shades) // count] for place in range(count)]
