"""Marks faded memories dormant. Decay never deletes."""

import time
from collections.abc import Iterator
from functools import partial

from recalld.domain.records import DAY, Owner, Record
from recalld.domain.strength import DORMANCY_THRESHOLD, fades, strength
from recalld.services.core.ledger import Ledger, transact
from recalld.services.core.runtime import Runtime
from recalld.settings import Settings
from recalld.store import fading, records
from recalld.understanding import is_lasting

_PAGE = 200


def mark_dormant(runtime: Runtime, owner: Owner) -> Iterator[None]:
    """Mark an owner's faded memories dormant, yielding after each page so that the caller can pause."""
    settings, after = runtime.settings, 0
    # Within one half-life, only a weight under twice the threshold can fade.
    idle_since = time.time() - min(settings.half_life_days, settings.candidate_days) * DAY
    while not owner.narrative:
        with runtime.database.read() as conn:
            page = fading.maybe_faded(
                conn, owner.number, idle_since=idle_since, weaker_than=2 * DORMANCY_THRESHOLD, after=after, limit=_PAGE
            )
        if faded := [memory for memory in page if _has_faded(settings, owner, memory)]:
            transact(runtime, partial(_set_dormant, faded=faded))
        if len(page) < _PAGE:
            return
        after = page[-1].number
        yield


def _has_faded(settings: Settings, owner: Owner, memory: Record) -> bool:
    now = time.time()
    # A passing fact, such as next year's trip, stays until it lapses.
    if not fades(memory, owner) or memory.lapses_at is not None:
        return False
    unsupported = memory.candidate and now - memory.last_accessed_at > settings.candidate_days * DAY
    weak = strength(memory, owner, now, settings.half_life_days) < DORMANCY_THRESHOLD
    # Until it has been read, nothing tells whether it lasts.
    is_unread = memory.kind == "memory" and memory.claims is None
    return (unsupported or weak) and not is_unread and not is_lasting(memory)


def _set_dormant(ledger: Ledger, faded: list[Record]) -> None:
    owner = ledger.lock(faded[0].owner)
    stored = records.numbered(ledger.conn, owner.number, [memory.number for memory in faded])
    # One that has changed since it was read waits for the next pass.
    for memory in (stored[memory.number] for memory in faded if stored.get(memory.number) == memory):
        ledger.change(memory, dormant=True)
        ledger.log(memory, "faded", "It went dormant, as nothing had used or supported it for long.")
