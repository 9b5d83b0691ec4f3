"""Blanks an erased memory's fact in the events that state it, so that the next query does not return it anyway."""

from collections import defaultdict
from collections.abc import Iterator

from recalld.language.sentences import sentence_spans
from recalld.language.statements import read_statements
from recalld.language.terms import terms
from recalld.records import BLANK, Record, Span
from recalld.services.facts import echoes
from recalld.services.writing.ledger import Ledger
from recalld.store import listings, records, spans

_REPLY_TURNS = 4


def blank_statements(ledger: Ledger, memory: Record) -> list[str]:
    """Returns the ids of the events that changed."""
    echoes.find_events(ledger, memory)
    places: defaultdict[int, list[Span]] = defaultdict(list)
    for stated in spans.of_memories(ledger.conn, memory.owner, [memory.number]):
        places[stated.event].append((stated.start, stated.end))
    events = records.numbered(ledger.conn, memory.owner, places.keys())
    for source in [event for event in events.values() if event.role == "user"]:
        values = _values(memory, source)
        for reply in _replies(ledger, source):
            if found := [span for span in sentence_spans(reply.text) if _names(reply.text[slice(*span)], values)]:
                events.setdefault(reply.number, reply)
                places[reply.number] += found
    for event in events.values():
        ledger.change(event, text=_blanked(event.text, places[event.number]))
    return [event.id for event in events.values()]


def is_same_text(sent: str, stored: str) -> bool:
    """A message that is sent again does not bring back what was blanked in it."""
    return len(sent) == len(stored) and all(kept in (new, BLANK) for new, kept in zip(sent, stored, strict=True))


def _replies(ledger: Ledger, event: Record) -> Iterator[Record]:
    """A reply takes the fact up in words of its own ("sorry about the diagnosis"), which state nothing alone."""
    position = event.occurred_at, event.number
    for later in listings.page(
        ledger.conn, event.owner, "event", limit=_REPLY_TURNS, after=position, session_id=event.session_id
    ):
        if later.role == "user" or later.session_id != event.session_id:
            return
        yield later


def _values(memory: Record, source: Record) -> list[set[str]]:
    """The terms of each value, as far as the speaker used them: a memory may have a date where they said "today"."""
    said = set(terms(source.text))
    return [value for each in read_statements(memory.text, memory.name) if (value := set(terms(each.value)) & said)]


def _names(sentence: str, values: list[set[str]]) -> bool:
    said = set(terms(sentence))
    return any(2 * len(value & said) >= len(value) for value in values)


def _blanked(text: str, places: list[Span]) -> str:
    # The length is kept, so that the spans of the event's other facts stay right.
    characters = list(text)
    for start, end in places:
        characters[start:end] = BLANK * len(characters[start:end])
    return "".join(characters)
