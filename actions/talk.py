"""Answers the steps that are about the thread itself, from its own runs."""

from collections.abc import Callable

from actions import forgetting, tracing, writing_up
from actions.history import answers, last_answer
from actions.memory import Request
from actions.outcome import Outcome
from actions.turn import Turn
from engine.core.errors import UserError
from engine.core.wording import counted
from engine.daw.checker import check
from engine.daw.expressions import words
from engine.daw.parser import parse
from engine.daw.services import KINDS
from engine.daw.syntax import Node
from engine.runtime.store.results import NO_FINDINGS
from engine.runtime.store.services import registered


def talk(turn: Turn, request: Request) -> Request | None:
    """Replies, or returns the request that is to be run in its place."""
    checked = check(parse(request.asked), turn.scene(request.file)).steps
    if len(checked) > 1:
        raise UserError(f"{checked[0].symbol.name} stands alone. Send the other steps in a message of their own.")
    name, arguments = checked[0].symbol.name, checked[0].arguments.arguments
    if name == "showSuggested":
        return _suggested(turn)
    if name in ("forget", "forgetAll"):
        forgetting.propose(turn, request)
        return None
    if name == "postRows":
        raise UserError("No answer is waiting to be posted. Ask the question again.")
    said = REPLIES[name](turn, **arguments)
    turn.say(**said, outcome=Outcome(status="answered", goal=checked[0].symbol.inherited("goal"), daw=request.asked))
    return None


def _suggested(turn: Turn) -> Request:
    last = last_answer(turn)
    if not (offered := last.report.suggestions):
        raise UserError("Tell me what to show, such as a chart of one column by another.")
    return Request(question=offered[0].question, file=last.dataset.name, asked=offered[0].daw)


def _define(turn: Turn, word: str, meaning: Node) -> dict:
    if word in turn.scene(turn.file).schema:
        raise UserError(f"{word} is already a column's name. Choose another word.")
    turn.memory.definitions = turn.memory.definitions | {word: str(meaning)}
    return {"text": f'In this thread, "{word}" now means: {words(meaning)}.'}


def _recap(turn: Turn, points: int = 3) -> dict:
    """The latest answer on each subject, since a follow-up usually corrects the one before."""
    findings: dict[object, str] = {}
    for answer in answers(turn):
        plan = answer.plan
        if plan.goal not in NO_FINDINGS:
            named = (name for each in plan.asked.sentence.steps if each.name != "ignore" for name in each.columns)
            findings[plan.goal, frozenset(named)] = answer.report.headline
            turn.about.add(answer.job.id)
    if not (found := list(dict.fromkeys(findings.values()))):
        raise UserError("There is nothing to sum up yet. Ask a question about the table first.")
    # The question that opened the thread is usually its point.
    chosen = found if len(found) <= points else [found[0], *found[len(found) - points + 1 :]]
    fewer = f", which has only {counted(len(found), 'finding')}" if len(found) < points else ""
    return {"text": f"From this thread{fewer}:", "notes": chosen}


def _services(turn: Turn) -> dict:
    listed = [
        f"{name}: {KINDS[each.kind]}"
        + (f" of {'tables' if each.columns else 'pictures'}" * (each.kind == "model"))
        + f". {each.description}".rstrip()
        for name, each in registered(turn.store).items()
    ]
    if not listed:
        return {"text": "No outside service is registered. Only whoever runs me can add one."}
    return {"text": "Name one of these in a question to use it. I ask before I call it.", "notes": listed}


REPLIES: dict[str, Callable[..., dict]] = {
    "define": _define,
    "recap": _recap,
    "writeUp": writing_up.written_up,
    "services": _services,
    "methods": tracing.methods,
    "workings": tracing.workings,
    "script": tracing.script,
    "whatChanged": tracing.what_changed,
    "provenance": tracing.provenance,
    "costs": tracing.costs,
}
