"""Reading memories by a condition that may span owners and scopes."""

import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from recalld.domain.conditions import Condition, FieldTest
from recalld.domain.records import Owner, Record
from recalld.schemas.memories import Memory
from recalld.services.core.access import Caller, Coverage, covered_owners, reach_records
from recalld.services.core.runtime import Runtime
from recalld.services.memories.views import show_memories
from recalld.store import across_owners
from recalld.store.across_owners import Tally
from recalld.store.database import Connection


class DatedMemory(NamedTuple):
    """A memory with the two times that its API form leaves out."""

    memory: Memory
    edited_at: float
    lapses_at: float | None


def page(runtime: Runtime, caller: Caller, coverage: Coverage, skip: int, limit: int) -> tuple[int, list[DatedMemory]]:
    """Return how many memories are covered, and a page of them, newest first."""
    with runtime.database.read() as conn:
        return _listed(runtime, conn, covered_owners(conn, caller, coverage), coverage.condition, skip, limit)


def by_id(runtime: Runtime, caller: Caller, ids: Collection[str]) -> dict[str, DatedMemory]:
    """Return those of these memories that are still there."""
    with runtime.database.read() as conn:
        found = reach_records(conn, caller, ids)
        listed = [
            each
            for owner, numbers in found.items()
            for each in _listed(runtime, conn, [owner], FieldTest("number", "in", numbers), 0, len(numbers) + 1)[1]
        ]
    return {each.memory.id: each for each in listed}


def tallies(runtime: Runtime, caller: Caller, coverage: Coverage) -> list[tuple[Owner, Tally]]:
    """Count the memories of the owners that are covered, by scope and chat."""
    with runtime.database.read() as conn:
        owners = {owner.number: owner for owner in covered_owners(conn, caller, coverage)}
        return [(owners[each.owner], each) for each in across_owners.tallies(conn, list(owners))]


def _listed(
    runtime: Runtime, conn: Connection, owners: Sequence[Owner], condition: Condition, skip: int, limit: int
) -> tuple[int, list[DatedMemory]]:
    by_number, now = {owner.number: owner for owner in owners}, time.time()
    count, found = across_owners.memories(conn, list(by_number), condition, skip, limit)
    own: defaultdict[int, list[Record]] = defaultdict(list)
    for memory, _ in found:
        own[memory.owner].append(memory)
    shown = {
        view.id: view
        for owner, memories in own.items()
        for view in show_memories(conn, runtime.settings, by_number[owner], memories, now)
    }
    return count, [DatedMemory(shown[memory.id], edited_at, memory.lapses_at) for memory, edited_at in found]
