"""The buttons that open a form."""

import re
from typing import Any

from actions.memory import Request
from actions.turn import Turn, button
from engine.core.schema import Kind, Schema
from engine.daw.planning import Plan
from engine.daw.registry import Goal
from engine.daw.syntax import Call, Name, Sentence, Step, node, step

MOST_GROUPS = 2


def edit_button(file: str, daw: str, title: str = "Edit") -> dict[str, Any]:
    return button(title, "edit", file=file, daw=daw) | {"form": True}


def edit_of(turn: Turn, request: Request, plan: Plan) -> list[dict[str, Any]]:
    """No button for what has changed or made a table, which "undo" corrects."""
    schema, last = plan.asked.start.schema, turn.memory.last
    if plan.goal in (Goal.TRANSFORM, Goal.SYNTHESIZE) or schema.pictures or not schema.columns:
        return []
    heard = (last.heard or last) if last and last.asked == request.asked else request
    return [edit_button(heard.file, heard.asked)]


def form_for_question(turn: Turn) -> list[dict[str, Any]]:
    """For a question that was not understood: a form with the columns and the values that it names."""
    schema = turn.scene(turn.file).schema
    return [] if schema.pictures else [edit_button(turn.file, str(recognised(turn.text, schema)), "Fill in a form")]


def recognised(question: str, schema: Schema) -> Sentence:
    said = _spaced(question)

    def has(name: object) -> bool:
        return len(str(name)) > 1 and bool(_spaced(name).strip()) and _spaced(name) in said

    steps: list[Step] = []
    groups: list[Name] = []
    for facts in schema.columns:
        if facts.kind is Kind.CATEGORY and not facts.numeric and (values := list(filter(has, facts.values))):
            steps.append(step("filter", Call("in", (Name(facts.name), node(values)))))
        elif facts.kind in (Kind.CATEGORY, Kind.YES_NO) and has(facts.name):
            groups.append(Name(facts.name))
    for date in schema.names(Kind.DATE)[:1]:
        low, high = str(schema[date].low)[:4], str(schema[date].high)[:4]
        if years := [each for each in re.findall(r"\b\d{4}\b", said) if low <= each <= high]:
            steps.append(step("filter", Call("in", (Name(date), node(years)))))
    steps += [step("groupBy", *groups[:MOST_GROUPS])] if groups else []
    measure = max(filter(has, schema.names(Kind.NUMBER)), key=len, default=None)
    return Sentence((*steps, step("sum", Name(measure)) if measure else step("count")))


def _spaced(text: object) -> str:
    return " ".join(["", *re.findall(r"[^\W_]+", str(text).casefold()), ""])
