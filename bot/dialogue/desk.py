"""Where channels hand in their events. Each conversation's are handled once, in order, off the channel's thread."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from functools import partial
from typing import Self

from sqlalchemy import select, true
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session, configure_mappers

from actions.catalogue import all_actions
from actions.editing.form import Form
from actions.turn import Services
from actions.warm import TRANSLATOR
from bot.dialogue import inbox, reception
from bot.dialogue.backlog import Backlog
from bot.dialogue.exchange import Exchange
from bot.dialogue.forms import form_of
from bot.dialogue.inbox import Accepted, place_of
from bot.dialogue.postman import Postman
from bot.dialogue.queues import Queues
from bot.dialogue.tenure import Tenure
from bot.dialogue.understanding import Meaning
from bot.dialogue.upkeep import Upkeep
from bot.messages import Channel, Chat, Event, Place
from engine.core.errors import DISK_FULL, DiskFull, UserError, is_disk_full
from engine.core.settings import Settings
from engine.daw.parser import parse
from engine.daw.registry import symbols
from engine.runtime.jobs import warmup
from engine.runtime.jobs.runners import runner_for
from engine.runtime.jobs.supervisor import Supervisor
from engine.runtime.store.database import open_store
from engine.runtime.store.models import UNFINISHED, Conversation, Dataset, Job, Message, SeenEvent
from nlu.intents.classifier import classify
from nlu.intents.server import Interpreter
from nlu.project import project_file

TICK_SECONDS = 0.5
NO_ROOM_BYTES = 1_000_000
"""With less than this free, a job may be unable even to record that it has failed."""
DIRECT = "dm"
NOT_HERE = "I'm not switched on here. Whoever runs me can add this channel to DAWBOT_CHANNELS."
REPLACED = "The database restarted, and another dawbot process has taken this workspace over, so this one has stopped."

log = logging.getLogger(__name__)


class Desk:
    def __init__(
        self, settings: Settings, channel: Channel, *, in_process: bool = False, plan_only: bool = False
    ) -> None:
        self.store = open_store(settings)
        self._settings, self._channel, self._in_process = settings, channel, in_process
        self._chat = channel if isinstance(channel, Chat) else None
        self.backlog = Backlog(self._take)
        self._queues, self._postman = Queues(), Postman(self.store, channel)
        self._runner = runner_for(settings, self.store, in_process=in_process)
        self.jobs = Supervisor(self.store, self._runner, settings.silence_seconds, self._job_ended)
        self._actions = all_actions(Services(settings, self.store, self.jobs, plan_only))
        token = settings.rasa_token.get_secret_value() if settings.rasa_token else None
        self._interpreter = Interpreter(str(settings.rasa_url or ""), token)
        self._upkeep = Upkeep(settings, self.store, self.jobs)
        self._receiving = threading.Lock()
        self._stalled: set[str] = set()
        """The conversations whose turn is waiting for room on the disk."""
        self._deletions_owed: deque[Event] = deque()
        self._closed = threading.Event()
        self._tenures: list[Tenure] = []
        self._replaced = False

    def __enter__(self) -> Self:
        symbols()
        parse("overview")
        classify("hello", None)
        project_file("domain.yml")
        configure_mappers()
        # The command line loads the translator only for a question in English.
        if not self._in_process:
            warmup.warm(TRANSLATOR)
            self._runner.wait_until_warm()
        self._upkeep.expire()
        threading.Thread(target=self._tick, daemon=True).start()
        return self

    def __exit__(self, interruption: object, *_: object) -> None:
        """Lets what has been accepted finish for a while. The rest is in the database, for the next process."""
        if not (interruption or self._in_process or self._replaced):
            self.settle(seconds=self._settings.drain_seconds)
        self._closed.set()
        self._queues.close()
        self.jobs.close()
        for tenure in self._tenures:
            tenure.end()
        if self._replaced:
            raise UserError(REPLACED)

    def receive(self, event: Event) -> None:
        if not self.is_allowed(event.place):
            if event.addressed and not event.welcome:
                self._tell(event.place, NOT_HERE, event.under)
            return
        try:
            self.accept(event)
        except DiskFull:
            if event.deleted:
                # Nobody can be asked to delete it again.
                self._deletions_owed.append(event)
            else:
                self._tell(event.place, DISK_FULL, event.under)

    def accept(self, event: Event) -> str | None:
        """Stores the event and queues its turn, or raises `DiskFull`. Returns its conversation, if it was wanted."""
        if self._replaced:
            raise UserError(REPLACED)
        try:
            with self._receiving:
                if accepted := inbox.accept(self.store, event):
                    self._show_work(accepted)
                    self.backlog.put(accepted)
        except OperationalError as error:
            if is_disk_full(error):
                raise DiskFull from error
            raise
        return accepted.conversation_id if accepted else None

    def form(self, place: Place, button: str) -> Form | None:
        return form_of(self.store, place, button) if self.is_allowed(place) else None

    def withdraw(self, platform: str, workspace: str, upload: str) -> None:
        there = select(Conversation).filter_by(platform=platform, workspace=workspace)
        read = select(Dataset.conversation_id).where(Dataset.came_from(upload))
        with self.store.reading() as session:
            found = list(session.scalars(there.where(Conversation.id.in_(read))))
            # It may be deleted while it is still being read.
            unread = select(SeenEvent.conversation_id, SeenEvent.key, SeenEvent.unhandled)
            waiting = session.execute(unread.where(SeenEvent.unhandled.is_not(None))).all()
            reading = [row.conversation_id for row in waiting if upload == row.key or upload in str(row.unhandled)]
            found += session.scalars(there.where(Conversation.id.in_(reading)))
        for conversation in found:
            self.receive(Event.deletion(place_of(conversation), upload, sent=time.time()))

    def settle(self, seconds: float = float("inf")) -> bool:
        """Waits until every event has been handled, every job presented and every reply tried."""
        # A job's end is queued before the job stops counting as running, and a job starts inside a queued turn.
        return self._queues.wait_until(lambda busy: not busy and not self.jobs.running(), seconds)

    def is_busy(self, conversation_id: str) -> bool:
        """Whether a turn is in hand there, or a job that will be presented there."""
        return not self._queues.wait_until(partial(self._is_idle, conversation_id, True), 0)

    def has_unsent(self, conversation_id: str | None) -> bool:
        unsent = select(Message.id).filter_by(conversation_id=conversation_id, waiting=True)
        with self.store.reading() as session:
            return session.scalar(unsent.limit(1)) is not None

    def wait_for(self, conversation_id: str, *, jobs: bool) -> None:
        """Waits for the conversation's turns, and perhaps its jobs. Raises `DiskFull` if they cannot end."""

        def is_over(busy: set[Hashable]) -> bool:
            return self._closed.is_set() or self._is_idle(conversation_id, jobs, busy)

        while not self._queues.wait_until(is_over, TICK_SECONDS):
            if conversation_id in self._stalled or self.store.files.free_bytes() < NO_ROOM_BYTES:
                raise DiskFull

    def _is_idle(self, conversation_id: str, jobs: bool, busy: set[Hashable]) -> bool:
        waited = (job for job in self.jobs.running() if jobs and not job.headless)
        return conversation_id not in busy and all(job.conversation_id != conversation_id for job in waited)

    def resume(self, platform: str, workspace: str | None = None, stop: threading.Event | None = None) -> bool:
        """Takes over what an earlier process left unfinished there. False if told to stop while another still runs."""
        tenure = Tenure(self.store.database.lock(f"{platform} {workspace}"), stop or self._closed)
        if not tenure.begin():
            tenure.end()
            return False
        self._tenures.append(tenure)
        here = (Conversation.platform == platform) & (Conversation.workspace == workspace if workspace else true())
        presented = select(SeenEvent).filter_by(conversation_id=Job.conversation_id, key="job " + Job.id).exists()
        unfinished = Job.status.in_(UNFINISHED) | (~Job.headless & ~presented)
        with self.store.reading() as session:
            jobs = list(session.scalars(select(Job).join(Conversation).where(here, unfinished)))
            unsent = set(session.scalars(select(Conversation).join(Message).where(here, Message.waiting)))
            unswept = list(session.scalars(select(Conversation.id).where(here, Conversation.unswept)))
        for conversation in unsent:
            self._flush(conversation.id, place_of(conversation))
        for conversation_id in unswept:
            self._upkeep.sweep_soon(conversation_id)
        for job in jobs:
            self.jobs.adopt(job)
        for accepted in inbox.left_over(self.store, self._channel, here):
            self._take(accepted)
        return True

    def is_allowed(self, place: Place) -> bool:
        listed = self._settings.channels if place.platform in ("slack", "discord") else ()
        return not listed or (place.channel if place.thread else DIRECT) in listed

    def _show_work(self, accepted: Accepted) -> None:
        event = accepted.event
        is_for_the_bot = event.addressed or (not accepted.overheard and bool(event.text or event.attachments))
        if self._chat and is_for_the_bot and not (event.button or event.welcome):
            # In the replies' lane, or a status could come after the reply that was to clear it.
            self._queues.put((accepted.conversation_id, "out"), partial(self._chat.show_work, event))

    def _take(self, accepted: Accepted) -> None:
        def act(exchange: Exchange) -> None:
            def close(session: Session) -> None:
                inbox.close(session, accepted, ignored=not (event.addressed or exchange.has_reacted))

            exchange.effects.writes.append(close)
            reception.take(self.store, exchange, accepted, self._chat.history if self._chat else None)

        event = accepted.event
        self._queue_turn(accepted.conversation_id, event.user, act, accepted.overheard)

    def _queue_turn(
        self, conversation_id: str, user: str, act: Callable[[Exchange], None], overheard: bool = False
    ) -> None:
        self._queues.put(conversation_id, partial(self._turn, conversation_id, user, act, overheard))

    def _turn(self, conversation_id: str, user: str, act: Callable[[Exchange], None], overheard: bool) -> None:
        """Nothing of a turn counts until its commit, so it is taken again for as long as the database refuses that."""
        place, pause = None, 0.5
        while not self._closed.is_set():
            try:
                conversation = self.store.get(Conversation, conversation_id)
                place = place_of(conversation)
                flush = partial(self._flush, conversation_id, place)
                exchange = Exchange(
                    self.store,
                    self._actions,
                    conversation,
                    flush,
                    user=user,
                    overheard=overheard,
                    interpreter=self._interpreter,
                )
                with exchange.guarded():
                    act(exchange)
                    reception.take_queued(self.store, exchange)
                exchange.deliver()
            except OperationalError as error:
                log.exception("The database refused a turn", extra={"conversation": conversation_id})
                if place and is_disk_full(error) and conversation_id not in self._stalled:
                    self._stalled.add(conversation_id)
                    self._tell(place, "The disk where I keep files is full. I will answer once there is room again.")
                self._closed.wait(pause := min(pause * 2, 10))
            else:
                self._stalled.discard(conversation_id)
                if exchange.effects.deleted:
                    self._upkeep.sweep(conversation_id, again=True)
                flush()
                return

    def _flush(self, conversation_id: str, place: Place) -> None:
        # A lane of its own, so that a slow platform holds up no turn.
        self._queues.put((conversation_id, "out"), partial(self._postman.flush, conversation_id, place))

    def _tell(self, place: Place, text: str, under: str | None = None) -> None:
        self._queues.put(place, partial(self._postman.tell, place, text, under or ""))

    def _job_ended(self, job: Job) -> None:
        def present(exchange: Exchange) -> None:
            if self.store.find(Job, job.id):
                presented = SeenEvent(conversation_id=job.conversation_id, key=f"job {job.id}", user=job.user)
                exchange.effects.add(presented)
                exchange.send(Meaning("job_ended", {"job": job.id}))

        if not job.headless:
            self._queue_turn(job.conversation_id, job.user, present)

    def _tick(self) -> None:
        while not self._closed.wait(TICK_SECONDS):
            try:
                for _ in range(len(self._deletions_owed)):
                    self.receive(self._deletions_owed.popleft())
                if any(tenure.is_lost() for tenure in self._tenures):
                    self._replaced = True
                    self._queues.close()
                    return
                self.backlog.release_if_overdue()
                for conversation_id, place in self._postman.due().items():
                    self._flush(conversation_id, place)
                for job, place_in_queue in self._upkeep.news():
                    meaning = Meaning("job_progress", {"job": job.id, "place": place_in_queue})
                    self._queue_turn(job.conversation_id, job.user, partial(Exchange.send, meaning=meaning))
                for conversation_id in self._upkeep.sweeps_due():
                    self._queues.put(conversation_id, partial(self._upkeep.sweep, conversation_id))
                self._upkeep.expire()
            except Exception:
                log.exception("Upkeep failed")
