"""What consolidation still has to look at: candidates and disputes."""

from typing import NamedTuple

from sqlalchemy import Connection, and_, func, or_, select

from recalld.domain.records import INITIAL_WEIGHT
from recalld.store.listings import CURRENT, CURRENT_MEMORIES, status_at
from recalld.store.tables.records import records
from recalld.store.tables.truth import assertions, rulings

_OWN = assertions.c.owner == records.c.owner, assertions.c.memory == records.c.number
_SESSIONS = select(func.count(assertions.c.session_id.distinct())).where(*_OWN).scalar_subquery()
_SUPPORTED = CURRENT_MEMORIES.where(records.c.candidate, or_(records.c.weight > INITIAL_WEIGHT, _SESSIONS > 1))


class Standing(NamedTuple):
    """The flags of a memory that consolidation reports on."""

    captured: bool
    candidate: bool
    dormant: bool


def standings(conn: Connection, owner: int) -> dict[int, Standing]:
    """Return the flags of each of the owner's memories, by number."""
    query = select(records.c.number, *(records.c[name] for name in Standing._fields))
    rows = conn.execute(query.where(records.c.owner == owner, records.c.kind == "memory"))
    return {number: Standing(*flags) for number, *flags in rows}


def supported_candidates(conn: Connection, owner: int, now: float) -> list[int]:
    """Return the candidates that were stated in several sessions, or that feedback has made heavier."""
    return list(conn.scalars(_SUPPORTED, {"owner": owner, "now": now}))


def inferred_disputes(conn: Connection, owner: int, now: float) -> list[tuple[int, int]]:
    """Return the pairs of current memories in a dispute on which neither the LLM nor a person has ruled."""
    query = select(rulings.c.record, rulings.c.other)
    for side in (rulings.c.record, rulings.c.other):
        memory = records.alias()
        current = memory.c.owner == rulings.c.owner, memory.c.number == side, status_at(now, memory).in_(CURRENT)
        query = query.join(memory, and_(*current))
    inferred = rulings.c.owner == owner, rulings.c.relation == "dispute", rulings.c.judge == "inference"
    return [(record, other) for record, other in conn.execute(query.where(*inferred).order_by(rulings.c.at))]
