"""An owner's chats, which are its events grouped by their session and scope."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, func, literal_column, select, tuple_

from recalld.domain.records import Scopes
from recalld.store.records import in_scopes
from recalld.store.tables.records import records

OPENING_CHARACTERS = 200


class Chat(NamedTuple):
    session_id: str
    started_at: float
    ended_at: float
    events: int
    characters: int
    opening: str
    scope: str | None


def page(
    conn: Connection, owner: int, *, limit: int, after: Sequence[float | str] | None, scopes: Scopes | None
) -> list[Chat]:
    """Return a page of chats, the latest first. `after` is the end, name and scope (or "") of the last one seen."""
    name, scope, time = records.c.session_id, records.c.scope, records.c.occurred_at
    kept = records.c.owner == owner, name.is_not(None), records.c.kind == "event", records.c.superseded_at.is_(None)
    position = func.max(time), name, func.coalesce(scope, literal_column("''"))
    latest = select(name, scope).where(*kept, in_scopes(scopes)).group_by(name, scope).limit(limit)
    if after:
        latest = latest.having(tuple_(*position) < tuple(after))
    # Only the chats on this page have their text read.
    totals = select(func.min(time), func.max(time), func.count(), func.sum(func.length(records.c.text)))
    opening = select(func.substr(records.c.text, 1, OPENING_CHARACTERS)).limit(1)
    opening = opening.order_by((records.c.role != "user") | (records.c.text == ""), time, records.c.number)
    chats = []
    for each in conn.execute(latest.order_by(*(column.desc() for column in position))).all():
        own = *kept, name == each.session_id, scope == each.scope
        started, ended, events, size = conn.execute(totals.where(*own)).one()
        chats.append(
            Chat(each.session_id, started, ended, events, size, conn.scalar(opening.where(*own)) or "", each.scope)
        )
    return chats
