"""Explicit decisions about what holds. A person's outranks the LLM's, which outranks inference."""

import time
from collections.abc import Sequence

from recalld.errors import Conflict
from recalld.records import Record
from recalld.schemas.memories import Memory, Settlement
from recalld.services.access import Caller
from recalld.services.facts import judging, validity
from recalld.services.facts.views import show_memory
from recalld.services.runtime import Runtime
from recalld.services.writing.ledger import Ledger, transact
from recalld.store import assertions, connections, rulings
from recalld.truth.timeline import AUTHORITY, Assertion, Ruling


def decide(ledger: Ledger, owner: int, decided: Sequence[Ruling]) -> None:
    """Put each ruling in the place of its pair's, unless that has more authority."""
    concerned = {number for ruling in decided for number in (ruling.record, ruling.other)}
    standing = {_pair(ruling): ruling for ruling in rulings.involving(ledger.conn, owner, concerned)}
    new = {
        _pair(ruling): ruling
        for ruling in decided
        if AUTHORITY[ruling.judge] >= AUTHORITY[standing.get(_pair(ruling), ruling).judge]
    }
    rulings.remove(ledger.conn, owner, [standing[pair] for pair in new.keys() & standing.keys()])
    rulings.add(ledger.conn, owner, list(new.values()))
    validity.update(ledger, owner, concerned)


def settle(runtime: Runtime, caller: Caller, memory_id: str, settlement: Settlement) -> Memory:
    def work(ledger: Ledger) -> Memory:
        memory = ledger.record(caller, memory_id, "memory")
        connected = connections.of(ledger.conn, memory.owner, [memory.number])
        rivals = [each.number for each in connected if each.sort == "dispute" and each.holds(ledger.now)]
        if not rivals or _has_ended(memory, ledger.now):
            raise Conflict("This memory is in no open dispute, so there is nothing to settle.")
        if settlement.keep_both:
            decided = [
                Ruling(r, memory.number, "add", "A person ruled that both hold.", "person", ledger.now) for r in rivals
            ]
        else:
            decided = [
                Ruling(r, memory.number, "overrule", "A person settled the dispute.", "person", ledger.now)
                for r in rivals
            ]
        decide(ledger, memory.owner, decided)
        ledger.log(memory, "settled", decided[0].reason, author=caller.user_id)
        return show_memory(ledger, memory.owner, memory.number)

    return transact(runtime, work)


def forget(runtime: Runtime, caller: Caller, memory_id: str) -> Memory:
    def work(ledger: Ledger) -> Memory:
        memory = ledger.record(caller, memory_id, "memory")
        if not _has_ended(memory, ledger.now):
            at = max(ledger.now, memory.occurred_at, memory.last_accessed_at)
            decide(
                ledger,
                memory.owner,
                [Ruling(memory.number, memory.number, "forget", "A person asked to forget it.", "person", at)],
            )
        return show_memory(ledger, memory.owner, memory.number)

    return transact(runtime, work)


def undo(runtime: Runtime, caller: Caller, memory_id: str) -> Memory:
    def work(ledger: Ledger) -> Memory:
        memory = ledger.record(caller, memory_id, "memory")
        if memory.superseded_at is None:
            raise Conflict("This memory is not superseded, so there is nothing to undo.")
        _bring_back(ledger, memory, caller.author_in(ledger.owners[memory.owner], None))
        return show_memory(ledger, memory.owner, memory.number)

    return transact(runtime, work)


def _bring_back(ledger: Ledger, memory: Record, author: str | None) -> None:
    number, ended_at = memory.number, memory.superseded_at or 0
    standing = rulings.involving(ledger.conn, memory.owner, [number])
    against = [each for each in standing if each.record == number and each.relation in ("forget", "overrule")]
    rulings.remove(ledger.conn, memory.owner, against)
    rivals = {each.partner_of(number) for each in standing if each.relation == "replace" or each in against} - {number}
    if memory.key is not None and memory.superseded_by:
        # A key holds one value, so the old one is asserted again and takes the slot back.
        at = max(ledger.now, ended_at)
        assertions.add(ledger.conn, memory.owner, [Assertion(number, at, time.time(), author=author)])
        judging.reconsider(ledger, memory.owner, {number, *rivals})
        return
    asserted = assertions.of(ledger.conn, memory.owner, rivals)
    later = [rival for rival, own in asserted.items() if own[-1].at >= ended_at or rival == memory.superseded_by]
    reason = "A person undid the replacement."
    decide(ledger, memory.owner, [Ruling(number, rival, "add", reason, "person", ledger.now) for rival in later])
    validity.update(ledger, memory.owner, [number])


def _has_ended(memory: Record, now: float) -> bool:
    return memory.ends_at is not None and memory.ends_at <= now


def _pair(ruling: Ruling) -> frozenset[int]:
    return frozenset((ruling.record, ruling.other))
