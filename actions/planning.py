"""From a DAW sentence to a plan, and from there to a question, a confirmation or a job."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from actions.history import last_answer
from actions.memory import Pending, Request
from actions.models import with_threads_model
from actions.outcome import Outcome
from actions.runs import (
    calls_in_words,
    costed,
    first_doubt,
    new_job,
    outcome_of,
    plan_on,
    publishes,
    repetition,
    rows_selected,
)
from actions.sheets import table_called, table_for_sheet, with_sheets_found
from actions.tables import show_table
from actions.talk import talk
from actions.turn import Turn, button
from engine.analyses.tables.reading import settling
from engine.core.errors import UserError
from engine.core.wording import counted, listing
from engine.daw.checker import check
from engine.daw.inventions import invents
from engine.daw.models import model_steps
from engine.daw.parser import parse
from engine.daw.planning import Plan
from engine.daw.registry import Goal, symbol
from engine.daw.syntax import Constant, Sentence, Step, step
from engine.runtime.jobs.annotating import annotate
from engine.runtime.jobs.ingest import correct
from engine.runtime.store.datasets import profile_of
from engine.runtime.store.models import Dataset, Job
from nlu.intents.refusals import forbids_dropping


def plan_of(turn: Turn, request: Request) -> Plan:
    dataset = turn.dataset(request.file)
    return plan_on(turn.services.settings, turn.files, dataset, request.asked)


def costed_plan(turn: Turn, request: Request) -> Plan:
    return costed(turn.services.jobs, turn.user, turn.files, request.file, plan_of(turn, request))


def drops(sentence: Sentence) -> bool:
    """Whether the sentence takes rows or columns out of the table."""
    return any(each.name.startswith(("drop", "keep")) for each in sentence.steps)


def propose(turn: Turn, request: Request) -> None:
    """Answers at once what is quick and changes nothing; asks first about the rest."""
    steps = parse(request.asked).steps
    if drops(Sentence(steps)) and forbids_dropping(request.question):
        turn.memory.pending = None
        turn.say(response="utter_not_dropping")
        return
    if symbol(steps[0].name).is_a("talk"):
        if turn.memory.pending and (turn.memory.pending.readings or turn.memory.pending.guide):
            turn.memory.pending = None
        if request.asked == "rerun":
            rerun(turn)
        elif instead := talk(turn, request):
            propose(turn, instead)
        return
    corrections = tuple(takewhile(lambda each: symbol(each.name).is_a("reading"), steps))
    file, waiting = request.file, turn.memory.pending
    for correction in corrections:
        file = _corrected(turn, file, correction)
    if corrections == steps:
        turn.memory.pending = None
        outcome = Outcome(status="answered", goal=Goal.TRANSFORM, daw=request.asked)
        if not all(symbol(each.name).is_a("meaning") for each in steps):
            show_table(turn, file, in_full=True, outcome=outcome)
        elif waiting and waiting.state in ("asking", "confirming") and not waiting.readings:
            # What a code means may be the very thing that was asked.
            propose(turn, waiting.request.heard or waiting.request)
        return
    asked = with_sheets_found(turn, file, Sentence(steps[len(corrections) :]))
    request = Request(question=request.question, file=file, asked=str(asked), parser=request.parser)
    request = with_threads_model(turn, request)
    plan, dataset = costed_plan(turn, request), turn.dataset(request.file)
    request = request.model_copy(update={"daw": str(plan.sentence)})
    if unsettled := first_doubt(turn.files, request.file, plan):
        heard, (name, doubt) = request.heard or request, unsettled
        there, back = (
            ("", "") if name == heard.file else (f"{step('useFile', name)} ", f" {step('useFile', heard.file)}")
        )
        options = {choice: f"{there}{settling(doubt, choice)}{back} {heard.asked}" for choice in doubt.choices}
        pending = Pending(state="asking", request=heard, options=options)
        ask(turn, pending, text=doubt.question, footer=name, outcome=outcome_of("asks", plan, dataset))
    elif plan.needs_confirming or turn.services.plan_only:
        _confirm(turn, request, plan, dataset)
    else:
        start(turn, request, plan)


def _corrected(turn: Turn, file: str, correction: Step) -> str:
    """Applies the correction, and returns the file that the rest of the sentence is about."""
    match correction:
        case Step("useFile", (Constant(str(name)),)) if name not in turn.memory.files:
            correction = step("useFile", table_called(turn, file, name))
    checked = check(Sentence((correction,)), turn.scene(file)).steps[0]
    if checked.symbol.name == "useSheet":
        return _turned_to(turn, file, checked.arguments.arguments["sheet"])
    if checked.symbol.name == "useFile":
        turn.memory.current_file = checked.arguments.arguments["name"]
        return turn.file
    if checked.symbol.is_a("meaning"):
        version, noted = turn.call(annotate, turn.memory.files, file, turn.user, str(correction))
        turn.say(text=noted, outcome=Outcome(status="answered", goal=Goal.TRANSFORM, daw=str(correction)))
    else:
        version = turn.call(correct, turn.memory.files, file, turn.user, str(correction))
    turn.memory.files = turn.memory.files | {file: version}
    return file


def _turned_to(turn: Turn, file: str, sheet: int | str) -> str:
    """What was said of one sheet's dates and decimals holds for the whole file."""
    told = profile_of(turn.dataset(file)).origin.options
    table = turn.memory.current_file = table_for_sheet(turn, file, sheet)
    for doubt in profile_of(turn.dataset(table)).origin.doubts:
        for choice, value in doubt.choices.items():
            if doubt.option in ("day_first", "decimal") and getattr(told, doubt.option) == value:
                _corrected(turn, table, settling(doubt, choice))
    return table


