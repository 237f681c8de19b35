"""Actions on jobs: showing their progress, stopping them, and presenting how they ended."""

from dataclasses import replace

from actions import writing_up
from actions.editing.offering import edit_of
from actions.history import answers
from actions.memory import Pending, Request
from actions.models import remember_model
from actions.outcome import Outcome
from actions.planning import ask, propose
from actions.points import MOST_POINTS
from actions.runs import answer_of, outcome_of
from actions.tables import take_in
from actions.turn import Turn, TurnAction, button, suggestion_buttons
from engine.analyses.suggestions import suggest
from engine.core.report import Report
from engine.core.wording import listing, sentence
from engine.daw.executor import Paused
from engine.daw.models import model_steps
from engine.daw.planning import Plan
from engine.runtime.jobs.queue import change_job
from engine.runtime.provenance.record import Record, plan_of_job
from engine.runtime.refits import what_changed
from engine.runtime.store.models import UNFINISHED, Dataset, Job, JobStatus, Run


class ShowProgress(TurnAction):
    def act(self, turn: Turn) -> None:
        job, place = turn.store.find(Job, turn.entities["job"]), turn.entities["place"]
        if job is None or job.status not in UNFINISHED:
            return
        progress = job.progress or "This is taking longer than usual."
        if not (job.progress or change_job(turn.store, job.id, progress=progress)):
            return
        turn.about.add(job.id)
        about = {"job": job.id, "topic": job.id, "rewrite": True}
        if place and job.status == JobStatus.QUEUED:
            turn.say(response="utter_waiting", place="next" if place == 1 else f"number {place}", **about)
        else:
            turn.say(response="utter_progress", progress=sentence(progress), **about)


class StopJobs(TurnAction):
    def act(self, turn: Turn) -> None:
        jobs = [
            job
            for job in turn.services.jobs.running()
            if job.conversation_id == turn.conversation_id
            and not job.headless
            and turn.entities.get("job", job.id) == job.id
        ]
        if not [job for job in jobs if turn.services.jobs.cancel(job)] and not turn.entities.get("quietly"):
            turn.say(response="utter_nothing_running")


def _as_planned(turn: Turn, job: Job) -> tuple[Request, Plan, Dataset]:
    dataset = turn.store.get(Dataset, job.dataset_id)
    turn.about.add(job.id)
    request = Request(question=job.question, file=dataset.name, asked=job.asked, daw=job.daw)
    plan = plan_of_job(turn.store, job, dataset)
    return request, replace(plan, fitted=job.quick and bool(model_steps(plan.sentence).steps)), dataset


class Present(TurnAction):
    def act(self, turn: Turn) -> None:
        job = turn.store.get(Job, turn.entities["job"])
        request, plan, dataset = _as_planned(turn, job)
        if turn.memory.awaited == job.id:
            turn.memory.awaited = None
            turn.memory.queued = [] if job.status == JobStatus.CANCELLED else turn.memory.queued
        if job.progress or job.status == JobStatus.CANCELLED:
            closing = {JobStatus.ANSWERED: "utter_done", JobStatus.PAUSED: "utter_needs_decision"}
            seconds = f"{job.age:.1f}"
            response = closing.get(JobStatus(job.status), "utter_stopped")
            turn.say(response=response, seconds=seconds, topic=job.id, rewrite=True)
        match job.status:
            case JobStatus.ANSWERED:
                run = turn.store.get(Run, job.id)
                remember_model(turn, job, run, dataset.name)
                if (personal := run.report.get("personal")) and dataset.name not in turn.memory.cleared:
                    _withhold(turn, run, request, personal)
                else:
                    _present(turn, run, request, plan, dataset)
            case JobStatus.PAUSED:
                paused = Paused.model_validate(job.ending)
                pending = Pending(state="asking", request=request, paused=paused)
                ask(turn, pending, text=paused.question.text, outcome=outcome_of("asks", plan, dataset, job.daw))
            case JobStatus.REFUSED:
                turn.say(text=job.ending["reason"], outcome=outcome_of("declined", plan, dataset, job.daw))
            case JobStatus.FAILED if "reason" in job.ending:
                turn.say(text=job.ending["reason"], outcome=Outcome(status="failed", daw=job.daw))
            case JobStatus.FAILED:
                turn.say(response="utter_sorry", reference=job.id, outcome=Outcome(status="failed", daw=job.daw))


