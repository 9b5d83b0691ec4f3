"""Every kind of background job."""

from recalld.services.core import jobs
from recalld.services.core.runtime import Runtime
from recalld.services.documents.publishing import DOCUMENTS
from recalld.services.events.jobs import EVENTS
from recalld.services.events.tracing import TRACING
from recalld.services.memories.jobs import READING, SETTLING

KINDS = (EVENTS, DOCUMENTS, SETTLING, READING, TRACING)


def finish_all(runtime: Runtime, owner: int) -> None:
    """Run an owner's pending jobs of every kind."""
    for kind in KINDS:
        jobs.finish_pending(runtime, kind, owner)
