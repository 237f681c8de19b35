"""What the slots of a reply answer: the question that was put, and any that they settle ahead of it."""

from collections.abc import Sequence

from actions.guidance.path import GOALS, NO, PATH, goal_of, settled
from actions.memory import Guide
from engine.core.schema import Schema
from nlu.intents.slots import DROP, KEEP

TAKES_COLUMNS = ("target", "scope", "how", "columns")
BACK = "back"
IMPLIED = {
    "all": {"scope": "all"},
    "some": {"scope": "some"},
    "automatic": {"scope": "some", "how": "automatic"},
    "manual": {"scope": "some", "how": "manual"},
}


def advanced(
    guide: Guide, schema: Schema, choices: Sequence[str], columns: Sequence[str] = (), number: int | None = None
) -> Guide | None:
    """The guide with the reply in it, or None where the reply is no answer, and so may be a new question."""
    if set(choices) == {BACK}:
        return guide.before or guide
    update = _of_columns(guide, choices, columns) if columns else _of_choices(guide, schema, choices)
    if update is None or (number is not None and columns):
        return None
    if number is not None:
        counts = "number" if "automatic" in choices else "groups" if "groups" in choices else None
        # Straight after a plan, "3 groups" is an edit of it, which keeps its other conditions.
        if counts is None or (guide.editing and guide.fork in GOALS):
            return None
        update[counts] = number
    return guide.model_copy(update=update | {"before": guide})


def declined(guide: Guide) -> Guide:
    """The guide without the goal that is on offer or was taken."""
    goal = goal_of(guide.answers) or guide.fork
    answers = {fork: answer for fork, answer in guide.answers.items() if fork in GOALS} | {goal: NO}
    return guide.model_copy(update={"answers": answers, "before": guide})


def _of_columns(guide: Guide, choices: Sequence[str], columns: Sequence[str]) -> dict[str, object] | None:
    if guide.fork == "target":
        if len(columns) > 1 or set(choices) - {"predict", "factors", KEEP}:
            return None
        focus = {"focus": "factors"} if "factors" in choices else {}
        return {"answers": guide.answers | {"target": "column"} | focus, "target": columns[0]}
    if guide.fork not in TAKES_COLUMNS or set(choices) - {KEEP, DROP, "some", "manual"}:
        return None
    # A bare list answers the question as it was put: "which shall I leave out?", or "all or some?".
    stance = next((each for each in choices if each in (KEEP, DROP)), DROP if guide.fork == "columns" else KEEP)
    return {"answers": guide.answers | IMPLIED["manual"] | {"columns": stance}, "columns": tuple(columns)}


def _of_choices(guide: Guide, schema: Schema, choices: Sequence[str]) -> dict[str, object] | None:
    if not choices or any(len(set(choices) & fork.ways.keys()) > 1 for name, fork in PATH.items() if name != "scope"):
        return None
    if len(set(choices) & {"relations", "groups", "predict"}) > 1 or {"all", "some"} <= set(choices):
        return None
    answers = guide.answers
    for choice in choices:
        if (given := _given(choice, answers, guide, schema)) is None:
            return None
        answers = given
    possible = all(settled(fork, schema, guide) in (None, answer) for fork, answer in answers.items() if answer != NO)
    return {"answers": answers} if possible else None


def _given(choice: str, answers: dict[str, str], guide: Guide, schema: Schema) -> dict[str, str] | None:
    goal = goal_of(answers)
    if choice in ("relations", "groups", "other"):
        return answers if goal == choice != "other" else _taking(choice)
    if choice in PATH["among"].ways:
        return (answers if goal == "relations" else _taking("relations")) | {"among": choice}
    if choice in PATH["focus"].ways:
        if goal in ("outcome", "other"):
            return answers | {"focus": choice}
        on_offer = answers.get("outcome") != NO and not settled("outcome", schema, guide)
        return _taking("outcome" if on_offer else "other") | ({"focus": choice} if choice == "factors" else {})
    return answers | IMPLIED[choice] if goal and choice in IMPLIED else None


def _taking(goal: str) -> dict[str, str]:
    earlier = list(GOALS)[: list(GOALS).index(goal)]
    return dict.fromkeys(earlier, NO) | {goal: GOALS[goal]}
