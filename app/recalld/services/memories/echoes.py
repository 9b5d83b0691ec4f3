"""Finds where events state a superseded memory's fact, so that queries can mark them outdated.

An event is tied to one memory of each fact, so a value that keeps coming back adds one row each time.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial

from recalld.domain.records import Filters, Owner, Record, Span
from recalld.services.core.ledger import Ledger, transact
from recalld.services.core.runtime import Runtime
from recalld.services.memories.changeset import Changeset
from recalld.store import fading, index, records, spans
from recalld.store.spans import Stated
from recalld.text.terms import terms
from recalld.understanding import restatements, stated_spans

_PAGE = 30
_LATEST_SUPERSEDED = 1000


def find_events(changeset: Changeset) -> None:
    """Add the spans of the events that state what the changeset has superseded since the last call."""
    superseded, changeset.superseded = changeset.superseded, {}
    if not superseded or not records.any_of_kind(changeset.conn, changeset.owner.number, "event"):
        return
    for memory in superseded.values():
        seen: set[int] = set()
        # The events that share most with the memory are read for as long as that turns up more.
        while numbers := _sharing_terms(changeset, memory, seen):
            found = _untied_spans(changeset, memory, numbers)
            changeset.add_spans(found)
            if not found or len(numbers) < _PAGE:
                break
            seen.update(numbers)


def find_memories(runtime: Runtime, owner: Owner, numbers: Collection[int]) -> Iterator[None]:
    """Do the same for events that arrive after a memory was superseded. Yields after each event."""
    with runtime.database.read() as conn:
        superseded = fading.superseded(conn, owner.number, _LATEST_SUPERSEDED)
        events = records.numbered(conn, owner.number, numbers if superseded else ())
        tied = spans.of_events(conn, owner.number, events.keys())
        texts = {n: each.text for n, each in records.numbered(conn, owner.number, {s.memory for s in tied}).items()}
    stated = {(span.event, texts[span.memory]) for span in tied}
    latest = {(each.scope, each.text): each for each in reversed(superseded)}
    memories = [(each, set(terms(each.text))) for each in latest.values()]
    found: list[Stated] = []
    for event in events.values():
        said = set(terms(event.text))
        for memory, wanted in memories:
            is_near = memory.scope == event.scope and wanted and 2 * len(wanted & said) >= len(wanted)
            if is_near and (event.number, memory.text) not in stated:
                places = _where_stated(event.text, event.name, event.role or "user", memory.text, memory.is_forgotten)
                found += [Stated(event.number, memory.number, *span) for span in places]
        yield
    if found:
        transact(runtime, partial(_note, owner=owner.number, found=found, events=events))


def _sharing_terms(changeset: Changeset, memory: Record, seen: set[int]) -> list[int]:
    owner = changeset.owner.number
    filters = Filters(kinds=("event",), scopes=(memory.scope,), excluded=frozenset((owner, number) for number in seen))
    return index.containing(changeset.conn, owner, terms(memory.text), filters, _PAGE + len(seen))


def _untied_spans(changeset: Changeset, memory: Record, events: list[int]) -> list[Stated]:
    tied = changeset.spans_in(events)
    others = changeset.records({span.memory for span in tied})
    texts = defaultdict(set)
    for span in tied:
        if others[span.memory].superseded_at is not None:
            texts[span.event].add(others[span.memory].text)

    # The ruling by which a memory is forgotten has the memory on both sides.
    is_forgotten = memory.number in changeset.rulings([memory.number])[memory.number]

    def read(text: str, speaker: str | None, role: str) -> list[Span]:
        return changeset.cache.call(_where_stated, text, speaker, role, memory.text, is_forgotten) or []

    return [
        Stated(event.number, memory.number, *span)
        for event in changeset.records(events).values()
        if not any(text == memory.text or read(text, event.name, "user") for text in texts[event.number])
        for span in read(event.text, event.name, event.role or "user")
    ]


def _note(ledger: Ledger, owner: int, found: list[Stated], events: dict[int, Record]) -> None:
    """Either record may have been edited or erased since it was read."""
    ledger.lock(owner)
    stored = records.numbered(ledger.conn, owner, {number for each in found for number in (each.event, each.memory)})
    unchanged = {number for number, event in events.items() if number in stored and stored[number].text == event.text}
    spans.add(ledger.conn, owner, [each for each in found if each.event in unchanged and each.memory in stored])


def _where_stated(text: str, speaker: str | None, role: str, memory_text: str, is_forgotten: bool) -> list[Span]:
    """A reply gives a forgotten fact away without stating it, as in "I no longer know that you live in Oslo"."""
    if is_forgotten and role != "user":
        return [each.span for each in restatements(text, role, [memory_text]) if each.sense in ("states", "repeats")]
    return stated_spans(text, memory_text, speaker, role)
