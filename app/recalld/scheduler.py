"""The timer. Work that must not be lost is in the database, and each task here only looks for it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import partial

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger

from recalld import heap
from recalld.errors import Stopping, Unavailable
from recalld.services.core import erasure_log, jobs, keys, metrics, scrubbing
from recalld.services.core.accesses import write_accesses
from recalld.services.core.runtime import Runtime
from recalld.services.core.runtime.turns import RUNNERS
from recalld.services.transfer import importing
from recalld.services.upkeep import job_kinds
from recalld.services.upkeep import service as upkeep
from recalld.store.jobs import LEASE_SECONDS

Task = Callable[[Runtime], None]

_JOB_POLL_SECONDS = 0.25
_CLOCK_CHECK_SECONDS = 1


class _Every(BaseTrigger):  # type: ignore[misc]
    """A trigger that fires an interval from now.

    APScheduler's own interval lists every run that was missed when the clock jumps ahead.
    """

    def __init__(self, seconds: float) -> None:
        self.interval = timedelta(seconds=seconds)

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        return now + self.interval


@contextmanager
def scheduled(runtime: Runtime) -> Iterator[None]:
    """Run the periodic tasks and the job runners for the length of the block."""
    settings = runtime.settings
    tasks: list[tuple[Task, float]] = [
        (jobs.renew_leases, LEASE_SECONDS / 3),
        (lambda _: heap.release_free_pages(), 1),
        (importing.sweep, 60),
        (erasure_log.log_pending, 5),
        (write_accesses, 1),
        (keys.write_uses, 5),
        (upkeep.run_if_due, min(settings.upkeep_seconds, 60)),
        (partial(scrubbing.scrub, wait=False), settings.scrub_seconds),
    ]
    scheduler = BackgroundScheduler(
        timezone=UTC,
        job_defaults={"coalesce": True, "misfire_grace_time": None},
        executors={"default": ThreadPoolExecutor(len(tasks) + RUNNERS * len(job_kinds.KINDS))},
    )
    for task, seconds in tasks:
        scheduler.add_job(_run, _Every(seconds), args=(task, runtime))
    for kind in job_kinds.KINDS:
        task = partial(jobs.run_due, kind=kind)
        scheduler.add_job(_run, _Every(_JOB_POLL_SECONDS), args=(task, runtime), max_instances=RUNNERS)
    metrics.start_at_zero(kind.name for kind in job_kinds.KINDS)
    scheduler.start()
    watcher = threading.Thread(target=_follow_clock, args=(scheduler, runtime.pools.stopping), daemon=True)
    watcher.start()
    try:
        yield
    finally:
        runtime.pools.stopping.set()
        watcher.join()
        scheduler.shutdown()
        with suppress(Stopping):
            write_accesses(runtime)
            keys.write_uses(runtime)


def _follow_clock(scheduler: BackgroundScheduler, stopping: threading.Event) -> None:
    """Bring tasks forward after the clock is set back, as APScheduler would wait for their old dates."""
    while not stopping.wait(_CLOCK_CHECK_SECONDS):
        for job in scheduler.get_jobs():
            if job.next_run_time > (now := datetime.now(UTC)) + job.trigger.interval:
                job.modify(next_run_time=now)
        # It works out how long to sleep from the clock, which may have been wrong at that moment.
        scheduler.wakeup()


def _run(task: Task, runtime: Runtime) -> None:
    try:
        task(runtime)
    except Unavailable:
        if not runtime.pools.stopping.is_set():
            raise
