"""Words that statistical answers share."""

import pandas as pd

from engine.core.names import words_of
from engine.core.table import Table
from engine.core.wording import having, on_chance, p_value
from engine.daw.work import Work

MOST_POINTS = 3
BORDERLINE = (0.04, 0.07)
CAUTION = "This shows a link, not a cause: other things may differ too."
ASSIGNED_NAMES = {"arm", "treatment", "treat", "treated", "trt", "rx", "variant", "allocation", "intervention"}
CONTROLS = {"placebo", "control", "ctrl", "sham", "holdout", "usual care", "standard care", "untreated", "obs"}
NOUNS = {"died": "death", "dead": "death", "churned": "churn", "converted": "conversion", "returned": "return"}
NOUNS |= {"survived": "survival", "cured": "cure", "defaulted": "default", "cancelled": "cancellation", "won": "win"}
NOUNS |= {"canceled": "cancellation", "clicked": "click", "retained": "retention", "failed": "failure"}
NOUNS |= {"responded": "response", "readmitted": "readmission", "relapsed": "relapse", "recovered": "recovery"}
NOUNS |= {"passed": "pass", "renewed": "renewal", "purchased": "purchase", "approved": "approval", "left": "leaving"}
NOUNS |= {"admitted": "admission", "infected": "infection", "improved": "improvement", "exited": "exit"}


def event_noun(column: str) -> str:
    """What a yes in this column is called: "death" for died, and the column's own name where there is no such word."""
    return NOUNS.get(column.casefold(), column)


def rate_name(column: str, table: Table) -> str:
    """What to call the share of yeses in a column, such as "churn rate"."""
    if column in table.codes or len(words_of(column)) > 1:
        return f"share where {having(column, table.schema[column].yes)}"
    noun = event_noun(column)
    return f"share {noun}" if noun.endswith("ed") else f"{noun} rate"


def verdict(p: float, size: str, *, clear: bool) -> str:
    """What the p value says, as a sentence."""
    evidence = f"{p_value(p)}, {size}"
    if BORDERLINE[0] <= p < BORDERLINE[1]:
        return f"The evidence is borderline ({evidence})."
    return f"{on_chance(evidence, clear=clear)}."


def by_test(test: str) -> str:
    article = "" if "'s " in test else "a "
    return f"The test was {article}{test}."


def is_assigned(key: pd.Series) -> bool:
    """Whether these look like the arms of an experiment."""
    if not isinstance(key.dtype, pd.CategoricalDtype):
        return False
    values = {str(value).casefold() for value in key.cat.categories}
    words = set(words_of(str(key.name)))
    return bool(values & CONTROLS or words & ASSIGNED_NAMES or any(word.startswith("randomi") for word in words))


def on_cause(key: pd.Series) -> str:
    """What a clear difference by this key does and does not show. The table cannot say how the arms were filled."""
    if is_assigned(key):
        return (
            f"If {key.name} was assigned at random, as in a trial or an A/B test, this is its effect, not just a link."
        )
    return CAUTION


def brief(work: Work) -> Work:
    """The work with its first three points; any others go with the details."""
    notes = work.answer.notes
    return work.tell(notes=notes[:MOST_POINTS], remarks=notes[MOST_POINTS:] + work.answer.remarks)
