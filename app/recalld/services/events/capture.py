"""Turns stored events into memories."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from recalld.domain.facts import EarlierTurn, Fact, ForgetRequest, Turn
from recalld.domain.records import Owner, Record, earliest, is_same_text
from recalld.services.core.ledger import Ledger, transact
from recalld.services.core.runtime import Runtime
from recalld.services.events import pins
from recalld.services.events.capture_llm import (
    Extracted,
    Replacement,
    extract_with_llm,
    related_memories,
    rule_on_replacements,
    with_memories,
)
from recalld.services.events.forgetting import forget_as_asked
from recalld.services.memories.remembering import Draft, FactSource, remember
from recalld.store import records
from recalld.store.database import Connection
from recalld.understanding import borrowed_spans, can_read, is_command, quoted_turns, read_message

_NAMESPACE = "profile"
_MESSENGERS = ("whatsapp", "telegram", "slack")
_EARLIER_TURNS = 24
# Enough to share the cost of a commit, and few enough that a waiting write is not held up for long.
_FACTS_PER_COMMIT = 4


class _CapturedEvent(NamedTuple):
    event: Record
    to_forget: Sequence[ForgetRequest]
    last_turn: Record | None
    """What the speaker said before, which "forget that" means."""
    drafts: list[Draft]
    quoted: list[Record]
    replacements: dict[str, Sequence[Replacement]]
    """By the id of a draft's record."""


def capture(runtime: Runtime, owner: Owner, numbers: Collection[int], *, use_llm: bool = True) -> Iterator[None]:
    """Yields between steps, so that the caller can give way. Capturing an event again changes nothing."""
    with runtime.database.read() as conn:
        turns = turns_of(conn, owner, numbers)
    use_llm = use_llm and runtime.llm is not None
    readings: list[_CapturedEvent] = []
    to_the_chatbot = []
    for event, turn, earlier in turns:
        facts, requests = read_message(turn)
        found, related = [] if event.captured else list(map(Extracted, facts)), list[Record]()
        if use_llm and not event.captured:
            related = related_memories(runtime, event, earlier)
            found = extract_with_llm(runtime, owner.number, turn, related, facts)
        is_to_a_person = _answers_a_person(event, earlier)
        if _is_among_people(event):
            # "Always call me first" and "forget about Friday" were said to a person, not to the chatbot.
            found, requests = [each for each in found if each.fact.type != "instruction"], []
        elif not (requests or is_to_a_person):
            to_the_chatbot.append((event, facts))
        if requests and not (can_read(event.text) or is_command(event.text)):
            requests = []
        if requests or found:
            last = next((each for each in reversed(earlier) if _voice(owner, each) == _voice(owner, event)), None)
            quoted = _quoted([each.fact for each in found], turn, related, earlier)
            drafts = [
                _draft(owner, event, each.fact, own, is_to_a_person) for each, own in zip(found, quoted, strict=True)
            ]
            replacements = {draft.record.id: each.replacements for draft, each in zip(drafts, found, strict=True)}
            readings.append(_CapturedEvent(event, requests, last, drafts, [*chain(*quoted)], replacements))
        if use_llm or sum(len(reading.drafts) for reading in readings) >= _FACTS_PER_COMMIT:
            _commit(runtime, readings)
            yield
    _commit(runtime, readings)
    yield from pins.follow(runtime, owner, to_the_chatbot)


def obey_commands(runtime: Runtime, owner: Owner, events: Sequence[Record]) -> None:
    """Carry out "remember that" and "forget that" now, without waiting for the job."""
    if numbers := [event.number for event in events if event.role == "user" and is_command(event.text)]:
        for _ in capture(runtime, owner, numbers, use_llm=False):
            pass


def _quoted(
    facts: Sequence[Fact], turn: Turn, related: Sequence[Record], earlier: Sequence[Record]
) -> list[list[Record]]:
    """Return for each fact the records that gave it words: those that the reader named, and those that have them."""
    found = quoted_turns(with_memories(turn, related), [fact.text for fact in facts])
    return [
        [(*related, *earlier)[at] for at in sorted({*places, *(len(related) + at for at in fact.quoted)})]
        for fact, places in zip(facts, found, strict=True)
    ]


def _commit(runtime: Runtime, readings: list[_CapturedEvent]) -> None:
    if readings:
        transact(runtime, partial(_apply, readings=readings))
        readings.clear()


