"""Mentions, relations and splits as rows."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, and_, delete, func, insert, or_, select

from recalld.records import Record, earliest
from recalld.store.records import RECORDS, load
from recalld.store.sql import among, upsert
from recalld.store.tables.graph import graph_progress, mentions, relations, splits
from recalld.store.tables.records import records


class MentionRow(NamedTuple):
    record: int
    key: str
    role: str
    name: str
    type: str | None
    sure: bool


class Mentioned(NamedTuple):
    """A mention with its split and its record's period."""

    record: int
    key: str
    role: str
    name: str
    type: str | None
    sure: bool
    part: str
    id: str
    occurred_at: float
    gaps: list[list[float]]
    ends_at: float | None


class RelationRow(NamedTuple):
    record: int
    position: int
    subject: str
    subject_role: str
    type: str
    object: str
    object_role: str


def replace(
    conn: Connection, owner: int, numbers: Collection[int], named: Sequence[MentionRow], related: Sequence[RelationRow]
) -> None:
    """Put these in place of what was read from the numbered records. A split goes with the name that it is about."""
    for table, rows in ((mentions, named), (relations, related)):
        conn.execute(
            delete(table).where(table.c.owner == owner, among(table.c.record, "numbers")), {"numbers": numbers}
        )
        if rows:
            conn.execute(insert(table), [{"owner": owner, **row._asdict()} for row in rows])
    kept = select(mentions.c.key).where(mentions.c.owner == splits.c.owner, mentions.c.record == splits.c.record)
    stale = delete(splits).where(splits.c.owner == owner, among(splits.c.record, "numbers"), splits.c.key.not_in(kept))
    conn.execute(stale, {"numbers": numbers})


def unread(conn: Connection, owner: int, reader: str, limit: int) -> list[Record]:
    query = RECORDS.where(records.c.owner == owner, records.c.number > _last_read(conn, owner, reader))
    return load(conn, query.order_by(records.c.number).limit(limit))


def count_unread(conn: Connection, owner: int, reader: str) -> int:
    later = records.c.owner == owner, records.c.number > _last_read(conn, owner, reader)
    return conn.scalar(select(func.count()).select_from(records).where(*later)) or 0


def mark_read(conn: Connection, owner: int, reader: str, number: int) -> None:
    statement = upsert(conn, graph_progress).values(owner=owner, reader=reader, last_number=number)
    onward = graph_progress.c.last_number < number
    conn.execute(
        statement.on_conflict_do_update(index_elements=["owner", "reader"], set_={"last_number": number}, where=onward)
    )


def all_mentions(conn: Connection, owner: int, now: float) -> list[Mentioned]:
    """Unpublished and replaced passages are left out."""
    split = and_(splits.c.owner == owner, splits.c.record == mentions.c.record, splits.c.key == mentions.c.key)
    period = (records.c[name] for name in ("id", "occurred_at", "gaps", "superseded_at", "lapses_at", "expires_at"))
    is_shown = or_(records.c.kind != "passage", records.c.superseded_at.is_(None), records.c.superseded_at > now)
    joined = mentions.join(records, and_(records.c.owner == owner, records.c.number == mentions.c.record)).outerjoin(
        splits, split
    )
    query = select(
        *(mentions.c[name] for name in MentionRow._fields), func.coalesce(splits.c.part, "").label("part"), *period
    )
    rows = conn.execute(
        query.select_from(joined).where(mentions.c.owner == owner, is_shown).order_by(mentions.c.record)
    )
    return [Mentioned._make((*row[:-3], earliest(*row[-3:]))) for row in rows.all()]


def all_relations(conn: Connection, owner: int) -> list[RelationRow]:
    query = select(*(relations.c[name] for name in RelationRow._fields)).where(relations.c.owner == owner)
    return [*map(RelationRow._make, conn.execute(query.order_by(relations.c.record, relations.c.position)).all())]


def split(conn: Connection, owner: int, named: Collection[tuple[int, str]], part: str) -> None:
    statement = upsert(conn, splits).on_conflict_do_update(
        index_elements=["owner", "record", "key"], set_={"part": part}
    )
    conn.execute(statement, [{"owner": owner, "record": record, "key": key, "part": part} for record, key in named])


def _last_read(conn: Connection, owner: int, reader: str) -> int:
    mine = graph_progress.c.owner == owner, graph_progress.c.reader == reader
    return conn.scalar(select(graph_progress.c.last_number).where(*mine)) or 0
