"""Listings that span several owners."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, case, func, select

from recalld.domain.conditions import Condition
from recalld.domain.records import SESSION_NAMESPACE, Kind, Record
from recalld.store import records as stored
from recalld.store.conditions import DERIVED, as_sql
from recalld.store.sql import one_of
from recalld.store.tables.records import records


class Tally(NamedTuple):
    """An owner's events and memories of one scope and, for a chat's own notes, of one chat."""

    owner: int
    scope: str | None
    session_id: str | None
    memories: int
    first_at: float
    last_at: float


def memories(
    conn: Connection, owners: Sequence[int], condition: Condition, skip: int, limit: int
) -> tuple[int, list[tuple[Record, float]]]:
    """Return how many memories meet the condition, and a page of them with the time of the last edit, newest first."""
    admitted = one_of(records.c.owner, owners), records.c.kind == "memory", as_sql(condition)
    order = records.c.occurred_at.desc(), records.c.owner, records.c.number.desc()
    query = stored.RECORDS.add_columns(DERIVED["edited_at"]).where(*admitted).order_by(*order).offset(skip).limit(limit)
    page = [(Record(*row[:-1]), row[-1]) for row in conn.execute(query)]
    is_whole = not skip and len(page) < limit
    return len(page) if is_whole else conn.execute(select(func.count()).where(*admitted)).scalar_one(), page


def holders(conn: Connection, owners: Sequence[int], kinds: Sequence[Kind], condition: Condition) -> list[int]:
    """Return those of the owners who have a record of these kinds that meets the condition."""
    query = select(records.c.owner).where(one_of(records.c.owner, owners), records.c.kind.in_(kinds), as_sql(condition))
    return sorted(conn.scalars(query.distinct())) if owners else []


def tallies(conn: Connection, owners: Sequence[int]) -> list[Tally]:
    """Count the owners' memories by scope and chat."""
    chat = case((records.c.namespace == SESSION_NAMESPACE, records.c.session_id)).label("chat")
    rows = select(records.c.owner, records.c.scope, chat, records.c.kind, records.c.created_at)
    each = rows.where(one_of(records.c.owner, owners), records.c.kind != "passage").subquery().c
    grouped, count = (each.owner, each.scope, each.chat), func.count().filter(each.kind == "memory")
    query = select(*grouped, count, func.min(each.created_at), func.max(each.created_at)).group_by(*grouped)
    return [Tally(*row) for row in conn.execute(query)]
