"""An owner's current facts as keys and values."""

import time

from recalld import understanding
from recalld.domain.records import Record, to_datetime
from recalld.domain.strength import strength
from recalld.schemas.profile import Profile, ProfileItem, ProfileRequest
from recalld.services.core.access import Caller, find_owner
from recalld.services.core.runtime import Runtime
from recalld.services.memories.strongest import scoped_first, selection_of, strongest
from recalld.services.profile.lines import as_line, lies_ahead
from recalld.store import search


def get(runtime: Runtime, caller: Caller, request: ProfileRequest) -> Profile:
    """Return an owner's profile, built from the strongest current memories."""
    now, half_life = time.time(), runtime.settings.half_life_days
    with runtime.database.read() as conn:
        if not (owner := find_owner(conn, caller, request.owner)):
            return Profile()
        memories = strongest(
            conn, selection_of(owner, now, request.namespace, request.scopes), half_life, request.limit + 1
        )
        links = search.links(conn, owner.number, [memory.number for memory in memories])
    entries = {memory.number: _keys_and_values(memory, now) for memory in memories}
    # A later memory that may have changed an earlier one has the current value of the keys that both give.
    scopes = {memory.number: memory.scope for memory in memories}
    outdated = {
        (link.record, key)
        for link in links
        if link.kind == "follower" and link.scope == scopes[link.record]
        for key, _ in entries.get(link.number, ())
    }
    profile = Profile(truncated=len(memories) > request.limit)
    for memory in scoped_first(memories[: request.limit]):
        for key, value in entries[memory.number]:
            if (memory.number, key) in outdated and understanding.has_one_value(key):
                continue
            profile.items.append(_item(memory, key, value, strength(memory, owner, now, half_life), now))
            profile.facts[key] = list(dict.fromkeys([*profile.facts.get(key, ()), value]))
    return profile


def _keys_and_values(memory: Record, now: float) -> list[tuple[str, str]]:
    entries = None if lies_ahead(memory, now) else understanding.profile_entries(memory, now)
    return [("plan", as_line(memory, now))] if entries is None else entries


def _item(memory: Record, key: str, value: str, strength_now: float, now: float) -> ProfileItem:
    return ProfileItem(
        key=key,
        value=value,
        id=memory.id,
        text=memory.text,
        scope=memory.scope,
        status=memory.status(now),
        pinned=memory.pinned,
        strength=strength_now,
        occurred_at=to_datetime(memory.occurred_at),
    )
