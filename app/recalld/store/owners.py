"""Owners. Services reach them through `services.core.access`, which applies the caller's key."""

from collections.abc import Collection, Sequence
from dataclasses import fields
from typing import Any

from sqlalchemy import Connection, and_, bindparam, delete, false, func, or_, select, tuple_, update

from recalld.domain.records import NO_TENANT, Owner, OwnerKind, OwnerName
from recalld.store.sql import among, upsert
from recalld.store.tables.records import owners

_OWNERS = select(*(owners.c[field.name] for field in fields(Owner)))
_NAMED = _OWNERS.where(*(owners.c[name] == bindparam(name) for name in ("tenant", "kind", "name")))
_NUMBERED = _OWNERS.where(owners.c.number == bindparam("number"))
# SQLite has one writer at a time and ignores the clause.
_LOCK_NAMED, _LOCK_NUMBERED = _NAMED.with_for_update(key_share=True), _NUMBERED.with_for_update(key_share=True)
_ALLOCATE = (
    update(owners)
    .where(owners.c.number == bindparam("owner"))
    .values(last_number=owners.c.last_number + bindparam("count"), last_active_at=bindparam("now"))
    .returning(owners.c.last_number)
)
_NOTE_ACTIVITY = update(owners).where(owners.c.number == bindparam("owner")).values(last_active_at=bindparam("now"))
_BUMP = update(owners).where(among(owners.c.number, "numbers")).values(version=owners.c.version + 1)


def named(conn: Connection, tenant: str, name: OwnerName, *, lock: bool = False) -> Owner | None:
    """Return the tenant's owner of this name, if any, optionally locking its row."""
    row = conn.execute(
        _LOCK_NAMED if lock else _NAMED, {"tenant": tenant, "kind": name.kind, "name": name.name}
    ).first()
    return Owner(*row) if row else None


def numbered(conn: Connection, number: int, *, lock: bool = False) -> Owner | None:
    """Return the owner of this number, if any, optionally locking its row."""
    row = conn.execute(_LOCK_NUMBERED if lock else _NUMBERED, {"number": number}).first()
    return Owner(*row) if row else None


def lock_or_create(conn: Connection, tenant: str, name: OwnerName) -> Owner:
    while not (owner := named(conn, tenant, name, lock=True)):
        conn.execute(
            upsert(conn, owners).on_conflict_do_nothing(), {"tenant": tenant, "kind": name.kind, "name": name.name}
        )
    return owner


def allocate(conn: Connection, owner: int, count: int, now: float) -> range:
    """Reserve and return the next `count` record numbers. That is an activity of the owner."""
    last: int = conn.execute(_ALLOCATE, {"owner": owner, "count": count, "now": now}).scalar_one()
    return range(last - count + 1, last + 1)


def note_activity(conn: Connection, owner: int, now: float) -> None:
    conn.execute(_NOTE_ACTIVITY, {"owner": owner, "now": now})


def bump_versions(conn: Connection, numbers: Collection[int]) -> None:
    conn.execute(_BUMP, {"numbers": numbers})


def configure(conn: Connection, owner: int, settings: dict[str, Any]) -> None:
    """Store an owner's settings, and raise its version."""
    conn.execute(update(owners).where(owners.c.number == owner).values(**settings, version=owners.c.version + 1))


def remove(conn: Connection, owner: int) -> None:
    conn.execute(delete(owners).where(owners.c.number == owner))


def page(
    conn: Connection,
    tenant: str,
    *,
    only: Sequence[OwnerName] | None,
    kind: OwnerKind | None = None,
    prefix: str | None = None,
    after: Sequence[str] | None = None,
    limit: int | None = None,
) -> list[Owner]:
    """Return a tenant's owners in the order of kind and name."""
    query = _OWNERS.where(owners.c.tenant == tenant).order_by(owners.c.kind, owners.c.name).limit(limit)
    if only is not None:
        query = query.where(or_(false(), *(and_(owners.c.kind == n.kind, owners.c.name == n.name) for n in only)))
    if kind:
        query = query.where(owners.c.kind == kind)
    if prefix:
        query = query.where(func.substr(owners.c.name, 1, len(prefix)) == prefix)
    if after:
        query = query.where(tuple_(owners.c.kind, owners.c.name) > tuple(after))
    return [Owner(*row) for row in conn.execute(query)]


def of_all_tenants(conn: Connection, after: int, limit: int) -> list[Owner]:
    """Return a page of every tenant's owners. This is for upkeep, which acts for no caller."""
    query = _OWNERS.where(owners.c.number > after, owners.c.tenant != NO_TENANT).order_by(owners.c.number).limit(limit)
    return [Owner(*row) for row in conn.execute(query)]