def _apply(ledger: Ledger, readings: Sequence[_CapturedEvent]) -> None:
    """Each event acts once, so that a second reading cannot undo what a person did after the first."""
    owner = ledger.lock(readings[0].event.owner)
    numbers = {event.number for reading in readings for event in (reading.event, *reading.quoted)}
    stored = records.numbered(ledger.conn, owner.number, numbers)
    replacements = {id: own for reading in readings for id, own in reading.replacements.items() if own}

    def store(drafts: list[Draft]) -> None:
        for draft, written in zip(drafts, remember(ledger, drafts), strict=True):
            if own := replacements.get(draft.record.id):
                rule_on_replacements(ledger, owner, written.number, own)

    drafts: list[Draft] = []
    for reading in readings:
        if (event := stored.get(reading.event.number)) and is_same_text(reading.event.text, event.text):
            own = [] if event.captured else [each for each in reading.drafts if _still_stated(each, reading, stored)]
            if reading.to_forget:
                before = [each for each in own if each.source and each.source.span[0] < reading.to_forget[-1].start]
                store(drafts + before)
                forget_as_asked(ledger, event, reading.to_forget, reading.last_turn)
                drafts, own = [], [each for each in own if each not in before]
            ledger.change(event, captured=True)
            drafts += own
    store(drafts)


def _still_stated(draft: Draft, reading: _CapturedEvent, stored: dict[int, Record]) -> bool:
    """An erasure may have taken the fact, or words that it borrowed, since it was read."""
    assert draft.source
    event, span, quoted = draft.source
    read = {each.number: each.text for each in reading.quoted}
    is_quote_intact = all(number in stored and stored[number].text == read[number] for number in quoted)
    was, now = reading.event.text, stored[event].text
    erased = "".join(old if old != new else " " for old, new in zip(was, now, strict=True)) if was != now else ""
    is_own_intact = now[slice(*span)] == was[slice(*span)]
    return is_quote_intact and is_own_intact and not borrowed_spans(draft.record.text, [was[slice(*span)]], erased)


def turns_of(conn: Connection, owner: Owner, numbers: Collection[int]) -> list[tuple[Record, Turn, list[Record]]]:
    """Return what people said, in the order of its arrival, each with the events before it in its chat."""
    sessions = defaultdict(list)
    for _, event in sorted(records.numbered(conn, owner.number, numbers).items()):
        sessions[event.scope, event.session_id].append(event)
    turns = []
    for events in sessions.values():
        before = _said_before(conn, events[0]) if any(event.role == "user" for event in events) else []
        for event in events:
            if event.role == "user":
                earlier = before[-_EARLIER_TURNS:]
                turns.append((event, _turn(owner, event, earlier), earlier))
            if _is_part_of_chat(event):
                before.append(event)
    return sorted(turns, key=lambda pair: pair[0].number)


def _said_before(conn: Connection, event: Record) -> list[Record]:
    found = records.turns_before(conn, event.owner, event, event.number, _EARLIER_TURNS)
    return [each for each in found if _is_part_of_chat(each)]


def _is_part_of_chat(event: Record) -> bool:
    return event.role in ("user", "assistant") and event.superseded_at is None


def _turn(owner: Owner, event: Record, before: Sequence[Record]) -> Turn:
    earlier = tuple(EarlierTurn(each.text, _voice(owner, each) == _voice(owner, event)) for each in before)
    return Turn(event.text, event.local_time, _speaker(owner, event), earlier, owner.narrative)


def _is_among_people(event: Record) -> bool:
    """Whether it was imported from a messenger. There, only the user's own messages have no name."""
    return event.metadata.get("source") in _MESSENGERS and "speaker" in event.metadata


def _answers_a_person(event: Record, earlier: Sequence[Record]) -> bool:
    """Whether named people are talking, and no assistant has taken part."""
    is_among_named = bool(event.name) and any(each.name not in (None, event.name) for each in earlier)
    return is_among_named and all(each.role == "user" for each in earlier)


def _voice(owner: Owner, event: Record) -> tuple[str | None, str | None]:
    return event.role, _speaker(owner, event)


def _speaker(owner: Owner, event: Record) -> str | None:
    return event.name or (event.author if owner.kind == "space" else None)


def _draft(owner: Owner, event: Record, fact: Fact, quoted: Sequence[Record], is_to_a_person: bool) -> Draft:
    is_of_another = _is_among_people(event) and bool(event.name)
    applies = fact.always_applies and not (is_to_a_person and fact.type == "instruction")
    pinned = applies and owner.kind == "user" and not (owner.narrative or is_of_another)
    memory = Record(
        owner=owner.number,
        kind="memory",
        text=fact.text,
        scope=event.scope,
        namespace=event.namespace or _NAMESPACE,
        metadata=event.metadata,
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
        lapses_at=earliest(fact.lapses_at.timestamp() if fact.lapses_at else None, event.lapses_at),
    )
    return Draft(memory, source=FactSource(event.number, fact.span, [each.number for each in quoted]))
