"""Durable background work. A job is leased, so that a crashed worker's job is taken up again."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Double,
    Executable,
    FromClause,
    Text,
    bindparam,
    delete,
    exists,
    func,
    insert,
    select,
    update,
)

from recalld.store.tables.records import owners
from recalld.store.tables.service import jobs

LEASE_SECONDS = 15
MAX_ATTEMPTS = 5
# A time further ahead than we ever set one came from a wrong clock, and counts as past. Both allow for replicas' skew.
_MAX_DELAY_SECONDS = 1200
_MAX_LEASE_SECONDS = LEASE_SECONDS + 60


@dataclass(frozen=True, slots=True)
class Job:
    number: int
    owner: int
    payload: dict[str, Any]
    attempts: int
    """Including this one."""


class Waiting(NamedTuple):
    """An owner with a job that is due."""

    tenant: str
    owner: int


class Backlog(NamedTuple):
    pending: int
    failed: int


_INSERT = insert(jobs)
_ALIVE = jobs.c.attempts < MAX_ATTEMPTS
_ONE = jobs.c.owner == bindparam("of_owner"), jobs.c.number == bindparam("of_number")
_UPDATE, _DELETE = update(jobs).where(*_ONE), delete(jobs).where(*_ONE)


def add(conn: Connection, owner: int, kind: str, payload: dict[str, Any], now: float) -> None:
    conn.execute(_INSERT, {"owner": owner, "kind": kind, "payload": payload, "due_at": now})


def waiting(conn: Connection, kind: str, now: float) -> list[Waiting]:
    """Return the owners that have a due job of this kind and none running, those who have waited longest first."""
    return [Waiting(*row) for row in conn.execute(_waiting(), {"kind": kind, "now": now})]


@cache
def _waiting() -> Executable:
    """Built once, as an idle service runs it many times a second."""
    now, kind = bindparam("now", type_=Double), bindparam("kind", type_=Text)
    query = select(owners.c.tenant, jobs.c.owner).select_from(jobs.join(owners)).where(jobs.c.kind == kind)
    query = query.group_by(owners.c.tenant, jobs.c.owner).order_by(func.min(jobs.c.due_at))
    ready = func.count().filter(_ALIVE & _is_due(now)) > 0, func.count().filter(is_leased(now)) == 0
    return query.having(*ready)


def claim(
    conn: Connection, owner: int, kind: str, worker: str, now: float, limit: int, *, early: bool = False
) -> list[Job]:
    """Lease an owner's oldest due jobs, or with `early` any, unless some are running. Lock the owner first."""
    conditions = [jobs.c.owner == owner, jobs.c.kind == kind, _ALIVE, ~_running(owner, kind, now)]
    if not early:
        conditions.append(_is_due(now))
    query = select(jobs.c.number, jobs.c.owner, jobs.c.payload, jobs.c.attempts + 1).where(*conditions)
    found = [Job(*row) for row in conn.execute(query.order_by(jobs.c.number).limit(limit))]
    # A job that failed before runs alone, so that it cannot take healthy ones down with it.
    claimed = found[:1] if any(job.attempts > 1 for job in found) else found
    lease = {"worker": worker, "leased_until": now + LEASE_SECONDS, "attempts": jobs.c.attempts + 1}
    if claimed:
        conn.execute(_UPDATE.values(lease), _keys(claimed))
    return claimed


def renew(conn: Connection, running: Collection[Job], worker: str, now: float) -> None:
    """Extend the lease of the jobs that this worker still holds."""
    conn.execute(_UPDATE.where(jobs.c.worker == worker).values(leased_until=now + LEASE_SECONDS), _keys(running))


def finish(conn: Connection, done: Collection[Job]) -> None:
    """Delete finished jobs."""
    conn.execute(_DELETE, _keys(done))


def release(conn: Connection, unfinished: Collection[Job]) -> None:
    """End the lease of jobs that have work left, store their payloads and give the attempt back."""
    released = {"worker": None, "leased_until": 0, "attempts": jobs.c.attempts - 1, "payload": bindparam("left")}
    rows = [key | {"left": job.payload} for key, job in zip(_keys(unfinished), unfinished, strict=True)]
    conn.execute(_UPDATE.values(released), rows)


def postpone(conn: Connection, failed: Collection[Job], error: str, until: float, *, count: bool) -> None:
    """Release failed jobs to run again at `until`. Without `count`, the attempt is given back."""
    attempts = jobs.c.attempts if count else jobs.c.attempts - 1
    released = {"worker": None, "leased_until": 0, "due_at": until, "error": error, "attempts": attempts}
    conn.execute(_UPDATE.values(released), _keys(failed))


def oldest_open(conn: Connection, owner: int, kind: str, now: float) -> int | None:
    """Return the number of the owner's oldest job of this kind that is running or will run."""
    open_jobs = jobs.c.owner == owner, jobs.c.kind == kind, _ALIVE | is_leased(now)
    return conn.execute(select(func.min(jobs.c.number)).where(*open_jobs)).scalar()


def newest(conn: Connection, owner: int) -> int:
    """Return the number of the owner's newest job, or 0."""
    return conn.scalar(select(func.max(jobs.c.number)).where(jobs.c.owner == owner)) or 0


def backlog(conn: Connection, *conditions: ColumnElement[bool]) -> Backlog:
    """Count the pending and failed jobs of the owners that meet `conditions`; with none, of all."""
    query = select(func.count().filter(_ALIVE), func.count().filter(~_ALIVE)).select_from(jobs.join(owners))
    return Backlog(*conn.execute(query.where(*conditions)).one())


def waiting_records(conn: Connection, kind: str, *conditions: ColumnElement[bool]) -> tuple[int, float | None]:
    """Count the records that live jobs of this kind have yet to read, and return when the oldest was queued."""
    size = func.json_array_length(jobs.c.payload["numbers"])
    query = select(func.sum(size), func.min(jobs.c.number)).select_from(jobs.join(owners))
    total, nanoseconds = conn.execute(query.where(jobs.c.kind == kind, _ALIVE, size > 0, *conditions)).one()
    return total or 0, nanoseconds and nanoseconds / 1e9


def is_leased(now: float | ColumnElement[float], table: FromClause = jobs) -> ColumnElement[bool]:
    return (table.c.leased_until > now) & (table.c.leased_until <= now + _MAX_LEASE_SECONDS)


def _is_due(now: float | ColumnElement[float]) -> ColumnElement[bool]:
    return (jobs.c.due_at <= now) | (jobs.c.due_at > now + _MAX_DELAY_SECONDS)


def _running(owner: int, kind: str, now: float) -> ColumnElement[bool]:
    other = jobs.alias()
    return exists().where(other.c.owner == owner, other.c.kind == kind, is_leased(now, other))


def _keys(some: Collection[Job]) -> list[dict[str, int]]:
    return [{"of_owner": job.owner, "of_number": job.number} for job in some]
