"""Erasing records, with all that was derived from them alone."""

from collections import Counter
from collections.abc import Callable, Collection

from recalld.schemas.erasure import Erased, Erasing, MemoryErasing
from recalld.schemas.events import ChatErasing
from recalld.services.access import Caller, find_owner
from recalld.services.erasing import blanking, scrubbing
from recalld.services.facts import judging, validity
from recalld.services.runtime import Runtime
from recalld.services.writing.ledger import Ledger, transact
from recalld.store import assertions, records, rulings, spans


def erase_memory(runtime: Runtime, caller: Caller, memory_id: str, request: MemoryErasing) -> Erased:
    def work(ledger: Ledger) -> Erased:
        memory = ledger.record(caller, memory_id, "memory")
        blanked = [] if request.keep_sources else blanking.blank_statements(ledger, memory)
        return erase(ledger, memory.owner, [memory.number]).model_copy(update={"blanked_ids": blanked})

    return carry_out(runtime, request, work)


def erase_event(runtime: Runtime, caller: Caller, event_id: str, request: Erasing) -> Erased:
    def work(ledger: Ledger) -> Erased:
        event = ledger.record(caller, event_id, "event")
        return erase(ledger, event.owner, [event.number])

    return carry_out(runtime, request, work)


def erase_chat(runtime: Runtime, caller: Caller, request: ChatErasing) -> Erased:
    def work(ledger: Ledger) -> Erased:
        if not (owner := find_owner(ledger.conn, caller, request.owner, write=True)):
            return Erased()
        ledger.lock(owner.number)
        return erase(ledger, owner.number, records.in_session(ledger.conn, owner.number, request.session_id))

    return carry_out(runtime, request, work)


def carry_out(runtime: Runtime, request: Erasing, work: Callable[[Ledger], Erased]) -> Erased:
    erased = transact(runtime, work)
    if request.scrub:
        scrubbing.scrub(runtime)
    return erased.model_copy(update={"scrubbed": request.scrub and runtime.database.scrubs_bytes})


def erase(ledger: Ledger, owner: int, numbers: Collection[int]) -> Erased:
    """Erase records of a locked owner, and the memories that only they asserted."""
    withdrawn = assertions.withdraw_events(ledger.conn, owner, numbers)
    return erase_unasserted(ledger, owner, withdrawn | _take_back_requests(ledger, owner, numbers), also=numbers)


def retire_events(ledger: Ledger, owner: int, events: Collection[int]) -> None:
    """Erase events at the end of their retention. The facts that were captured from them stay."""
    if events:
        assertions.detach_events(ledger.conn, owner, events)
        rulings.detach_events(ledger.conn, owner, events)
        ledger.remove(owner, events)
        scrubbing.request(ledger.conn)


def withdraw(ledger: Ledger, owner: int, events: Collection[int]) -> None:
    """Take back all that came from events whose text is about to change."""
    spans.clear_events(ledger.conn, owner, events)
    withdrawn = assertions.withdraw_events(ledger.conn, owner, events)
    erase_unasserted(ledger, owner, withdrawn | _take_back_requests(ledger, owner, events))
    scrubbing.request(ledger.conn)


def erase_unasserted(ledger: Ledger, owner: int, memories: set[int], also: Collection[int] = ()) -> Erased:
    """`memories` have lost assertions: those with none left go, as do the records in `also`."""
    left = assertions.of(ledger.conn, owner, memories - set(also))
    going = {*also, *(memories - left.keys())}
    kinds = Counter(record.kind for record in records.numbered(ledger.conn, owner, going).values())
    concerned = {*left, *validity.partners(ledger, owner, going | left.keys())}
    if kinds:
        ledger.remove(owner, going)
        scrubbing.request(ledger.conn)
    for memory in records.numbered(ledger.conn, owner, left.keys()).values():
        first = left[memory.number][0]
        session_id = first.session_id if memory.captured else memory.session_id
        ledger.change(memory, occurred_at=first.at, author=first.author, session_id=session_id)
    restored = [memory.id for memory in judging.reconsider(ledger, owner, concerned)] if concerned else []
    return Erased(events=kinds["event"], memories=kinds["memory"], passages=kinds["passage"], restored_ids=restored)


def _take_back_requests(ledger: Ledger, owner: int, events: Collection[int]) -> set[int]:
    asked = rulings.asked_in(ledger.conn, owner, events)
    rulings.remove(ledger.conn, owner, asked)
    return {ruling.record for ruling in asked}
