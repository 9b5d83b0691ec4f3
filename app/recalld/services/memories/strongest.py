"""Chooses the memories that matter most: for the profile, summaries and a context without a text."""

from collections.abc import Sequence

from recalld.domain.claims import LASTING_TOPICS
from recalld.domain.records import Owner, Record, seen_from
from recalld.domain.strength import strength
from recalld.store import current, records
from recalld.store.current import Selection
from recalld.store.database import Connection
from recalld.understanding import ESSENTIAL_TOPICS, is_essential, is_lasting

_MOST_BY_TOPIC = 100


def selection_of(owner: Owner, now: float, namespace: str | None = None, scopes: Sequence[str] = ()) -> Selection:
    """Return the selection of current memories, without happenings: those say nothing about how things are."""
    return Selection(owner, now, namespace, without_types=("happening",), scopes=seen_from(*scopes))


def strongest(conn: Connection, selection: Selection, half_life_days: float, limit: int) -> list[Record]:
    """Return the pinned, the essential, the lasting and other memories. In each, the scoped and the strong lead."""
    found = current.strongest(conn, selection, half_life_days, limit)
    if len(found) == limit:
        found = list({memory.number: memory for memory in (*found, *_maybe_lasting(conn, selection))}.values())

    def rank(memory: Record) -> tuple[float, ...]:
        return (
            memory.pinned,
            is_essential(memory),
            is_lasting(memory),
            bool(memory.scope),
            strength(memory, selection.owner, selection.now, half_life_days),
            memory.number,
        )

    return sorted(found, key=rank, reverse=True)[:limit]


def scoped_first(memories: Sequence[Record]) -> list[Record]:
    """Put the memories that have a scope before the others, so that they lead wherever the two disagree."""
    return sorted(memories, key=lambda memory: not memory.scope)


def _maybe_lasting(conn: Connection, selection: Selection) -> list[Record]:
    """An old name or allergy is weak, and so is looked for by its topic."""
    numbers = [
        number
        for topics in (ESSENTIAL_TOPICS, LASTING_TOPICS)
        for number in records.on_topics(
            conn, selection.owner.number, selection.scopes, topics, selection.now, _MOST_BY_TOPIC
        )
    ]
    return current.among_numbers(conn, selection, numbers)
