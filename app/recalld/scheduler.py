"""The timer. Work that must not be lost is in the database, and each task here only looks for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC
from functools import partial

from apscheduler.schedulers.background import BackgroundScheduler

from recalld import heap
from recalld.errors import Unavailable
from recalld.services.background import job_kinds, upkeep, work
from recalld.services.erasing import journal, scrubbing
from recalld.services.learning import decay
from recalld.services.runtime import Runtime
from recalld.services.transfer import importing
from recalld.store.jobs import LEASE_SECONDS

Task = Callable[[Runtime], None]


@contextmanager
def scheduled(runtime: Runtime) -> Iterator[None]:
    settings = runtime.settings
    tasks: list[tuple[Task, float]] = [
        *((partial(work.run_due, kind=kind), 0.25) for kind in job_kinds.KINDS),
        (work.renew_leases, LEASE_SECONDS / 3),
        (lambda _: heap.release_free_pages(), 1),
        (importing.sweep, 60),
        (journal.log_pending, 5),
        (decay.write_accesses, 1),
        (upkeep.run_if_due, min(settings.upkeep_seconds, 60)),
        (partial(scrubbing.scrub, wait=False), settings.scrub_seconds),
    ]
    scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"coalesce": True, "misfire_grace_time": None})
    for task, seconds in tasks:
        scheduler.add_job(_run, "interval", args=(task, runtime), seconds=seconds)
    scheduler.start()
    try:
        yield
    finally:
        runtime.lanes.stopping.set()
        scheduler.shutdown()
        decay.write_accesses(runtime)


def _run(task: Task, runtime: Runtime) -> None:
    try:
        task(runtime)
    except Unavailable:
        if not runtime.lanes.stopping.is_set():
            raise
