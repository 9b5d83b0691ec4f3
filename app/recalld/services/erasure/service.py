"""Erasure at a caller's request. It leaves tombstones and a log entry, so that what was erased cannot come back."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from recalld.domain.lessons import LONGEST_QUESTION
from recalld.domain.records import BLANK, DAY, Owner, Record, Span, blanked
from recalld.errors import StorageFull, Unavailable
from recalld.schemas.erasure import Erased, Erasing, MemoryErasing, OwnerErasing
from recalld.schemas.events import ChatErasing
from recalld.services.core import erasure_log, scrubbing
from recalld.services.core.access import Caller, find_document, find_owner
from recalld.services.core.ledger import Ledger, transact
from recalld.services.core.query_ids import VALID_DAYS, kept_form
from recalld.services.core.runtime import Runtime
from recalld.services.core.tombstones import Tombstones
from recalld.services.erasure import blanking, borrowed, owners
from recalld.services.memories import removal
from recalld.store import changes, documents, lessons, records
from recalld.text.sentences import sentence_spans
from recalld.text.terms import normal_form
from recalld.understanding import where_named


class Erasure:
    """What one request erases within one locked owner."""

    def __init__(self, ledger: Ledger, owner: Owner) -> None:
        self._ledger, self._owner = ledger, owner
        self.tombstones = Tombstones(ledger.runtime, owner.tenant, owner)
        self.entry = erasure_log.LogEntry(scope=self.tombstones.scope, at=ledger.now)

    def erase(self, numbers: Collection[int]) -> Erased:
        """Erase records and all that came from them, and log that. Call it last."""
        ledger, owner = self._ledger, self._owner.number
        named = records.numbered(ledger.conn, owner, numbers).values()
        self.entry.tombstones |= {self.tombstones.of_id(record.id): None for record in named}
        self._bury_messages([record for record in named if record.kind == "event"])
        erased = removal.erase(ledger, owner, numbers)
        erasure_log.record(ledger, self.entry)
        return erased

    def erase_facts(
        self, numbers: Collection[int], facts: Sequence[tuple[str, ...]], places: Sequence[tuple[Record, list[Span]]]
    ) -> Erased:
        """Erase records with the `places` that state their facts, and the lessons and histories that hold those.

        Each fact is given by its wordings. Call it last.
        """
        self._blank(places)
        # A call that is not cached yet gives None, so the first attempt queues them all.
        self._erase_questions(lambda asked: any(self._ledger.cache.call(where_named, asked, own) for own in facts))
        self._erase_from_history([text for wordings in facts for text in wordings])
        return self.erase(numbers).model_copy(update={"blanked_ids": [event.id for event, _ in places]})

    def _blank(self, places: Sequence[tuple[Record, list[Span]]]) -> None:
        """Blank these spans of events."""
        self._bury_messages([event for event, _ in places], {event.number: found for event, found in places})
        for event, found in places:
            self.entry.blanked[self.tombstones.of_id(event.id)] = self.tombstones.of_text(event.text), found
            touched = (
                each
                for each in sentence_spans(event.text)
                if any(start < each[1] and each[0] < end for start, end in found)
            )
            digests = [self.tombstones.of_message(event, event.text[slice(*span)]) for span in touched]
            self.entry.tombstones |= dict.fromkeys([*digests, self.tombstones.of_blanking(event)])
        blank(self._ledger, places)

    def _erase_from_history(self, texts: Sequence[str]) -> None:
        """Blank these texts where they are the earlier wording of a memory that has been edited since."""
        digests = {self.tombstones.of_text(normal_form(text)) for text in texts}
        self.entry.tombstones |= dict.fromkeys(
            blank_history(self._ledger, self._owner.number, self.tombstones, digests)
        )

    def _erase_questions(self, is_erased: Callable[[str], bool]) -> None:
        """Erase the lessons with such a question: the owner's, and those that a user's queries left in spaces."""
        ledger, owner = self._ledger, self._owner
        going = [each for each in lessons.asked_by(ledger.conn, owner) if is_erased(each.question)]
        lessons.remove(ledger.conn, going)
        self._bury_questions([each.question for each in going])

    def _bury_messages(self, events: Sequence[Record], parts: dict[int, list[Span]] | None = None) -> None:
        conn, tombstones = self._ledger.conn, self.tombstones
        with_blanks = {tombstones.of_blanking(event): event for event in events if BLANK in event.text}
        unknown = with_blanks.keys() - tombstones.find(conn, with_blanks)
        digests = [*map(tombstones.of_message, events), *(tombstones.of_length(with_blanks[each]) for each in unknown)]
        edits = [each.previous for each in changes.of(conn, self._owner.number, [event.number for event in events])]
        self.entry.tombstones |= dict.fromkeys(
            [*digests, *(each for edit in edits for each in edit.get("messages", ()))]
        )
        earlier = {each for edit in edits for each in edit.get("questions", ())}
        asked = [event for event in events if event.role == "user"]
        self._bury_questions([event.text for event in asked])
        said = "\n".join(f" {normal_form(event.text)} " for event in asked)
        left = "\n".join(f" {normal_form(blanked(each.text, parts[each.number]))} " for each in asked) if parts else ""

        def is_erased(question: str) -> bool:
            plain = f" {_whole_words(question)} "
            return (plain in said and plain not in left) or tombstones.of_question(question) in earlier

        if said:
            self._erase_questions(is_erased)

    def _bury_questions(self, questions: Sequence[str]) -> None:
        """For as long as a query's id, which holds its question, can still make a lesson."""
        until = self._ledger.now + VALID_DAYS * DAY
        self.entry.tombstones |= {self.tombstones.of_question(kept_form(each)): until for each in questions}


