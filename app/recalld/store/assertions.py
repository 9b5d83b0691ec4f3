"""Each time that a memory's fact was stated."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import fields

from sqlalchemy import Connection, bindparam, delete, exists, insert, select, update

from recalld.records import Record
from recalld.store.sql import among
from recalld.store.tables.records import owners
from recalld.store.tables.truth import assertions
from recalld.truth.timeline import Assertion

_FIELDS = [field.name for field in fields(Assertion)]
_OWNED = assertions.c.owner == bindparam("owner")
_INSERT = insert(assertions)
_OF = select(*(assertions.c[name] for name in _FIELDS)).where(_OWNED, among(assertions.c.memory, "memories"))
_FROM = select(assertions.c.memory).where(_OWNED, among(assertions.c.event, "events"), assertions.c.event.is_not(None))


def add(conn: Connection, owner: int, new: Sequence[Assertion]) -> None:
    conn.execute(_INSERT, [{"owner": owner, **{name: getattr(each, name) for name in _FIELDS}} for each in new])


def of(conn: Connection, owner: int, memories: Collection[int]) -> dict[int, list[Assertion]]:
    """Each memory's assertions, oldest first."""
    found = defaultdict(list)
    rows = conn.execute(_OF, {"owner": owner, "memories": memories})
    for assertion in sorted((Assertion(*row) for row in rows), key=lambda each: (each.at, each.recorded_at)):
        found[assertion.memory].append(assertion)
    return dict(found)


def any_in_session(conn: Connection, memory: Record, session_id: str) -> bool:
    conditions = assertions.c.owner == memory.owner, assertions.c.memory == memory.number
    return bool(conn.scalar(select(exists().where(*conditions, assertions.c.session_id == session_id))))


def memories_from(conn: Connection, owner: int, events: Collection[int]) -> set[int]:
    return set(conn.scalars(_FROM, {"owner": owner, "events": events}))


def withdraw_events(conn: Connection, owner: int, events: Collection[int]) -> set[int]:
    """Delete what these events asserted, and return the memories concerned."""
    memories = memories_from(conn, owner, events)
    conditions = _OWNED, among(assertions.c.event, "events"), assertions.c.event.is_not(None)
    conn.execute(delete(assertions).where(*conditions), {"owner": owner, "events": events})
    return memories


def withdraw_author(conn: Connection, owner: int, author: str) -> set[int]:
    conditions = assertions.c.owner == owner, assertions.c.author == author
    return set(conn.scalars(delete(assertions).where(*conditions).returning(assertions.c.memory)))


def owners_with_author(conn: Connection, tenant: str, author: str) -> set[int]:
    query = select(owners.c.number).join(assertions, assertions.c.owner == owners.c.number)
    return set(conn.scalars(query.where(owners.c.tenant == tenant, assertions.c.author == author).distinct()))


def move_start(conn: Connection, owner: int, memory: int, old: float, new: float) -> None:
    """Make `new` the time of the memory's first assertion, which was `old`."""
    conditions = assertions.c.owner == owner, assertions.c.memory == memory, assertions.c.at <= max(old, new)
    conn.execute(update(assertions).where(*conditions).values(at=new))


def detach_events(conn: Connection, owner: int, events: Collection[int]) -> None:
    conditions = assertions.c.owner == owner, among(assertions.c.event, "events"), assertions.c.event.is_not(None)
    conn.execute(update(assertions).where(*conditions).values(event=None), {"events": events})