def rows_of(turn: Turn, file: str, plan: Plan) -> int | None:
    """How many rows the plan is about, where that is known before it runs."""
    if invents(plan.sentence):
        return None
    return rows_selected(turn.services.jobs, turn.user, turn.files, file, plan)


def _confirm(turn: Turn, request: Request, plan: Plan, dataset: Dataset) -> None:
    rows, footer, outward = rows_of(turn, request.file, plan), request.file, "utter_confirm_outward"
    if invents(plan.sentence):
        footer, outward = "", "utter_confirm_outward_request"
    turn.memory.pending = Pending(state="confirming", request=request)
    noun = "picture" if plan.checked.scene.schema.pictures else "row"
    turn.say(
        response="utter_confirm_outward_calls" if plan.calls else outward if plan.outward else "utter_confirm",
        calls=calls_in_words(plan),
        plan=plan.in_words,
        notes=[f"First I will {listing(plan.groundwork)}."] if plan.groundwork else [],
        footer=footer if rows is None else f"{counted(rows, noun)} of {request.file}",
        topic=turn.memory.pending.id,
        outcome=outcome_of(
            "asks" if plan.outward and not turn.services.plan_only else "planned", plan, dataset, rows=rows
        ),
    )


def ask(turn: Turn, pending: Pending, others: Sequence[dict[str, Any]] = (), **message: Any) -> None:
    """Puts the pending choices to the person, with the recommended one as the primary button, and any `others`."""
    recommended = list(pending.paused.question.recommended) if pending.paused else []
    if pending.several:
        usual = "all of them" if recommended == pending.labels else listing(recommended, most=2)
        buttons = [button("The ticked ones", "choose")]
        buttons += [button(f"Choose {usual}", "choose", primary=True, choices=recommended)] if recommended else []
        message["options"] = pending.labels
    else:
        buttons = [
            button(title, "choose", primary=label in recommended, choices=[label])
            for label, title in zip(pending.labels, pending.titles or pending.labels, strict=True)
        ]
    turn.memory.pending = pending
    turn.say(buttons=[*buttons, *others, button("Cancel", "cancel")], topic=pending.id, **message)


def start(turn: Turn, request: Request, plan: Plan) -> None:
    dataset, asked = turn.dataset(request.file), request.model_dump(include={"question", "asked", "daw", "parser"})
    files = turn.memory.files | {request.file: dataset.id}
    _begin(turn, new_job(turn.services.jobs, turn.user, dataset, quick=not plan.needs_confirming, files=files, **asked))
    turn.memory.last, turn.memory.stumped, turn.memory.unanswered = request, False, None
    if model_steps(plan.sentence).steps:
        turn.memory.target = plan.target


def rerun(turn: Turn) -> None:
    last = last_answer(turn)
    if last.run.made_dataset_id:
        raise UserError("That made a new table, which the thread has already. Ask a question about it instead.")
    if publishes(last):
        propose(turn, Request(question=last.job.question, file=last.dataset.name, asked=last.job.asked))
    else:
        _begin(turn, repetition(turn.services.jobs, turn.user, last))


def _begin(turn: Turn, job: Job) -> None:
    turn.effects.add(job)
    turn.effects.afterwards.append(lambda: turn.services.jobs.start(job))
    turn.memory.pending = None
    turn.memory.awaited = job.id if turn.memory.queued else None
    if not job.quick:
        turn.say(response="utter_progress", progress=job.progress, job=job.id, topic=job.id)
