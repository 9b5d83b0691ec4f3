"""The one standing vote of each member on a space's record."""

from typing import NamedTuple

from sqlalchemy import Connection, delete, select, tuple_

from recalld.store.sql import upsert
from recalld.store.tables.feedback import votes
from recalld.store.tables.records import owners


class Vote(NamedTuple):
    """A member's standing vote on a record."""

    owner: int
    record: int
    voter: str
    shared: bool
    signal: float
    moved: float
    """What it added to the weight: for everyone if it is shared, else for the voter alone."""
    at: float

    def taken_from(self, weight: float) -> float:
        """Return what the record's weight would be without this vote."""
        return min(max(weight - self.moved, 0.0), 1.0) if self.shared else weight


_VOTES = select(*(votes.c[name] for name in Vote._fields))


def find(conn: Connection, owner: int, record: int, voter: str) -> Vote | None:
    row = conn.execute(_VOTES.where(votes.c.owner == owner, votes.c.record == record, votes.c.voter == voter)).first()
    return Vote(*row) if row else None


def put(conn: Connection, vote: Vote) -> None:
    row = vote._asdict()
    conn.execute(upsert(conn, votes).values(row).on_conflict_do_update(index_elements=Vote._fields[:3], set_=row))


def remove(conn: Connection, vote: Vote) -> None:
    conn.execute(delete(votes).where(tuple_(votes.c.owner, votes.c.record, votes.c.voter) == vote[:3]))


def of_voter(conn: Connection, tenant: str, voter: str) -> list[Vote]:
    query = _VOTES.join(owners, owners.c.number == votes.c.owner).order_by(votes.c.owner)
    return [Vote(*row) for row in conn.execute(query.where(owners.c.tenant == tenant, votes.c.voter == voter))]
