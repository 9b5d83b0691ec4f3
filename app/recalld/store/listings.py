"""Pages of one owner's records, in the order of their time."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from sqlalchemy import ColumnElement, Connection, FromClause, Select, and_, bindparam, case, select, tuple_, union

from recalld.domain.conditions import Condition
from recalld.domain.records import NO_TENANT, Kind, Record, Scopes, Status
from recalld.store import records as stored
from recalld.store.conditions import as_sql
from recalld.store.tables.records import records
from recalld.store.tables.truth import rulings

CURRENT: tuple[Status, ...] = ("candidate", "active", "dormant")
_POSITION = (records.c.occurred_at, records.c.number)
_SCANNED_AT_ONCE = 500


def status_at(now: float | ColumnElement[float], table: FromClause = records) -> ColumnElement[str]:
    """Return `Record.status` as SQL, for the database to filter and count by."""
    return case(
        (table.c.superseded_at <= now, "superseded"),
        (~stored.holds(now, table), "expired"),
        (table.c.dormant, "dormant"),
        (table.c.candidate, "candidate"),
        else_="active",
    )


CURRENT_MEMORIES = select(records.c.number).where(
    records.c.owner == bindparam("owner"), records.c.kind == "memory", stored.holds(bindparam("now"))
)


def page(
    conn: Connection,
    owner: int,
    kind: Kind,
    *,
    limit: int,
    after: Sequence[float] | None = None,
    newest_first: bool = False,
    matching: Callable[[str], bool] | None = None,
    **filters: Any,
) -> list[Record]:
    """Return a page of an owner's records of one kind.

    `after` is the time and number of the last record seen. `matching` tests the text, and `_admitted` has the filters.
    """
    query = stored.RECORDS.where(*_admitted(owner, kind, **filters)).limit(limit)
    query = query.order_by(*(column.desc() if newest_first else column for column in _POSITION))
    if after:
        query = query.where(_beyond(after, newest_first))
    if matching:
        found = (number for number, text in _texts(conn, query, newest_first) if matching(text))
        query = query.where(records.c.number.in_(list(islice(found, limit))))
    return stored.load(conn, query)


def ids(conn: Connection, owner: int, kind: Kind, **filters: Any) -> dict[int, str]:
    """Return the numbers and ids of all the records that `page` would list, oldest first."""
    query = select(records.c.number, records.c.id).where(*_admitted(owner, kind, **filters))
    return dict(conn.execute(query.order_by(*_POSITION)).all())


def _admitted(
    owner: int,
    kind: Kind,
    *,
    now: float = 0,
    statuses: Sequence[Status] | None = None,
    disputed: bool = False,
    unreplaced: bool = False,
    without_session: bool = False,
    scopes: Scopes | None = None,
    condition: Condition | None = None,
    **equal: str | float | None,
) -> list[ColumnElement[bool]]:
    """`equal` fixes fields, unless it gives None."""
    found = [records.c.owner == owner, records.c.kind == kind, stored.in_scopes(scopes)]
    found += [records.c[name] == value for name, value in equal.items() if value is not None]
    if statuses:
        found.append(status_at(now).in_(statuses))
    if unreplaced:
        found.append(records.c.superseded_at.is_(None))
    if disputed:
        found.append(_in_open_dispute(owner, now))
    if without_session:
        found.append(records.c.session_id.is_(None))
    if condition:
        found.append(as_sql(condition))
    return found


def _beyond(position: Sequence[float], newest_first: bool) -> ColumnElement[bool]:
    return tuple_(*_POSITION) < tuple(position) if newest_first else tuple_(*_POSITION) > tuple(position)


def _texts(conn: Connection, listing: Select[*tuple[Any, ...]], newest_first: bool) -> Iterator[tuple[int, str]]:
    """Yield the number and text of all that a listing admits. The index has only whole stems, so it cannot serve."""
    query = rest = listing.with_only_columns(*_POSITION, records.c.text).limit(_SCANNED_AT_ONCE)
    while rows := conn.execute(rest).all():
        yield from ((number, text) for _, number, text in rows)
        rest = query.where(_beyond(rows[-1][:2], newest_first))


def _in_open_dispute(owner: int, now: float) -> ColumnElement[bool]:
    rival = records.alias()
    sides = (
        select(side)
        .join(rival, and_(rival.c.owner == rulings.c.owner, rival.c.number == other_side))
        .where(rulings.c.owner == owner, rulings.c.relation == "dispute", stored.holds(now, rival))
        for side, other_side in ((rulings.c.record, rulings.c.other), (rulings.c.other, rulings.c.record))
    )
    return records.c.number.in_(union(*sides))


def due_for_erasure(conn: Connection, expired_before: float, limit: int) -> list[Record]:
    """Return the records of any owner that had expired by that time."""
    due = records.c.expires_at <= expired_before, records.c.tenant != NO_TENANT
    return stored.load(conn, stored.RECORDS.where(*due).limit(limit))


def events_before(conn: Connection, owner: int, time: float, limit: int) -> list[int]:
    conditions = records.c.owner == owner, records.c.kind == "event", records.c.occurred_at < time
    return list(conn.scalars(select(records.c.number).where(*conditions).limit(limit)))
