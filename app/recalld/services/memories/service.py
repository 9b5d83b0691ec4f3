"""Storing, reading and editing memories."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from recalld.domain.provenance import EDITED_REASON
from recalld.domain.records import Owner, Record, by_owner
from recalld.domain.timeline import Assertion
from recalld.errors import Invalid
from recalld.schemas.common import Page
from recalld.schemas.memories import Memory, MemoryEdit, MemoryFilter, MemoryListing, NewMemory
from recalld.services.core import retries
from recalld.services.core.access import Caller, find_owner, find_record, find_records
from recalld.services.core.cursors import cut_page, in_time, read_cursor
from recalld.services.core.ledger import Ledger, transact
from recalld.services.core.redaction import previous_fields, revised_fields, stored_fields
from recalld.services.core.retries import Written
from recalld.services.core.runtime import Runtime
from recalld.services.memories import judging
from recalld.services.memories.remembering import Draft, remember
from recalld.services.memories.views import show_memories, show_memory, turned
from recalld.store import assertions, connections, listings, records
from recalld.text.terms import word_starts

_COMPARED = {"text", "scope", "namespace", "key", "metadata", "session_id", "occurred_at"}


def store(runtime: Runtime, caller: Caller, requests: Sequence[NewMemory]) -> list[tuple[Memory, bool]]:
    """Store all the memories or none. Return each with whether it is new, and not a repeat."""
    now = time.time()
    prepared = [_record(caller, request, now) for request in requests]
    names = sorted({request.owner for request in requests}, key=lambda name: (name.kind, name.name))
    for name in names:
        caller.require(name, write=True)

    def work(ledger: Ledger) -> list[tuple[Memory, bool]]:
        owners = {name: ledger.open(caller, name) for name in names}

        def write() -> list[Written]:
            pairs = zip(requests, prepared, strict=True)
            return remember(ledger, [_draft(ledger, owners[each.owner], each, record) for each, (record, _) in pairs])

        outcomes = retries.once(ledger, caller, write)
        shown = _show(ledger, outcomes)
        return [
            (shown[outcome.owner, outcome.number].model_copy(update={"redacted": redacted}), outcome.created)
            for outcome, (_, redacted) in zip(outcomes, prepared, strict=True)
        ]

    return transact(runtime, work, expected=(record for record, _ in prepared))


def get(runtime: Runtime, caller: Caller, memory_id: str) -> Memory:
    """Return one memory."""
    with runtime.database.read() as conn:
        owner, memory = find_record(conn, caller, memory_id, "memory")
        return show_memories(conn, runtime.settings, owner, [memory], time.time())[0]


def page(runtime: Runtime, caller: Caller, listing: MemoryListing) -> Page[Memory]:
    """List one page of an owner's memories."""
    now, after = time.time(), read_cursor(listing.cursor, float, int)
    filters = listing_filters(listing, now)
    with runtime.database.read() as conn:
        if not (owner := find_owner(conn, caller, listing.owner)):
            return Page[Memory](items=[])
        found = listings.page(
            conn,
            owner.number,
            "memory",
            limit=listing.limit + 1,
            after=after,
            newest_first=True,
            matching=word_starts(listing.search) if listing.search else None,
            **filters,
        )
        memories, cursor = cut_page(found, listing.limit, in_time)
        return Page[Memory](items=show_memories(conn, runtime.settings, owner, memories, now), next_cursor=cursor)


def listing_filters(request: MemoryFilter, now: float) -> dict[str, Any]:
    """Return a request's filters as `store.listings` takes them."""
    statuses = None if request.status == "all" else [request.status] if request.status else listings.CURRENT
    filters = request.model_dump(include={"namespace", "type", "session_id", "key", "pinned", "disputed"})
    return filters | {"now": now, "statuses": statuses, "scopes": request.only_scopes, "condition": request.condition}


