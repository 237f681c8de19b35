"""A job's states in the database, and whose turn it is. Every change is conditional, so that a job ends once."""

import logging
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from engine.runtime.store.database import Store
from engine.runtime.store.models import UNFINISHED, Base, Job, JobStatus, now

MOST_ATTEMPTS = 3
REMEMBERED = timedelta(hours=1)
"""How long having been served counts against a person."""
GIVEN_UP = (
    f"I tried that {MOST_ATTEMPTS} times, and each time the process doing the work stopped, so I have given up on it. "
    "It may need more memory than I have: try fewer rows or columns. You can carry on asking."
)

log = logging.getLogger(__name__)


def change_job(store: Store, job_id: str, *where: Any, results: Sequence[Base] = (), **values: Any) -> bool:
    """Sets an unfinished job's columns, and adds its results in the same commit. False if it has ended already."""
    change = update(Job).where(Job.id == job_id, Job.status.in_(UNFINISHED), *where).values(values)
    with store.transaction() as session:
        changed = session.scalar(change.returning(Job.id))
        for row in results if changed else ():
            session.add(row)
            session.flush()
    return bool(changed)


def _lane(session: Session, pool: str, quick: bool) -> tuple[list[Any], list[Any]]:
    """The running jobs, and the waiting ones in their order: people take turns, and each one's are oldest first."""
    columns = (Job.id, Job.user, Job.conversation_id, Job.status)
    unfinished = select(*columns).filter_by(pool=pool, quick=quick).where(Job.status.in_(UNFINISHED))
    jobs = session.execute(unfinished.order_by(Job.created_at)).all()
    running = [job for job in jobs if job.status == JobStatus.RUNNING]
    waiting = [job for job in jobs if job.status == JobStatus.QUEUED]
    if len({job.user for job in waiting}) < 2:
        return running, waiting
    lately = select(Job.user).filter_by(quick=quick).where(Job.started_at > now() - REMEMBERED).group_by(Job.user)
    served = {user: place for place, user in enumerate(session.scalars(lately.order_by(func.max(Job.started_at))))}
    had, turns = Counter(job.user for job in running), {}
    for job in waiting:
        turns[job.id] = (had[job.user], served.get(job.user, -1))
        had[job.user] += 1
    return running, sorted(waiting, key=lambda job: turns[job.id])


def places(store: Store, pool: str) -> dict[str, int]:
    """Each waiting job's place in its lane, from 1."""
    with store.reading() as session:
        return {job.id: at for quick in (True, False) for at, job in enumerate(_lane(session, pool, quick)[1], 1)}


def claim(store: Store, pool: str, quick: bool) -> Job | None:
    """Takes the next job, if any. A conversation has one running in a lane, so its answers keep their order."""
    while True:
        with store.reading() as session:
            running, waiting = _lane(session, pool, quick)
            busy = {job.conversation_id for job in running}
            first = next((job for job in waiting if job.conversation_id not in busy), None)
            if first is None:
                return None
            its = select(Job.id).filter_by(conversation_id=first.conversation_id, quick=quick)
            oldest = session.scalar(its.where(Job.id.in_(job.id for job in waiting)).order_by(Job.created_at))
        taken: dict[str, Any] = {"status": JobStatus.RUNNING, "attempts": Job.attempts + 1, "started_at": now()}
        if oldest and change_job(store, oldest, Job.status == JobStatus.QUEUED, **taken):
            return store.find(Job, oldest)


def interrupted(store: Store, job: Job) -> None:
    """Puts a job whose worker is gone back in the queue, or gives it up. Does nothing if it has moved on since."""
    this_attempt = (Job.status == JobStatus.RUNNING, Job.attempts == job.attempts)
    if job.attempts < MOST_ATTEMPTS:
        changed = change_job(store, job.id, *this_attempt, status=JobStatus.QUEUED)
    else:
        changed = change_job(store, job.id, *this_attempt, status=JobStatus.FAILED, ending={"reason": GIVEN_UP})
    if changed:
        log.error("A job lost its worker", extra={"job": job.id, "attempt": job.attempts})


def hand_back(store: Store, job: Job) -> None:
    """Returns a job to the queue through no fault of its own."""
    change_job(store, job.id, Job.attempts == job.attempts, status=JobStatus.QUEUED, attempts=job.attempts - 1)
