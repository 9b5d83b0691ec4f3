"""Which records or document a request with an `Idempotency-Key` wrote. A receipt holds no text."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, insert, select

from recalld.domain.records import DAY
from recalld.store.sql import among
from recalld.store.tables.service import receipts

RowKind = Literal["record", "document"]


class Receipt(NamedTuple):
    """What one input of an idempotent request wrote."""

    position: int
    total: int
    fingerprint: str
    owner: int
    number: int
    """0 for an input of which nothing was stored."""
    created: bool


_NUMBER = func.coalesce(receipts.c.record, receipts.c.document, 0)
_INSERT = insert(receipts)
_FIND = select(*(_NUMBER if name == "number" else receipts.c[name] for name in Receipt._fields)).where(
    among(receipts.c.owner, "owners"), receipts.c.digest == bindparam("digest")
)


def add(conn: Connection, digest: str, written: RowKind, new: Sequence[Receipt], now: float) -> None:
    rows = [{**each._asdict(), written: each.number or None} for each in new]
    conn.execute(_INSERT, [{"digest": digest, "at": now, **row} for row in rows])


def find(conn: Connection, owners: Collection[int], digest: str) -> list[Receipt]:
    return sorted(Receipt(*row) for row in conn.execute(_FIND, {"owners": owners, "digest": digest}))


def digests(conn: Connection, owner: int, written: RowKind | None = None, numbers: Collection[int] = ()) -> set[str]:
    """Return those of the requests that wrote these records or documents or, without `written`, anything."""
    query = select(receipts.c.digest).where(receipts.c.owner == owner)
    if written:
        query = query.where(among(receipts.c[written], "numbers"), receipts.c[written].is_not(None))
    return set(conn.scalars(query, {"numbers": numbers}))


def remove_before(conn: Connection, time: float, now: float) -> None:
    """Delete the receipts older than `time`, and those dated ahead, which a wrong clock would keep for good."""
    conn.execute(delete(receipts).where((receipts.c.at < time) | (receipts.c.at > now + DAY)))
