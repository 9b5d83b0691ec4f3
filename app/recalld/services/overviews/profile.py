"""An owner's current facts as keys and values."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime

from recalld.language.statements import SPEAKER, Statement, read_statements
from recalld.language.terms import terms
from recalld.ranking.weights import strength
from recalld.records import Filters, Owner, Record
from recalld.schemas.profile import Profile, ProfileItem, ProfileRequest
from recalld.services.access import Caller, find_owner
from recalld.services.runtime import Runtime
from recalld.store import current, index
from recalld.store.current import Scope
from recalld.store.database import Connection

_IDENTITY = frozenset({"name", "home", "job", "employer"})
_IDENTITY_TERMS = terms("name called live moved based work job")
_IDENTITY_CANDIDATES = 40
_READ_CHARACTERS = 500


def get(runtime: Runtime, caller: Caller, request: ProfileRequest) -> Profile:
    now, half_life = time.time(), runtime.settings.half_life_days
    with runtime.database.read() as conn:
        if not (owner := find_owner(conn, caller, request.owner)):
            return Profile()
        memories = strongest(conn, scope_of(owner, now, request.namespace), half_life, request.limit + 1)
    profile = Profile(truncated=len(memories) > request.limit)
    for memory in memories[: request.limit]:
        for key, value in _keys_and_values(memory):
            profile.items.append(_item(memory, key, value, strength(memory, owner, now, half_life), now))
            profile.facts[key] = list(dict.fromkeys([*profile.facts.get(key, ()), value]))
    return profile


def scope_of(owner: Owner, now: float, namespace: str | None = None) -> Scope:
    """What happened once says nothing about how things are."""
    return Scope(owner, now, namespace, without_types=("happening",))


def strongest(conn: Connection, scope: Scope, half_life_days: float, limit: int) -> list[Record]:
    """Pinned memories, then the name, home and job, then the others by strength."""
    found = current.strongest(conn, scope, half_life_days, limit)
    if len(found) == limit:
        found = list({memory.number: memory for memory in (*found, *_maybe_identity(conn, scope))}.values())

    def rank(memory: Record) -> tuple[bool, bool, float, int]:
        return (
            memory.pinned,
            states_identity(memory),
            strength(memory, scope.owner, scope.now, half_life_days),
            memory.number,
        )

    return sorted(found, key=rank, reverse=True)[:limit]


def states_identity(memory: Record) -> bool:
    return any(
        each.subject == SPEAKER and each.attribute in _IDENTITY and not each.negated for each in _statements(memory)
    )


def _maybe_identity(conn: Connection, scope: Scope) -> list[Record]:
    """An old name or home is weak, and so is looked for by its words."""
    filters = Filters(kinds=("memory",), ends_after=scope.now)
    numbers = index.containing(conn, scope.owner.number, _IDENTITY_TERMS, filters, _IDENTITY_CANDIDATES)
    return current.among_numbers(conn, scope, numbers)


def _statements(memory: Record) -> list[Statement]:
    return read_statements(memory.text, memory.name) if len(memory.text) <= _READ_CHARACTERS else []


def _keys_and_values(memory: Record) -> Iterator[tuple[str, str]]:
    """A memory that does not read as plain facts goes whole under its type."""
    statements = _statements(memory)
    plain = [
        each for each in statements if each.asserted and each.value and each.attribute and "ended" not in each.cues
    ]
    if memory.key or memory.type in ("instruction", "goal", "plan", "decision") or not plain:
        if memory.key or not any("ended" in each.cues for each in statements):
            yield memory.key or memory.type or "note", memory.text
        return
    for each in plain:
        attribute = f"not {each.attribute}" if each.negated else each.attribute
        yield attribute if each.subject == SPEAKER else f"{each.subject}: {attribute}", each.value


def _item(memory: Record, key: str, value: str, strength_now: float, now: float) -> ProfileItem:
    return ProfileItem(
        key=key,
        value=value,
        id=memory.id,
        text=memory.text,
        status=memory.status(now),
        pinned=memory.pinned,
        strength=strength_now,
        occurred_at=datetime.fromtimestamp(memory.occurred_at, UTC),
    )
