"""Workers on other machines, through Celery on Redis.

A message only wakes a worker, which then takes from the database the job whose turn it is. So one that is repeated
does no harm, and one that is lost is made good by the next.
"""

import logging
import multiprocessing
import signal
import threading
from collections.abc import Callable, Sequence
from multiprocessing.process import BaseProcess
from typing import Any
from urllib.parse import parse_qs

from engine.core.errors import UserError
from engine.core.logs import log_to
from engine.core.settings import Settings
from engine.runtime.jobs import tasks
from engine.runtime.jobs.attendant import Attendant
from engine.runtime.jobs.worker import Unwanted, Worker, leave_with_parent
from engine.runtime.store.database import NO_CLUSTER_EXTRA, open_store
from engine.runtime.store.models import new_id

try:
    import celery
    from celery import signals
    from celery.exceptions import Reject
    from celery.exceptions import TimeoutError as NoReply
    from kombu.exceptions import OperationalError
    from redis import RedisError
except ImportError:
    raise UserError(NO_CLUSTER_EXTRA) from None

POOL = "cluster"
QUEUES = {True: "dawbot-quick", False: "dawbot-slow"}
WAKING_SECONDS = 60
NO_WORKER = "None of my workers has answered. Ask whoever runs me to check them with dawbot doctor, then try again."

log = logging.getLogger(__name__)


def application(settings: Settings) -> celery.Celery:
    assert settings.broker_url is not None
    url = _checking_certificates(settings.broker_url.get_secret_value())
    app = celery.Celery("dawbot", broker=url, backend=url, set_as_current=False)
    app.conf.update(
        accept_content=["json"],
        task_acks_late=True,
        task_reject_on_worker_lost=True,
        worker_prefetch_multiplier=1,
        # Longer than any job, or Redis would hand a message out again while it is being worked on.
        broker_transport_options={"visibility_timeout": 4 * settings.job_seconds + 600},
        broker_connection_max_retries=None,
        result_expires=600,
        result_backend_transport_options={"retry_policy": {"max_retries": 2}},
    )
    return app


def _checking_certificates(url: str) -> str:
    """Where a TLS address does not say, Celery's backend refuses it and its broker takes any certificate."""
    if not url.startswith("rediss://") or "ssl_cert_reqs" in parse_qs(url.partition("?")[2]):
        return url
    return f"{url}{'&' if '?' in url else '?'}ssl_cert_reqs=required"


class Cluster:
    pool, beats, look_seconds = POOL, True, 0.03

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._app = application(settings)

    def wake(self, quick: bool, then: Callable[[], None]) -> None:
        try:
            self._app.send_task("take_job", queue=QUEUES[quick], ignore_result=True, expires=WAKING_SECONDS)
        except (OperationalError, RedisError):
            log.exception("The broker cannot be reached, so a job has to wait")

    def call(self, task: str, arguments: Sequence[Any], quick: bool) -> tasks.Result:
        # The work may have to wait for a job as long as itself.
        seconds = 2 * self._settings.job_seconds
        try:
            sent = self._app.send_task("call", (task, arguments), queue=QUEUES[quick], expires=seconds)
            result: tasks.Result = sent.get(seconds)
            sent.forget()
        except (NoReply, OperationalError, RedisError, RuntimeError):
            log.exception("No worker answered")
            return tasks.failure(UserError(NO_WORKER))
        return result

    def wait_until_warm(self) -> None:
        """Workers come and go by themselves."""

    def close(self) -> None:
        self._app.close()


def idle_workers(settings: Settings) -> dict[str, int]:
    """How many answer in each lane. One that is at work does not."""
    with application(settings) as app, app.connection() as connection:
        try:
            connection.ensure_connection(max_retries=0)
            names = [name for reply in app.control.ping(timeout=2) for name in reply]
        except (OperationalError, RedisError) as error:
            raise UserError(f"I can't reach Redis ({type(error).__name__}). Check DAWBOT_BROKER_URL.") from None
    return {queue.removeprefix("dawbot-"): sum(name.startswith(queue) for name in names) for queue in QUEUES.values()}


def hire(settings: Settings, quick: bool) -> BaseProcess:
    """A process that serves the lane with one worker. SIGTERM has it finish its job, or hand it back, and end."""
    process = multiprocessing.get_context("spawn").Process(target=_serve, args=(settings, quick))
    process.start()
    return process


def _serve(settings: Settings, quick: bool) -> None:
    threading.Thread(target=leave_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    store, app = open_store(settings), application(settings)
    log_to(store.home, console=True)
    attendant = Attendant(store, Worker(settings), POOL, quick)

    @app.task(name="take_job", ignore_result=True)
    def take_job() -> None:
        attendant.take_job()

    @app.task(name="call")
    def call(task: str, arguments: Sequence[Any]) -> tasks.Result:
        try:
            return attendant.call(task, arguments)
        except Unwanted:
            raise Reject(requeue=True) from None

    def drain(**_: object) -> None:
        timer = threading.Timer(settings.drain_seconds, attendant.leaving.set)
        timer.daemon = True
        timer.start()

    signals.setup_logging.connect(lambda **_: None, weak=False)  # Or Celery puts its own log in place of ours.
    signals.worker_shutting_down.connect(drain, weak=False)
    try:
        attendant.get_ready()
        quiet = {"quiet": True, "without_mingle": True, "without_gossip": True, "without_heartbeat": True}
        app.Worker(
            hostname=f"{QUEUES[quick]}@{new_id()}", queues=[QUEUES[quick]], pool="solo", concurrency=1, **quiet
        ).start()
    finally:
        attendant.executor.close()
