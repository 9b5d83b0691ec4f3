"""Totals over some of a tenant's owners."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, or_, select

from recalld.domain.records import Kind, Status
from recalld.store import jobs
from recalld.store.listings import status_at
from recalld.store.tables.records import owners, records
from recalld.store.tables.service import counters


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


def groups(conn: Connection, reach: Reach, now: float) -> list[Group]:
    """Return record totals by kind, namespace and status."""
    published = or_(records.c.kind != "passage", records.c.superseded_at.is_(None))
    columns = records.c.kind, records.c.namespace, status_at(now).label("status")
    facts = func.length(records.c.text).label("size"), records.c.captured, records.c.pinned, records.c.candidate
    numbers = select(owners.c.number).where(*_within(reach))
    rows = select(*columns, *facts).where(records.c.owner.in_(numbers), published).subquery().c
    keys, promotable = (rows.kind, rows.namespace, rows.status), rows.captured & ~rows.pinned
    totals = (
        func.count(),
        func.sum(rows.size),
        func.count().filter(promotable),
        func.count().filter(promotable & rows.candidate),
    )
    return [Group(*row) for row in conn.execute(select(*keys, *totals).group_by(*keys))]


def counts(conn: Connection, reach: Reach) -> dict[str, int]:
    """Return each counter's sum over the owners."""
    query = select(counters.c.name, func.sum(counters.c.value)).join(owners).where(*_within(reach))
    return {name: int(total) for name, total in conn.execute(query.group_by(counters.c.name))}


def backlog(conn: Connection, reach: Reach) -> jobs.Backlog:
    return jobs.backlog(conn, *_within(reach))


def _within(reach: Reach) -> list[ColumnElement[bool]]:
    named = [] if reach.owners is None else [owners.c.number.in_(reach.owners)]
    return [owners.c.tenant == reach.tenant, *named]
