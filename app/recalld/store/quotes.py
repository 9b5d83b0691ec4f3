"""The earlier turns whose words a captured memory holds."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, select

from recalld.store.sql import among, upsert
from recalld.store.tables.truth import quotes


class Quote(NamedTuple):
    """A memory's use of words from an earlier turn."""

    memory: int
    event: int
    """The message that stated the memory."""
    quoted: int
    """The turn from which it took words, such as the question that it answers, or a memory that an LLM saw."""


_OWNED = quotes.c.owner == bindparam("owner")
_QUOTES = select(*(quotes.c[name] for name in Quote._fields)).where(_OWNED)


def add(conn: Connection, owner: int, new: Sequence[Quote]) -> None:
    if new:
        rows = [{"owner": owner, **each._asdict()} for each in new]
        conn.execute(upsert(conn, quotes).on_conflict_do_nothing(), rows)


def of_memories(conn: Connection, owner: int, memories: Collection[int]) -> list[Quote]:
    rows = conn.execute(_QUOTES.where(among(quotes.c.memory, "numbers")), {"owner": owner, "numbers": memories})
    return [Quote(*row) for row in rows]


def quoting(conn: Connection, owner: int, events: Collection[int]) -> list[Quote]:
    """Return the quotes that take words from these events."""
    rows = conn.execute(_QUOTES.where(among(quotes.c.quoted, "numbers")), {"owner": owner, "numbers": events})
    return [Quote(*row) for row in rows]


def clear_events(conn: Connection, owner: int, events: Collection[int]) -> None:
    """Delete the quotes in and of these events."""
    for column in (quotes.c.event, quotes.c.quoted):
        conn.execute(delete(quotes).where(_OWNED, among(column, "events")), {"owner": owner, "events": events})
