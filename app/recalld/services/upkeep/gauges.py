"""The metrics that are read from the database."""

import time

from recalld.errors import Forbidden
from recalld.services.core import scrubbing
from recalld.services.core.access import ADMIN, Caller
from recalld.services.core.runtime import Runtime
from recalld.services.events.jobs import EVENTS
from recalld.store import jobs


def gauges(runtime: Runtime, caller: Caller) -> dict[str, tuple[str, float]]:
    """Return the description and value of each gauge."""
    if not (caller.metrics_only or caller.id == ADMIN):
        raise Forbidden("This needs the admin key, or one from `recalld keys create --metrics-only`.")
    with runtime.database.read() as conn:
        backlog, (unread, since) = jobs.backlog(conn), jobs.waiting_records(conn, EVENTS.name)
        age = max(time.time() - since, 0) if since else 0
        return {
            "recalld_capture_backlog_messages": ("Messages that wait to be read", unread),
            "recalld_capture_backlog_age_seconds": ("The longest that one of them has waited", age),
            "recalld_jobs_pending": ("Background jobs that wait or run", backlog.pending),
            "recalld_jobs_failed": ("Background jobs that failed for good", backlog.failed),
            "recalld_scrub_due": ("1 while erased bytes may still be in the files", scrubbing.is_due(conn)),
        }
