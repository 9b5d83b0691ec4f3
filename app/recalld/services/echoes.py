"""Finds where events state a memory's fact, so that they can be marked outdated or blanked with it."""

from recalld.language.terms import terms
from recalld.records import Filters, Record
from recalld.services.ledger import Ledger
from recalld.store import index, records, spans
from recalld.store.spans import Stated
from recalld.truth.compare import stated_spans

_PAGE = 30


def find_events(ledger: Ledger, memory: Record) -> None:
    """Read the events that share most with the memory, for as long as that turns up more."""
    wanted = terms(memory.text)
    seen: set[int] = set()
    while wanted:
        filters = Filters(kinds=("event",), excluded=frozenset((memory.owner, number) for number in seen))
        numbers = index.containing(ledger.conn, memory.owner, wanted, filters, _PAGE + len(seen))
        events = records.numbered(ledger.conn, memory.owner, numbers).values()
        found = [stated for event in events for stated in where_stated(event, memory)]
        spans.add(ledger.conn, memory.owner, found)
        if not found or len(numbers) < _PAGE:
            return
        seen.update(numbers)


def where_stated(event: Record, memory: Record) -> list[Stated]:
    found = stated_spans(event.text, memory.text, event.name, event.role or "user")
    return [Stated(event.number, memory.number, start, end) for start, end in found]
