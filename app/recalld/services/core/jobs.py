"""Runs background jobs. A job runs at least once, so its handler must be safe to run again."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from math import inf
from typing import NamedTuple

from recalld.domain.records import Owner
from recalld.errors import Stopping
from recalld.services.core import metrics
from recalld.services.core.access import lock_for_job
from recalld.services.core.ledger import OwnerErased
from recalld.services.core.runtime import Runtime
from recalld.store import jobs
from recalld.store.jobs import Job

_LONGEST_PAUSE_SECONDS = 0.25

_log = logging.getLogger(__name__)


class JobKind(NamedTuple):
    """A kind of background job, and the function that runs it."""

    name: str
    handler: Callable[[Runtime, Owner, Sequence[Job]], Sequence[Job] | None]
    """Works for one short turn. Returns the jobs that it has not finished, each with the payload that is left."""
    together: int
    """How many jobs of one owner the handler takes at once."""


def run_due(runtime: Runtime, kind: JobKind) -> None:
    """Give the owners with due jobs their turns, until none is left for this thread."""
    while not runtime.pools.stopping.is_set():
        started = time.monotonic()
        with runtime.database.read() as conn:
            waiting = jobs.waiting(conn, kind.name, time.time())
        with runtime.turns[kind.name].take(waiting) as owner:
            if owner is None:
                return
            _take_turn(runtime, kind, owner)
            # A busy service gets as much time again. The turn is held meanwhile, or another thread would go on.
            runtime.pools.give_way(min(time.monotonic() - started, _LONGEST_PAUSE_SECONDS))


def finish_pending(runtime: Runtime, kind: JobKind, owner: int) -> None:
    """Return once every job that the owner has now is done or has failed for good, whichever worker runs it."""
    with runtime.database.read() as conn:
        last = jobs.newest(conn, owner)
    # The write that queued the jobs stands, and the next start finishes them.
    with suppress(Stopping):
        while not runtime.pools.stopping.is_set():
            with runtime.database.write() as conn:
                now, locked = time.time(), lock_for_job(conn, owner)
                if locked is None or (jobs.oldest_open(conn, owner, kind.name, now) or inf) > last:
                    return
                claimed = jobs.claim(conn, owner, kind.name, runtime.worker, now, kind.together, early=True)
            if claimed:
                _run(runtime, kind, locked, claimed)
            else:
                time.sleep(0.02)


def renew_leases(runtime: Runtime) -> None:
    """Extend the leases of this worker's running jobs, so that no other worker takes them."""
    if running := list(runtime.running_jobs.values()):
        with runtime.database.write() as conn:
            jobs.renew(conn, running, runtime.worker, time.time())


def _take_turn(runtime: Runtime, kind: JobKind, number: int) -> None:
    with runtime.database.write() as conn:
        if not (owner := lock_for_job(conn, number)):
            return
        claimed = jobs.claim(conn, number, kind.name, runtime.worker, time.time(), kind.together)
    if claimed:
        _run(runtime, kind, owner, claimed)


def _run(runtime: Runtime, kind: JobKind, owner: Owner, claimed: list[Job]) -> None:
    runtime.running_jobs.update(((job.owner, job.number), job) for job in claimed)
    try:
        unfinished = kind.handler(runtime, owner, claimed) or ()
    except OwnerErased:
        pass  # Its jobs went with it.
    except Exception as error:  # noqa: BLE001 - it is logged, counted and retried
        _postpone(runtime, kind, claimed, error)
    else:
        with runtime.database.write() as conn:
            if done := [job for job in claimed if all(job.number != each.number for each in unfinished)]:
                jobs.finish(conn, done)
            if unfinished:
                jobs.release(conn, unfinished)
    finally:
        for job in claimed:
            runtime.running_jobs.pop((job.owner, job.number), None)


def _postpone(runtime: Runtime, kind: JobKind, claimed: list[Job], error: Exception) -> None:
    stopping = runtime.pools.stopping.is_set()
    if not stopping:
        _log.error("A job failed", exc_info=error, extra={"fields": {"job": kind.name}})
        metrics.JOB_FAILURES.labels(kind.name).inc()
    with runtime.database.write() as conn:
        until = time.time() + (0 if stopping else 4 ** claimed[0].attempts)
        jobs.postpone(conn, claimed, type(error).__name__, until, count=not stopping)
