"""Finds all that holds a memory's fact: its twins, and the sentences of chats that state or repeat it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from recalld.domain import provenance
from recalld.domain.records import SESSION_NAMESPACE, Filters, Record, Span, blanked, holds
from recalld.domain.restatements import Restatement
from recalld.schemas.erasure import Match
from recalld.services.core.cache import NotReady
from recalld.services.core.ledger import Ledger
from recalld.services.memories import judging
from recalld.store import assertions, changes, documents, index, quotes, records, spans
from recalld.understanding import restatements, search_terms, where_named

MOST_MATCHES = 100
_EXCERPT_CHARACTERS = 500
_NEAREST = 50
_MOST_FACTS = 20
# Messages without a session count as one chat until there is a pause of this length.
_PAUSE_SECONDS = 1800


def wordings_of(ledger: Ledger, memories: Sequence[Record]) -> tuple[str, ...]:
    """Return every text in which these memories of one owner were ever put, without a speaker's label."""
    owner, numbers = memories[0].owner, [memory.number for memory in memories]
    log, asserted = defaultdict(list), assertions.of(ledger.conn, owner, numbers)
    for change in changes.of(ledger.conn, owner, numbers):
        log[change.record].append(change)
    texts = (
        text.removeprefix(f"{memory.name}: ")
        for memory in memories
        for text in provenance.wordings(memory, log[memory.number], asserted.get(memory.number, ()))
    )
    return tuple(dict.fromkeys(texts))


def wordings_from(ledger: Ledger, event: Record) -> tuple[str, ...]:
    """Return the wordings of the facts that were captured from an event."""
    numbers = sorted(assertions.memories_from(ledger.conn, event.owner, [event.number]))[:_MOST_FACTS]
    return wordings_of(ledger, [*records.numbered(ledger.conn, event.owner, numbers).values()]) if numbers else ()


def fact_of(ledger: Ledger, memory: Record) -> tuple[list[Record], tuple[str, ...]]:
    """Return the memory with every other that says the same, whether it holds or not, and all their wordings."""
    owner, wordings = memory.owner, wordings_of(ledger, [memory])
    numbers = index.holding_any(ledger.conn, owner, _search_terms(ledger, wordings))
    for vector in index.vectors(ledger.conn, owner, [memory.number]).values():
        numbers.update(
            dict(
                index.nearest(ledger.conn, owner, vector, Filters(kinds=("memory",), scopes=(memory.scope,)), _NEAREST)
            )
        )
    others = [each for each in records.of_kind(ledger.conn, owner, "memory", numbers) if each.number != memory.number]
    versions = {
        text: replace(memory, text=f"{memory.name}: {text}" if memory.name else text, claims=None) for text in wordings
    }
    saying = {text: [each for each in others if _is_twin(ledger, version, each)] for text, version in versions.items()}
    ledger.cache.require_all()
    twins = {each.number: each for each in (memory, *saying[wordings[0]])}
    # What it said before an edit may have been told again since, and is then another memory's fact.
    retold = {
        text
        for text, found in saying.items()
        if any(each.number not in twins and holds(each, ledger.now) for each in found)
    }
    twins |= {each.number: each for text in saying.keys() - retold for each in saying[text]}
    return list(twins.values()), tuple(text for text in wordings_of(ledger, list(twins.values())) if text not in retold)


def sentences_of(
    ledger: Ledger, memories: Sequence[Record], wordings: tuple[str, ...]
) -> list[tuple[Record, list[Span]]]:
    """Return each event that states or repeats the fact of these memories, with the places where it does."""
    conn, owner, numbers = ledger.conn, memories[0].owner, {memory.number for memory in memories}
    places: defaultdict[int, list[Span]] = defaultdict(list)
    for span in spans.of_memories(conn, owner, numbers):
        places[span.event].append((span.start, span.end))
    quoted = {quote.quoted for quote in quotes.of_memories(conn, owner, numbers)}
    holders = index.holding_any(conn, owner, _search_terms(ledger, wordings))
    events = [
        event
        for event in records.of_kind(conn, owner, "event", {*places, *quoted, *holders})
        if event.number in places or event.number in quoted or _may_hold(event, memories[0])
    ]
    found = {event.number: _mentions_in(ledger, event, memories[0], wordings) for event in events}
    ledger.cache.require_all()

    events.sort(key=lambda event: (event.scope or "", event.session_id or "", event.occurred_at, event.number))
    repeats = defaultdict(list)
    for _, chat in groupby(events, key=lambda event: (event.scope, event.session_id)):
        for event, mention in _repeats_in_chat(list(chat), found, {*places, *quoted}):
            repeats[event].append(mention.span)
    # The words of another memory are that memory's to erase.
    others = [span for span in spans.of_events(conn, owner, repeats) if span.memory not in numbers]
    stated = {(event, mention.span) for event in repeats for mention in found[event] if mention.sense == "states"}
    for event, repeated in repeats.items():
        spared = [(span.start, span.end) for span in others if span.event == event]
        places[event] += [
            part for span in repeated for part in ([span] if (event, span) in stated else _outside(span, spared))
        ]
    return [
        (event, places[event.number]) for event in events if blanked(event.text, places[event.number]) != event.text
    ]


