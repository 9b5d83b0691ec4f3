"""The log behind a memory's history."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from recalld.store.sql import among
from recalld.store.tables.records import owners
from recalld.store.tables.truth import changes


@dataclass(frozen=True, slots=True)
class Change:
    record: int
    at: float
    action: str
    reason: str
    other: int | None = None
    author: str | None = None
    previous: dict[str, Any] = field(default_factory=dict)


_FIELDS = [each.name for each in fields(Change)]
_INSERT = insert(changes)
_OF = (
    select(*(changes.c[name] for name in _FIELDS))
    .where(changes.c.owner == bindparam("owner"), among(changes.c.record, "records"))
    .order_by(changes.c.number)
)


def add(conn: Connection, owner: int, new: Sequence[Change]) -> None:
    conn.execute(_INSERT, [{"owner": owner, **{name: getattr(each, name) for name in _FIELDS}} for each in new])


def of(conn: Connection, owner: int, records: Collection[int]) -> list[Change]:
    return [Change(*row) for row in conn.execute(_OF, {"owner": owner, "records": records})]


def edited_by(conn: Connection, tenant: str, author: str) -> list[tuple[int, int]]:
    """The owner and number of each record that this user edited."""
    query = select(changes.c.owner, changes.c.record).join(owners, owners.c.number == changes.c.owner).distinct()
    conditions = owners.c.tenant == tenant, changes.c.author == author, changes.c.action == "edited"
    return sorted((owner, record) for owner, record in conn.execute(query.where(*conditions)))


def rewrite(conn: Connection, owner: int, record: int, log: Sequence[Change]) -> None:
    conn.execute(delete(changes).where(changes.c.owner == owner, changes.c.record == record))
    if log:
        add(conn, owner, log)


def forget_author(conn: Connection, tenant: str, author: str) -> None:
    """A user's feedback goes with them. What else they decided stays, without a name."""
    theirs = changes.c.author == author, changes.c.owner.in_(select(owners.c.number).where(owners.c.tenant == tenant))
    conn.execute(delete(changes).where(*theirs, changes.c.action == "feedback"))
    conn.execute(update(changes).where(*theirs).values(author=None))
