"""Carries out "forget that ...": it retires the matching memories, which can be undone, and erases nothing."""

from collections.abc import Sequence
from dataclasses import replace

from recalld.domain.facts import ForgetRequest
from recalld.domain.records import Filters, Owner, Record, seen_from
from recalld.domain.timeline import Ruling
from recalld.services.core.ledger import Ledger
from recalld.services.memories.decisions import decide
from recalld.store import assertions, index, records, spans
from recalld.understanding import is_meant, probe_to_forget

# From each way of finding them. Each costs a run of the network.
_CANDIDATES = 12
_JUST_SAID_SECONDS = 3600
_REASON = "A message asked to forget it."


def forget_as_asked(ledger: Ledger, event: Record, requests: Sequence[ForgetRequest], last_turn: Record | None) -> None:
    """Forget the earlier memories that a message asks to have forgotten."""
    owner = ledger.lock(event.owner)
    meant = {memory.number for request in requests for memory in _matching(ledger, owner, event, request, last_turn)}
    ledger.cache.require_all()
    if event.captured:
        # It was obeyed at once. That leaves the facts of earlier messages that have been read since.
        meant = {number for number in meant if number > event.number}
    asserted = assertions.of(ledger.conn, owner.number, meant)
    earlier = [
        number
        for number, own in asserted.items()
        if (own[0].at, own[0].event or 0) <= (event.occurred_at, event.number)
    ]
    if rulings := [Ruling(n, n, "forget", _REASON, "person", event.occurred_at, event.number) for n in earlier]:
        decide(ledger, owner.number, rulings)


def _matching(
    ledger: Ledger, owner: Owner, event: Record, request: ForgetRequest, last_turn: Record | None
) -> list[Record]:
    conn = ledger.conn
    if request.target == "named or last":
        named = _matching(ledger, owner, event, replace(request, target="named"), last_turn)
        ledger.cache.require_all()
        return named or _matching(ledger, owner, event, replace(request, target="last"), last_turn)
    if request.target == "all":
        # In a story it is more likely a character's line. In a scope, it leaves what other scopes rely on.
        numbers = [] if owner.narrative else records.numbers_of_kind(conn, owner.number, "memory", (event.scope,))
    elif request.target == "last":
        is_recent = last_turn and event.occurred_at - last_turn.occurred_at <= _JUST_SAID_SECONDS
        said = [event] if request.follows_fact else [last_turn] if last_turn and is_recent else []
        numbers = [span.memory for span in spans.of_events(conn, owner.number, [each.number for each in said])]
    else:
        numbers = _candidates(ledger, event, request)
    later = {span.memory for span in spans.of_events(conn, owner.number, [event.number]) if span.start > request.start}
    found = records.numbered(conn, owner.number, set(numbers) - later).values()
    memories = [
        each for each in found if each.can_be_forgotten(event.occurred_at) and _within_reach(owner, event, each)
    ]
    if request.target == "all" and owner.kind == "user":
        return [each for each in memories if each.name == event.name]
    return [each for each in memories if request.target != "named" or ledger.cache.call(is_meant, request, each.text)]


def _candidates(ledger: Ledger, event: Record, request: ForgetRequest) -> list[int]:
    conn, owner, scopes = ledger.conn, event.owner, seen_from(event.scope)
    filters = Filters(kinds=("memory",), scopes=scopes)
    topics, terms = probe_to_forget(request)
    vectors = index.vectors(conn, owner, [event.number]).values()
    return [
        *(number for vector in vectors for number, _ in index.nearest(conn, owner, vector, filters, _CANDIDATES)),
        *index.containing(conn, owner, terms, filters, 2 * _CANDIDATES),
        *records.on_topics(conn, owner, scopes, topics, event.occurred_at, _CANDIDATES),
    ]


def _within_reach(owner: Owner, event: Record, memory: Record) -> bool:
    """Each speaker can take back only their own words, and nobody what the backend has laid down."""
    if memory.namespace == "policy" or (memory.pinned and not memory.captured):
        return False
    if owner.kind == "space":
        return memory.captured and (memory.author, memory.name) == (event.author, event.name or event.author)
    return memory.name in (None, event.name)
