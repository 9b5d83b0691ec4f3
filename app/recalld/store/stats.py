"""Totals over owners and tenants."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, or_, select, union

from recalld.domain.records import NO_TENANT, Kind, Status
from recalld.store import jobs
from recalld.store.listings import status_at
from recalld.store.records import holds
from recalld.store.tables.records import owners, records
from recalld.store.tables.service import counters, keys


class Reach(NamedTuple):
    """The owners that the totals cover."""

    tenant: str
    owners: Collection[int] | None
    """None for all of the tenant's."""


class Group(NamedTuple):
    """The totals of the records of one kind, namespace and status."""

    kind: Kind
    namespace: str | None
    status: Status
    records: int
    characters: int
    captured: int
    """Not counting the pinned ones, which are never candidates."""
    candidates: int


class Holdings(NamedTuple):
    """What one owner has now."""

    events: int
    memories: int
    passages: int
    last_active_at: float | None


class TenantTotals(NamedTuple):
    name: str
    users: int
    spaces: int
    keys: int
    last_active_at: float | None


def holdings(conn: Connection, numbers: Collection[int], now: float) -> dict[int, Holdings]:
    """Count each owner's records, apart from those that were replaced or have expired."""
    current = select(func.count()).where(records.c.owner == owners.c.number, holds(now))
    counted = (current.where(records.c.kind == kind).scalar_subquery() for kind in ("event", "memory", "passage"))
    query = select(owners.c.number, *counted, owners.c.last_active_at).where(owners.c.number.in_(numbers))
    return {number: Holdings(*rest) for number, *rest in conn.execute(query)}


def tenants(conn: Connection, after: str, limit: int) -> list[TenantTotals]:
    """Return the next tenants that have an owner or a key, in the order of their names."""
    known = union(select(owners.c.tenant), select(keys.c.tenant)).subquery().c.tenant
    of_tenant = select(func.count()).where(owners.c.tenant == known)
    totals = (
        of_tenant.where(owners.c.kind == "user"),
        of_tenant.where(owners.c.kind == "space"),
        select(func.count()).where(keys.c.tenant == known),
        select(func.max(owners.c.last_active_at)).where(owners.c.tenant == known),
    )
    query = select(known, *(each.scalar_subquery() for each in totals)).where(known > after, known != NO_TENANT)
    return [TenantTotals(*row) for row in conn.execute(query.order_by(known).limit(limit))]


def groups(conn: Connection, reach: Reach, now: float) -> list[Group]:
    """Return record totals by kind, namespace and status."""
    published = or_(records.c.kind != "passage", records.c.superseded_at.is_(None))
    columns = records.c.kind, records.c.namespace, status_at(now).label("status")
    facts = func.length(records.c.text).label("size"), records.c.captured, records.c.pinned, records.c.candidate
    numbers = select(owners.c.number).where(*_within(reach))
    rows = select(*columns, *facts).where(records.c.owner.in_(numbers), published).subquery().c
    grouped, promotable = (rows.kind, rows.namespace, rows.status), rows.captured & ~rows.pinned
    totals = (
        func.count(),
        func.sum(rows.size),
        func.count().filter(promotable),
        func.count().filter(promotable & rows.candidate),
    )
    return [Group(*row) for row in conn.execute(select(*grouped, *totals).group_by(*grouped))]


def counts(conn: Connection, reach: Reach) -> dict[str, int]:
    """Return each counter's sum over the owners."""
    query = select(counters.c.name, func.sum(counters.c.value)).join(owners).where(*_within(reach))
    return {name: int(total) for name, total in conn.execute(query.group_by(counters.c.name))}


def waiting_records(conn: Connection, reach: Reach, kind: str) -> int:
    return jobs.waiting_records(conn, kind, *_within(reach))[0]


def backlog(conn: Connection, reach: Reach) -> jobs.Backlog:
    return jobs.backlog(conn, *_within(reach))


def _within(reach: Reach) -> list[ColumnElement[bool]]:
    named = [] if reach.owners is None else [owners.c.number.in_(reach.owners)]
    return [owners.c.tenant == reach.tenant, *named]
