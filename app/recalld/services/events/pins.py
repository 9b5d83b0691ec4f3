"""Lets a turn follow a pin that it may end, though the reader found no fact in it: "enough poetry, I think".

A pin is in every context, so a missed ending does most harm there. The pin stays, since the turn may be a quotation.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from recalld.domain.facts import Comparison, Fact
from recalld.domain.records import Owner, Record
from recalld.domain.timeline import Ruling
from recalld.services.core.ledger import Ledger, transact
from recalld.services.core.runtime import Runtime
from recalld.services.memories.decisions import decide
from recalld.store import index, records, search
from recalld.understanding import may_end

_LONGEST_TURN = 400
_CLOSEST_PINS = 2


def follow(runtime: Runtime, owner: Owner, turns: Sequence[tuple[Record, Sequence[Fact]]]) -> Iterator[None]:
    """Compare each turn, without its facts, with the closest pins that came from chat. Yields after each turn."""
    turns = [(event, facts) for event, facts in turns if len(event.text) <= _LONGEST_TURN]
    with runtime.database.read() as conn:
        pinned = records.numbered(conn, owner.number, search.pinned(conn, owner.number) if turns else ())
        if not (pins := [each for each in pinned.values() if each.captured and each.superseded_at is None]):
            return
        vectors = index.vectors(conn, owner.number, [each.number for each in (*pins, *(turn for turn, _ in turns))])
    pairs = []
    for event, facts in turns:
        earlier = [each for each in pins if each.occurred_at < event.occurred_at and _is_beside(each, event)]
        known = [each for each in earlier if each.number in vectors and event.number in vectors]
        cosines = [(float(vectors[pin.number] @ vectors[event.number]), pin) for pin in known]
        closest = sorted(cosines, key=lambda each: -each[0])[:_CLOSEST_PINS]
        pairs += [(pin, event) for cosine, pin in closest if may_end(pin, event.text, facts, cosine)]
        yield
    if pairs:
        transact(runtime, partial(_rule, owner=owner.number, pairs=pairs))


def _is_beside(pin: Record, event: Record) -> bool:
    return (pin.scope, pin.name) == (event.scope, event.name)


def _rule(ledger: Ledger, owner: int, pairs: Sequence[tuple[Record, Record]]) -> None:
    """Either record may have been edited or erased since it was read."""
    ledger.lock(owner)
    stored = records.numbered(ledger.conn, owner, {each.number for pair in pairs for each in pair})
    rulings = [
        Ruling(pin.number, event.number, "follow", Comparison.FOLLOWS.reason, "inference", ledger.now, event.number)
        for pin, event in pairs
        if all(each.number in stored and stored[each.number].text == each.text for each in (pin, event))
    ]
    decide(ledger, owner, rulings)
