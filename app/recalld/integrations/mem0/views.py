"""Memories, their history and their owners in mem0's shapes."""

from collections.abc import Iterable, Mapping
from typing import Any

from recalld.domain.records import Owner, to_datetime
from recalld.formats.mem0_ids import Ids, agent_and_app
from recalld.schemas.events import Event
from recalld.schemas.memories import HistoryEntry, Memory
from recalld.services.memories.across_owners import DatedMemory
from recalld.store.across_owners import Tally

Fields = dict[str, Any]


def show_memory(listed: DatedMemory, only: list[str] | None = None) -> Fields:
    """Return a memory or, beside its id, only the named fields. mem0 calls the run `session_id` in listings."""
    memory, edited_at, lapses_at = listed
    fields = {
        "id": memory.id,
        "memory": memory.text,
        **_ids_of(memory),
        "session_id": memory.session_id,
        "metadata": memory.metadata,
        "categories": memory.keywords,
        "created_at": min(memory.occurred_at, memory.created_at).isoformat(),
        "updated_at": to_datetime(edited_at).isoformat(),
        "expiration_date": to_datetime(lapses_at - 1).date().isoformat() if lapses_at else None,
        "replaced_by": memory.superseded_by,
    }
    return {name: value for name, value in fields.items() if not only or name == "id" or name in only}


def show_added(memory: Memory) -> Fields:
    return {"id": memory.id, "event": "ADD", "memory": memory.text, "data": {"memory": memory.text}}


def show_history(memory: Memory, entries: Iterable[HistoryEntry], sources: Mapping[str, Event]) -> list[Fields]:
    """Return the memory's creation and its edits, oldest first."""
    own = [each for each in entries if each.memory_id == memory.id and each.action in ("created", "edited")]
    return [
        {
            "id": f"{memory.id}-{position}",
            "memory_id": memory.id,
            "event": "ADD" if each.action == "created" else "UPDATE",
            "input": [{"role": said.role, "content": said.text}] if (said := sources.get(each.other_id or "")) else [],
            "old_memory": None if each.action == "created" else each.previous.get("text", each.text),
            "new_memory": each.text,
            **_ids_of(memory),
            "categories": memory.keywords,
            "metadata": memory.metadata,
            **dict.fromkeys(("created_at", "updated_at"), each.at.isoformat()),
        }
        for position, each in enumerate(own)
    ]


def show_entities(tallies: Iterable[tuple[Owner, Tally]], tenant: str) -> list[Fields]:
    """Return each user, agent, app and run that a record names."""
    grouped: dict[tuple[int, str], list[Tally]] = {}
    for owner, tally in tallies:
        for position, name in enumerate(Ids(owner.user_id, *agent_and_app(tally.scope), tally.session_id)):
            if name:
                grouped.setdefault((position, name), []).append(tally)
    return [
        {
            "id": name,
            "name": name,
            "type": Ids._fields[position].removesuffix("_id"),
            "owner": tenant,
            "total_memories": sum(each.memories for each in own),
            "created_at": to_datetime(min(each.first_at for each in own)).isoformat(),
            "updated_at": to_datetime(max(each.last_at for each in own)).isoformat(),
        }
        for (position, name), own in sorted(grouped.items())
    ]


def _ids_of(memory: Memory) -> Fields:
    return Ids(memory.user_id, *agent_and_app(memory.scope), memory.session_id)._asdict()
