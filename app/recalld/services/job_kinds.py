"""Every kind of background job."""

from collections.abc import Sequence

from recalld.records import Owner
from recalld.services import events, work
from recalld.services.runtime import Runtime
from recalld.services.work import JobKind
from recalld.store.jobs import Job


def _read_events(runtime: Runtime, owner: Owner, claimed: Sequence[Job]) -> None:
    pass


EVENTS = JobKind(events.JOB, _read_events, together=8)
KINDS = (EVENTS,)


def finish_all(runtime: Runtime, owner: int) -> None:
    for kind in KINDS:
        work.finish_pending(runtime, kind, owner)
