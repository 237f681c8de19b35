"""A text column explained by its phrases, with the outcome observed in the rows that hold each."""

import numpy as np
import pandas as pd

from engine.analyses.models.prediction.verdict import amount, observed_name
from engine.analyses.models.problem import FEWEST_PEOPLE, Problem
from engine.analyses.models.using.subject import Subject
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.wording import counted, listing, percent, sentence

MOST_NAMED, MOST_SHOWN = 3, 10
OVERLAP = 0.7


def rates_by_phrase(problem: Problem, rows: np.ndarray, column: str, output: int) -> pd.DataFrame:
    """The most telling first, without those that mostly repeat an earlier one or that few of these people used."""
    truth, records = problem.truth[rows, output], []
    shown: list[np.ndarray] = []
    for place, wording in problem.phrases_of(column).items():
        held = problem.x[rows, place] == 1
        if min(len(pd.unique(problem.people[rows[side]])) for side in (held, ~held)) < FEWEST_PEOPLE:
            continue
        if len(shown) < MOST_SHOWN and all((held & other).sum() < OVERLAP * (held | other).sum() for other in shown):
            shown.append(held)
            records.append((wording, int(held.sum()), truth[held].mean(), truth[~held].mean()))
    return pd.DataFrame(records, columns=["Phrase", "Rows", "With it", "Without it"])


def in_words(problem: Problem, rates: pd.DataFrame, column: str, output: int) -> str:
    what = observed_name(problem, output)
    if rates.empty:
        return f"Too few of these rows share a phrase in {column} to give the {what} by it."

    def figure(value: float) -> str:
        return percent(value) if problem.classes else amount(problem, value)

    (phrase, rows, held, lacking), *others = rates.head(MOST_NAMED).itertuples(index=False)
    said = (
        f'Where {column} mentions "{phrase}" ({counted(rows, "row")}), the {what} is {figure(held)}, against '
        f"{figure(lacking)} elsewhere."
    )
    rest = listing(f'{figure(value)} with "{other}"' for other, _, value, _ in others)
    return f"{said} It is {rest}." if rest else said


def as_listing(problem: Problem, rates: pd.DataFrame, column: str, output: int) -> Listing:
    title = sentence(f"{observed_name(problem, output)} by phrase in {column}")[:-1]
    return Listing(title, rates, fractions=("With it", "Without it") if problem.classes else ())


def as_chart(rates: pd.DataFrame, title: str, scale: Axis, overall: float) -> Chart:
    return Chart(
        "bar",
        title,
        rates.sort_values("With it", ascending=False),
        x="Phrase",
        y="With it",
        subtitle="Observed in the rows that hold each phrase",
        x_axis=Axis(""),
        y_axis=scale,
        reference=(overall, "All rows"),
    )


def mentions(subject: Subject, column: str) -> str:
    """Such as 'notes mentioning "refund"'. The text itself is never quoted."""
    phrases = subject.model.problem.phrases_of(column)
    held = [f'"{wording}"' for place, wording in phrases.items() if subject.x[:, place].mean() >= 0.5]
    return f"{column} mentioning {listing(held[:2])}" if held else f'{column} without "{next(iter(phrases.values()))}"'
