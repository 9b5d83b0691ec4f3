"""The memories that hold now and have not gone dormant: what the profile and summaries are made of."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import BigInteger, ColumnElement, Connection, case, func, literal, or_, select, true

from recalld.domain.claims import LASTING_TOPICS, topic_bits
from recalld.domain.records import DAY, GENERAL, Owner, Record, Scopes
from recalld.store import records as stored
from recalld.store.listings import status_at
from recalld.store.tables.records import records
from recalld.store.tables.topics import topics
from recalld.store.tables.truth import assertions
from recalld.store.topics import OF_RECORD


@dataclass(frozen=True, slots=True)
class Selection:
    """Which of an owner's current memories to read."""

    owner: Owner
    now: float
    namespace: str | None = None
    session_id: str | None = None
    without_types: tuple[str, ...] = ()
    scopes: Scopes = GENERAL


class Brief(NamedTuple):
    """As much of a memory as a summary shows."""

    id: str
    text: str
    key: str | None
    occurred_at: float
    topic: int


def strongest(conn: Connection, selection: Selection, half_life_days: float, limit: int) -> list[Record]:
    """Return the pinned ones, the scoped, then those of about the greatest strength. The caller orders them exactly."""
    # The logarithm of the strength. SQLite may lack ln(), so a rational function stands in for that of the weight.
    log_weight = 2 * (records.c.weight - 0.5) / (records.c.weight + 0.5)
    lasts = true() if selection.owner.narrative else records.c.namespace == "policy"
    idle_days = case((lasts, 0.0), else_=(selection.now - records.c.last_accessed_at) / DAY)
    order = (
        records.c.pinned.desc(),
        records.c.scope.is_(None),
        (log_weight - idle_days * math.log(2) / half_life_days).desc(),
        records.c.number.desc(),
    )
    numbers = conn.scalars(select(records.c.number).where(*_within(selection)).order_by(*order).limit(limit)).all()
    return list(stored.numbered(conn, selection.owner.number, numbers).values())


def among_numbers(conn: Connection, selection: Selection, numbers: list[int]) -> list[Record]:
    """Return those of the numbered memories that are in the selection."""
    return stored.load(conn, stored.RECORDS.where(*_within(selection), records.c.number.in_(numbers)))


def by_topic(conn: Connection, selection: Selection) -> list[Brief]:
    """Return every memory in the selection: scoped ones first, pinned ones next, then topic by topic in time."""
    topic = case((records.c.pinned, 0), else_=func.coalesce(topics.c.topic, records.c.number))
    query = select(records.c.id, records.c.text, records.c.key, records.c.occurred_at, topic)
    query = query.select_from(records.outerjoin(topics, OF_RECORD)).where(*_within(selection))
    order = records.c.scope.is_(None), topic, records.c.occurred_at, records.c.number
    return [Brief(*row) for row in conn.execute(query.order_by(*order))]


def _within(selection: Selection) -> list[ColumnElement[bool]]:
    owner, status = selection.owner.number, status_at(selection.now)
    # A lasting fact may have gone dormant before it was read.
    is_lasting = records.c.topics.bitwise_and(literal(topic_bits(LASTING_TOPICS), BigInteger)) != 0
    found = [
        records.c.owner == owner,
        records.c.kind == "memory",
        or_(status.in_(("candidate", "active")), (status == "dormant") & is_lasting),
    ]
    found.append(stored.in_scopes(selection.scopes))
    if selection.namespace is not None:
        found.append(records.c.namespace == selection.namespace)
    if selection.session_id is not None:
        stated = select(assertions.c.memory).where(
            assertions.c.owner == owner, assertions.c.session_id == selection.session_id
        )
        found.append(or_(records.c.session_id == selection.session_id, records.c.number.in_(stated)))
    if selection.without_types:
        found.append(func.coalesce(records.c.type, "").not_in(selection.without_types))
    return found
