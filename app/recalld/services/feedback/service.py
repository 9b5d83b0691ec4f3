"""Feedback: it moves a weight, teaches a question, and may put the right text in a record's place."""

import time
from dataclasses import dataclass
from typing import Any

from recalld.domain.index import Floats
from recalld.domain.lessons import Lesson
from recalld.domain.records import Owner, OwnerName, Record, new_id
from recalld.domain.results import Key
from recalld.domain.strength import learn
from recalld.errors import Forbidden, Invalid
from recalld.schemas.feedback import Feedback, Rated, RatedEvent, RatedMemory, RatedPassage
from recalld.services.core import query_ids, retries
from recalld.services.core.access import Caller
from recalld.services.core.ledger import Ledger, transact
from recalld.services.core.query_ids import Asked
from recalld.services.core.redaction import revised_fields, without_secrets
from recalld.services.core.retries import Written
from recalld.services.core.runtime import Runtime
from recalld.services.core.tombstones import Tombstones
from recalld.services.events.views import show_event
from recalld.services.feedback import corrections
from recalld.services.feedback.corrections import Correction
from recalld.services.memories.views import show_memory
from recalld.store import counters, lessons, votes
from recalld.store.votes import Vote

MOST_LESSONS = 2000
MOST_LESSONS_OF_A_MEMBER = 200


@dataclass(frozen=True, slots=True)
class _Giver:
    author: str | None
    voter: str
    writes: bool


def give(runtime: Runtime, caller: Caller, request: Feedback) -> Rated:
    """Apply a rating or a correction to a record."""
    if caller.read_only:
        raise Forbidden("This key is read-only, so it cannot give feedback.")
    asked = query_ids.unseal(runtime, caller, request.query_id) if request.query_id else None
    vector = runtime.embedder.embed([asked.question])[0] if asked and asked.question else None
    fields, kinds = without_secrets({"text": request.correction})
    now, new_memory = time.time(), new_id()
    signal = 0.0 if request.correction else request.signal

    def work(ledger: Ledger) -> Rated:
        record = ledger.record(caller, request.id, write=request.correction is not None)
        revised, redacted = revised_fields(record, fields, kinds)
        text = revised["text"]
        if asked and record.owner not in asked.owners:
            raise Invalid("query_id: that query did not search this record's owner. Send the id of one that did.")
        giver = _giver(caller, ledger.owners[record.owner], request, asked)

        def write() -> list[Written]:
            correction = Correction(new_memory, text, giver.author, now, bool(asked and asked.as_of is not None))
            # A corrected record needs no lesson: it is out of the way for as long as the correction stands.
            number = corrections.correct(ledger, record, correction) if text else record.number
            _weigh(ledger, record, signal, giver)
            if asked and vector is not None and not _is_erased(ledger, caller, record, asked):
                _teach(ledger, (record.owner, number), 1 if text else signal, giver, asked, vector)
            return [Written(record.owner, number, created=False)]

        [outcome] = retries.once(ledger, caller, write)
        right = show_memory(ledger, outcome.owner, outcome.number) if text else None
        return _show(ledger, record, {"correction": right and right.model_copy(update={"redacted": redacted})})

    return transact(runtime, work)


def _giver(caller: Caller, owner: Owner, request: Feedback, asked: Asked | None) -> _Giver:
    author = caller.author_in(owner, request.author)
    if owner.kind == "user":
        return _Giver(None, "", writes=True)
    author = author or (asked.user_id if asked else None)
    return _Giver(author, caller.voter(author), caller.may(owner, write=True))


def _weigh(ledger: Ledger, record: Record, signal: float, giver: _Giver) -> None:
    """A member has one vote on a record, and a new one takes the place of the last."""
    earlier = votes.find(ledger.conn, record.owner, record.number, giver.voter) if giver.voter else None
    before = earlier.taken_from(record.weight) if earlier else record.weight
    after = learn(before, signal, ledger.runtime.settings.learning_rate)
    if earlier and (earlier.signal, earlier.shared) == (signal, giver.writes):
        after = record.weight
    elif giver.voter:
        vote = Vote(record.owner, record.number, giver.voter, giver.writes, signal, after - before, ledger.now)
        votes.put(ledger.conn, vote)
    if not earlier:
        counters.add(ledger.conn, record.owner, {"feedback": 1, "positive_feedback": int(signal > 0.5)})
    if not giver.writes:
        ledger.change(record, weight=before)
    elif previous := ledger.change(record, weight=after):
        ledger.log(record, "feedback", f"Feedback gave it {signal:g}.", author=giver.author, previous=previous)
    if giver.writes and signal > 0.5:
        _confirm(ledger, record)


def _confirm(ledger: Ledger, record: Record) -> None:
    if ledger.change(record, candidate=False):
        ledger.log(record, "promoted", "Feedback confirmed it.")
    ledger.change(record, last_accessed_at=max(record.last_accessed_at, ledger.now), dormant=False)


def _is_erased(ledger: Ledger, caller: Caller, record: Record, asked: Asked) -> bool:
    """Whether the question, or whoever asked it, has been erased since. The query's id still holds its words."""
    names: list[Owner | OwnerName] = [ledger.owners[record.owner]]
    names += [OwnerName("user", asked.user_id)] if asked.user_id else []
    found = (Tombstones(ledger.runtime, caller.tenant, name) for name in names)
    return any(
        each.any_since(ledger.conn, [each.of_owner(), each.of_question(asked.question)], asked.at) for each in found
    )


def _teach(ledger: Ledger, key: Key, signal: float, giver: _Giver, asked: Asked, vector: Floats) -> None:
    owner, number = key
    asker = asked.user_id if ledger.owners[owner].kind == "space" else None
    lesson = Lesson(
        number, giver.voter, giver.writes, signal, ledger.now, giver.author, asker, asked.question, asked.as_of
    )
    lessons.put(ledger.conn, owner, lesson, vector)
    lessons.keep_latest(ledger.conn, owner, giver.voter, MOST_LESSONS_OF_A_MEMBER if giver.voter else MOST_LESSONS)


def _show(ledger: Ledger, record: Record, more: dict[str, Any]) -> Rated:
    if record.kind == "memory":
        return RatedMemory(**dict(show_memory(ledger, record.owner, record.number)), **more)
    if record.kind == "event":
        return RatedEvent(**dict(show_event(ledger.owners[record.owner], record)), **more)
    fields = {name: getattr(record, name) for name in RatedPassage.model_fields.keys() - more.keys()}
    return RatedPassage(**fields, **more)
