"""The index on PostgreSQL: pgvector measures distances, and a table keyed by owner and term keeps the postings.

The scan of an owner is exact. An HNSW index would filter only after its own top-k.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import BigInteger, ColumnElement, Connection, LargeBinary, bindparam, cast, column, func, select, table
from sqlalchemy import literal_column as sql
from sqlalchemy.dialects.postgresql import ARRAY, BIT

from recalld.domain.index import Keys
from recalld.store.sql import among

_COLUMNS = ("owner", "term", "number")
_POSTINGS = table("index_postings", *(column(name, BigInteger) for name in _COLUMNS))
_OF_OWNER = _POSTINGS.c.owner == bindparam("owner")
_ADD = _POSTINGS.insert().from_select(
    _COLUMNS, select(*(func.unnest(cast(bindparam(f"{name}s"), ARRAY(BigInteger))) for name in _COLUMNS))
)
_REMOVE_ALL = _POSTINGS.delete().where(_OF_OWNER)
_REMOVE = _REMOVE_ALL.where(among(_POSTINGS.c.number, "numbers"))
_LATEST = (
    select(_POSTINGS.c.number)
    .where(_OF_OWNER, _POSTINGS.c.term == bindparam("term"))
    .order_by(_POSTINGS.c.number.desc())
    .limit(bindparam("limit"))
    .subquery()
)
_FIND = select(func.string_agg(func.int8send(_LATEST.c.number), sql("''"), type_=LargeBinary))


def joined(column: ColumnElement[Any]) -> ColumnElement[bytes]:
    return func.string_agg(column, sql("''"), type_=LargeBinary)


def bit_string(bits: bytes) -> str:
    return f"x{bits.hex()}"


def hamming(column: ColumnElement[Any], parameter: str) -> ColumnElement[float]:
    return func.hamming_distance(column, cast(bindparam(parameter), BIT(varying=True)))


def add_postings(conn: Connection, postings: Sequence[tuple[int, int, Keys]]) -> None:
    rows = [(owner, key, number) for owner, number, keys in postings for key in set(keys.tolist())]
    conn.execute(_ADD, {f"{name}s": [row[index] for row in rows] for index, name in enumerate(_COLUMNS)})


def remove_postings(conn: Connection, owner: int, numbers: Sequence[int] | None) -> None:
    conn.execute(_REMOVE_ALL if numbers is None else _REMOVE, {"owner": owner, "numbers": numbers})


def postings(conn: Connection, owner: int, key: int, limit: int) -> NDArray[np.int64]:
    packed = conn.scalar(_FIND, {"owner": owner, "term": key, "limit": limit})
    return np.frombuffer(packed or b"", ">i8").astype(np.int64)


def compact(conn: Connection) -> None:
    """Do nothing: postings are ordinary rows, which VACUUM frees."""
