"""Blanks the words that captured memories took from the erased part of a message, as into `(about: ...)`."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from recalld.domain import provenance
from recalld.domain.provenance import Change
from recalld.domain.records import Record, blanked
from recalld.services.core.ledger import Ledger
from recalld.store import assertions, changes, quotes, records, spans
from recalld.understanding import borrowed_spans


def blank_in_memories(ledger: Ledger, owner: int, erased: Mapping[int, str]) -> list[int]:
    """Blank what memories borrowed of the `erased` words of each event, and return the memories that changed.

    Call it while the events still have their words.
    """
    conn = ledger.conn
    sources = {(each.memory, each.event, each.event) for each in spans.captured_from(conn, owner, erased)}
    lost: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for memory, event, source in sorted(sources | set(quotes.quoting(conn, owner, erased))):
        lost[memory][event] = f"{lost[memory].get(event, '')}\n{erased[source]}"
    memories = records.numbered(conn, owner, lost).values()
    changed = [(each, each.update(text=_blank_wordings(ledger, each, lost[each.number]))) for each in memories]
    ledger.save(changed)
    return [memory.number for memory, previous in changed if previous]


def _blank_wordings(ledger: Ledger, memory: Record, lost: Mapping[int, str]) -> str:
    """Blank the wordings that these events gave, in the memory's assertions and history. Return its text."""
    conn, owner = ledger.conn, memory.owner
    log, events = changes.of(conn, owner, [memory.number]), records.numbered(conn, owner, lost)
    stated = spans.of_memories(conn, owner, [memory.number])
    rewritten = {}
    for assertion in assertions.of(conn, owner, [memory.number]).get(memory.number, ()):
        if event := events.get(assertion.event or 0):
            text = assertion.words["text"] if assertion.words else provenance.first_text(memory, log)
            own = [event.text[each.start : each.end] for each in stated if each.event == event.number]
            if found := borrowed_spans(text, [memory.name or "", *own], lost[event.number]):
                rewritten[text] = blanked(text, found)
                if assertion.words:
                    assertions.set_words(conn, owner, assertion, assertion.words | {"text": rewritten[text]})
    if (new_log := [_reworded(change, rewritten) for change in log]) != log:
        changes.rewrite(conn, owner, memory.number, new_log)
    return rewritten.get(memory.text, memory.text)


def _reworded(change: Change, rewritten: Mapping[str, str]) -> Change:
    text = rewritten.get(change.previous.get("text", ""))
    return replace(change, previous=change.previous | {"text": text}) if text else change
