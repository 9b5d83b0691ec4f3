from typing import Annotated

from fastapi import Query, Response

from recalld.routers.guard import TheCaller, TheRuntime, api_router, options
from recalld.schemas.common import Page
from recalld.schemas.erasure import Erased, MemoryErasing
from recalld.schemas.memories import (
    FilteredErasing,
    History,
    Memories,
    Memory,
    MemoryEdit,
    MemoryListing,
    NewMemories,
    NewMemory,
    Settlement,
)
from recalld.services.erasure import filtered
from recalld.services.erasure import service as erasure
from recalld.services.memories import decisions, history
from recalld.services.memories import service as memories

router = api_router("memories")


@router.post("/v1/memories", status_code=201, responses={200: {"model": Memory, "description": "It was a repeat"}})
def store_memory(body: NewMemory, response: Response, runtime: TheRuntime, caller: TheCaller) -> Memory:
    """Store a fact. It repeats, replaces, disputes or adds to what the owner has, which is decided before the reply."""
    [(memory, created)] = memories.store(runtime, caller, [body])
    response.status_code = 201 if created else 200
    return memory


@router.post("/v1/memories/batch", status_code=201)
def store_memories(body: NewMemories, runtime: TheRuntime, caller: TheCaller) -> Memories:
    """Store several facts, all or nothing. The reply has them in the order sent."""
    return Memories(memories=[memory for memory, _ in memories.store(runtime, caller, body.memories)])


@router.get("/v1/memories")
def list_memories(listing: Annotated[MemoryListing, Query()], runtime: TheRuntime, caller: TheCaller) -> Page[Memory]:
    """An owner's memories, newest first."""
    return memories.page(runtime, caller, listing)


@router.delete("/v1/memories")
@options(pool="bulk")
def erase_memories(request: Annotated[FilteredErasing, Query()], runtime: TheRuntime, caller: TheCaller) -> Erased:
    """Erase the memories that match a filter, and blank the spans that stated them. Try it with `dry_run` first."""
    return filtered.erase_memories(runtime, caller, request)


@router.get("/v1/memories/{id}")
def get_memory(id: str, runtime: TheRuntime, caller: TheCaller) -> Memory:
    """Reading a memory is not an access."""
    return memories.get(runtime, caller, id)


@router.patch("/v1/memories/{id}")
def edit_memory(id: str, body: MemoryEdit, runtime: TheRuntime, caller: TheCaller) -> Memory:
    """Change the fields that the body names. The history keeps the earlier version."""
    return memories.edit(runtime, caller, id, body)


@router.delete("/v1/memories/{id}")
def erase_memory(id: str, request: Annotated[MemoryErasing, Query()], runtime: TheRuntime, caller: TheCaller) -> Erased:
    """Erase a memory for good, and blank the spans that stated it in events. What it had replaced holds again."""
    return erasure.erase_memory(runtime, caller, id, request)


@router.get("/v1/memories/{id}/history")
def get_history(id: str, runtime: TheRuntime, caller: TheCaller) -> History:
    """Every version and change with its reason, and the periods in which each value held."""
    return history.history(runtime, caller, id)


@router.post("/v1/memories/{id}/settle")
def settle_dispute(id: str, body: Settlement, runtime: TheRuntime, caller: TheCaller) -> Memory:
    """End this memory's disputes."""
    return decisions.settle(runtime, caller, id, body)


@router.post("/v1/memories/{id}/forget")
@options(retried=True)
def forget_memory(id: str, runtime: TheRuntime, caller: TheCaller) -> Memory:
    """Retire a memory without erasing it. `undo` brings it back."""
    return decisions.forget(runtime, caller, id)


@router.post("/v1/memories/{id}/undo")
@options(retried=True)
def undo_supersession(id: str, runtime: TheRuntime, caller: TheCaller) -> Memory:
    """Make a superseded or forgotten memory hold again: beside its replacement or, with a key, in its place."""
    return decisions.undo(runtime, caller, id)
