"""The bits of an owner's vectors again, many records to a row: a large owner's scan then costs no work per row."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Executable, LargeBinary, bindparam, cast, select

from recalld.domain.index import Floats, IndexEntry, packed_signs
from recalld.domain.records import Record
from recalld.store.index.dialect import Dialect, dialect_of
from recalld.store.sql import among, upsert
from recalld.store.tables.index import index_blocks

_BLOCKS = index_blocks.c
_RECORDS_PER_BLOCK = 64
_SOME = _BLOCKS.owner == bindparam("of_owner"), among(_BLOCKS.block, "blocks")
_READ = select(_BLOCKS.block, _BLOCKS.width, _BLOCKS.packed).where(*_SOME)
_DELETE = index_blocks.delete().where(*_SOME)
_appends: dict[str, Executable] = {}


def add(conn: Connection, records: Sequence[Record], entries: Sequence[IndexEntry]) -> None:
    """Append records to their blocks. A block's rows are a record's number, then the packed signs of one part."""
    rows: dict[tuple[int, int], list[bytes]] = defaultdict(list)
    for record, entry in zip(records, entries, strict=True):
        numbered = (record.number.to_bytes(8, "little") + packed_signs(part.vector).tobytes() for part in entry.parts)
        rows[record.owner, record.number // _RECORDS_PER_BLOCK] += numbered
    _append(conn, [_block(*key, len(some[0]) // 8, b"".join(some)) for key, some in rows.items()])


def remove(conn: Connection, owner: int, numbers: Sequence[int]) -> None:
    which = {"of_owner": owner, "blocks": {number // _RECORDS_PER_BLOCK for number in numbers}}
    removed, kept = set(numbers), []
    for block, width, packed in conn.execute(_READ, which).all():
        rows = np.frombuffer(packed, "<u8").reshape(-1, width)
        if rest := rows[[number not in removed for number in rows[:, 0].tolist()]].tobytes():
            kept.append(_block(owner, block, width, rest))
    conn.execute(_DELETE, which)
    _append(conn, kept)


def by_distance(conn: Connection, owner: int, vector: Floats) -> NDArray[np.int64]:
    """Return a record number for each of the owner's parts, those whose bits are closest first."""
    asked = packed_signs(vector)
    packed = conn.scalar(_all(dialect_of(conn)), {"owner": owner})
    rows = np.frombuffer(packed or b"", "<u8").reshape(-1, len(asked) + 1)
    distances = np.zeros(len(rows), np.uint16)
    for word, bits in enumerate(asked, 1):
        distances += np.bitwise_count(rows[:, word] ^ bits)
    return rows[:, 0].astype(np.int64)[np.argsort(distances, kind="stable")]


def _block(owner: int, block: int, width: int, packed: bytes) -> dict[str, Any]:
    return {"owner": owner, "block": block, "width": width, "packed": packed}


def _append(conn: Connection, blocks: list[dict[str, Any]]) -> None:
    if conn.dialect.name not in _appends:
        insert = upsert(conn, index_blocks)
        longer = cast(_BLOCKS.packed.concat(insert.excluded.packed), LargeBinary)
        _appends[conn.dialect.name] = insert.on_conflict_do_update(
            index_elements=["owner", "block", "width"], set_={"packed": longer}
        )
    if blocks:
        conn.execute(_appends[conn.dialect.name], blocks)


@cache
def _all(dialect: Dialect) -> Executable:
    return select(dialect.joined(_BLOCKS.packed)).where(_BLOCKS.owner == bindparam("owner"))
