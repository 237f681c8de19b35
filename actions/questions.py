"""Actions that take a question, in English or in DAW."""

import re

from actions.editing.offering import edit_button, form_for_question
from actions.guidance.refusals import without_blame
from actions.guidance.steps import misnames_a_column, not_understood
from actions.history import answers
from actions.inventing import proposed_invention
from actions.memory import Pending, Request
from actions.models import scene_for_questions, with_threads_model
from actions.outcome import Outcome
from actions.planner import next_planned
from actions.planning import ask, plan_of, propose, rerun, rows_of
from actions.runs import from_the_file, outcome_of
from actions.translating import translated
from actions.turn import Turn, TurnAction, suggestion_buttons
from engine.analyses.suggestions import suggest
from engine.core.errors import UserError
from engine.core.wording import sentence
from engine.daw.inventions import invents
from engine.daw.parser import parse
from engine.daw.registry import symbol, symbols
from engine.daw.syntax import Name, Sentence, step
from engine.query.wording.reading import restated
from nlu.translator.building.followups import REPEATING
from nlu.translator.words import split

READINGS_OFFERED = 3
RERUN = re.compile(r"(please )?(re-?run|run (it |that )?again)( it| that)?( please)?\W*", re.IGNORECASE)


def is_daw(text: str) -> bool:
    """Whether the text is a sentence of DAW that could not be taken for English, as "count distinct" could."""
    try:
        steps = parse(text).steps
    except UserError:
        return False
    return all(each.name in symbols() for each in steps) and (
        "(" in text or any(not each.name.islower() for each in steps)
    )


class HoldQuestion(TurnAction):
    def act(self, turn: Turn) -> None:
        _hold(turn)


def _hold(turn: Turn) -> None:
    if not proposed_invention(turn) and not turn.overheard:
        turn.memory.held_question = turn.text
        turn.say(response="utter_need_file")


class RunSentence(TurnAction):
    def act(self, turn: Turn) -> None:
        if not turn.memory.files:
            _hold(turn)
            return
        file, steps = turn.entities.get("file", turn.file), list(parse(turn.entities["daw"]).steps)
        target = None if invents(Sentence(tuple(steps))) else scene_for_questions(turn, file).label
        # A suggestion, which names its file, is a whole sentence; one that a person wrote takes the thread's target.
        if target and "file" not in turn.entities and all(each.name != "label" for each in steps):
            corrections = sum(symbol(each.name).is_a("reading") for each in steps)
            if corrections < len(steps) and not symbol(steps[0].name).is_a("talk"):
                steps.insert(corrections, step("label", Name(target)))
        asked = str(Sentence(tuple(steps)))
        propose(turn, Request(question=turn.entities.get("question", asked), file=file, asked=asked))


class Understand(TurnAction):
    def act(self, turn: Turn) -> None:
        if not turn.memory.files:
            _hold(turn)
            return
        memory, file = turn.memory, turn.file
        memory.held_question = None
        if RERUN.fullmatch(turn.text) and _repeats_last(turn, memory.last):
            rerun(turn)
            return
        if planned := next_planned(turn):
            propose(turn, planned)
            return
        found = translated(turn)
        memory.stumped = bool(found.problem) and not turn.overheard
        requests = [
            Request(question=turn.text, file=found.file or file, asked=str(each), parser=found.parser)
            for each in found.readings
        ]
        if requests and found.sure and _repeats_last(turn, requests[0]):
            rerun(turn)
        elif requests and found.sure:
            propose(turn, requests[0])
        elif turn.overheard and not turn.text.endswith("?"):
            return
        elif misnames_a_column(turn):
            not_understood(turn)
        elif found.question:
            turn.say(text=found.question, outcome=Outcome(status="asks"))
        elif found.problem:
            problem = without_blame(found.problem, turn.text, turn.scene(found.file or file).schema)
            turn.say(text=problem, buttons=form_for_question(turn), outcome=Outcome(status="declined"))
        elif requests:
            _offer(turn, requests[:READINGS_OFFERED])
        elif not turn.overheard:
            not_understood(turn)


def _repeats_last(turn: Turn, request: Request | None) -> bool:
    """Whether it asks, in so many words, for the last answer again, with nothing changed since."""
    asked, said = turn.memory.last, {each.text for each in split(turn.text.replace("-", ""))}
    if turn.memory.pending or not (asked and request and REPEATING & said and (done := answers(turn))):
        return False
    same_words = request.asked in (asked.asked, (asked.heard or asked).asked) and done[-1].job.asked == asked.asked
    return same_words and turn.memory.files[turn.file] == done[-1].dataset.id and not done[-1].run.made_dataset_id


def _offer(turn: Turn, requests: list[Request]) -> None:
    plans = [plan_of(turn, with_threads_model(turn, request)) for request in requests]
    readings = {sentence(plan.in_words): (plan, request) for plan, request in zip(plans, requests, strict=True)}
    titles = [restated(plan) for plan, _ in readings.values()]
    titles = titles if len(set(titles)) == len(titles) else list(readings)
    # A typed reply chooses by number only: one that shares words with a reading is a new question.
    options = {f"Option {place}": request.asked for place, (_, request) in enumerate(readings.values(), 1)}
    rows = rows_of(turn, requests[0].file, plans[0]) if turn.services.plan_only else None
    dataset = turn.dataset(requests[0].file)
    whole = {plan.in_words: from_the_file(dataset, str(plan.sentence)) for plan in plans}
    ask(
        turn,
        Pending(state="asking", request=requests[0], options=options, titles=titles, readings=True),
        others=[edit_button(requests[0].file, requests[0].asked)],
        response="utter_which_reading",
        details=list(readings),
        outcome=outcome_of("asks", plans[0], dataset, rows=rows, readings=tuple(whole.values())),
    )


class Help(TurnAction):
    def act(self, turn: Turn) -> None:
        file = turn.memory.current_file
        turn.say(response="utter_help", buttons=suggestion_buttons(suggest(turn.scene(file)), file) if file else [])
        if not file:
            turn.say(response="utter_need_file")
