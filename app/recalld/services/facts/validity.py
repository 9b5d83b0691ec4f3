"""Commits what `truth.timeline` derives. No other code sets a memory's supersession."""

from collections import defaultdict
from collections.abc import Collection

from recalld.records import Record
from recalld.services.facts import echoes
from recalld.services.writing.ledger import Ledger
from recalld.store import assertions, records, rulings
from recalld.truth import timeline
from recalld.truth.timeline import Ruling, Validity


def update(ledger: Ledger, owner: int, numbers: Collection[int]) -> list[Record]:
    """Derive these memories' validity again. Returns those that hold again."""
    by_record: defaultdict[int, list[Ruling]] = defaultdict(list)
    for ruling in rulings.involving(ledger.conn, owner, numbers):
        for number in {ruling.record, ruling.other}:
            by_record[number].append(ruling)
    asserted = assertions.of(ledger.conn, owner, {*numbers, *by_record})
    memories = records.numbered(ledger.conn, owner, asserted.keys())
    restored = []
    for number in sorted(asserted.keys() & set(numbers)):
        memory = memories[number]
        was_superseded = memory.superseded_at is not None
        _commit(ledger, memory, timeline.derive(number, asserted, by_record[number]), memories)
        if was_superseded and memory.superseded_at is None:
            restored.append(memory)
    return restored


def partners(ledger: Ledger, owner: int, numbers: Collection[int]) -> set[int]:
    """The other records that share a ruling with one of these."""
    found = rulings.involving(ledger.conn, owner, numbers)
    return {number for ruling in found for number in (ruling.record, ruling.other)} - set(numbers)


def _commit(ledger: Ledger, memory: Record, validity: Validity, memories: dict[int, Record]) -> None:
    ruling, was_current = validity.ruling, memory.superseded_at is None
    successor = ruling.partner_of(memory.number) if ruling and ruling.relation != "forget" else None
    changed = ledger.change(memory, superseded_at=validity.superseded_at, superseded_by=successor, gaps=validity.gaps)
    if not changed.keys() & {"superseded_at", "superseded_by"}:
        return
    if ruling is None:
        ledger.log(memory, "restored", "What had superseded it no longer stands.")
        return
    ledger.log(memory, "superseded" if successor else "forgotten", ruling.reason, other=successor)
    if was_current:
        echoes.find_events(ledger, memory)
        if successor:
            _bequeath(ledger, memory, memories[successor])


def _bequeath(ledger: Ledger, old: Record, new: Record) -> None:
    ledger.change(new, pinned=new.pinned or old.pinned, candidate=new.candidate and old.candidate)
