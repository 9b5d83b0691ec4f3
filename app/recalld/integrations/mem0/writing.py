"""mem0's calls that write."""

from typing import Any

from recalld.domain.records import Kind, new_id
from recalld.errors import Invalid, NotFound
from recalld.formats.foreign import shaped
from recalld.formats.mem0_ids import Ids, end_of
from recalld.integrations.mem0 import filters, reading, views
from recalld.integrations.mem0.views import Fields
from recalld.schemas import mem0
from recalld.schemas.erasure import OwnerErasing
from recalld.schemas.events import NewEvents
from recalld.schemas.feedback import Feedback
from recalld.schemas.memories import Memory, MemoryEdit, NewMemory
from recalld.services.core.access import Caller, Coverage
from recalld.services.core.runtime import Runtime
from recalld.services.erasure import filtered
from recalld.services.erasure import service as erasure
from recalld.services.events import awaited
from recalld.services.feedback import service as feedback
from recalld.services.memories import across_owners, history
from recalld.services.memories import service as memories

_SIGNALS = {"POSITIVE": 1.0, None: 0.5, "NEGATIVE": 0.25, "VERY_NEGATIVE": 0.0}


def add(runtime: Runtime, caller: Caller, request: mem0.Mem0Add) -> Fields:
    """Store messages and capture their facts or, without `infer`, store each message as a memory."""
    ids = _ids_of(request)
    common = {**ids.owner, **ids.fields(), "lapses_at": end_of(request.expiration_date)}
    own = {"metadata": request.metadata or {}, "occurred_at": request.timestamp}
    spoken = [each for each in request.messages if each.role in ("user", "assistant")]
    said = [(each, text) for each in spoken if (text := "\n".join(filter(None, each.parts))).strip()]
    if not said:
        raise Invalid("messages: no message of the user's or the assistant's has text. Images and files are not read.")
    if request.infer:
        # With an id of its own, a message that is added again after its deletion is not taken for a retry.
        messages = [
            {"role": each.role, "name": each.name, "content": text, "external_id": new_id(), **own}
            for each, text in said
        ]
        event_id = awaited.store_and_capture(runtime, caller, shaped(NewEvents, common | {"messages": messages}, "add"))
        added = _made_with(runtime, caller, event_id)
    else:
        stored = memories.store(
            runtime, caller, [shaped(NewMemory, {"text": text, **common, **own}, "add") for _, text in said]
        )
        added, event_id = [memory for memory, _ in stored], max(stored, key=lambda pair: pair[1])[0].id
    unread = sum(each.parts.count(None) for each in spoken)
    message = f"Memories added: {len(added)}." + (f" Images and files, which are not read: {unread}." if unread else "")
    return {
        "message": message,
        "status": "SUCCEEDED",
        "event_id": event_id,
        "results": list(map(views.show_added, added)),
    }


def get_event(runtime: Runtime, caller: Caller, event_id: str) -> Fields:
    """Answer a client that polls for an add, which was complete when it returned."""
    results = list(map(views.show_added, _made_with(runtime, caller, event_id)))
    return {"id": event_id, "event_type": "ADD", "status": "SUCCEEDED", "results": results}


def update(runtime: Runtime, caller: Caller, memory_id: str, request: mem0.Mem0Update) -> Fields:
    memories.edit(runtime, caller, memory_id, _edit(request))
    return reading.get(runtime, caller, memory_id)


def update_all(runtime: Runtime, caller: Caller, request: mem0.Mem0BatchUpdate) -> Fields:
    """Check the whole batch, and then make its edits one by one."""
    edits = [(each.memory_id, _edit(each)) for each in request.memories]
    known = across_owners.by_id(runtime, caller, [id for id, _ in edits])
    if unknown := [position for position, (id, _) in enumerate(edits) if id not in known]:
        raise NotFound(f"memories.{unknown[0]}: no memory has this id, so none was updated.")
    for memory_id, edit in edits:
        memories.edit(runtime, caller, memory_id, edit)
    return {"message": f"Successfully updated {len(edits)} memories"}


