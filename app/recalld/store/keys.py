"""API keys, stored as hashes."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, bindparam, delete, select, update

from recalld.store.sql import upsert
from recalld.store.tables.service import keys

_KEYS = select(*(column for column in keys.c if column.name != "digest"))
_WITH_DIGEST = _KEYS.where(keys.c.digest == bindparam("digest"))


def add(conn: Connection, key: dict[str, Any]) -> None:
    conn.execute(upsert(conn, keys).on_conflict_do_nothing(), key)


def with_digest(conn: Connection, digest: str) -> dict[str, Any] | None:
    row = conn.execute(_WITH_DIGEST, {"digest": digest}).first()
    return row._asdict() if row else None


def note_uses(conn: Connection, times: Mapping[str, float]) -> None:
    """Store when each of these keys was used."""
    statement = update(keys).where(keys.c.id == bindparam("key")).values(last_used_at=bindparam("at"))
    # In one order, so that two workers cannot wait for each other.
    conn.execute(statement, [{"key": key, "at": at} for key, at in sorted(times.items())])


def page(conn: Connection, after: str, limit: int) -> list[dict[str, Any]]:
    """Return the next keys in the order of their ids, without their digests."""
    return [row._asdict() for row in conn.execute(_KEYS.where(keys.c.id > after).order_by(keys.c.id).limit(limit))]


def remove(conn: Connection, key_id: str) -> bool:
    """Delete a key, and return whether it existed."""
    return conn.execute(delete(keys).where(keys.c.id == key_id)).rowcount > 0


def remove_for_user(conn: Connection, tenant: str, user_id: str) -> None:
    conn.execute(delete(keys).where(keys.c.tenant == tenant, keys.c.user_id == user_id))
