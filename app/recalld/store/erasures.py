"""Tombstones, and the entries of the erasure log."""

from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import Connection, bindparam, delete, false, select, update

from recalld.store.sql import among, upsert
from recalld.store.tables.erasures import erasures, tombstones

_IN_SCOPE = tombstones.c.scope == bindparam("scope")
_NAMED = _IN_SCOPE, among(tombstones.c.digest, "digests")
_FIND = select(tombstones.c.digest, tombstones.c.at).where(*_NAMED)


def add_tombstones(conn: Connection, scope: str, digests: Mapping[str, float | None], at: float) -> None:
    """Store or renew tombstones. `digests` give the time at which each may be dropped, if any."""
    if digests:
        insert = upsert(conn, tombstones)
        renewed = {"at": insert.excluded.at, "expires_at": insert.excluded.expires_at}
        rows = [{"scope": scope, "digest": digest, "at": at, "expires_at": end} for digest, end in digests.items()]
        conn.execute(insert.on_conflict_do_update(index_elements=["scope", "digest"], set_=renewed), rows)


def find_tombstones(conn: Connection, scope: str, digests: Collection[str]) -> dict[str, float]:
    """Return the time of erasure for those that have a tombstone."""
    return dict(conn.execute(_FIND, {"scope": scope, "digests": digests}).all()) if digests else {}


def remove_lasting_tombstones(conn: Connection, scope: str) -> None:
    """Delete the scope's tombstones that have no expiry."""
    conn.execute(delete(tombstones).where(_IN_SCOPE, tombstones.c.expires_at.is_(None)), {"scope": scope})


def expire_tombstones(conn: Connection, now: float) -> None:
    conn.execute(delete(tombstones).where(tombstones.c.expires_at < now))


def add_entry(conn: Connection, entry_id: str, entry: dict[str, Any], *, logged: bool) -> None:
    conn.execute(upsert(conn, erasures).on_conflict_do_nothing(), {"id": entry_id, "entry": entry, "logged": logged})


def entries(conn: Connection, *, only_unlogged: bool = False) -> list[dict[str, Any]]:
    """Return the erasure log's entries that this database has carried out."""
    query = select(erasures.c.entry)
    return list(conn.scalars(query.where(erasures.c.logged == false()) if only_unlogged else query))


def mark_logged(conn: Connection, ids: Collection[str]) -> None:
    conn.execute(update(erasures).where(among(erasures.c.id, "ids")).values(logged=True), {"ids": ids})


def entry_ids(conn: Connection) -> set[str]:
    return set(conn.scalars(select(erasures.c.id)))
