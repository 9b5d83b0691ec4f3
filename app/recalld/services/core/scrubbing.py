"""Takes the bytes of erased records out of the database's files."""

from recalld.domain.records import new_id
from recalld.errors import Stopping, StorageFull, Unavailable
from recalld.services.core.runtime import Runtime
from recalld.store import state
from recalld.store.database import Connection, Database
from recalld.store.index import writing as index_writing

_DUE = "scrub_due"
_STILL_DUE = "Erased records are gone, but their bytes stay in the files until a later scrub succeeds."


def request(conn: Connection) -> None:
    """Commits with the erasure, so that a crash cannot lose the scrub."""
    state.put(conn, _DUE, new_id())


def is_due(conn: Connection) -> bool:
    """Say whether erased bytes may still be in the database's files."""
    return state.get(conn, _DUE) is not None


def scrub(runtime: Runtime, *, wait: bool = True) -> None:
    """Afterwards, every erasure that was committed before the call is scrubbed."""
    try:
        _scrub(runtime.database, wait)
    except StorageFull as error:
        advice = "Free up to twice the space that the database takes."
        raise StorageFull(f"The disk is too full for the scrub. {_STILL_DUE} {advice}") from error
    except Stopping as error:
        raise Unavailable(f"The service stopped before the scrub ended. {_STILL_DUE}") from error


def _scrub(database: Database, wait: bool) -> None:
    with database.alone("scrub", wait=wait) as held:
        with database.read() as conn:
            due = state.get(conn, _DUE)
        if held and due:
            database.scrub(index_writing.compact)
            with database.write() as conn:
                state.clear(conn, _DUE, if_still=due)
