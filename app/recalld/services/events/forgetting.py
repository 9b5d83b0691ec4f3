"""Carries out "forget that ...": it retires the matching memories, which can be undone, and erases nothing."""

from collections.abc import Sequence

from recalld.domain.records import Filters, Owner, Record
from recalld.domain.timeline import Ruling
from recalld.services.core.ledger import Ledger
from recalld.services.memories.decisions import decide
from recalld.store import assertions, index, records
from recalld.understanding import is_meant, terms_to_forget

_CANDIDATES = 100
_REASON = "A message asked to forget it."


def forget_as_asked(ledger: Ledger, event: Record, targets: Sequence[str]) -> None:
    """Forget the earlier memories that a message asks to have forgotten."""
    owner = ledger.lock(event.owner)
    meant = {memory.number for target in targets for memory in _matching(ledger, owner, event, target)}
    if event.captured:
        # It was obeyed at once. That leaves the facts of earlier messages that have been read since.
        meant = {number for number in meant if number > event.number}
    asserted = assertions.of(ledger.conn, owner.number, meant)
    earlier = [
        number for number, own in asserted.items() if (own[0].at, own[0].event or 0) < (event.occurred_at, event.number)
    ]
    if rulings := [Ruling(n, n, "forget", _REASON, "person", event.occurred_at, event.number) for n in earlier]:
        decide(ledger, owner.number, rulings)


def _matching(ledger: Ledger, owner: Owner, event: Record, target: str) -> list[Record]:
    numbers = index.containing(
        ledger.conn, owner.number, terms_to_forget(target), Filters(kinds=("memory",)), _CANDIDATES
    )
    found = records.numbered(ledger.conn, owner.number, numbers).values()
    memories = [memory for memory in found if memory.can_be_forgotten(event.occurred_at)]
    return [memory for memory in memories if _within_reach(owner, event, memory) and is_meant(target, _as_said(memory))]


def _within_reach(owner: Owner, event: Record, memory: Record) -> bool:
    """Each speaker can take back only their own words, and nobody what the backend has laid down."""
    if memory.namespace == "policy" or (memory.pinned and not memory.captured):
        return False
    if owner.kind == "space":
        return memory.captured and (memory.author, memory.name) == (event.author, event.name or event.author)
    return memory.name in (None, event.name)


def _as_said(memory: Record) -> str:
    return memory.text.removeprefix(f"{memory.name}: ")
