"""Writing mentions, relations and splits, and how far the records have been read for them."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select

from recalld.domain.records import Record
from recalld.store.records import RECORDS, load
from recalld.store.sql import among, upsert
from recalld.store.tables.graph import graph_progress, mentions, relations, splits
from recalld.store.tables.records import records


class MentionRow(NamedTuple):
    record: int
    key: str
    role: str
    first_word: str
    name: str
    type: str | None
    sure: bool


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
    """Replace the mentions and relations of the numbered records. A split is deleted with the name it is about."""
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
    """Return the next records that this reader has not read for the graph."""
    query = RECORDS.where(records.c.owner == owner, records.c.number > _last_read(conn, owner, reader))
    return load(conn, query.order_by(records.c.number).limit(limit))


def count_unread(conn: Connection, owner: int, reader: str) -> int:
    later = records.c.owner == owner, records.c.number > _last_read(conn, owner, reader)
    return conn.scalar(select(func.count()).select_from(records).where(*later)) or 0


def mark_read(conn: Connection, owner: int, reader: str, number: int) -> None:
    """Advance the reader's progress to this record number."""
    statement = upsert(conn, graph_progress).values(owner=owner, reader=reader, last_number=number)
    onward = graph_progress.c.last_number < number
    conn.execute(
        statement.on_conflict_do_update(index_elements=["owner", "reader"], set_={"last_number": number}, where=onward)
    )


def split(conn: Connection, owner: int, named: Collection[tuple[int, str]], part: str) -> None:
    """Assign these mentions, given as record and key, to a separate entity."""
    statement = upsert(conn, splits).on_conflict_do_update(
        index_elements=["owner", "record", "key"], set_={"part": part}
    )
    conn.execute(statement, [{"owner": owner, "record": record, "key": key, "part": part} for record, key in named])


def _last_read(conn: Connection, owner: int, reader: str) -> int:
    mine = graph_progress.c.owner == owner, graph_progress.c.reader == reader
    return conn.scalar(select(graph_progress.c.last_number).where(*mine)) or 0