def still_matching(
    ledger: Ledger, owner: int, wordings: tuple[str, ...], blanked_events: Collection[int]
) -> list[Match]:
    """Return the latest records that still name the fact's value, for the caller to judge."""
    holders = sorted(index.holding_any(ledger.conn, owner, _search_terms(ledger, wordings)), reverse=True)
    found = sorted(
        records.numbered(ledger.conn, owner, {*holders[: 5 * MOST_MATCHES], *blanked_events}).values(),
        key=lambda each: -each.number,
    )
    excerpts = {each.number: _excerpt(ledger, each, wordings) for each in found}
    matching = [each for each in found if excerpts[each.number]][:MOST_MATCHES]
    cited = documents.numbered(ledger.conn, owner, {each.document for each in matching if each.document})
    return [
        Match(
            id=each.id,
            kind=each.kind,
            scope=each.scope,
            text=excerpts[each.number],
            document_id=cited[each.document].id if each.document else None,
        )
        for each in matching
    ]


def _may_hold(event: Record, memory: Record) -> bool:
    """What a person says in another scope is another fact, but a reply in any scope may repeat a general one."""
    return event.scope == memory.scope or (memory.scope is None and event.role != "user")


def _mentions_in(ledger: Ledger, event: Record, memory: Record, wordings: tuple[str, ...]) -> list[Restatement]:
    if event.role != "user":
        return ledger.cache.call(restatements, event.text, "assistant", wordings) or []
    speakers = event.name or event.author, memory.name or memory.author
    return (
        ledger.cache.call(restatements, event.text, "user", wordings, all(speakers) and speakers[0] != speakers[1])
        or []
    )


def _search_terms(ledger: Ledger, wordings: tuple[str, ...]) -> set[str]:
    if (terms := ledger.cache.call(search_terms, wordings)) is None:
        raise NotReady
    return terms


def _excerpt(ledger: Ledger, record: Record, wordings: tuple[str, ...]) -> str:
    text = "\n".join([record.text, *record.keywords, record.key or "", *map(str, record.metadata.values())]).strip()
    found = ledger.cache.call(where_named, text, wordings)
    return text[max(found[0][0] - _EXCERPT_CHARACTERS // 2, 0) :][:_EXCERPT_CHARACTERS] if found else ""


def _is_twin(ledger: Ledger, memory: Record, other: Record) -> bool:
    """A namespace only files a fact, but two chats' notes, two keys or conflicting metadata make two facts."""
    if memory.namespace == other.namespace == SESSION_NAMESPACE and memory.session_id != other.session_id:
        return False
    if memory.key and other.key and memory.key != other.key:
        return False
    one, another = (replace(each, namespace=None, key=None) for each in (memory, other))
    return judging.compared(ledger.cache, one, another).relation == "repeat"


def _repeats_in_chat(
    chat: list[Record], mentions: dict[int, list[Restatement]], sources: Collection[int]
) -> Iterator[tuple[int, Restatement]]:
    """Once a chat has stated the fact, its value means the fact, until a person names it in another sense."""
    stated_at: float | None = None
    for event in chat:
        own = mentions[event.number]
        has_paused = event.session_id is None and event.occurred_at - (stated_at or 0) > _PAUSE_SECONDS
        if event.number in sources or any(each.sense in ("states", "repeats") for each in own):
            stated_at = event.occurred_at
        elif has_paused or (event.role == "user" and any(each.sense != "asks" for each in own)):
            stated_at = None
        if stated_at is not None:
            yield from ((event.number, each) for each in own if each.sense != "other")


def _outside(span: Span, spared: list[Span]) -> Iterator[Span]:
    start, end = span
    for spared_start, spared_end in sorted(spared):
        if spared_start < end and start < spared_end:
            if start < spared_start:
                yield start, spared_start
            start = spared_end
    if start < end:
        yield start, end
