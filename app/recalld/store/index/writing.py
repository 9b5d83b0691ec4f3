"""Keep the index in step with the records, inside their transaction."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection, bindparam

from recalld.domain.index import FLAGS, HEADER, IndexEntry, Part, signs
from recalld.domain.records import Record
from recalld.store.index import blocks
from recalld.store.index.dialect import dialect_of
from recalld.store.index.filters import filter_columns
from recalld.store.index.positions import Placing, placings
from recalld.store.sql import among
from recalld.store.tables.index import index_blocks, index_parts, index_words

_PARTS = index_parts.c
_OF_RECORD = (_PARTS.owner == bindparam("of_owner"), _PARTS.number == bindparam("of_number"))
_ADD_PARTS, _ADD_WORDS = index_parts.insert(), index_words.insert()
_REFRESH = index_parts.update().where(*_OF_RECORD)


def add(conn: Connection, records: Sequence[Record], entries: Sequence[IndexEntry]) -> None:
    """Index stored records, given in the order of their numbers."""
    if not records:
        return
    dialect = dialect_of(conn)
    parts, words, postings = [], [], []
    for record, entry, placing in zip(records, entries, placings(conn, records, entries), strict=True):
        shared = filter_columns(record)
        for part in entry.parts:
            key = {"owner": record.owner, "number": record.number, "part": part.index}
            bits = dialect.bit_string(signs(part.vector).tobytes())
            parts.append(key | shared | _packed(record, entry, part, placing) | {"bits": bits})
            words.append(key | {"words": part.words})
        postings.append((record.owner, record.number, entry.terms))
    conn.execute(_ADD_PARTS, parts)
    conn.execute(_ADD_WORDS, words)
    dialect.add_postings(conn, postings)
    blocks.add(conn, records, entries)


def remove(conn: Connection, owner: int, numbers: Iterable[int]) -> None:
    """Take records out of the index, before or after they are deleted themselves."""
    if numbers := list(numbers):
        for table in (index_parts, index_words):
            statement = table.delete().where(table.c.owner == owner, among(table.c.number, "numbers"))
            conn.execute(statement, {"numbers": numbers})
        dialect_of(conn).remove_postings(conn, owner, numbers)
        blocks.remove(conn, owner, numbers)


def drop_owner(conn: Connection, owner: int) -> None:
    for table in (index_parts, index_words, index_blocks):
        conn.execute(table.delete().where(table.c.owner == owner))
    dialect_of(conn).remove_postings(conn, owner, None)


def refresh(conn: Connection, records: Sequence[Record]) -> None:
    """Update the columns that filters read. A change of text, keywords or key needs `remove` and `add`."""
    if records:
        conn.execute(_REFRESH, [_key(record) | filter_columns(record) for record in records])


def compact(conn: Connection) -> None:
    """Drop what removed records left in the index."""
    dialect_of(conn).compact(conn)


def _key(record: Record) -> dict[str, int]:
    return {"of_owner": record.owner, "of_number": record.number}


def _packed(record: Record, entry: IndexEntry, part: Part, placing: Placing) -> dict[str, Any]:
    vector = np.rint(part.vector * (127 / max(np.abs(part.vector).max(), 1e-9)))
    scale = 1 / max(np.sqrt(vector @ vector), 1)
    flags = entry.flags + (0,) * (HEADER["flags"].itemsize - len(FLAGS))
    mentioned = entry.mentioned or (np.nan, np.nan)
    fields = (placing.place, record.occurred_at, record.number, part.index, part.span, mentioned, entry.speaker, scale)
    return {
        "place": placing.place,
        "header": np.array((*fields, len(part.terms), placing.novelty, flags), HEADER).tobytes(),
        "vector": vector.astype(np.int8).tobytes(),
        "terms": part.terms.tobytes(),
    }
