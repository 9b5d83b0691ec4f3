"""Storing messages for a caller who waits for their facts, and who may send the whole chat each time."""

from collections.abc import Sequence
from typing import Any

from recalld.domain.records import Owner, is_same_text
from recalld.schemas.events import Message, NewEvents
from recalld.services.core.access import Caller, find_owner, find_record, find_records
from recalld.services.core.redaction import texts_without_answers
from recalld.services.core.runtime import Runtime
from recalld.services.events import service as events
from recalld.services.events.capture import capture
from recalld.store import assertions, listings, records
from recalld.store.database import Connection
from recalld.text.secrets import redact, redact_json

# Other chats without a session may have come in between.
_SPARE_EVENTS = 50


def store_and_capture(runtime: Runtime, caller: Caller, request: NewEvents) -> str:
    """Store the messages that are new and capture their facts. Return the id of the last event."""
    with runtime.database.read() as conn:
        known = find_owner(conn, caller, request.owner, write=True)
        resent = _count_resent(conn, known, request) if known else 0
    stored = events.store(runtime, caller, request.model_copy(update={"messages": request.messages[resent:]})).events
    with runtime.database.read() as conn:
        owner, _ = find_record(conn, caller, stored[-1].id, "event")
        numbers = [each.number for each in find_records(conn, [owner], [event.id for event in stored])]
    for _ in capture(runtime, owner, numbers):
        pass
    return stored[-1].id


def made_with(runtime: Runtime, caller: Caller, record_id: str) -> list[str]:
    """Return the ids of the memories that were new in the write of this event or memory."""
    with runtime.database.read() as conn:
        owner, record = find_record(conn, caller, record_id)
        times = {"occurred_at": record.occurred_at, "created_at": record.created_at}
        written = listings.ids(conn, owner.number, record.kind, **times)
        if record.kind == "memory":
            return list(written.values())
        stated = records.numbered(conn, owner.number, assertions.memories_from(conn, owner.number, written))
    return [memory.id for _, memory in sorted(stated.items()) if memory.created_at >= record.created_at]


def _count_resent(conn: Connection, owner: Owner, request: NewEvents) -> int:
    """Count the leading messages that were stored before, in this order. The user's last one always counts as new.

    Storing them again would bring back the facts that have been changed or erased since.
    """
    last = max((at for at, message in enumerate(request.messages) if message.role == "user"), default=0)
    if not (history := request.messages[:last]):
        return 0
    place: dict[str, Any] = {
        "scopes": (request.scope,),
        "session_id": request.session_id,
        "without_session": not request.session_id,
    }
    latest = listings.page(conn, owner.number, "event", limit=2 * last + _SPARE_EVENTS, newest_first=True, **place)
    stored = iter(reversed(latest))
    for count, (message, text) in enumerate(zip(history, _stored_texts(history), strict=True)):
        metadata = redact_json(message.metadata)[0]
        if not any(
            (each.role, each.metadata) == (message.role, metadata) and is_same_text(text, each.text) for each in stored
        ):
            return count
    return last


def _stored_texts(messages: Sequence[Message]) -> list[str]:
    return texts_without_answers(redact(message.text)[0] for message in messages)
