"""Finds the follow-up time that goes with an event: it stops when the event happens, so it is not known beforehand."""

import re
from typing import NamedTuple

import numpy as np

from engine.analyses.models.problem import Problem
from engine.analyses.models.quality import Z_95, agreement
from engine.core.names import words_of
from engine.core.wording import label

MOST_CODES = 4
MOST_ROWS = 5_000
FEWEST_A_SIDE = 10
FEWEST_TIMES = 8
NEAR_ZERO = 0.1
"""Of a column's largest value. A clock starts at zero, and most measurements do not."""
DROPOUT_SHARES = (0.05, 0.15, 0.3)

# Each is matched against a name's words, joined by spaces.
SPAN = r"(?:time|duration|length|(?:hour|day|week|month|year|yr|mo)s)"
EVENT = r"(?:death|dead|died|deceased|mortality|event|relapse|recur|progress|fail|arrest|censor|surviv|alive)\w*"
FOLLOW_UP = re.compile(
    rf"\b(?:follow ?up|followed|fu|surv|survival|os|dfs|pfs|rfs|observed|observation|{EVENT}) ?{SPAN}\b"
    rf"|\b{SPAN} (?:(?:of )?follow ?up|followed|observed|survived|alive|at risk)\b"
    rf"|\b{SPAN} ?(?:to|until) ?(?:{EVENT}|last)|^(?:follow ?up|tte)$"
)
BARE_SPAN = re.compile(rf"(?:[a-z]{{1,3}} ?time|t|{SPAN})(?: (?:in )?{SPAN})?")
ANY_SPAN = re.compile(rf"\b{SPAN}\b|time\b|\b(?:tenure|lifetime|seniority)\b")
STUDIED_EVENT = re.compile(rf"\b{EVENT}|^(?:f|p|vital )?stat(?:us)?$|^cens$")
ENDING = re.compile(r"\b(?:churn|attrit|cancel|left|leave|quit|exit|terminat|default|active|retain)")
ABSENCE = re.compile(r"\b(?:cens|alive|surviv|active|retain)")


class Clocks(NamedTuple):
    sure: list[str]
    possible: list[str]
    """Such as a customer's tenure: a clock if it stopped when they left, and a fair input if it was read before."""


def clocks_of(problem: Problem) -> Clocks:
    """The inputs that time the outcome, by how their values fall or by their name and the outcome's."""
    rows = np.random.default_rng(problem.seed).permutation(len(problem.y))[:MOST_ROWS]
    codes, found = np.unique(problem.y[rows]), Clocks([], [])
    if len(codes) > MOST_CODES:
        return found
    outcome = " ".join(words_of(problem.label))
    studied = _is_studied_event(problem, outcome)
    fixed = problem.entity.constant if problem.entity and problem.outcome_is_fixed else problem.columns
    for place, feature in enumerate(problem.features):
        # The time of each visit is known at that visit. A clock is as fixed as its event.
        if feature.part != "number" or feature.column not in fixed:
            continue
        known = rows[~np.isnan(problem.x[rows, place])]
        times, y, name = problem.x[known, place], problem.y[known], " ".join(words_of(feature.column))
        if not len(times) or times.min() < 0 or len(np.unique(times)) < FEWEST_TIMES:
            continue
        if (studied and FOLLOW_UP.search(name)) or _counts_down_to(name, outcome):
            found.sure.append(feature.column)
        elif times.min() > NEAR_ZERO * times.max():
            continue
        elif any(_ends_together(times[y == code], times[y != code]) for code in codes):
            found.sure.append(feature.column)
        elif ANY_SPAN.search(name) or BARE_SPAN.fullmatch(name):
            events = _events(problem, outcome, y)
            shorter = any(agreement(each, -times, problem.groups[known]) > Z_95 for each in events)
            if shorter and (FOLLOW_UP.search(name) or (studied and BARE_SPAN.fullmatch(name))):
                found.sure.append(feature.column)
            elif shorter and (studied or ENDING.search(outcome)):
                found.possible.append(feature.column)
    return found


def _is_studied_event(problem: Problem, outcome: str) -> bool:
    """Whether the outcome is named as in a study of survival. A status of "good" or "bad" is not."""
    words = [label(each).lower() for each in problem.classes if isinstance(each, str)]
    if words and problem.table.yes(problem.label) is None:
        return any(STUDIED_EVENT.search(word) for word in words)
    return bool(STUDIED_EVENT.search(outcome))


def _counts_down_to(name: str, outcome: str) -> bool:
    """Such as "days to churn" beside "churned"."""
    until = re.search(rf"\b{SPAN} (?:to|until|before) (\w{{4}})", name)
    return bool(until and re.search(rf"\b{until[1]}", outcome))


def _events(problem: Problem, outcome: str, y: np.ndarray) -> list[np.ndarray]:
    """The ways in which the outcome may mark the rows that had the event. Codes are used both ways round."""
    if problem.classes and problem.table.yes(problem.label) is not None:
        return [y == (0 if ABSENCE.search(outcome) else 1)]
    return [y == code for code in np.unique(y)]


def _ends_together(censored: np.ndarray, events: np.ndarray) -> bool:
    """Whether the rows without the event pile up at a study's end, while the events run from zero up to it."""
    if min(len(censored), len(events)) < FEWEST_A_SIDE:
        return False
    *edges, late, latest = np.quantile(censored, [*DROPOUT_SHARES, 0.75, 0.95], method="lower")
    # A study ends on a day, where a measurement tails off.
    if max(censored.max(), events.max()) > 1.25 * latest:
        return False
    for dropouts, edge in zip(DROPOUT_SHARES, edges, strict=True):
        early = events[events < edge]
        if edge < 0.4 * latest or len(early) < (0.4 + dropouts) * len(events):
            continue
        from_zero = ((early > 0) & (early < edge / 3)).mean() >= 0.18
        # A measurement with a threshold divides the outcomes too, but its values are no denser above it than below.
        times, width = np.concatenate([censored, events]), min(late - edge, edge / 2)
        below, above = (times >= edge - width) & (times < edge), (times >= edge) & (times <= edge + width)
        if from_zero and above.sum() >= 2 * below.sum():
            return True
    return False
