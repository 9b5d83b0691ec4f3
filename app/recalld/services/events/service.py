"""Storing and listing events."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from recalld.domain.records import Owner, Record, is_same_text, is_searchable
from recalld.errors import Forbidden
from recalld.schemas.common import Page
from recalld.schemas.events import Event, EventListing, Events, Message, NewEvents
from recalld.services.core import retries
from recalld.services.core.access import Caller, find_owner, find_record
from recalld.services.core.cursors import cut_page, in_time, read_cursor
from recalld.services.core.ledger import Ledger, transact
from recalld.services.core.query_ids import kept_form
from recalld.services.core.redaction import stored_fields, without_answers
from recalld.services.core.retries import Written
from recalld.services.core.runtime import Runtime
from recalld.services.core.tombstones import Tombstones
from recalld.services.events.capture import obey_commands
from recalld.services.events.content import stored_content
from recalld.services.events.views import show_event, show_with_facts
from recalld.services.memories import removal
from recalld.services.memories.decisions import retract_events
from recalld.store import jobs, listings, records
from recalld.store.database import Connection
from recalld.text.terms import word_starts

JOB = "events"
_EVENTS_PER_JOB = 25
_ONE_EXCHANGE = 2


class EventWrite:
    """The work of `store`, which can also be part of a transaction that writes more."""

    def __init__(self, caller: Caller, request: NewEvents) -> None:
        caller.require(request.owner, write=True)
        now, author = time.time(), caller.author_in(request.owner, request.author)
        self._caller, self._request = caller, request
        self._prepared = [_record(message, request, author, now) for message in request.messages]

    @property
    def likely_new(self) -> list[Record]:
        """Return the events that are probably new. A longer list with external ids may be a resent chat."""
        is_short = len(self._prepared) <= _ONE_EXCHANGE
        return [event for event, _ in self._prepared if is_short or not event.external_id]

    def __call__(self, ledger: Ledger) -> Events:
        owner = ledger.open(self._caller, self._request.owner)
        prepared = without_answers(ledger.conn, owner.number, self._prepared)
        written: list[Record] = []

        def write() -> list[Written]:
            sent = [replace(event, owner=owner.number) for event, _ in prepared]
            written.extend(_write(ledger, owner, self._request, sent))
            return [Written(owner.number, event.number, created=True) for event in written]

        numbers = [outcome.number for outcome in retries.once(ledger, self._caller, write)]
        stored = {} if written else records.numbered(ledger.conn, owner.number, numbers)
        events = written or [stored.get(n, sent) for n, (sent, _) in zip(numbers, prepared, strict=True)]
        shown = [show_event(owner, event) if event.number else _show_erased(owner, event) for event in events]
        for event, (_, redacted) in zip(shown, prepared, strict=True):
            event.redacted = redacted
        return Events(events=shown)


def store(runtime: Runtime, caller: Caller, request: NewEvents) -> Events:
    """Store messages as events, and queue them to be read."""
    work = EventWrite(caller, request)
    return transact(runtime, work, expected=work.likely_new)


def set_aside(ledger: Ledger, events: Sequence[Record]) -> None:
    """Keep events that an edit has replaced, but take them out of the results and retire their facts."""
    for event in events:
        ledger.change(event, superseded_at=ledger.now, external_id=None, captured=True)
    retract_events(ledger, events[0].owner, [event.number for event in events])


def get(runtime: Runtime, caller: Caller, event_id: str) -> Event:
    """Return one event."""
    with runtime.database.read() as conn:
        return show_event(*find_record(conn, caller, event_id, "event"))


def page(runtime: Runtime, caller: Caller, listing: EventListing) -> Page[Event]:
    """List one page of an owner's events."""
    after, newest_first = read_cursor(listing.cursor, float, int), listing.order == "newest"
    with runtime.database.read() as conn:
        if not (owner := find_owner(conn, caller, listing.owner)):
            return Page[Event](items=[])
        found = listings.page(
            conn,
            owner.number,
            "event",
            limit=listing.limit + 1,
            after=after,
            newest_first=newest_first,
            unreplaced=not listing.include_replaced,
            session_id=listing.session_id,
            scopes=listing.only_scopes,
            condition=listing.condition,
            without_session=listing.without_session,
            matching=word_starts(listing.search) if listing.search else None,
        )
        events, cursor = cut_page(found, listing.limit, in_time)
        shown = (
            show_with_facts(conn, owner, events)
            if listing.include_facts
            else [show_event(owner, each) for each in events]
        )
    return Page[Event](items=shown, next_cursor=cursor)


