"""Erasure of what a filter, a scope or a list of ids selects.

What goes is fixed first. It then goes in steps, the oldest first, so that other writes get their turn. After a failure
the same request takes what is left.
"""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from recalld.domain.records import Kind, Record, Span
from recalld.schemas.erasure import Erased, Erasing, OwnerErasing
from recalld.schemas.memories import FilteredErasing
from recalld.services.core.access import Caller, Coverage, covered_owners, find_owner, find_record
from recalld.services.core.cache import NotReady
from recalld.services.core.ledger import Ledger, transact
from recalld.services.core.runtime import Runtime
from recalld.services.erasure import blanking, service
from recalld.services.erasure.service import Erasure
from recalld.services.memories.service import listing_filters
from recalld.store import across_owners, documents, listings, records

_PER_STEP = 100


def erase_memories(runtime: Runtime, caller: Caller, request: FilteredErasing) -> Erased:
    """Erase the memories that a listing with these filters and `status=all` shows."""
    filters = listing_filters(request.model_copy(update={"status": request.status or "all"}), time.time())
    with runtime.database.read() as conn:
        owner = find_owner(conn, caller, request.owner, write=True)
        found = listings.ids(conn, owner.number, "memory", **filters) if owner else {}
    if request.dry_run or owner is None:
        return Erased(memories=len(found), memory_ids=list(found.values()), dry_run=request.dry_run)
    erased = _erase(runtime, {owner.number: list(found)}, keep_sources=request.keep_sources)
    erased.memory_ids = list(found.values())
    erased.restored_ids = sorted(set(erased.restored_ids).difference(erased.memory_ids))
    erased.retired_ids = sorted(set(erased.retired_ids).difference(erased.memory_ids))
    return service.scrubbed(runtime, request, erased)


def erase_scope(runtime: Runtime, caller: Caller, request: OwnerErasing) -> Erased:
    """Erase an owner's events, memories and documents of one scope."""
    caller.require_control(request.owner)
    scopes = (request.scope,)
    with runtime.database.read() as conn:
        if not (owner := find_owner(conn, caller, request.owner, write=True)):
            return Erased()
        kinds: tuple[Kind, ...] = ("event", "memory")
        numbers = [number for kind in kinds for number in listings.ids(conn, owner.number, kind, scopes=scopes)]
        posted = documents.page(conn, owner.number, prefix=None, after=None, limit=None, scopes=scopes)
    parts = [_erase(runtime, {owner.number: numbers}, keep_sources=True)]
    parts += [service.erase_document(runtime, caller, document.id, Erasing()) for document in posted]
    return service.scrubbed(runtime, request, _total(parts).model_copy(update={"restored_ids": [], "retired_ids": []}))


def erase_covered(runtime: Runtime, caller: Caller, coverage: Coverage, kinds: Sequence[Kind]) -> Erased:
    """Erase the records of these kinds that meet a condition, in the order of the kinds."""
    with runtime.database.read() as conn:
        owners = [owner.number for owner in covered_owners(conn, caller, coverage, write=True)]
        found = {
            owner: [
                number for kind in kinds for number in listings.ids(conn, owner, kind, condition=coverage.condition)
            ]
            for owner in across_owners.holders(conn, owners, kinds, coverage.condition)
        }
    return _erase(runtime, found, keep_sources=False)


def erase_by_id(runtime: Runtime, caller: Caller, ids: Collection[str]) -> Erased:
    """Erase these memories and no twin of theirs. If one of them is unknown, none is erased."""
    with runtime.database.read() as conn:
        memories = [find_record(conn, caller, each, "memory", write=True)[1] for each in set(ids)]
    found = defaultdict(list)
    for memory in sorted(memories, key=lambda memory: memory.occurred_at):
        found[memory.owner].append(memory.number)
    return _erase(runtime, found, keep_sources=False)


def _erase(runtime: Runtime, by_owner: Mapping[int, Sequence[int]], *, keep_sources: bool) -> Erased:
    return _total(
        transact(runtime, partial(_step, owner, numbers[start : start + _PER_STEP], keep_sources))
        for owner, numbers in by_owner.items()
        for start in range(0, len(numbers), _PER_STEP)
    )


def _step(owner: int, numbers: Sequence[int], keep_sources: bool, ledger: Ledger) -> Erased:
    erasure = Erasure(ledger, ledger.lock(owner))
    memories = records.of_kind(ledger.conn, owner, "memory", numbers)
    worded = [(memory, blanking.wordings_of(ledger, [memory])) for memory in memories]
    has_sources = not keep_sources and records.any_of_kind(ledger.conn, owner, "event")
    places = _sentences(ledger, worded, sparing=set(numbers)) if has_sources else []
    return erasure.erase_facts(numbers, [own for _, own in worded], places)


def _sentences(
    ledger: Ledger, worded: Sequence[tuple[Record, tuple[str, ...]]], sparing: Collection[int]
) -> list[tuple[Record, list[Span]]]:
    """Return where events state these memories. `sparing` are about to go whole, and so need no blanking."""
    places: dict[int, tuple[Record, list[Span]]] = {}
    for memory, wordings in worded:
        # Going on queues what the other memories need too, so that all take as few attempts as one.
        with suppress(NotReady):
            for event, spans in blanking.sentences_of(ledger, [memory], wordings):
                places.setdefault(event.number, (event, []))[1].extend(spans)
    ledger.cache.require_all()
    return [place for number, place in places.items() if number not in sparing]


def _total(parts: Iterable[Erased]) -> Erased:
    total = Erased()
    for part in parts:
        for name in ("events", "memories", "passages", "blanked_ids", "restored_ids", "retired_ids"):
            setattr(total, name, getattr(total, name) + getattr(part, name))
    total.blanked_ids = list(dict.fromkeys(total.blanked_ids))
    return total