def edit(runtime: Runtime, caller: Caller, memory_id: str, request: MemoryEdit) -> Memory:
    """Change the given fields and links of a memory."""
    given, kinds = stored_fields(request.model_dump(exclude_unset=True, exclude={"links"}))

    def work(ledger: Ledger) -> Memory:
        memory = ledger.record(caller, memory_id, "memory")
        owner = ledger.owners[memory.owner]
        if request.links is not None:
            linked = _linked(ledger, owner, request.links)
            connections.unlink(ledger.conn, owner.number, memory.number)
            connections.link(ledger.conn, owner.number, [(memory.number, other) for other in linked])
        values, redacted = revised_fields(memory, given, kinds)
        edit_fields(ledger, memory, values, caller.author_in(owner, None), EDITED_REASON)
        return show_memory(ledger, owner.number, memory.number).model_copy(update={"redacted": redacted})

    return transact(runtime, work)


def edit_fields(
    ledger: Ledger, memory: Record, values: dict[str, Any], author: str | None, reason: str, at: float | None = None
) -> None:
    """Change a memory's fields, note that in its history, and judge it again."""
    if previous := previous_fields(memory, ledger.change(memory, **values)):
        at = at or time.time()
        ledger.log(memory, "edited", reason, at, author=author, previous=previous)
        _follow_edit(ledger, memory, previous, author, at)


def _record(caller: Caller, request: NewMemory, now: float) -> tuple[Record, list[str]]:
    fields, redacted = stored_fields(request.model_dump(exclude={"user_id", "space_id", "links"}, exclude_none=True))
    fields["author"] = caller.author_in(request.owner, request.author)
    fields["last_accessed_at"] = fields.setdefault("occurred_at", now)
    return Record(kind="memory", created_at=now, **fields), redacted


def _draft(ledger: Ledger, owner: Owner, request: NewMemory, record: Record) -> Draft:
    links = _linked(ledger, owner, request.links)
    return Draft(replace(record, owner=owner.number), frozenset(request.model_fields_set), links)


def _linked(ledger: Ledger, owner: Owner, ids: list[str]) -> list[int]:
    found = {each.id: each.number for each in find_records(ledger.conn, [owner], ids) if each.kind == "memory"}
    if unknown := [position for position, memory_id in enumerate(ids) if memory_id not in found]:
        raise Invalid(f"links.{unknown[0]}: no memory of this owner has that id.")
    return list(found.values())


def _follow_edit(ledger: Ledger, memory: Record, previous: dict[str, Any], author: str | None, at: float) -> None:
    if "occurred_at" in previous:
        assertions.move_start(ledger.conn, memory.owner, memory.number, previous["occurred_at"], memory.occurred_at)
    if "text" in previous and memory.captured:
        # It is the editor's word now, so erasing the message that it came from leaves it.
        words = {"text": memory.text, "type": memory.type}
        assertion = Assertion(memory.number, memory.occurred_at, at, author=author, words=words)
        assertions.add(ledger.conn, memory.owner, [assertion])
        ledger.change(memory, captured=False)
    if memory.pinned or "text" in previous:
        ledger.change(memory, candidate=False, dormant=False)
    if previous.keys() & _COMPARED:
        judging.revise(ledger, memory)


def _show(ledger: Ledger, outcomes: Sequence[Written]) -> dict[tuple[int, int], Memory]:
    shown: dict[tuple[int, int], Memory] = {}
    for owner, own in by_owner((outcome.owner, outcome.number) for outcome in outcomes).items():
        found = records.numbered(ledger.conn, owner, own)
        views = show_memories(ledger.conn, ledger.runtime.settings, ledger.owners[owner], [*found.values()], ledger.now)
        shown |= {(owner, number): view for number, view in zip(found, views, strict=True)}
        for retired in turned(ledger, owner)[0]:
            if successor := shown.get((owner, retired.superseded_by or 0)):
                successor.retired_ids.append(retired.id)
    return shown