def erase_memory(runtime: Runtime, caller: Caller, memory_id: str, request: MemoryErasing) -> Erased:
    """Erase a memory with its twins and, unless told to keep them, the sentences of chats that state it."""

    def work(ledger: Ledger) -> Erased:
        memory = ledger.record(caller, memory_id, "memory")
        erasure, (twins, wordings) = Erasure(ledger, ledger.owners[memory.owner]), blanking.fact_of(ledger, memory)
        places = [] if request.keep_sources else blanking.sentences_of(ledger, twins, wordings)
        erased = erasure.erase_facts([twin.number for twin in twins], [wordings], places)
        erased.still_matching = blanking.still_matching(
            ledger, memory.owner, wordings, [event.number for event, _ in places]
        )
        return erased

    return carry_out(runtime, request, work)


def erase_event(runtime: Runtime, caller: Caller, event_id: str, request: Erasing) -> Erased:
    """Erase an event and what was derived from it."""

    def work(ledger: Ledger) -> Erased:
        event = ledger.record(caller, event_id, "event")
        wordings = blanking.wordings_from(ledger, event)
        erased = Erasure(ledger, ledger.owners[event.owner]).erase([event.number])
        erased.still_matching = blanking.still_matching(ledger, event.owner, wordings, ()) if wordings else []
        return erased

    return carry_out(runtime, request, work)


def erase_chat(runtime: Runtime, caller: Caller, request: ChatErasing) -> Erased:
    """Erase the events of one chat and what was derived from them."""

    def work(ledger: Ledger) -> Erased:
        if not (owner := find_owner(ledger.conn, caller, request.owner, write=True)):
            return Erased()
        erasure = Erasure(ledger, ledger.lock(owner.number))
        erasure.entry.tombstones[erasure.tombstones.of_chat(request.session_id)] = ledger.now + DAY
        return erasure.erase(records.in_session(ledger.conn, owner.number, request.session_id, request.only_scopes))

    return carry_out(runtime, request, work)


def erase_document(runtime: Runtime, caller: Caller, document_id: str, request: Erasing) -> Erased:
    """Erase a document with all its versions and passages."""

    def work(ledger: Ledger) -> Erased:
        owner, document = find_document(ledger.conn, caller, document_id)
        caller.require(ledger.lock(owner.number), write=True)
        erasure = Erasure(ledger, owner)
        erasure.entry.tombstones[erasure.tombstones.of_id(document.id)] = None
        ledger.remove_document(document)
        return erasure.erase(documents.passage_numbers(ledger.conn, document))

    return carry_out(runtime, request, work)


def carry_out(runtime: Runtime, request: Erasing, work: Callable[[Ledger], Erased]) -> Erased:
    """Commit an erasure and, if the request asks for it, scrub."""
    return scrubbed(runtime, request, transact(runtime, work))


def scrubbed(runtime: Runtime, request: Erasing, erased: Erased) -> Erased:
    """Scrub if the request asks for it, and note the outcome."""
    if request.scrub:
        try:
            scrubbing.scrub(runtime)
            erased.scrubbed = runtime.database.scrubs_bytes
        except (StorageFull, Unavailable) as error:
            # The erasure stands, so the reply must not call it a failure.
            erased.scrub_error = str(error)
    return erased


def blank(ledger: Ledger, places: Sequence[tuple[Record, list[Span]]]) -> None:
    """Blank spans of one owner's events, and take their words from the memories and corrections that have them."""
    if places:
        owner = places[0][0].owner
        erased = {event.number: "\n".join(event.text[slice(*span)] for span in found) for event, found in places}
        borrowers = borrowed.blank_in_memories(ledger, owner, erased)
        ledger.save([(event, event.update(text=blanked(event.text, found))) for event, found in places])
        removal.disinherit(ledger, owner, [*erased, *borrowers])


def blank_history(ledger: Ledger, owner: int, tombstones: Tombstones, digests: Collection[str]) -> set[str]:
    """Blank the earlier texts of edited memories that have these digests, and return the digests that were found."""
    found = set()
    for number, log in changes.of_edited(ledger.conn, owner).items():
        texts = {
            at: tombstones.of_text(normal_form(each.previous["text"]))
            for at, each in enumerate(log)
            if "text" in each.previous
        }
        if going := {at for at, digest in texts.items() if digest in digests}:
            found |= {texts[at] for at in going}
            cleared = [
                replace(each, previous=each.previous | {"text": BLANK}) if at in going else each
                for at, each in enumerate(log)
            ]
            changes.rewrite(ledger.conn, owner, number, cleared)
    return found


def _whole_words(question: str) -> str:
    """The last word of a long question may have been cut."""
    plain = normal_form(question)
    return plain.rpartition(" ")[0] or plain if len(question) >= LONGEST_QUESTION else plain


def erase_owner(runtime: Runtime, caller: Caller, request: OwnerErasing) -> Erased:
    """Erase a user or a space. A user's erasure also covers what they wrote in spaces."""
    caller.require_control(request.owner)

    def work(ledger: Ledger) -> Erased:
        erased, tombstones = (
            owners.erase_owner(ledger, caller.tenant, request.owner),
            Tombstones(runtime, caller.tenant, request.owner),
        )
        # For as long as a turn, an import or a query's id from before it may still arrive.
        in_flight: dict[str, float | None] = {tombstones.of_owner(): ledger.now + VALID_DAYS * DAY}
        erasure_log.record(
            ledger, erasure_log.LogEntry(scope=tombstones.scope, at=time.time(), whole_owner=True, tombstones=in_flight)
        )
        return erased

    return carry_out(runtime, request, work)
