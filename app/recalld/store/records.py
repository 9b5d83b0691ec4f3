"""Events, memories and passages as rows."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import fields
from functools import cache
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Double,
    Executable,
    FromClause,
    bindparam,
    delete,
    false,
    func,
    insert,
    or_,
    select,
    true,
    tuple_,
    update,
)

from recalld.domain.claims import topic_bits, topics_of
from recalld.domain.records import SESSION_NAMESPACE, Kind, Owner, Record, Scopes
from recalld.store import metadata
from recalld.store.sql import Earliest, among, one_of
from recalld.store.tables.records import records

FIELDS = tuple(field.name for field in fields(Record))
RECORDS = select(*(records.c[name] for name in FIELDS))
"""Add conditions to it, and pass it to `load`."""
OWNED = RECORDS.where(records.c.owner == bindparam("owner"))

_INSERT = insert(records)
_NUMBERED = OWNED.where(among(records.c.number, "numbers"))
_IDENTIFIED = RECORDS.where(records.c.tenant == bindparam("tenant"), among(records.c.id, "ids"))
_IDENTIFIED_AMONG = _IDENTIFIED.where(among(records.c.owner, "owners"))
_KEYS = _IDENTIFIED_AMONG.with_only_columns(records.c.owner, records.c.number)
_EXTERNAL = OWNED.where(among(records.c.external_id, "ids"), records.c.external_id.is_not(None))
_IN_SCOPES = among(func.coalesce(records.c.scope, ""), "scopes")
_KEYED = (
    OWNED.with_only_columns(records.c.number)
    .where(
        records.c.key == bindparam("key"),
        records.c.namespace == bindparam("namespace"),
        _IN_SCOPES,
        or_(records.c.superseded_at.is_(None), records.c.superseded_at > bindparam("time")),
    )
    .order_by(records.c.occurred_at)
    .limit(bindparam("limit"))
)
_FIRST_OF_KIND = OWNED.with_only_columns(records.c.number).where(records.c.kind == bindparam("kind")).limit(1)
_UPDATE = update(records).where(records.c.owner == bindparam("of_owner"), records.c.number == bindparam("of_number"))
_DELETE = delete(records).where(records.c.owner == bindparam("owner"), among(records.c.number, "numbers"))


def stored_scopes(scopes: Scopes) -> list[str]:
    """Return the scopes as prepared statements take them, with the empty name for none."""
    return [scope or "" for scope in scopes]


def ends_at(table: FromClause = records) -> ColumnElement[float | None]:
    """Return `Record.ends_at` as SQL, for rows that are not loaded whole."""
    return Earliest(table.c.superseded_at, table.c.lapses_at, table.c.expires_at)


def holds(time: float | ColumnElement[float], table: FromClause = records) -> ColumnElement[bool]:
    """Return `domain.records.holds` as SQL, for a time after the record's gaps.

    Gaps lie in the past, which Python judges.
    """
    return func.coalesce(ends_at(table) > time, true())


def in_scopes(scopes: Scopes | None, column: ColumnElement[Any] = records.c.scope) -> ColumnElement[bool]:
    """Return the condition that a record is in one of these scopes. None admits all."""
    if scopes is None:
        return true()
    named = [scope for scope in scopes if scope]
    return or_(column.is_(None) if None in scopes else false(), one_of(column, named) if named else false())


def load(conn: Connection, query: Executable, parameters: dict[str, Any] | None = None) -> list[Record]:
    """Run a query built on `RECORDS`, and return its records."""
    return [Record(*row) for row in conn.execute(query, parameters).all()]


def add(conn: Connection, tenant: str, new: Sequence[Record]) -> None:
    conn.execute(_INSERT, [{"tenant": tenant, **_columns(record, FIELDS)} for record in new])
    metadata.add(conn, new)


def save(conn: Connection, changed: Sequence[Record], names: Iterable[str]) -> None:
    """Write the named fields of these records."""
    names = list(names)
    rows = [{"of_owner": r.owner, "of_number": r.number, **_columns(r, names)} for r in changed]
    conn.execute(_UPDATE, rows)
    if "metadata" in names:
        metadata.renew(conn, changed)


def _columns(record: Record, names: Collection[str]) -> dict[str, Any]:
    values = {name: getattr(record, name) for name in names}
    if "claims" in names:
        values["topics"] = topic_bits(topics_of(record.claims)) if record.claims else None
    return values


def numbers_of_kind(conn: Connection, owner: int, kind: Kind, scopes: Scopes | None = None) -> list[int]:
    """Return the numbers of all of the owner's records of one kind."""
    return list(conn.scalars(_FIRST_OF_KIND.where(in_scopes(scopes)).limit(None), {"owner": owner, "kind": kind}))


def on_topics(
    conn: Connection, owner: int, scopes: Scopes, topics: Collection[str], time: float, limit: int
) -> list[int]:
    """Return the numbers of the latest memories that have one of these topics, and had not ended at that time."""
    wanted = {"owner": owner, "scopes": stored_scopes(scopes), "bits": topic_bits(topics), "time": time, "limit": limit}
    return list(conn.scalars(_on_topics(), wanted)) if topics else []


