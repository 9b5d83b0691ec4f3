"""Exchanges: a user's message and the reply to it, as the chat proxy saw them. They hold digests and no text."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal

from sqlalchemy import Connection, Integer, bindparam, delete, literal_column, select, update

from recalld.domain.records import DAY, new_id
from recalld.store.sql import upsert
from recalld.store.tables.exchanges import exchanges

KEPT_SECONDS = 30 * DAY
# Set by hand, to bound each look-up.
_MOST_EXCHANGES = 20


@dataclass(slots=True, kw_only=True)
class Exchange:
    """A user's message and its reply, as digests and event ids."""

    id: str = field(default_factory=new_id)
    """Random, or a digest of the id that the upstream gave the response or the front end the message."""
    scope: str
    """A digest of the session that the client named, or empty."""
    session_id: str | None = None
    """The session that was made up for a client that named none."""
    slot: str = field(default_factory=new_id)
    """Shared by the versions that edits and regenerations make. It names their events."""
    parent: str | None = None
    depth: int
    """How many turns came before it in the request."""
    trail: list[list[str]]
    """The `asked` and `replied` of the last of those turns."""
    asked: str
    replied: str = ""
    asked_id: str | None = None
    reply_id: str | None = None
    continued: bool = False
    at: float = 0


_NAMES = [each.name for each in fields(Exchange)]
_OWNED = exchanges.c.owner == bindparam("owner")
_NEWEST = select(*(exchanges.c[name] for name in _NAMES)).where(_OWNED).order_by(exchanges.c.at.desc())
_IN_SCOPE = _NEWEST.where(exchanges.c.scope == bindparam("scope"))
_LATEST = _IN_SCOPE.limit(1)
_SAYING = {
    name: _IN_SCOPE.where(exchanges.c[name] == bindparam("value")).limit(_MOST_EXCHANGES)
    for name in ("asked", "replied")
}
_SHARING = {
    name: _NEWEST.where(exchanges.c[name] == bindparam("value")).limit(_MOST_EXCHANGES)
    for name in ("id", "slot", "parent")
}

_LINK = exchanges.c.parent, exchanges.c.asked_id, exchanges.c.reply_id
_start = select(*_LINK, literal_column("1", Integer).label("step")).where(_OWNED, exchanges.c.id == bindparam("id"))
_line = _start.cte(recursive=True)
_line = _line.union_all(
    select(*_LINK, _line.c.step + 1).where(_OWNED, exchanges.c.id == _line.c.parent, _line.c.step < bindparam("steps"))
)
_LINE = select(_line.c.asked_id, _line.c.reply_id).order_by(_line.c.step.desc())


def get(conn: Connection, owner: int, id: str) -> Exchange | None:
    return next(iter(_load(conn, _SHARING["id"], owner=owner, value=id)), None)


def saying(conn: Connection, owner: int, scope: str, side: Literal["asked", "replied"], digest: str) -> list[Exchange]:
    """Return the exchanges whose message or reply has this digest, newest first like every list here."""
    return _load(conn, _SAYING[side], owner=owner, scope=scope, value=digest)


def latest(conn: Connection, owner: int, scope: str) -> Exchange:
    """Return the newest exchange in a scope, which must have one."""
    return _load(conn, _LATEST, owner=owner, scope=scope)[0]


def versions(conn: Connection, owner: int, exchange: Exchange) -> list[Exchange]:
    """Return the exchange's edits and regenerations, itself included."""
    return _load(conn, _SHARING["slot"], owner=owner, value=exchange.slot)


def children(conn: Connection, owner: int, exchange: Exchange) -> list[Exchange]:
    """Return the exchanges that directly follow this one."""
    return _load(conn, _SHARING["parent"], owner=owner, value=exchange.id)


def events_up_to(conn: Connection, owner: int, last: str, steps: int) -> list[tuple[str | None, str | None]]:
    """Return the event ids of an exchange and of those that led to it, in the order of the chat."""
    return [(asked, reply) for asked, reply in conn.execute(_LINE, {"owner": owner, "id": last, "steps": steps}).all()]


def save(conn: Connection, owner: int, exchange: Exchange) -> None:
    insert = upsert(conn, exchanges)
    changes = {name: insert.excluded[name] for name in _NAMES}
    statement = insert.on_conflict_do_update(index_elements=["owner", "id"], set_=changes)
    conn.execute(statement, {"owner": owner, **asdict(exchange)})


def expire(conn: Connection, now: float) -> None:
    """Delete old exchanges, and set those dated ahead back to now."""
    conn.execute(delete(exchanges).where(exchanges.c.at < now - KEPT_SECONDS))
    # One that a wrong clock dated ahead would stay its chat's latest.
    conn.execute(update(exchanges).where(exchanges.c.at > now + DAY).values(at=now))


def _load(conn: Connection, query: Any, **parameters: Any) -> list[Exchange]:
    return [Exchange(**dict(zip(_NAMES, row, strict=True))) for row in conn.execute(query, parameters).all()]
