"""Rows in bulk, as export and reindex read them and import writes them."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

from sqlalchemy import Connection, Select, Table, bindparam, func, select, union, update

from recalld.domain.records import Record, Scopes
from recalld.store import records as stored
from recalld.store.sql import among, upsert
from recalld.store.tables.feedback import lessons, votes
from recalld.store.tables.graph import splits
from recalld.store.tables.records import links, owners, records
from recalld.store.tables.service import jobs
from recalld.store.tables.truth import assertions, changes, quotes, rulings, spans

Row = dict[str, Any]

ROW_TABLES: dict[str, Table] = {
    "assertion": assertions,
    "ruling": rulings,
    "span": spans,
    "quote": quotes,
    "link": links,
    "change": changes,
    "split": splits,
    "vote": votes,
    "lesson": lessons,
}


def count_records(conn: Connection, owner: int, scopes: Scopes | None = None) -> int:
    return conn.execute(select(func.count()).where(records.c.owner == owner, stored.in_scopes(scopes))).scalar_one()


def events_and_memories(conn: Connection, owner: int, after: int, limit: int, scopes: Scopes | None) -> list[Record]:
    return stored.load(conn, _after(owner, after, limit).where(records.c.document.is_(None), stored.in_scopes(scopes)))


def records_after(conn: Connection, owner: int, after: int, limit: int) -> list[Record]:
    return stored.load(conn, _after(owner, after, limit))


def ids_of(conn: Connection, owner: int, numbers: Collection[int]) -> dict[int, str]:
    query = select(records.c.number, records.c.id).where(records.c.owner == owner, among(records.c.number, "numbers"))
    return {row.number: row.id for row in conn.execute(query, {"numbers": numbers})}


def within_scopes(conn: Connection, owner: int, numbers: Collection[int], scopes: Scopes | None) -> list[int]:
    """Return those of the numbered records that are in these scopes, in order."""
    query = select(records.c.number).where(records.c.owner == owner, among(records.c.number, "numbers"))
    return sorted(conn.scalars(query.where(stored.in_scopes(scopes)), {"numbers": numbers}))


def written_by(conn: Connection, tenant: str, author: str) -> list[tuple[int, int]]:
    """Return the owner and number of each record that this user wrote or asserted."""
    authored = select(records.c.owner, records.c.number).where(records.c.tenant == tenant, records.c.author == author)
    return _pairs(conn, union(authored, _by_author(assertions, "memory", tenant, author)))


def changed_by(conn: Connection, tenant: str, author: str) -> list[tuple[int, int]]:
    """Return the records that this user edited or gave feedback on."""
    voted = select(votes.c.owner, votes.c.record).join(owners, owners.c.number == votes.c.owner)
    voted = voted.where(owners.c.tenant == tenant, votes.c.voter == f"user:{author}")
    return _pairs(conn, union(voted, *(_by_author(table, "record", tenant, author) for table in (changes, lessons))))


def ruled_against(conn: Connection, owner: int, numbers: Collection[int]) -> set[int]:
    """Return the records under which the rulings and links that concern these records are filed."""
    found = (
        select(table.c.record).where(table.c.owner == owner, among(table.c.other, "numbers"))
        for table in (rulings, links)
    )
    return set(conn.scalars(union(*found), {"numbers": numbers}))


def awaiting_capture(conn: Connection, owner: int, job: str) -> set[int]:
    """Return the numbers of the events that a job has yet to capture facts from."""
    payloads = conn.scalars(select(jobs.c.payload).where(jobs.c.owner == owner, jobs.c.kind == job))
    return {number for payload in payloads if payload["capture"] for number in payload["numbers"]}


def rows(
    conn: Connection, kind: str, fields: Sequence[str], owner: int, by: str, numbers: Collection[int]
) -> list[Row]:
    """Return the rows whose column `by` holds one of these record numbers."""
    found = conn.execute(_rows(ROW_TABLES[kind], tuple(fields), by), {"owner": owner, "numbers": numbers})
    return [dict(zip(fields, row, strict=True)) for row in found]


def add_rows(conn: Connection, kind: str, owner: int, new: Sequence[Row]) -> None:
    if new:
        conn.execute(upsert(conn, ROW_TABLES[kind]).on_conflict_do_nothing(), [row | {"owner": owner} for row in new])


def set_successors(conn: Connection, owner: int, successors: dict[int, int]) -> None:
    if successors:
        statement = update(records).where(records.c.owner == owner, records.c.number == bindparam("old"))
        conn.execute(statement, [{"old": old, "superseded_by": new} for old, new in successors.items()])


def hand_over(conn: Connection, owner: int, tenant: str, name: str) -> None:
    """Move an owner and its records to this tenant and name."""
    conn.execute(update(owners).where(owners.c.number == owner).values(tenant=tenant, name=name))
    conn.execute(update(records).where(records.c.owner == owner).values(tenant=tenant))


@cache
def _rows(table: Table, fields: tuple[str, ...], by: str) -> Select[*tuple[Any, ...]]:
    query = select(*(table.c[name] for name in fields)).order_by(table.c[by], *table.primary_key)
    return query.where(table.c.owner == bindparam("owner"), among(table.c[by], "numbers"))


def _after(owner: int, number: int, limit: int) -> Select[*tuple[Any, ...]]:
    query = stored.RECORDS.where(records.c.owner == owner, records.c.number > number)
    return query.order_by(records.c.number).limit(limit)


def _by_author(table: Table, column: str, tenant: str, author: str) -> Any:
    query = select(table.c.owner, table.c[column]).join(owners, owners.c.number == table.c.owner)
    return query.where(owners.c.tenant == tenant, table.c.author == author)


def _pairs(conn: Connection, query: Any) -> list[tuple[int, int]]:
    return sorted({(owner, number) for owner, number in conn.execute(query)})
