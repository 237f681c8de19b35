"""Where channels hand in their events. Each conversation's are handled once, in order, off the channel's thread."""

import logging
import threading
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Self

from sqlalchemy import select
from sqlalchemy.orm import configure_mappers

from actions.catalogue import all_actions
from actions.turn import Services
from actions.warm import TRANSLATOR
from bot.dialogue import outbox, reception
from bot.dialogue.exchange import Exchange
from bot.dialogue.queues import Queues
from bot.dialogue.understanding import Meaning
from bot.messages import Channel, Event, Place
from engine.daw.parser import parse
from engine.daw.registry import symbols
from engine.jobs import warmup
from engine.jobs.job import change_job
from engine.jobs.runners import InProcess, Runner, Workers
from engine.jobs.supervisor import Supervisor
from engine.settings import Settings
from engine.store.database import open_store
from engine.store.models import Conversation, Job, JobStatus, Message, SeenEvent
from nlu.intents.classifier import classify
from nlu.intents.server import Interpreter
from nlu.project import project_file

TICK_SECONDS = 1.0
CLOSING_SECONDS = 5.0
MOST_ATTEMPTS = 2

log = logging.getLogger(__name__)


class Desk:
    def __init__(
        self, settings: Settings, channel: Channel, *, in_process: bool = False, plan_only: bool = False
    ) -> None:
        self._store = open_store(settings.home)
        self._channel = channel
        self._queues: Queues[Place] = Queues()
        self._runner: Runner = InProcess() if in_process else Workers(settings)
        self._jobs = Supervisor(self._store, self._runner, self._job_ended)
        self._actions = all_actions(Services(settings, self._store, self._jobs, plan_only))
        token = settings.rasa_token.get_secret_value() if settings.rasa_token else None
        self._interpreter = Interpreter(str(settings.rasa_url or ""), token)
        self._unsent: set[str] = set()
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        symbols()
        parse("overview")
        classify("hello", None)
        project_file("domain.yml")
        configure_mappers()
        # The command line loads the translator only for a question in English.
        if not isinstance(self._runner, InProcess):
            warmup.warm(TRANSLATOR)
        threading.Thread(target=self._tick, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._queues.close(CLOSING_SECONDS)
        self._runner.close()

    def receive(self, event: Event) -> None:
        """Returns at once."""
        self._queues.put(event.place, partial(self._handle, event))

    def settle(self) -> None:
        """Waits until every event has been handled and every job presented."""
        # A job's end is queued before the job stops counting as running, and a job starts inside a queued turn.
        self._queues.wait_until_idle(lambda: not self._jobs.running())

    def resume(self, platform: str) -> None:
        """Picks up the jobs and replies that an earlier process left unfinished on this platform."""
        presented = select(SeenEvent).filter_by(conversation_id=Job.conversation_id, key="job " + Job.id).exists()
        here = Conversation.platform == platform
        with self._store.transaction() as session:
            jobs = list(session.scalars(select(Job).join(Conversation).where(here, ~presented)))
            self._unsent |= set(session.scalars(select(Conversation.id).join(Message).where(here, Message.waiting)))
        for job in jobs:
            if job.attempts >= MOST_ATTEMPTS and change_job(self._store, job.id, status=JobStatus.FAILED):
                log.error("Reference %s: the job was interrupted each time it ran", job.id)
            self._jobs.start(job)

    def _handle(self, event: Event) -> None:
        if event.names_others and not event.addressed:
            return
        with self._store.transaction() as session:
            conversation = session.scalar(select(Conversation).filter_by(**asdict(event.place)))
            if conversation is None:
                if not event.addressed:
                    return
                session.add(conversation := Conversation(**asdict(event.place)))
                session.flush()
            others = select(SeenEvent.id).filter_by(conversation_id=conversation.id).where(SeenEvent.user != event.user)
            overheard = not event.addressed and session.scalar(others.limit(1)) is not None
        take = reception.take_press if event.button else reception.take_message
        self._exchange(
            conversation.id, event.id, event.user, lambda exchange: take(self._store, exchange, event), overheard
        )

    def _exchange(
        self, conversation_id: str, key: str | None, user: str, act: Callable[[Exchange], None], overheard: bool = False
    ) -> None:
        """Runs one turn, unless one with this key has run already."""
        with self._store.transaction() as session:
            if session.scalar(select(SeenEvent.id).filter_by(conversation_id=conversation_id, key=key)):
                return
            conversation = session.get_one(Conversation, conversation_id)
        flush = partial(self._flush, conversation)
        exchange = Exchange(
            self._store,
            self._actions,
            conversation,
            flush,
            user=user,
            overheard=overheard,
            interpreter=self._interpreter,
        )
        with exchange.guarded():
            act(exchange)
            reception.take_queued(self._store, exchange)
        if key:
            exchange.rows.append(SeenEvent(conversation_id=conversation_id, key=key, user=user))
        exchange.deliver()

    def _flush(self, conversation: Conversation) -> None:
        if not outbox.flush(self._store, self._channel, conversation.id, _place(conversation)):
            self._unsent.add(conversation.id)

    def _about_job(self, job: Job, intent: str, key: str | None) -> None:
        place = _place(self._store.get(Conversation, job.conversation_id))
        meaning = Meaning(intent, {"job": job.id})
        self._queues.put(
            place, partial(self._exchange, job.conversation_id, key, job.user, lambda each: each.send(meaning))
        )

    def _job_ended(self, job: Job) -> None:
        self._about_job(job, "job_ended", f"job {job.id}")

    def _tick(self) -> None:
        shown: dict[str, str] = {}
        while not self._closed.wait(TICK_SECONDS):
            jobs = [self._store.get(Job, job.id) for job in self._jobs.running()]
            slow = [job for job in jobs if job.age > TICK_SECONDS]
            for job in slow:
                if shown.get(job.id) != job.progress:
                    self._about_job(job, "job_progress", None)
            shown = {job.id: job.progress for job in slow}
            for _ in range(len(self._unsent)):
                conversation = self._store.get(Conversation, self._unsent.pop())
                self._queues.put(_place(conversation), partial(self._flush, conversation))


def _place(conversation: Conversation) -> Place:
    return Place(conversation.platform, conversation.workspace, conversation.channel, conversation.thread)
