"""What the service says of its own state."""

from recalld.services.core import scrubbing
from recalld.services.core.runtime import Runtime


def check(runtime: Runtime) -> None:
    """Raises if the database cannot be read."""
    with runtime.database.read() as conn:
        scrubbing.is_due(conn)
