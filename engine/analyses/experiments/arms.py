"""Finds an experiment's parts: the column of its arms, the control among them, and its outcome."""

from collections.abc import Iterable

import pandas as pd

from engine.analyses.statistics.telling import ASSIGNED_NAMES, CONTROLS
from engine.analyses.statistics.variables import Scale, scale_of
from engine.core.answer import Pause, Question
from engine.core.errors import UserError, unknown
from engine.core.names import words_of
from engine.core.schema import ColumnFacts, Kind, Schema, Value
from engine.core.wording import label, listing
from engine.daw.syntax import Constant, Name, Node

MOST_ARMS = 12
ARM_NAMES = ASSIGNED_NAMES | {"variation", "experiment", "ab", "bucket", "assignment", "assigned"}
WEAK_NAMES = {"group", "test", "version", "condition", "cell"}
USUAL = {"baseline", "original", "old", "current", "existing", "default", "standard", "untreated", "unexposed"}
FIRST = {"a", "0", "no", "false", "off", "none", "v1"}


def arms_column(by: str | None, schema: Schema) -> str:
    """The column that was named, or else the one that plainly holds the arms."""
    if by:
        if (found := schema[by].distinct or 0) > MOST_ARMS:
            raise UserError(
                f"{by} has {found:,} values, and I can compare up to {MOST_ARMS} arms. Name another column."
            )
        return by
    few = [
        facts
        for facts in schema.columns
        if facts.kind in (Kind.CATEGORY, Kind.YES_NO, Kind.NUMBER) and 0 < (facts.distinct or 0) <= MOST_ARMS
    ]
    scores = {facts.name: _likeness_to_arms(facts) for facts in few}
    best = [name for name, score in scores.items() if score and score == max(scores.values())]
    if len(best) != 1:
        such_as = f", such as {listing(best or scores, 'or', most=3)}" if scores else ""
        raise UserError(f"I can't tell which column says who got which version. Name it{such_as}.")
    return best[0]


def _likeness_to_arms(facts: ColumnFacts) -> int:
    words = set(words_of(facts.name))
    has_control = bool(_matching(map(label, facts.values), CONTROLS))
    return 3 * has_control + 2 * bool(words & ARM_NAMES) + bool(words & WEAK_NAMES)


def _matching(arms: Iterable[str], wanted: set[str]) -> list[str]:
    return [arm for arm in arms if wanted & {arm.casefold(), *words_of(arm)}]


def control_of(arms: pd.Series, control: Value | None) -> str:
    """The arm that was named, or whose name says so. With the wrong one every lift has the wrong sign, so else ask."""
    known = {str(arm).casefold(): str(arm) for arm in arms.cat.categories}
    if control is not None:
        spellings = [label(control), *(("yes", "1") if control is True else ("no", "0") if control is False else ())]
        found = [known[each.casefold()] for each in spellings if each.casefold() in known]
        if not found:
            raise unknown(f"a value of {arms.name}", label(control), known.values())
        return found[0]
    for wanted in (CONTROLS, USUAL, FIRST):
        if len(found := _matching(known.values(), wanted)) == 1:
            return found[0]
    raise Pause(
        Question(
            text=f"Which {arms.name} is the control, against which the others are measured?",
            argument="control",
            choices={arm: str(Constant(arm)) for arm in known.values()},
        )
    )


def outcome_node(outcome: Node | None, by: str, schema: Schema, target: str | None) -> Node:
    """What was named, or else the thread's outcome, or the table's one yes/no column."""
    flags = [name for name in schema.names(Kind.YES_NO) if name != by]
    if outcome is None and not (target or len(flags) == 1):
        likely = [name for name in flags + schema.names(Kind.NUMBER) if name != by]
        such_as = f", such as {listing(likely[:3], 'or')}" if likely else ""
        raise UserError(f"I need to know what the test was meant to change. Name it{such_as}.")
    outcome = outcome or Name(target or flags[0])
    if outcome == Name(by):
        raise UserError(f"{by} can't be both the outcome and the arms. Name another column for one of them.")
    if scale_of(outcome, schema) not in (Scale.AMOUNT, Scale.YES_NO):
        raise UserError(
            f"A lift is of a number or of a yes or no, and {outcome} is neither. Say which value counts as a success."
        )
    return outcome
