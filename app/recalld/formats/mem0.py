"""What mem0's `get_all` returns, saved as JSON: `{"results": [...]}`, the list alone, or a list of pages."""

from collections.abc import Iterator
from datetime import UTC, date, datetime
from typing import Any

from pydantic import AliasChoices, AliasGenerator, BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from recalld.errors import Invalid
from recalld.formats.foreign import WHAT_IS_READ, Line, shaped, stable_id
from recalld.formats.mem0_ids import Ids, end_of

_IDS_IN_METADATA = ("user_id", "userId")


class _Mem0Memory(BaseModel):
    # The TypeScript SDK spells each field in camel case.
    model_config = ConfigDict(
        coerce_numbers_to_str=True,
        alias_generator=AliasGenerator(validation_alias=lambda name: AliasChoices(name, to_camel(name))),
    )

    id: str
    memory: str
    user_id: str | None = None
    agent_id: str | None = None
    app_id: str | None = None
    run_id: str | None = None
    session_id: str | None = None
    """The run, as the hosted `get_all` names it."""
    actor_id: str | None = None
    metadata: dict[str, Any] | None = None
    categories: list[str] | None = None
    created_at: datetime | None = None
    updated_at: datetime | None = None
    expiration_date: date | datetime | None = None
    replaced_by: str | None = None

    @property
    def ids(self) -> Ids:
        return Ids(self.user_id, self.agent_id, self.app_id, self.run_id or self.session_id)


def memory_lines(content: Any, owner: dict[str, str]) -> Iterator[Line]:
    """Yield a line for each memory, and for each replacement.

    A `user_id` in `owner` takes every memory. A `space_id` takes those that name no user.
    """
    read = [shaped(_Mem0Memory, each, f"memory {number}") for number, each in enumerate(_entries(content), 1)]
    if "user_id" in owner and len({_user_of(memory) for memory in read} - {None}) > 1:
        raise Invalid("The file holds memories of several users. Leave out --user, so that they stay apart.")
    # Pages overlap if memories were added while they were fetched.
    placed = {
        (*own.items(), memory.id): (memory, own)
        for number, memory in enumerate(read, 1)
        if memory.memory.strip() and (own := _owner_of(memory, owner, number))
    }
    for memory, own in placed.values():
        line = _line(memory, own)
        if memory.replaced_by in (None, "", memory.id):
            yield line
        else:
            successor, _ = placed.get((*own.items(), memory.replaced_by), (None, None))
            yield from _replaced(line, memory, successor, own)


def _user_of(memory: _Mem0Memory) -> str | None:
    """An app may have kept its users apart by metadata alone, and they must not become one either."""
    held = (str(value) for name, value in (memory.metadata or {}).items() if name in _IDS_IN_METADATA)
    return memory.user_id or next(held, None)


def _owner_of(memory: _Mem0Memory, given: dict[str, str], number: int) -> dict[str, str]:
    if "user_id" in given or (given and not memory.user_id):
        return given
    if not any(memory.ids):
        raise Invalid(f"memory {number}: it names no user. Give --user or --space for such memories.")
    return memory.ids.owner


def _entries(content: Any) -> list[Any]:
    entries = content.get("results") if isinstance(content, dict) else content
    if isinstance(entries, list) and all(isinstance(e, dict) and isinstance(e.get("results"), list) for e in entries):
        entries = [entry for page in entries for entry in page["results"]]
    if isinstance(entries, list) and (not entries or any(isinstance(e, dict) and "memory" in e for e in entries)):
        return entries
    raise Invalid(f"The file is of no known kind. {WHAT_IS_READ}")


def _line(memory: _Mem0Memory, owner: dict[str, str]) -> Line:
    times = {
        "created_at": memory.created_at,
        # Being replaced may have moved `updated_at`, which then says when it ended.
        "occurred_at": (not memory.replaced_by and memory.updated_at) or memory.created_at,
        "lapses_at": end_of(memory.expiration_date),
    }
    return {
        "kind": "memory",
        **owner,
        "id": _id(memory, owner),
        "text": memory.memory,
        **memory.ids.fields(),
        "name": memory.actor_id or None,
        "keywords": memory.categories or [],
        "metadata": memory.metadata or {},
        **{name: time.isoformat() for name, time in times.items() if time},
    }


def _replaced(line: Line, memory: _Mem0Memory, successor: _Mem0Memory | None, owner: dict[str, str]) -> Iterator[Line]:
    """Yield a replaced memory with the ruling that ends it. Without its successor in the file, it just ends."""
    known = [time for time in (successor.created_at if successor else memory.updated_at, memory.created_at) if time]
    at = max(known, key=lambda time: time.replace(tzinfo=time.tzinfo or UTC), default=datetime.now(UTC)).isoformat()
    other = _id(successor, owner) if successor else None
    yield {"occurred_at": at, **line, "superseded_at": at, "superseded_by": other}
    ruling = {"record": line["id"], "other": other or line["id"], "relation": "overrule" if other else "forget"}
    yield {"kind": "ruling", **owner, **ruling, "reason": "mem0 had replaced it.", "judge": "llm", "at": at}


def _id(memory: _Mem0Memory, owner: dict[str, str]) -> str:
    return stable_id("mem0", *owner, *owner.values(), memory.id)
