"""Where events state a memory's fact, as its source or as an echo."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, select

from recalld.store.sql import among, upsert
from recalld.store.tables.truth import spans


class Stated(NamedTuple):
    """The span in which an event states a memory's fact."""

    event: int
    memory: int
    start: int
    end: int


_OWNED = spans.c.owner == bindparam("owner")
_SPANS = select(*(spans.c[name] for name in Stated._fields)).where(_OWNED)
_OF_MEMORIES, _OF_EVENTS = _SPANS.where(among(spans.c.memory, "memories")), _SPANS.where(among(spans.c.event, "events"))


def add(conn: Connection, owner: int, new: Sequence[Stated]) -> None:
    if new:
        conn.execute(upsert(conn, spans).on_conflict_do_nothing(), [{"owner": owner, **each._asdict()} for each in new])


def of_memories(conn: Connection, owner: int, memories: Collection[int]) -> list[Stated]:
    return [Stated(*row) for row in conn.execute(_OF_MEMORIES, {"owner": owner, "memories": memories})]


def of_events(conn: Connection, owner: int, events: Collection[int]) -> list[Stated]:
    return [Stated(*row) for row in conn.execute(_OF_EVENTS, {"owner": owner, "events": events})]


def clear_events(conn: Connection, owner: int, events: Collection[int]) -> None:
    """Delete the spans in these events."""
    conn.execute(delete(spans).where(_OWNED, among(spans.c.event, "events")), {"owner": owner, "events": events})
