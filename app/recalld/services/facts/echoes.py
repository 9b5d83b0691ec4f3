"""Finds where events state a memory's fact, so that they can be marked outdated or blanked with it."""

from collections.abc import Collection, Iterator
from functools import partial

from recalld.language.terms import terms
from recalld.records import Filters, Owner, Record
from recalld.services.runtime import Runtime
from recalld.services.writing.ledger import Ledger, transact
from recalld.store import fading, index, records, spans
from recalld.store.spans import Stated
from recalld.truth.echoes import stated_spans

_PAGE = 30
_LATEST_SUPERSEDED = 1000


def find_events(ledger: Ledger, memory: Record) -> None:
    """Read the events that share most with the memory, for as long as that turns up more."""
    wanted = terms(memory.text)
    seen: set[int] = set()
    while wanted:
        filters = Filters(kinds=("event",), excluded=frozenset((memory.owner, number) for number in seen))
        numbers = index.containing(ledger.conn, memory.owner, wanted, filters, _PAGE + len(seen))
        events = records.numbered(ledger.conn, memory.owner, numbers).values()
        found = [stated for event in events for stated in _where_stated(event, memory.number, memory.text)]
        spans.add(ledger.conn, memory.owner, found)
        if not found or len(numbers) < _PAGE:
            return
        seen.update(numbers)


def find_memories(runtime: Runtime, owner: Owner, numbers: Collection[int]) -> Iterator[None]:
    """The other way round, for events that arrive after a memory was superseded. Yields after each event."""
    with runtime.database.read() as conn:
        superseded = fading.superseded(conn, owner.number, _LATEST_SUPERSEDED)
        events = records.numbered(conn, owner.number, numbers if superseded else ())
    memories = [(number, text, set(terms(text))) for number, text in superseded]
    found: list[Stated] = []
    for event in events.values():
        said = set(terms(event.text))
        for number, text, wanted in memories:
            if wanted and 2 * len(wanted & said) >= len(wanted):
                found += _where_stated(event, number, text)
        yield
    if found:
        transact(runtime, partial(_note, owner=owner.number, found=found, events=events))


def _note(ledger: Ledger, owner: int, found: list[Stated], events: dict[int, Record]) -> None:
    """Either record may have been edited or erased since it was read."""
    ledger.lock(owner)
    stored = records.numbered(ledger.conn, owner, {number for each in found for number in (each.event, each.memory)})
    unchanged = {number for number, event in events.items() if number in stored and stored[number].text == event.text}
    spans.add(ledger.conn, owner, [each for each in found if each.event in unchanged and each.memory in stored])


def _where_stated(event: Record, memory: int, memory_text: str) -> list[Stated]:
    found = stated_spans(event.text, memory_text, event.name, event.role or "user")
    return [Stated(event.number, memory, start, end) for start, end in found]
