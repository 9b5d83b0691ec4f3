"""Writing mentions, relations and splits, and how far the records have been read for them."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, insert, select

from recalld.domain.records import Record
from recalld.store.records import OWNED, load
from recalld.store.sql import among, upsert
from recalld.store.tables.graph import graph_progress, mentions, relations, splits
from recalld.store.tables.records import records

_CLEAR = {
    table: delete(table).where(table.c.owner == bindparam("owner"), among(table.c.record, "numbers"))
    for table in (mentions, relations, splits)
}
_MENTIONED = select(mentions.c.key).where(mentions.c.owner == splits.c.owner, mentions.c.record == splits.c.record)
_CLEAR_STALE_SPLITS = _CLEAR[splits].where(splits.c.key.not_in(_MENTIONED))
_FOLLOWING = OWNED.where(records.c.number > bindparam("after")).order_by(records.c.number).limit(bindparam("limit"))
_LAST_READ = select(graph_progress.c.last_number).where(
    graph_progress.c.owner == bindparam("owner"), graph_progress.c.reader == bindparam("reader")
)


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
        conn.execute(_CLEAR[table], {"owner": owner, "numbers": numbers})
        if rows:
            conn.execute(insert(table), [{"owner": owner, **row._asdict()} for row in rows])
    conn.execute(_CLEAR_STALE_SPLITS, {"owner": owner, "numbers": numbers})


def unread(conn: Connection, owner: int, reader: str, limit: int) -> list[Record]:
    """Return the next records that this reader has not read for the graph."""
    return load(conn, _FOLLOWING, {"owner": owner, "after": _last_read(conn, owner, reader), "limit": limit})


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
    return conn.scalar(_LAST_READ, {"owner": owner, "reader": reader}) or 0
