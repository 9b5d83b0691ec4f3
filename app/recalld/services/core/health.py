"""What the service says of its own state."""

from recalld.services.core import scrubbing
from recalld.services.core.access import Caller
from recalld.services.core.runtime import Runtime
from recalld.store import jobs


def check(runtime: Runtime) -> None:
    """Raises if the database cannot be read."""
    with runtime.database.read() as conn:
        scrubbing.is_due(conn)


def gauges(runtime: Runtime, caller: Caller) -> dict[str, tuple[str, float]]:
    """Return the description and value of each gauge in the metrics."""
    caller.require_admin()
    with runtime.database.read() as conn:
        backlog = jobs.backlog(conn)
        return {
            "recalld_jobs_pending": ("Background jobs that wait or run", backlog.pending),
            "recalld_jobs_failed": ("Background jobs that failed for good", backlog.failed),
            "recalld_scrub_due": ("1 while erased bytes may still be in the files", scrubbing.is_due(conn)),
        }
