"""Records where the words of memories came from, for a store or an export of format 0001, which did not note it."""

from collections.abc import Sequence
from functools import partial

from recalld.domain import provenance
from recalld.domain.provenance import INHERITED, Change
from recalld.domain.records import Owner, Record
from recalld.domain.timeline import Assertion
from recalld.services.core.jobs import JobKind
from recalld.services.core.ledger import Ledger, transact
from recalld.services.core.runtime import Runtime
from recalld.services.events.capture import turns_of
from recalld.store import assertions, changes, jobs, quotes, records, rulings
from recalld.store.database import Connection
from recalld.store.jobs import Job
from recalld.store.quotes import Quote
from recalld.understanding import quoted_turns

_JOB = "trace"
_MEMORIES_PER_JOB = 100
# An edit and the assertion that it made were written in one transaction.
_SAME_WRITE_SECONDS = 5


def queue(conn: Connection, owner: int, memories: Sequence[int], now: float) -> None:
    """Queue the jobs that record where these memories' words came from."""
    for start in range(0, len(memories), _MEMORIES_PER_JOB):
        jobs.add(conn, owner, _JOB, {"numbers": memories[start : start + _MEMORIES_PER_JOB]}, now)


def _trace(runtime: Runtime, owner: Owner, claimed: Sequence[Job]) -> None:
    for job in claimed:
        with runtime.database.read() as conn:
            found = _quotes(conn, owner, job.payload["numbers"])
        transact(runtime, partial(_note, owner.number, job.payload["numbers"], found))


def _quotes(conn: Connection, owner: Owner, numbers: Sequence[int]) -> list[Quote]:
    found = []
    asserted = assertions.of(conn, owner.number, numbers)
    for memory in records.numbered(conn, owner.number, asserted).values():
        # Its first message gave its first text. Later ones only repeated it.
        if source := asserted[memory.number][0].event:
            text = provenance.first_text(memory, changes.of(conn, owner.number, [memory.number]))
            for _, turn, earlier in turns_of(conn, owner, [source]):
                found += [Quote(memory.number, source, earlier[at].number) for at in quoted_turns(turn, [text])[0]]
    return found


def _note(owner: int, numbers: Sequence[int], found: Sequence[Quote], ledger: Ledger) -> None:
    ledger.lock(owner)
    stored = records.numbered(ledger.conn, owner, {*numbers, *(number for quote in found for number in quote)})
    quotes.add(ledger.conn, owner, [quote for quote in found if stored.keys() >= set(quote)])
    for number, asserted in assertions.of(ledger.conn, owner, numbers).items():
        log = changes.of(ledger.conn, owner, [number])
        _note_rewording(ledger.conn, stored[number], log, asserted)
        _note_inheritance(ledger.conn, stored[number], log)


def _note_rewording(conn: Connection, memory: Record, log: list[Change], asserted: list[Assertion]) -> None:
    """Whoever edited the text of a captured memory asserted the new words, not the message's."""
    edits = [(change.at, values["text"]) for change, values in provenance.with_values(memory, log) if "text" in values]
    for assertion in asserted[1:] if asserted[0].event else ():
        text = next((text for at, text in edits if abs(at - assertion.recorded_at) < _SAME_WRITE_SECONDS), None)
        if text and not (assertion.event or assertion.words):
            assertions.set_words(conn, memory.owner, assertion, {"text": text, "type": memory.type})


def _note_inheritance(conn: Connection, memory: Record, log: list[Change]) -> None:
    standing = rulings.involving(conn, memory.owner, [memory.number])
    made_for = (each for each in standing if each.reason == provenance.CORRECTED_REASON and each.other == memory.number)
    wrong = min((each.record for each in made_for if each.at == memory.created_at), default=None)
    if wrong and all(change.action != INHERITED for change in log):
        inherited = Change(
            memory.number,
            memory.created_at,
            INHERITED,
            provenance.INHERITED_REASON,
            wrong,
            None,
            provenance.UNINHERITED,
        )
        changes.rewrite(conn, memory.owner, memory.number, [inherited, *log])


TRACING = JobKind(_JOB, _trace, together=1)
