"""Every kind of background job."""

from collections.abc import Sequence
from itertools import chain

from recalld.records import Owner
from recalld.services.background import work
from recalld.services.background.work import JobKind
from recalld.services.chat import events
from recalld.services.chat.capture import capture
from recalld.services.documents.publishing import DOCUMENTS
from recalld.services.erasing.tracing import TRACING
from recalld.services.facts import echoes
from recalld.services.graph import linking
from recalld.services.runtime import Runtime
from recalld.services.transfer.importing import SETTLING
from recalld.store.jobs import Job


def _read_events(runtime: Runtime, owner: Owner, claimed: Sequence[Job]) -> None:
    stored = {number for job in claimed for number in job.payload["numbers"]}
    to_capture = {number for job in claimed if job.payload["capture"] for number in job.payload["numbers"]}
    steps = chain(
        capture(runtime, owner, to_capture),
        echoes.find_memories(runtime, owner, stored),
        linking.steps(runtime, owner.number),
    )
    for _ in runtime.lanes.paced(steps, work.share_for(claimed)):
        pass


EVENTS = JobKind(events.JOB, _read_events, together=8)
KINDS = (EVENTS, DOCUMENTS, SETTLING, TRACING)


def finish_all(runtime: Runtime, owner: int) -> None:
    for kind in KINDS:
        work.finish_pending(runtime, kind, owner)
