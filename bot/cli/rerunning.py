"""`rerun`: a run again, from its provenance, where it was stored. Its thread hears nothing of it."""

import getpass
import time
from contextlib import ExitStack
from pathlib import Path

from actions import runs
from actions.outcome import Outcome, Status
from bot.channels.terminal import Terminal
from bot.cli.script import json_line
from bot.cli.session import desk_for
from bot.dialogue.desk import Desk
from bot.messages import Delivery, Place, Reply
from engine.core.errors import UserError
from engine.runtime.jobs.warmup import seconds_warming
from engine.runtime.provenance.record import Record, record_of
from engine.runtime.store.models import TERMINAL, Job, JobStatus


def rerun(run_id: str, target: str | None, out: Path | None, *, as_json: bool, plan_only: bool, agreeing: bool) -> int:
    """Returns the exit status."""
    terminal = Terminal(out, quiet=as_json, numbered=False)
    with desk_for(terminal) as desk, ExitStack() as copies:
        record, started = record_of(desk.store, run_id), time.perf_counter() - seconds_warming()
        if target not in (None, record.plan.target):
            raise UserError(
                f"Run {run_id} is not about {target}, and a rerun changes nothing. Use dawbot run for that."
            )
        if plan_only or (runs.publishes(record) and not agreeing):
            status: Status = "planned" if plan_only else "asks"
            outcome = runs.outcome_of(status, record.plan, record.dataset, record.run.daw, rows=record.run.rows)
            reply = Reply(
                text=f"I will {record.plan.in_words}." + " That takes --yes." * (not plan_only), outcome=outcome
            )
        else:
            reply = _repeated(desk, record)
        files = [
            each.model_copy(update={"path": copies.enter_context(desk.store.files.local(each.path.as_posix()))})
            for each in reply.files
        ]
        terminal.post(Place(TERMINAL, "", "", ""), reply.model_copy(update={"files": files}), Delivery())
    assert reply.outcome is not None
    if as_json:
        print(
            json_line(
                record.job.question, reply.outcome, terminal.replies, time.perf_counter() - seconds_warming() - started
            )
        )
    return int(reply.outcome.status == "failed")


def _repeated(desk: Desk, record: Record) -> Reply:
    job = desk.store.add(runs.repetition(desk.jobs, getpass.getuser(), record, headless=True))
    desk.jobs.start(job)
    while not desk.settle(seconds=1):
        desk.store.files.require_room()
    if (job := desk.store.get(Job, job.id)).status == JobStatus.ANSWERED:
        return Reply(**runs.answer_of(again := record_of(desk.store, job.id), again.plan))
    reason = job.ending.get("reason", f"The rerun failed. The log has it under {job.id}.")
    return Reply(text=reason, outcome=Outcome(status="declined" if job.status == JobStatus.REFUSED else "failed"))
