"""What memories are connected to: links, disputes, sources and successors."""

from collections.abc import Collection, Iterable
from typing import Any, Literal, NamedTuple

from sqlalchemy import Column, ColumnElement, Connection, Select, and_, bindparam, delete, literal, or_, select, union

from recalld.store.records import ends_at
from recalld.store.sql import among, upsert
from recalld.store.tables.records import links, records
from recalld.store.tables.truth import assertions, rulings

Sort = Literal["link", "dispute", "source", "successor"]


class Connected(NamedTuple):
    """A record that a memory is connected to, and how."""

    memory: int
    sort: Sort
    number: int
    id: str
    ends_at: float | None


def _branch(
    sort: Sort, near: Column[Any], far: Column[Any], *conditions: ColumnElement[bool]
) -> Select[*tuple[Any, ...]]:
    target, source = records.alias(), near.table
    return (
        select(near.label("memory"), literal(sort).label("sort"), target.c.number, target.c.id, ends_at(target))
        .select_from(source.join(target, and_(target.c.owner == source.c.owner, target.c.number == far)))
        .where(source.c.owner == bindparam("owner"), among(near, "memories"), *conditions)
    )


_CONNECTED = union(
    _branch("link", links.c.record, links.c.other),
    _branch("link", links.c.other, links.c.record),
    _branch("dispute", rulings.c.record, rulings.c.other, rulings.c.relation == "dispute"),
    _branch("dispute", rulings.c.other, rulings.c.record, rulings.c.relation == "dispute"),
    _branch("source", assertions.c.memory, assertions.c.event),
    _branch("successor", records.c.number, records.c.superseded_by),
)


def of(conn: Connection, owner: int, memories: Collection[int]) -> list[Connected]:
    """Return the links, disputes, sources and successors of these memories."""
    return sorted(Connected(*row) for row in conn.execute(_CONNECTED, {"owner": owner, "memories": memories}))


def link(conn: Connection, owner: int, pairs: Iterable[tuple[int, int]]) -> None:
    if rows := [{"owner": owner, "record": min(pair), "other": max(pair)} for pair in pairs if pair[0] != pair[1]]:
        conn.execute(upsert(conn, links).on_conflict_do_nothing(), rows)


def unlink(conn: Connection, owner: int, memory: int) -> None:
    """Delete all of a memory's links."""
    conn.execute(delete(links).where(links.c.owner == owner, or_(links.c.record == memory, links.c.other == memory)))
