"""Turns stored events into memories."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial

from recalld.language.facts import PINNED_TYPES, Fact, Turn, extract, is_command, to_forget
from recalld.records import Owner, Record
from recalld.services.capture_llm import extract_with_llm
from recalld.services.forgetting import forget_as_asked
from recalld.services.ledger import transact
from recalld.services.remembering import Draft, Source, remember
from recalld.services.runtime import Runtime
from recalld.store import listings, records
from recalld.store.database import Connection

_NAMESPACE = "profile"
_EARLIER_TURNS = 16
# Enough to share the cost of a commit, and few enough that a waiting write is not held up for long.
_FACTS_PER_COMMIT = 16


def capture(runtime: Runtime, owner: Owner, numbers: Collection[int], *, use_llm: bool = True) -> Iterator[None]:
    """Yields between steps, so that the caller can give way. Capturing an event again changes nothing."""
    with runtime.database.read() as conn:
        turns = _turns(conn, owner, numbers)
    use_llm = use_llm and runtime.llm is not None
    drafts: list[Draft] = []
    for event, turn in turns:
        if targets := to_forget(turn.text):
            _commit(runtime, drafts)
            transact(runtime, partial(forget_as_asked, event=event, targets=targets))
        facts = extract_with_llm(runtime, owner.number, turn) if use_llm else extract(turn)
        drafts += [_draft(owner, event, fact) for fact in facts]
        if use_llm or len(drafts) >= _FACTS_PER_COMMIT:
            _commit(runtime, drafts)
            yield
    _commit(runtime, drafts)


def obey_commands(runtime: Runtime, owner: Owner, events: Sequence[Record]) -> None:
    """Carry out "remember that" and "forget that" now. The job, which follows, does them again in their order."""
    if numbers := [event.number for event in events if event.role == "user" and is_command(event.text)]:
        for _ in capture(runtime, owner, numbers, use_llm=False):
            pass


def _commit(runtime: Runtime, drafts: list[Draft]) -> None:
    if drafts:
        transact(runtime, partial(remember, drafts=drafts))
        drafts.clear()


def _turns(conn: Connection, owner: Owner, numbers: Collection[int]) -> list[tuple[Record, Turn]]:
    """What people said, in the order of its arrival. Other roles only give it context."""
    sessions = defaultdict(list)
    for _, event in sorted(records.numbered(conn, owner.number, numbers).items()):
        sessions[event.session_id].append(event)
    turns = []
    for events in sessions.values():
        before = _said_before(conn, events[0]) if any(event.role == "user" for event in events) else []
        for event in events:
            if event.role == "user":
                turns.append((event, _turn(owner, event, before[-_EARLIER_TURNS:])))
            if event.role in ("user", "assistant"):
                before.append(event)
    return sorted(turns, key=lambda pair: pair[0].number)


def _said_before(conn: Connection, event: Record) -> list[Record]:
    position = (event.occurred_at, event.number)
    found = listings.page(
        conn, event.owner, "event", limit=_EARLIER_TURNS, after=position, newest_first=True, session_id=event.session_id
    )
    return [
        each for each in reversed(found) if each.session_id == event.session_id and each.role in ("user", "assistant")
    ]


def _turn(owner: Owner, event: Record, before: Sequence[Record]) -> Turn:
    last = before[-1] if before else event
    answers = (last.role, _speaker(owner, last)) != (event.role, _speaker(owner, event))
    return Turn(
        text=event.text,
        time=event.local_time,
        speaker=_speaker(owner, event),
        previous=last.text if answers else "",
        earlier=tuple(each.text for each in before),
        narrative=owner.narrative,
    )


def _speaker(owner: Owner, event: Record) -> str | None:
    return event.name or (event.author if owner.kind == "space" else None)


def _draft(owner: Owner, event: Record, fact: Fact) -> Draft:
    pinned = fact.type in PINNED_TYPES and owner.kind == "user" and not owner.narrative
    memory = Record(
        owner=owner.number,
        kind="memory",
        text=fact.text,
        namespace=_NAMESPACE,
        session_id=event.session_id,
        author=event.author,
        name=_speaker(owner, event),
        occurred_at=event.occurred_at,
        utc_offset=event.utc_offset,
        created_at=time.time(),
        last_accessed_at=event.occurred_at,
        type=fact.type,
        confidence=fact.confidence,
        pinned=pinned,
        captured=True,
        candidate=not (pinned or fact.confirmed),
        lapses_at=fact.lapses_at.timestamp() if fact.lapses_at else None,
    )
    return Draft(memory, source=Source(event, fact.span))
