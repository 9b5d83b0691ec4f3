"""Which records a request with an `Idempotency-Key` wrote. A receipt holds no text."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from recalld.store.tables.service import receipts


class Receipt(NamedTuple):
    position: int
    total: int
    fingerprint: str
    owner: int
    record: int
    created: bool


def add(conn: Connection, digest: str, new: Sequence[Receipt], now: float) -> None:
    conn.execute(insert(receipts), [{"digest": digest, "at": now, **each._asdict()} for each in new])


def find(conn: Connection, digest: str) -> list[Receipt]:
    query = select(*(receipts.c[name] for name in Receipt._fields)).where(receipts.c.digest == digest)
    return sorted(Receipt(*row) for row in conn.execute(query))


def remove_before(conn: Connection, time: float) -> None:
    conn.execute(delete(receipts).where(receipts.c.at < time))