def _withhold(turn: Turn, run: Run, request: Request, personal: list[str]) -> None:
    memory = turn.memory
    # A follow-up edits the question that is held back, not the request to post it.
    heard = (memory.last.heard or memory.last) if memory.last and memory.last.asked == request.asked else request
    memory.withheld = [*memory.withheld, run.id]
    asking = Request(question=request.question, file=request.file, asked="postRows", heard=heard)
    memory.pending = Pending(state="confirming", request=asking)
    turn.say(
        response="utter_confirm_outward_rows",
        file=request.file,
        columns=listing(personal, most=4),
        topic=memory.pending.id,
        outcome=Outcome(status="asks"),
    )


def post_withheld(turn: Turn, request: Request) -> None:
    """Posts the answer that was asked about. Earlier ones were turned down or passed over, and stay unposted."""
    memory = turn.memory
    *memory.withheld, run_id = memory.withheld
    memory.pending, memory.cleared = None, [*memory.cleared, request.file]
    _present(turn, turn.store.get(Run, run_id), *_as_planned(turn, turn.store.get(Job, run_id)))


def _present(turn: Turn, run: Run, request: Request, plan: Plan, dataset: Dataset) -> None:
    record = Record(turn.store, turn.store.get(Job, run.id), run, dataset)
    since_last_fit = _since_last_fit(turn, run, record.report)
    room = MOST_POINTS - bool(since_last_fit)
    answer, suggestions = answer_of(record, plan, room), record.report.suggestions
    file, made = dataset.name, turn.store.get(Dataset, run.made_dataset_id) if run.made_dataset_id else None
    if made and made.parent_id is None:
        file = take_in(turn, made)
        answer["notes"].append(f"Questions in this thread now go to {file}.")
        suggestions = tuple(suggest(turn.scene(file)))
    elif run.made_dataset_id:
        if turn.memory.files[dataset.name] != dataset.id:
            # Keeping this version would lose what was done to the table while the job ran.
            turn.say(text=f"{dataset.name} changed while I was working, so I need to make this change again.")
            propose(turn, request)
            return
        turn.memory.files = turn.memory.files | {dataset.name: run.made_dataset_id}
    answer["notes"][:0] = filter(None, [since_last_fit])
    buttons = suggestion_buttons(suggestions, file) + writing_up.offer(turn, record)
    buttons += [] if made else edit_of(turn, request, plan)
    turn.say(**answer, buttons=[*buttons, button("Details", "show_details", job=run.id, room=room)])


class ShowDetails(TurnAction):
    def act(self, turn: Turn) -> None:
        job, run = turn.store.find(Job, turn.entities["job"]), turn.store.find(Run, turn.entities["job"])
        if job is None or run is None:
            turn.say(response="utter_answer_deleted")
            return
        _, plan, dataset = _as_planned(turn, job)
        answer = answer_of(Record(turn.store, job, run, dataset), plan, turn.entities["room"])
        *notes, steps = answer["details"]
        turn.say(response="utter_details", reading=answer["reading"], notes=notes, footer=steps)


def _since_last_fit(turn: Turn, run: Run, report: Report) -> str:
    if report.fit is None:
        return ""
    fits = [each.report.fit for each in answers(turn)[::-1] if each.run.id != run.id]
    if report.fit in fits:
        return ""
    before = next((each for each in fits if each and each.kind == report.fit.kind), None)
    return what_changed(before, report.fit) if before else ""
