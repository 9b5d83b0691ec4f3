"""An owner's chats, which are its events grouped by their session."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, func, select, tuple_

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
    """Return a page of chats, the latest first. `after` is the end and the name of the last one seen."""
    name, time = records.c.session_id, records.c.occurred_at
    kept = [records.c.owner == owner, name.is_not(None), records.c.kind == "event", records.c.superseded_at.is_(None)]
    kept.append(in_scopes(scopes))
    latest = select(name).where(*kept).group_by(name).order_by(func.max(time).desc(), name.desc()).limit(limit)
    if after:
        latest = latest.having(tuple_(func.max(time), name) < tuple(after))
    # Only the chats on this page have their text read.
    totals = select(name, func.min(time), func.max(time), func.count(), func.sum(func.length(records.c.text)))
    opening = select(func.substr(records.c.text, 1, OPENING_CHARACTERS), records.c.scope).limit(1)
    opening = opening.order_by((records.c.role != "user") | (records.c.text == ""), time, records.c.number)
    return [
        Chat(
            *conn.execute(totals.where(*kept, name == each).group_by(name)).one(),
            *conn.execute(opening.where(*kept, name == each)).one(),
        )
        for each in conn.scalars(latest).all()
    ]