def delete(runtime: Runtime, caller: Caller, memory_id: str, *, with_replaced: bool) -> Fields:
    filtered.erase_by_id(runtime, caller, _with_replaced(runtime, caller, memory_id) if with_replaced else [memory_id])
    return {"message": "Memory deleted successfully!"}


def delete_batch(runtime: Runtime, caller: Caller, request: mem0.Mem0BatchDeletion) -> Fields:
    erased = filtered.erase_by_id(runtime, caller, [each.memory_id for each in request.memories])
    return {"message": f"Successfully deleted {erased.memories} memories"}


def delete_all(runtime: Runtime, caller: Caller, request: mem0.Mem0Deletion) -> Fields:
    objects = {name: filters.parse_parameter(name, getattr(request, name)) for name in ("filters", "metadata")}
    selection = shaped(mem0.Mem0Selection, request.model_dump() | objects, "delete_all")
    return {"message": "Memories deleted successfully!", "count": _erase(runtime, caller, reading.selected(selection))}


def delete_entity(runtime: Runtime, caller: Caller, type: str, name: str) -> Fields:
    """Erase a user whole, or what an agent, an app or a run holds. One that is gone already is no error."""
    if f"{type}_id" not in Ids._fields:
        raise NotFound("An entity's type is user, agent, app or run.")
    if type == "user":
        erasure.erase_owner(runtime, caller, shaped(OwnerErasing, {"user_id": name}, "entity"))
    else:
        # Under `in`, a name such as * stands for itself.
        _erase(runtime, caller, filters.read_coverage([{f"{type}_id": {"in": [name]}}]))
    return {"message": "Entity deleted successfully!"}


def give_feedback(runtime: Runtime, caller: Caller, request: mem0.Mem0Feedback) -> Fields:
    feedback.give(runtime, caller, Feedback(id=request.memory_id, signal=_SIGNALS[request.feedback]))
    return {"id": request.memory_id, "feedback": request.feedback, "feedback_reason": request.feedback_reason}


def _ids_of(request: mem0.Mem0Add) -> Ids:
    given = {name: {getattr(request, name), getattr(request.filters, name)} - {None} for name in Ids._fields}
    if unclear := [name for name, values in given.items() if len(values) > 1 or "*" in values]:
        raise Invalid(f"{unclear[0]}: give one value, which is not *.")
    if not any(given.values()):
        raise Invalid("Name a user_id, agent_id, app_id or run_id.")
    return Ids(**{name: value for name, values in given.items() for value in values})


def _made_with(runtime: Runtime, caller: Caller, record_id: str) -> list[Memory]:
    ids = awaited.made_with(runtime, caller, record_id)
    found = across_owners.by_id(runtime, caller, ids)
    return [found[id].memory for id in ids if id in found]


def _edit(request: mem0.Mem0Update) -> MemoryEdit:
    given: dict[str, Any] = {"text": request.text, "metadata": request.metadata, "occurred_at": request.timestamp}
    ends = {"lapses_at": end_of(request.expiration_date)} if "expiration_date" in request.model_fields_set else {}
    return shaped(MemoryEdit, {name: value for name, value in given.items() if value is not None} | ends, "update")


def _with_replaced(runtime: Runtime, caller: Caller, memory_id: str) -> set[str]:
    """Return the memory with those that it replaced, and those that they replaced."""
    line = across_owners.by_id(
        runtime, caller, {each.memory_id for each in history.history(runtime, caller, memory_id).items}
    )
    going = {memory_id}
    while earlier := {id for id, each in line.items() if each.memory.superseded_by in going} - going:
        going |= earlier
    return going


def _erase(runtime: Runtime, caller: Caller, coverage: Coverage) -> int:
    """Under any other filter, a message may also have given a memory that is to stay, so it is only blanked."""
    kinds: tuple[Kind, ...] = ("event", "memory") if filters.selects_by_ids_alone(coverage) else ("memory",)
    return filtered.erase_covered(runtime, caller, coverage, kinds).memories
