"""What mem0's `get_all` returns, saved as JSON: `{"results": [...]}` or the list alone."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import Any

from pydantic import BaseModel, ConfigDict

from recalld.errors import Invalid
from recalld.formats.foreign import WHAT_IS_READ, Line, shaped, stable_id


class _Mem0Memory(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    memory: str
    user_id: str | None = None
    agent_id: str | None = None
    run_id: str | None = None
    actor_id: str | None = None
    metadata: dict[str, Any] | None = None
    categories: list[str] | None = None
    created_at: datetime | None = None
    updated_at: datetime | None = None
    expiration_date: date | datetime | None = None


def memory_lines(content: Any, owner: dict[str, str]) -> Iterator[Line]:
    """Yield a line for each memory.

    A `user_id` in `owner` takes every memory. A `space_id` takes those that name no user.
    """
    memories = [shaped(_Mem0Memory, each, f"memory {number}") for number, each in enumerate(_entries(content), 1)]
    if "user_id" in owner and len({memory.user_id for memory in memories if memory.user_id}) > 1:
        raise Invalid("The file holds memories of several users. Leave out --user, so that they stay apart.")
    for number, memory in enumerate(memories, 1):
        if not (memory.user_id or owner):
            raise Invalid(f"memory {number}: it names no user. Give --user or --space for such memories.")
        if memory.memory.strip():
            yield _line(memory, {"user_id": memory.user_id} if memory.user_id and "user_id" not in owner else owner)


def _entries(content: Any) -> list[Any]:
    entries = content.get("results") if isinstance(content, dict) else content
    if isinstance(entries, list) and (not entries or any(isinstance(e, dict) and "memory" in e for e in entries)):
        return entries
    raise Invalid(f"The file is of no known kind. {WHAT_IS_READ}")


def _line(memory: _Mem0Memory, owner: dict[str, str]) -> Line:
    times = {
        "created_at": memory.created_at,
        "occurred_at": memory.updated_at or memory.created_at,
        "lapses_at": _end(memory.expiration_date),
    }
    return {
        "kind": "memory",
        **owner,
        "id": stable_id("mem0", *owner, *owner.values(), memory.id),
        "text": memory.memory,
        "namespace": memory.agent_id or "profile",
        "session_id": memory.run_id or None,
        "name": memory.actor_id or None,
        "keywords": memory.categories or [],
        "metadata": memory.metadata or {},
        **{name: time.isoformat() for name, time in times.items() if time},
    }


def _end(expiration: date | datetime | None) -> date | None:
    """Return the `lapses_at` for an expiration date.

    mem0 hides a memory after its last day but keeps it, whereas `expires_at` would erase it.
    """
    if expiration is None or isinstance(expiration, datetime):
        return expiration
    return expiration + timedelta(1) if expiration.year < 9998 else None
