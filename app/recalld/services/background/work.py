"""Runs background jobs. A job runs at least once, so its handler must be safe to run again."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from math import inf
from typing import NamedTuple

from recalld.records import Owner
from recalld.services.runtime import Runtime
from recalld.services.runtime.lanes import USUAL_SHARE
from recalld.services.writing.ledger import OwnerErased
from recalld.store import jobs, owners
from recalld.store.jobs import Job

_OVERDUE_SECONDS = 60
_BETWEEN_JOBS_SECONDS = 0.002

_log = logging.getLogger(__name__)


class JobKind(NamedTuple):
    name: str
    handler: Callable[[Runtime, Owner, Sequence[Job]], None]
    together: int
    """How many jobs of one owner the handler takes at once."""


def run_due(runtime: Runtime, kind: JobKind) -> None:
    with runtime.database.read() as conn:
        if jobs.next_owner(conn, kind.name, time.time()) is None:
            return
    runtime.lanes.give_way()
    for owner, claimed in _claims(runtime, kind):
        _run(runtime, kind, owner, claimed)
        runtime.lanes.give_way(_BETWEEN_JOBS_SECONDS / share_for(claimed))


def share_for(claimed: Sequence[Job]) -> float:
    """How much of a busy service's time these jobs get. Under lasting load, the usual share would never catch up."""
    return 0.5 if time.time() - claimed[0].due_at > _OVERDUE_SECONDS else USUAL_SHARE


def finish_pending(runtime: Runtime, kind: JobKind, owner: int) -> None:
    """Return once every job that the owner has now is done or has failed for good, whichever worker runs it."""
    with runtime.database.read() as conn:
        last = jobs.newest(conn, owner)
    while not runtime.lanes.stopping.is_set():
        with runtime.database.write() as conn:
            now, locked = time.time(), owners.numbered(conn, owner, lock=True)
            if locked is None or (jobs.oldest_open(conn, owner, kind.name, now) or inf) > last:
                return
            claimed = jobs.claim(conn, owner, kind.name, runtime.worker, now, kind.together, due_by=inf)
        if claimed:
            _run(runtime, kind, locked, claimed)
        else:
            time.sleep(0.02)


def renew_leases(runtime: Runtime) -> None:
    if running := list(runtime.running_jobs.values()):
        with runtime.database.write() as conn:
            jobs.renew(conn, running, runtime.worker, time.time())


def _claims(runtime: Runtime, kind: JobKind) -> Iterator[tuple[Owner, list[Job]]]:
    while not runtime.lanes.stopping.is_set():
        with runtime.database.write() as conn:
            now = time.time()
            number = jobs.next_owner(conn, kind.name, now, lock=True)
            if number is None or not (owner := owners.numbered(conn, number)):
                return
            claimed = jobs.claim(conn, number, kind.name, runtime.worker, now, kind.together, due_by=now)
        if claimed:
            yield owner, claimed


def _run(runtime: Runtime, kind: JobKind, owner: Owner, claimed: list[Job]) -> None:
    runtime.running_jobs.update(((job.owner, job.number), job) for job in claimed)
    try:
        kind.handler(runtime, owner, claimed)
    except OwnerErased:
        pass  # Its jobs went with it.
    except Exception as error:  # noqa: BLE001 - it is logged, counted and retried
        _postpone(runtime, kind, claimed, error)
    else:
        with runtime.database.write() as conn:
            jobs.finish(conn, claimed)
    finally:
        for job in claimed:
            runtime.running_jobs.pop((job.owner, job.number), None)


def _postpone(runtime: Runtime, kind: JobKind, claimed: list[Job], error: Exception) -> None:
    stopping = runtime.lanes.stopping.is_set()
    if not stopping:
        _log.error("A job failed", exc_info=error, extra={"fields": {"job": kind.name}})
    with runtime.database.write() as conn:
        until = time.time() + (0 if stopping else 4 ** claimed[0].attempts)
        jobs.postpone(conn, claimed, type(error).__name__, until, count=not stopping)
