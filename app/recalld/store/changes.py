"""The log behind a memory's history."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import fields

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from recalld.domain.provenance import INHERITED, Change
from recalld.store.sql import among
from recalld.store.tables.records import owners
from recalld.store.tables.truth import changes

_FIELDS = [each.name for each in fields(Change)]
_INSERT = insert(changes)
_OF = (
    select(*(changes.c[name] for name in _FIELDS))
    .where(changes.c.owner == bindparam("owner"), among(changes.c.record, "records"))
    .order_by(changes.c.number)
)


def add(conn: Connection, owner: int, new: Sequence[Change]) -> None:
    if new:
        conn.execute(_INSERT, [{"owner": owner, **{name: getattr(each, name) for name in _FIELDS}} for each in new])


def of(conn: Connection, owner: int, records: Collection[int]) -> list[Change]:
    """Return the changes to these records, oldest first."""
    return [Change(*row) for row in conn.execute(_OF, {"owner": owner, "records": records})]


def inheriting_from(conn: Connection, owner: int, records: Collection[int]) -> set[int]:
    """Return the corrections that took fields from these records."""
    conditions = changes.c.owner == owner, among(changes.c.other, "records"), changes.c.other.is_not(None)
    query = select(changes.c.record).where(*conditions, changes.c.action == INHERITED)
    return set(conn.scalars(query, {"records": records}))


def edited_by(conn: Connection, owner: int, author: str) -> set[int]:
    """Return the records that this user edited."""
    conditions = changes.c.owner == owner, changes.c.author == author, changes.c.action == "edited"
    return set(conn.scalars(select(changes.c.record).where(*conditions)))


def owners_with_author(conn: Connection, tenant: str, author: str) -> set[int]:
    query = select(owners.c.number).join(changes, changes.c.owner == owners.c.number)
    return set(conn.scalars(query.where(owners.c.tenant == tenant, changes.c.author == author).distinct()))


def rewrite(conn: Connection, owner: int, record: int, log: Sequence[Change]) -> None:
    """Replace a record's whole log."""
    conn.execute(delete(changes).where(changes.c.owner == owner, changes.c.record == record))
    add(conn, owner, log)


def forget_author(conn: Connection, tenant: str, author: str) -> None:
    """Delete a user's feedback, and take their name off their other changes."""
    theirs = changes.c.author == author, changes.c.owner.in_(select(owners.c.number).where(owners.c.tenant == tenant))
    conn.execute(delete(changes).where(*theirs, changes.c.action == "feedback"))
    conn.execute(update(changes).where(*theirs).values(author=None))


def of_edited(conn: Connection, owner: int) -> dict[int, list[Change]]:
    """Return the whole log of each record that has been edited."""
    edited = select(changes.c.record).where(changes.c.owner == owner, changes.c.action == "edited")
    logs = defaultdict(list)
    for change in of(conn, owner, set(conn.scalars(edited))):
        logs[change.record].append(change)
    return logs
