"""Durable background work. A job is leased, so that a crashed worker's job is taken up again."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, delete, exists, func, insert, select, update

from recalld.store.tables.records import owners
from recalld.store.tables.service import jobs

LEASE_SECONDS = 15
MAX_ATTEMPTS = 5


@dataclass(frozen=True, slots=True)
class Job:
    number: int
    owner: int
    payload: dict[str, Any]
    attempts: int
    """Including this one."""
    due_at: float


class Backlog(NamedTuple):
    pending: int
    failed: int


_INSERT = insert(jobs)
_ALIVE = jobs.c.attempts < MAX_ATTEMPTS
_ONE = jobs.c.owner == bindparam("of_owner"), jobs.c.number == bindparam("of_number")
_UPDATE, _DELETE = update(jobs).where(*_ONE), delete(jobs).where(*_ONE)


def add(conn: Connection, owner: int, kind: str, payload: dict[str, Any], now: float) -> None:
    conn.execute(_INSERT, {"owner": owner, "kind": kind, "payload": payload, "due_at": now})


def next_owner(conn: Connection, kind: str, now: float, *, lock: bool = False) -> int | None:
    """The owner with the longest-waiting job, among those for whom none of this kind is running."""
    query = select(jobs.c.owner).where(jobs.c.kind == kind, jobs.c.due_at <= now, _ALIVE, ~_running(kind, now))
    if lock:
        query = query.join(owners).with_for_update(of=owners, key_share=True, skip_locked=True)
    return conn.execute(query.order_by(jobs.c.due_at).limit(1)).scalar()


def claim(conn: Connection, owner: int, kind: str, worker: str, now: float, limit: int, due_by: float) -> list[Job]:
    """Lease an owner's oldest jobs, unless some are running. The caller holds the owner's lock."""
    conditions = jobs.c.owner == owner, jobs.c.kind == kind, jobs.c.due_at <= due_by, _ALIVE, ~_running(kind, now)
    query = select(jobs.c.number, jobs.c.owner, jobs.c.payload, jobs.c.attempts + 1, jobs.c.due_at).where(*conditions)
    found = [Job(*row) for row in conn.execute(query.order_by(jobs.c.number).limit(limit))]
    # A job that failed before runs alone, so that it cannot take healthy ones down with it.
    claimed = found[:1] if any(job.attempts > 1 for job in found) else found
    lease = {"worker": worker, "leased_until": now + LEASE_SECONDS, "attempts": jobs.c.attempts + 1}
    if claimed:
        conn.execute(_UPDATE.values(lease), _keys(claimed))
    return claimed


def renew(conn: Connection, running: Collection[Job], worker: str, now: float) -> None:
    conn.execute(_UPDATE.where(jobs.c.worker == worker).values(leased_until=now + LEASE_SECONDS), _keys(running))


def finish(conn: Connection, done: Collection[Job]) -> None:
    conn.execute(_DELETE, _keys(done))


def postpone(conn: Connection, failed: Collection[Job], error: str, until: float, *, count: bool) -> None:
    """Without `count`, the attempt is given back."""
    attempts = jobs.c.attempts if count else jobs.c.attempts - 1
    released = {"worker": None, "leased_until": 0, "due_at": until, "error": error, "attempts": attempts}
    conn.execute(_UPDATE.values(released), _keys(failed))


def oldest_open(conn: Connection, owner: int, kind: str, now: float) -> int | None:
    open_jobs = jobs.c.owner == owner, jobs.c.kind == kind, _ALIVE | (jobs.c.leased_until > now)
    return conn.execute(select(func.min(jobs.c.number)).where(*open_jobs)).scalar()


def newest(conn: Connection, owner: int) -> int:
    return conn.scalar(select(func.max(jobs.c.number)).where(jobs.c.owner == owner)) or 0


def backlog(conn: Connection, *conditions: ColumnElement[bool]) -> Backlog:
    """Of the owners that meet `conditions` on the owners table; with none, of all."""
    query = select(func.count().filter(_ALIVE), func.count().filter(~_ALIVE)).select_from(jobs.join(owners))
    return Backlog(*conn.execute(query.where(*conditions)).one())


def _running(kind: str, now: float) -> ColumnElement[bool]:
    other = jobs.alias()
    return exists().where(other.c.owner == jobs.c.owner, other.c.kind == kind, other.c.leased_until > now)


def _keys(some: Collection[Job]) -> list[dict[str, int]]:
    return [{"of_owner": job.owner, "of_number": job.number} for job in some]
