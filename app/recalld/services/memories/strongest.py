"""Chooses the memories that matter most: for the profile, summaries and a context without a text."""

from recalld.domain.records import Owner, Record
from recalld.domain.strength import strength
from recalld.store import current, records
from recalld.store.current import Scope
from recalld.store.database import Connection
from recalld.understanding import ESSENTIAL_TOPICS, is_essential

_ESSENTIAL_CANDIDATES = 60


def scope_of(owner: Owner, now: float, namespace: str | None = None) -> Scope:
    """Return the scope of current memories, without happenings: those say nothing about how things are."""
    return Scope(owner, now, namespace, without_types=("happening",))


def strongest(conn: Connection, scope: Scope, half_life_days: float, limit: int) -> list[Record]:
    """Pinned memories, then the essential ones, then the others by strength."""
    found = current.strongest(conn, scope, half_life_days, limit)
    if len(found) == limit:
        found = list({memory.number: memory for memory in (*found, *_maybe_essential(conn, scope))}.values())

    def rank(memory: Record) -> tuple[bool, bool, float, int]:
        return (
            memory.pinned,
            is_essential(memory),
            strength(memory, scope.owner, scope.now, half_life_days),
            memory.number,
        )

    return sorted(found, key=rank, reverse=True)[:limit]


def _maybe_essential(conn: Connection, scope: Scope) -> list[Record]:
    """An old name or allergy is weak, and so is looked for by its topic."""
    numbers = records.on_topics(conn, scope.owner.number, ESSENTIAL_TOPICS, scope.now, _ESSENTIAL_CANDIDATES)
    return current.among_numbers(conn, scope, numbers)
