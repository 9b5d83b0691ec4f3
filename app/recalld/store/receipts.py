"""Which records a request with an `Idempotency-Key` wrote. A receipt holds no text."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, insert, select

from recalld.store.sql import among
from recalld.store.tables.service import receipts


class Receipt(NamedTuple):
    position: int
    total: int
    fingerprint: str
    owner: int
    record: int
    created: bool


_INSERT = insert(receipts)
_FIND = select(*(receipts.c[name] for name in Receipt._fields)).where(
    among(receipts.c.owner, "owners"), receipts.c.digest == bindparam("digest")
)


def add(conn: Connection, digest: str, new: Sequence[Receipt], now: float) -> None:
    conn.execute(_INSERT, [{"digest": digest, "at": now, **each._asdict()} for each in new])


def find(conn: Connection, owners: Collection[int], digest: str) -> list[Receipt]:
    return sorted(Receipt(*row) for row in conn.execute(_FIND, {"owners": owners, "digest": digest}))


def remove_before(conn: Connection, time: float) -> None:
    conn.execute(delete(receipts).where(receipts.c.at < time))
