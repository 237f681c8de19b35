"""Checks that a question's negation has left some trace in its sentence."""

import re
from collections.abc import Iterator

from engine.core.schema import Kind
from engine.daw.syntax import COMPARISONS, Call, Name
from nlu.verify.case import Case, Doubt, compared
from nlu.verify.mentions import stems_in

NEGATION = re.compile(r"\b(?:not|never|without|except|excluding|neither|no(?= \w)|non(?=-)|\w+n['’]t)\b", re.IGNORECASE)
OPPOSING = {"not", "!=", "missing", "all", "-"}
ORDERING = {"<", "<=", ">", ">=", "between"}
LEAVING_OUT = ("missingFrom", "missingReport", "ignore", "tableChange", "bottom", "largeGroups", "against")


def unused_negations(case: Case) -> Iterator[Doubt]:
    found = list(NEGATION.finditer(case.question))
    if not found or not case.is_exact or case.has(*LEAVING_OUT) or case.dropped or _can_negate(case):
        return
    for each in found:
        if not stems_in(each[0]) <= stems_in(case.wording):
            yield Doubt(each[0], f'The question says "{each[0]}", and nothing in the sentence negates.', arguable=True)


def _can_negate(case: Case) -> bool:
    """Whether any part may be the negation: "no more than 5" is `<= 5`, and "not open" may be `= "closed"`."""
    if {each.function for each in case.calls} & (OPPOSING | ORDERING) or 0 in case.constants:
        return True
    # "With and without" asks for both sides, which a grouping by a yes/no column or by a condition gives.
    for key in (key for each in case.steps if each.name == "groupBy" for key in each.arguments):
        facts = case.columns.get(key.name) if isinstance(key, Name) else None
        if (facts and facts.distinct == 2) or (isinstance(key, Call) and key.function in (*COMPARISONS, "if")):
            return True
    said = stems_in(case.question)
    for column, value in compared(case.steps):
        facts = case.columns.get(column)
        is_yes = facts is not None and facts.kind is Kind.YES_NO and str(value).casefold() in ("yes", "true", "1")
        if not is_yes and not stems_in(value) <= said:
            return True
    return False
