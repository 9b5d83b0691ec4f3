"""Each time that a memory's fact was stated."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import fields
from typing import Any

from sqlalchemy import Connection, Executable, and_, bindparam, delete, exists, func, insert, select, union, update

from recalld.domain.timeline import Assertion
from recalld.store.quotes import Quote
from recalld.store.sql import among
from recalld.store.tables.records import owners, records
from recalld.store.tables.truth import assertions

_FIELDS = [field.name for field in fields(Assertion)]
_OWNED = assertions.c.owner == bindparam("owner")
_INSERT = insert(assertions)
_OF = select(*(assertions.c[name] for name in _FIELDS)).where(_OWNED, among(assertions.c.memory, "memories"))
_FROM_EVENTS = among(assertions.c.event, "events"), assertions.c.event.is_not(None)
_FROM = select(assertions.c.memory).where(_OWNED, *_FROM_EVENTS)
_OF_ONE = _OWNED, assertions.c.memory == bindparam("memory")
_ANY_IN_SESSION = select(exists().where(*_OF_ONE, assertions.c.session_id == bindparam("source")))
# The sum keeps the planner on the index of events.
_ANY_FROM_EVENT = select(
    exists().where(_OWNED, assertions.c.memory + 0 == bindparam("memory"), assertions.c.event == bindparam("source"))
)


def _ends() -> Executable:
    other = assertions.alias()
    its_own = other.c.owner == bindparam("owner"), other.c.memory == records.c.number
    times = [select(end(other.c.at)).where(*its_own).scalar_subquery() for end in (func.min, func.max)]
    wanted = union(
        *(
            select(records.c.number, time.label("at")).where(
                records.c.owner == bindparam("owner"), among(records.c.number, "memories")
            )
            for time in times
        )
    ).subquery()
    matches = and_(_OWNED, assertions.c.memory == wanted.c.number, assertions.c.at == wanted.c.at)
    return select(*(assertions.c[name] for name in _FIELDS)).join_from(wanted, assertions, matches)


_ENDS = _ends()


def add(conn: Connection, owner: int, new: Sequence[Assertion]) -> None:
    if new:
        conn.execute(_INSERT, [{"owner": owner, **{name: getattr(each, name) for name in _FIELDS}} for each in new])


def of(conn: Connection, owner: int, memories: Collection[int]) -> dict[int, list[Assertion]]:
    """Return each memory's assertions, oldest first."""
    return _by_memory(conn.execute(_OF, {"owner": owner, "memories": memories}))


def ends_of(conn: Connection, owner: int, memories: Collection[int]) -> dict[int, list[Assertion]]:
    """Return each memory's assertions of the earliest and the latest time."""
    return _by_memory(conn.execute(_ENDS, {"owner": owner, "memories": memories}))


def any_from(conn: Connection, owner: int, memory: int, source: int | str) -> bool:
    """Whether the event of this number, or the session of this name, has stated the memory."""
    query = _ANY_IN_SESSION if isinstance(source, str) else _ANY_FROM_EVENT
    return bool(conn.scalar(query, {"owner": owner, "memory": memory, "source": source}))


def memories_from(conn: Connection, owner: int, events: Collection[int]) -> set[int]:
    """Return the memories that these events asserted."""
    return set(conn.scalars(_FROM, {"owner": owner, "events": events}))


def withdraw_events(conn: Connection, owner: int, events: Collection[int]) -> set[int]:
    """Delete what these events asserted, and return the memories concerned."""
    statement = delete(assertions).where(_OWNED, *_FROM_EVENTS).returning(assertions.c.memory)
    return set(conn.scalars(statement, {"owner": owner, "events": events}))


def withdraw_quoting(conn: Connection, owner: int, quotes: Sequence[Quote]) -> set[int]:
    """Delete the assertions that took words from other turns, and return the memories concerned."""
    if quotes:
        statement = delete(assertions).where(*_OF_ONE, assertions.c.event == bindparam("event"))
        conn.execute(statement, [{"owner": owner, "memory": each.memory, "event": each.event} for each in quotes])
    return {quote.memory for quote in quotes}


def retract_events(conn: Connection, owner: int, events: Collection[int], now: float) -> set[int]:
    """Mark what these events asserted as taken back, and return the memories concerned."""
    statement = update(assertions).where(assertions.c.owner == owner, *_FROM_EVENTS).values(retracted_at=now)
    return set(conn.scalars(statement.returning(assertions.c.memory), {"events": events}))


def retract_after(conn: Connection, owner: int, memory: int, now: float) -> bool:
    """Mark a memory's assertions that are dated ahead as taken back, and return whether it has any."""
    conditions = assertions.c.owner == owner, assertions.c.memory == memory, assertions.c.at > now
    return conn.execute(update(assertions).where(*conditions).values(retracted_at=now)).rowcount > 0


def reinstate(conn: Connection, owner: int, memory: int) -> None:
    """Undo the retraction of a memory's assertions."""
    conditions = assertions.c.owner == owner, assertions.c.memory == memory, assertions.c.retracted_at.is_not(None)
    conn.execute(update(assertions).where(*conditions).values(retracted_at=None))


def set_words(conn: Connection, owner: int, assertion: Assertion, words: dict[str, Any] | None) -> None:
    conditions = assertions.c.memory == assertion.memory, assertions.c.recorded_at == assertion.recorded_at
    conn.execute(update(assertions).where(assertions.c.owner == owner, *conditions).values(words=words))


def withdraw_author(conn: Connection, owner: int, author: str) -> set[int]:
    """Delete what this user asserted, and return the memories concerned."""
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
    """Unlink assertions from these events, so that they outlive them."""
    statement = update(assertions).where(assertions.c.owner == owner, *_FROM_EVENTS)
    conn.execute(statement.values(event=None), {"events": events})


def _by_memory(rows: Iterable[Any]) -> dict[int, list[Assertion]]:
    found = defaultdict(list)
    for assertion in sorted((Assertion(*row) for row in rows), key=lambda each: each.order):
        found[assertion.memory].append(assertion)
    return dict(found)