def queue_reading(conn: Connection, owner: int, numbers: Sequence[int], capture: bool, now: float) -> None:
    """Queue the jobs that read these events and, if asked, capture their facts."""
    for start in range(0, len(numbers), _EVENTS_PER_JOB):
        jobs.add(conn, owner, JOB, {"numbers": numbers[start : start + _EVENTS_PER_JOB], "capture": capture}, now)


def _record(message: Message, request: NewEvents, author: str | None, now: float) -> tuple[Record, list[str]]:
    role, text, in_calls = stored_content(message)
    fields, redacted = stored_fields({"text": text, "metadata": message.metadata, "occurred_at": message.occurred_at})
    if fields["occurred_at"] is None:
        fields["occurred_at"] = now
    record = Record(
        kind="event",
        role=role,
        name=message.name,
        external_id=message.external_id,
        scope=request.scope,
        namespace=request.namespace,
        lapses_at=request.lapses_at.timestamp() if request.lapses_at else None,
        session_id=request.session_id,
        author=author,
        created_at=now,
        last_accessed_at=fields["occurred_at"],
        **fields,
    )
    return record, sorted({*redacted, *in_calls})


def _write(ledger: Ledger, owner: Owner, request: NewEvents, sent: list[Record]) -> list[Record]:
    """The event for each message, without a number if it was erased. Of several with one id, the last counts."""
    last = {event.external_id: event for event in sent if event.external_id}
    found = records.with_external_ids(ledger.conn, owner.number, [name for name in last if name])
    known = {
        event.external_id: event
        for event in found
        if (event.scope, event.session_id) == (request.scope, request.session_id)
    }
    events = [known.get(event.external_id) or last.get(event.external_id or "", event) for event in sent]
    new = list({event.id: event for event in events if not event.number}.values())
    # Without an id or a time of its own, a message cannot be told from one that is said anew.
    identified = [event for event in new if event.external_id or event.occurred_at != event.created_at]
    tombstones = Tombstones(ledger.runtime, owner.tenant, owner)
    screened = tombstones.screen(ledger.conn, identified)
    new = [event for event in new if screened.get(event.id, "") is not None]
    for event in new:
        event.text = screened.get(event.id) or event.text
    ledger.add(new)
    edited = [event for name, event in known.items() if name and _edit(ledger, tombstones, event, last[name])]
    unread = [event for event in (*edited, *new) if is_searchable(event.text)]
    queue_reading(ledger.conn, owner.number, [event.number for event in unread], request.capture, ledger.now)
    if request.capture:
        ledger.afterwards.append(partial(obey_commands, ledger.runtime, owner, unread))
    return events


def _show_erased(owner: Owner, sent: Record) -> Event:
    return show_event(owner, replace(sent, text="", metadata={})).model_copy(update={"erased": True})


def _edit(ledger: Ledger, tombstones: Tombstones, event: Record, sent: Record) -> bool:
    """Put a resent message in the place of its event, and return whether that changed it."""
    if sent.author != event.author and sent.author is not None:
        raise Forbidden("external_id: another author's event has this id, and only its sender may edit it.")
    if sent.text == event.text:
        return False
    screened = tombstones.screen(ledger.conn, [sent])
    # Of an event that was blanked before an import or an upgrade, nothing is known but what is left.
    text = screened.get(sent.id, None if is_same_text(sent.text, event.text) else sent.text)
    if text is None or text == event.text:
        return False
    removal.withdraw(ledger, event.owner, [event.number])
    # Erasing the event must also keep out its earlier versions, and the lessons that hold their words.
    earlier = {"messages": [tombstones.of_message(event)], "questions": [tombstones.of_question(kept_form(event.text))]}
    ledger.log(event, "edited", "Its sender edited it.", previous=earlier)
    metadata = sent.metadata or event.metadata
    ledger.change(event, text=text, role=sent.role, name=sent.name, metadata=metadata, captured=False)
    return True
