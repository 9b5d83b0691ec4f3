"""Where events state a memory's fact, as its source or as an echo."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, select

from recalld.domain.records import Span
from recalld.store.sql import among, upsert
from recalld.store.tables.truth import assertions, spans


class Stated(NamedTuple):
    """The span in which an event states a memory's fact."""

    event: int
    memory: int
    start: int
    end: int


class Captured(NamedTuple):
    """A memory, the event that asserted it and, if that is known, where."""

    event: int
    memory: int
    span: Span | None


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


def captured_from(conn: Connection, owner: int, events: Collection[int]) -> list[Captured]:
    """Return what these events asserted, in the order of their text. Echoes are left out."""
    known = {(each.event, each.memory): (each.start, each.end) for each in reversed(of_events(conn, owner, events))}
    source = assertions.c.owner == owner, assertions.c.event.is_not(None), among(assertions.c.event, "events")
    rows = conn.execute(select(assertions.c.event, assertions.c.memory).where(*source).distinct(), {"events": events})
    found = (Captured(event, memory, known.get((event, memory))) for event, memory in rows)
    return sorted(found, key=lambda each: (each.span or (), each.memory))


def clear_events(conn: Connection, owner: int, events: Collection[int]) -> None:
    """Delete the spans in these events."""
    conn.execute(delete(spans).where(_OWNED, among(spans.c.event, "events")), {"owner": owner, "events": events})
