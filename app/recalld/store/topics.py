"""Which memories belong together."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, and_, bindparam, exists, func, select

from recalld.domain.records import Record
from recalld.store import records as stored
from recalld.store.listings import CURRENT, CURRENT_MEMORIES, status_at
from recalld.store.sql import among, upsert
from recalld.store.tables.records import records
from recalld.store.tables.topics import topics

OF_RECORD = and_(topics.c.owner == records.c.owner, topics.c.memory == records.c.number)
_OWNED = topics.c.owner == bindparam("owner")
_UNGROUPED = CURRENT_MEMORIES.where(~exists().where(OF_RECORD))


def assign(conn: Connection, owner: int, topic_of: Mapping[int, int]) -> None:
    """Store the topic of each memory that has none yet."""
    if topic_of:
        rows = [{"owner": owner, "memory": memory, "topic": topic} for memory, topic in topic_of.items()]
        conn.execute(upsert(conn, topics).on_conflict_do_nothing(), rows)


def of(conn: Connection, owner: int, memories: Collection[int]) -> dict[int, int]:
    """Return the topic of each of these memories that has one."""
    query = select(topics.c.memory, topics.c.topic).where(_OWNED, among(topics.c.memory, "memories"))
    return dict(conn.execute(query, {"owner": owner, "memories": memories}).all())


def ungrouped(conn: Connection, owner: int, now: float) -> list[int]:
    """Return the current memories without a topic, oldest first."""
    return sorted(conn.scalars(_UNGROUPED, {"owner": owner, "now": now}))


def latest_leaders(conn: Connection, owner: int, limit: int) -> list[Record]:
    """Return the first memory of each of the newest topics."""
    leaders = select(topics.c.topic).where(_OWNED).distinct().order_by(topics.c.topic.desc()).limit(limit)
    return stored.load(conn, stored.OWNED.where(records.c.number.in_(leaders)), {"owner": owner})


def latest_members(conn: Connection, owner: int, some: Collection[int], limit: int) -> list[int]:
    """Return the numbers of the newest memories in these topics."""
    query = select(topics.c.memory).where(_OWNED, among(topics.c.topic, "topics"))
    return list(conn.scalars(query.order_by(topics.c.memory.desc()).limit(limit), {"owner": owner, "topics": some}))


def count(conn: Connection, owner: int, now: float) -> int:
    """Count the topics that hold a current memory."""
    query = select(func.count(topics.c.topic.distinct())).select_from(topics.join(records, OF_RECORD))
    return conn.execute(query.where(topics.c.owner == owner, status_at(now).in_(CURRENT))).scalar_one()
