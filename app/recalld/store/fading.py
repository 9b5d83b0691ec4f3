"""The memories that upkeep has to look at: those that may have faded, and those that events may still echo."""

from typing import NamedTuple

from sqlalchemy import Connection, bindparam, exists, false, or_, select

from recalld.domain.records import Record
from recalld.store import records as stored
from recalld.store.tables.records import records
from recalld.store.tables.truth import rulings

_MAYBE_FADED = (
    stored.OWNED.where(
        records.c.kind == "memory",
        records.c.pinned == false(),
        records.c.number > bindparam("after"),
        records.c.dormant == false(),
        records.c.superseded_at.is_(None),
        or_(records.c.last_accessed_at < bindparam("idle_since"), records.c.weight < bindparam("weaker_than")),
    )
    .order_by(records.c.number)
    .limit(bindparam("limit"))
)
_IS_FORGOTTEN = exists().where(
    rulings.c.owner == records.c.owner, rulings.c.record == records.c.number, rulings.c.relation == "forget"
)
_SUPERSEDED = (
    select(records.c.number, records.c.scope, records.c.text, _IS_FORGOTTEN)
    .where(records.c.owner == bindparam("owner"), records.c.kind == "memory", records.c.superseded_at.is_not(None))
    .order_by(records.c.superseded_at.desc())
    .limit(bindparam("limit"))
)


class Superseded(NamedTuple):
    """A memory that events may still echo."""

    number: int
    scope: str | None
    text: str
    is_forgotten: bool


def maybe_faded(
    conn: Connection, owner: int, *, idle_since: float, weaker_than: float, after: int, limit: int
) -> list[Record]:
    """Return a page of the unpinned memories that are not dormant, and idle or of low weight, in order of number."""
    values = {"owner": owner, "idle_since": idle_since, "weaker_than": weaker_than, "after": after, "limit": limit}
    return stored.load(conn, _MAYBE_FADED, values)


def superseded(conn: Connection, owner: int, limit: int) -> list[Superseded]:
    """Return the memories that were superseded last."""
    return [Superseded(*row) for row in conn.execute(_SUPERSEDED, {"owner": owner, "limit": limit})]
