"""The index on SQLite: sqlite-vec measures distances and FTS5 keeps the postings.

Each term carries its owner's number, so that postings and their cost never depend on other owners.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    ColumnElement,
    Connection,
    LargeBinary,
    bindparam,
    cast,
    column,
    func,
    literal_column,
    select,
    table,
)

from recalld.domain.index import Keys

_NUMBER_BITS = 32
_LAST_NUMBER = (1 << _NUMBER_BITS) - 1
_POSTINGS = table("index_postings", column("rowid"), column("terms"), column("index_postings"))
_ROWID = _POSTINGS.c.rowid
_ADD = _POSTINGS.insert()
_REMOVE = _POSTINGS.delete().where(_ROWID.between(bindparam("first"), bindparam("last")))
_LATEST = (
    select((_ROWID - bindparam("base")).label("number"))
    .where(_POSTINGS.c.index_postings.match(bindparam("term")))
    .order_by(_ROWID.desc())
    .limit(bindparam("limit"))
    .subquery()
)
_FIND = select(func.group_concat(_LATEST.c.number))


def joined(column: ColumnElement[Any]) -> ColumnElement[bytes]:
    return cast(func.group_concat(column, literal_column("''")), LargeBinary)


def bit_string(bits: bytes) -> bytes:
    return bits


def hamming(column: ColumnElement[Any], parameter: str) -> ColumnElement[float]:
    return func.vec_distance_hamming(func.vec_bit(column), func.vec_bit(bindparam(parameter)))


def add_postings(conn: Connection, postings: Sequence[tuple[int, int, Keys]]) -> None:
    rows = [{"rowid": _rowid(owner, number), "terms": _tokens(owner, keys)} for owner, number, keys in postings]
    conn.execute(_ADD, rows)


def remove_postings(conn: Connection, owner: int, numbers: Sequence[int] | None) -> None:
    ranges = [(0, _LAST_NUMBER)] if numbers is None else [(number, number) for number in sorted(numbers)]
    conn.execute(_REMOVE, [{"first": _rowid(owner, first), "last": _rowid(owner, last)} for first, last in ranges])


def postings(conn: Connection, owner: int, key: int, limit: int) -> NDArray[np.int64]:
    numbers = conn.scalar(_FIND, {"base": _rowid(owner, 0), "term": _token(owner, key), "limit": limit})
    return np.fromstring(numbers or "", np.int64, sep=",")


def compact(conn: Connection) -> None:
    conn.execute(_ADD, {"index_postings": "optimize"})


def _rowid(owner: int, number: int) -> int:
    return owner << _NUMBER_BITS | number


def _token(owner: int, key: int) -> str:
    return f"{owner:x}x{key:x}"


def _tokens(owner: int, keys: Keys) -> str:
    return " ".join(_token(owner, key) for key in dict.fromkeys(keys.tolist()))