@cache
def _on_topics() -> Executable:
    shares = records.c.topics.is_not(None), records.c.topics.bitwise_and(bindparam("bits", type_=BigInteger)) != 0
    query = OWNED.with_only_columns(records.c.number).where(*shares, _IN_SCOPES, holds(bindparam("time")))
    return query.order_by(records.c.number.desc()).limit(bindparam("limit"))


def remove(conn: Connection, owner: int, numbers: Collection[int]) -> None:
    conn.execute(_DELETE, {"owner": owner, "numbers": numbers})


def numbered(conn: Connection, owner: int, numbers: Collection[int]) -> dict[int, Record]:
    """Return the owner's records with these numbers, by number."""
    found = load(conn, _NUMBERED, {"owner": owner, "numbers": numbers}) if numbers else []
    return {record.number: record for record in found}


def identified(conn: Connection, tenant: str, ids: Collection[str]) -> list[Record]:
    """Return the records with these ids, of any owner in the tenant.

    The access helper decides which of them a caller may see.
    """
    return load(conn, _IDENTIFIED, {"tenant": tenant, "ids": ids}) if ids else []


def with_ids(conn: Connection, owners: Sequence[Owner], ids: Collection[str]) -> list[Record]:
    """Return those of `ids` that belong to these owners, who are of one tenant."""
    return load(conn, _IDENTIFIED_AMONG, _among(owners, ids)) if owners and ids else []


def keys_of(conn: Connection, owners: Sequence[Owner], ids: Collection[str]) -> frozenset[tuple[int, int]]:
    """Return the owner and number of each record that `with_ids` would load."""
    rows = conn.execute(_KEYS, _among(owners, ids)).all() if owners and ids else []
    return frozenset((owner, number) for owner, number in rows)


def with_external_ids(conn: Connection, owner: int, ids: Collection[str]) -> list[Record]:
    return load(conn, _EXTERNAL, {"owner": owner, "ids": ids}) if ids else []


def in_slot(
    conn: Connection, owner: int, scopes: Scopes, memory: Record, session_id: str | None, limit: int
) -> list[int]:
    """Return the numbers of the memories with this one's key that held at its time or came next."""
    slot = {"owner": owner, "scopes": stored_scopes(scopes), "namespace": memory.namespace, "key": memory.key}
    query = _KEYED.where(records.c.session_id == session_id) if session_id else _KEYED
    return list(conn.scalars(query, {**slot, "time": memory.occurred_at, "limit": limit}))


def in_session(conn: Connection, owner: int, session_id: str, scopes: Scopes | None = None) -> list[int]:
    """Return the numbers of a chat's events and notes."""
    belongs = (records.c.kind == "event") | (records.c.namespace == SESSION_NAMESPACE)
    conditions = records.c.owner == owner, records.c.session_id == session_id, belongs, in_scopes(scopes)
    return list(conn.scalars(select(records.c.number).where(*conditions)))


def turns_before(conn: Connection, owner: int, event: Record, number: int, limit: int) -> list[Record]:
    """Return the last events of this one's chat that come before its time and this number, oldest first."""
    chat = {"owner": owner, "scope": event.scope, "session_id": event.session_id}
    query = _turns_before(event.scope is not None, event.session_id is not None)
    found = load(conn, query, chat | {"time": event.occurred_at, "number": number, "limit": limit})
    # Turns without a session are a chat only for as long as few others come between them.
    return [each for each in reversed(found) if each.session_id == event.session_id]


@cache
def _turns_before(has_scope: bool, has_session: bool) -> Executable:
    position = records.c.occurred_at, records.c.number
    query = OWNED.where(
        records.c.kind == "event",
        records.c.scope == bindparam("scope") if has_scope else records.c.scope.is_(None),
        records.c.session_id == bindparam("session_id") if has_session else true(),
        tuple_(*position) < tuple_(bindparam("time", type_=Double), bindparam("number", type_=BigInteger)),
    )
    return query.order_by(*(column.desc() for column in position)).limit(bindparam("limit"))


def authored(conn: Connection, tenant: str, author: str) -> list[Record]:
    """Return the records that this user wrote, of any owner in the tenant."""
    return load(conn, RECORDS.where(records.c.tenant == tenant, records.c.author == author))


def of_kind(conn: Connection, owner: int, kind: Kind, numbers: Collection[int]) -> list[Record]:
    """Return those of the numbered records that are of this kind."""
    # The concatenation keeps the planner on the primary key.
    return load(conn, _NUMBERED.where(records.c.kind.concat("") == kind), {"owner": owner, "numbers": numbers})


def any_of_kind(conn: Connection, owner: int, kind: Kind) -> bool:
    return conn.scalar(_FIRST_OF_KIND, {"owner": owner, "kind": kind}) is not None


def numbers_by_id(conn: Connection, owner: int) -> dict[str, int]:
    return dict(conn.execute(select(records.c.id, records.c.number).where(records.c.owner == owner)).all())


def count_by_kind(conn: Connection, owner: int) -> dict[Kind, int]:
    query = select(records.c.kind, func.count()).where(records.c.owner == owner).group_by(records.c.kind)
    return dict(conn.execute(query).all())


def _among(owners: Sequence[Owner], ids: Collection[str]) -> dict[str, Any]:
    return {"tenant": owners[0].tenant, "owners": [owner.number for owner in owners], "ids": ids}
