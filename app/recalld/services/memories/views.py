"""Records as the API shows them."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from recalld.domain.records import Owner, Record, has_ended, holds, optional_datetime, to_datetime
from recalld.domain.strength import strength
from recalld.schemas.memories import Memory
from recalld.services.core.ledger import Ledger
from recalld.settings import Settings
from recalld.store import connections, records
from recalld.store.database import Connection
from recalld.store.listings import CURRENT


def show_memories(
    conn: Connection, settings: Settings, owner: Owner, memories: Sequence[Record], now: float
) -> list[Memory]:
    """Convert stored memories to their API form, with their links and disputes."""
    connected: defaultdict[int, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for each in connections.of(conn, owner.number, [memory.number for memory in memories]):
        if each.sort != "dispute" or not has_ended(each.ends_at, now):
            connected[each.memory][each.sort].append(each.id)
    return [_memory(memory, owner, connected[memory.number], now, settings) for memory in memories]


def show_memory(ledger: Ledger, owner: int, number: int) -> Memory:
    """As it stands now in this transaction."""
    memory = records.numbered(ledger.conn, owner, [number])[number]
    [shown] = show_memories(ledger.conn, ledger.runtime.settings, ledger.owners[owner], [memory], ledger.now)
    retired, restored = ([each.id for each in found if each.number != number] for found in turned(ledger, owner))
    return shown.model_copy(update={"retired_ids": retired, "restored_ids": restored})


def turned(ledger: Ledger, owner: int) -> tuple[list[Record], list[Record]]:
    """Return the owner's memories that this write has retired, and those that it has brought back."""
    former, now = ledger.former_ends[owner], time.time()
    changed = records.numbered(ledger.conn, owner, former).values() if former else ()
    held = {each.number for each in changed if holds(replace(each, superseded_at=former[each.number]), now)}
    retired = [each for each in changed if each.number in held and not holds(each, now)]
    return retired, [each for each in changed if each.number not in held and holds(each, now)]


def _memory(
    memory: Record, owner: Owner, connected: defaultdict[str, list[str]], now: float, settings: Settings
) -> Memory:
    status = memory.status(now)
    return Memory(
        id=memory.id,
        user_id=owner.user_id,
        space_id=owner.space_id,
        text=memory.text,
        scope=memory.scope,
        namespace=memory.namespace or "",
        type=memory.type,
        key=memory.key,
        keywords=memory.keywords,
        links=connected["link"],
        metadata=memory.metadata,
        confidence=memory.confidence,
        pinned=memory.pinned,
        session_id=memory.session_id,
        author=memory.author,
        name=memory.name,
        status=status,
        weight=memory.weight,
        strength=strength(memory, owner, now, settings.half_life_days),
        occurred_at=to_datetime(memory.occurred_at),
        created_at=to_datetime(memory.created_at),
        last_accessed_at=to_datetime(memory.last_accessed_at),
        expires_at=optional_datetime(memory.expires_at),
        valid_until=optional_datetime(memory.valid_until),
        superseded_by=next(iter(connected["successor"]), None),
        disputed_with=connected["dispute"] if status in CURRENT else [],
        source_ids=connected["source"],
    )
