"""The memories that upkeep has to look at: those that may have faded, and those that events may still echo."""

from sqlalchemy import Connection, bindparam, false, or_, select

from recalld.domain.records import Record
from recalld.store import records as stored
from recalld.store.tables.records import records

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


def maybe_faded(
    conn: Connection, owner: int, *, idle_since: float, weaker_than: float, after: int, limit: int
) -> list[Record]:
    """Return a page of the unpinned memories that are not dormant, and idle or of low weight, in order of number."""
    values = {"owner": owner, "idle_since": idle_since, "weaker_than": weaker_than, "after": after, "limit": limit}
    return stored.load(conn, _MAYBE_FADED, values)


def superseded(conn: Connection, owner: int, limit: int) -> list[tuple[int, str | None, str]]:
    """Return the numbers, scopes and texts of the memories that were superseded last."""
    ended = records.c.owner == owner, records.c.kind == "memory", records.c.superseded_at.is_not(None)
    query = (
        select(records.c.number, records.c.scope, records.c.text).where(*ended).order_by(records.c.superseded_at.desc())
    )
    return [(number, scope, text) for number, scope, text in conn.execute(query.limit(limit))]
