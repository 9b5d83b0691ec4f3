"""Takes the bytes of erased records out of the database's files."""

from recalld.records import new_id
from recalld.services.runtime import Runtime
from recalld.store import index, state
from recalld.store.database import Connection

_DUE = "scrub_due"


def request(conn: Connection) -> None:
    """Commits with the erasure, so that a crash cannot lose the scrub."""
    state.put(conn, _DUE, new_id())


def is_due(conn: Connection) -> bool:
    return state.get(conn, _DUE) is not None


def scrub(runtime: Runtime, *, wait: bool = True) -> None:
    """Afterwards, every erasure that was committed before the call is scrubbed."""
    database = runtime.database
    with database.alone("scrub", wait=wait) as held:
        with database.read() as conn:
            due = state.get(conn, _DUE)
        if not (held and due):
            return
        with database.write() as conn:
            index.compact(conn)
        database.scrub()
        with database.write() as conn:
            state.clear(conn, _DUE, if_still=due)
