"""Explicit decisions about what holds. A person's outranks the LLM's, which outranks inference."""

import time
from collections.abc import Callable, Sequence
from typing import Literal

from recalld.errors import Conflict
from recalld.records import Record, has_ended
from recalld.schemas.memories import Memory, Settlement
from recalld.services.access import Caller
from recalld.services.facts import judging, validity
from recalld.services.facts.views import show_memory
from recalld.services.runtime import Runtime
from recalld.services.writing import retries
from recalld.services.writing.ledger import Ledger, transact
from recalld.services.writing.retries import Outcome
from recalld.store import assertions, connections, rulings
from recalld.truth.timeline import AUTHORITY, Assertion, Ruling

_SETTLED = {"add": "A person ruled that both hold.", "overrule": "A person settled the dispute."}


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
    def act(ledger: Ledger, memory: Record) -> None:
        disputes = (
            each for each in connections.of(ledger.conn, memory.owner, [memory.number]) if each.sort == "dispute"
        )
        rivals = [each.number for each in disputes if not has_ended(each.ends_at, ledger.now)]
        if not rivals or has_ended(memory.ends_at, ledger.now):
            raise Conflict("This memory is in no open dispute, so there is nothing to settle.")
        relation: Literal["add", "overrule"] = "add" if settlement.keep_both else "overrule"
        reason = _SETTLED[relation]
        decided = [Ruling(rival, memory.number, relation, reason, "person", ledger.now) for rival in rivals]
        decide(ledger, memory.owner, decided)
        ledger.log(memory, "settled", reason, author=caller.user_id)

    return _act_on(runtime, caller, memory_id, act)


def forget(runtime: Runtime, caller: Caller, memory_id: str) -> Memory:
    def act(ledger: Ledger, memory: Record) -> None:
        if memory.can_be_forgotten(ledger.now):
            at = max(ledger.now, memory.occurred_at, memory.last_accessed_at)
            ruling = Ruling(memory.number, memory.number, "forget", "A person asked to forget it.", "person", at)
            decide(ledger, memory.owner, [ruling])

    return _act_on(runtime, caller, memory_id, act)


def undo(runtime: Runtime, caller: Caller, memory_id: str) -> Memory:
    def act(ledger: Ledger, memory: Record) -> None:
        if memory.superseded_at is None:
            raise Conflict("This memory is not superseded, so there is nothing to undo.")
        _bring_back(ledger, memory, caller.author_in(ledger.owners[memory.owner], None))

    return _act_on(runtime, caller, memory_id, act)


def _act_on(runtime: Runtime, caller: Caller, memory_id: str, act: Callable[[Ledger, Record], None]) -> Memory:
    def work(ledger: Ledger) -> Memory:
        memory = ledger.record(caller, memory_id, "memory")

        def write() -> list[Outcome]:
            act(ledger, memory)
            return [Outcome(memory.owner, memory.number, created=False)]

        retries.once(ledger, caller, write)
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


def _pair(ruling: Ruling) -> frozenset[int]:
    return frozenset((ruling.record, ruling.other))
