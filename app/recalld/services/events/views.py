"""Events as the API shows them."""

import time
from collections import defaultdict
from collections.abc import Sequence

from recalld.domain.records import Owner, Record, optional_datetime, to_datetime
from recalld.schemas.events import CapturedFact, Event
from recalld.store import records, spans
from recalld.store.database import Connection


def show_event(owner: Owner, event: Record) -> Event:
    """Convert a stored event to its API form."""
    return Event(
        id=event.id,
        user_id=owner.user_id,
        space_id=owner.space_id,
        scope=event.scope,
        namespace=event.namespace,
        session_id=event.session_id,
        role=event.role or "",
        name=event.name,
        author=event.author,
        text=event.text,
        metadata=event.metadata,
        external_id=event.external_id,
        weight=event.weight,
        occurred_at=to_datetime(event.occurred_at),
        created_at=to_datetime(event.created_at),
        replaced_at=optional_datetime(event.superseded_at),
    )


def show_with_facts(conn: Connection, owner: Owner, events: Sequence[Record]) -> list[Event]:
    """Convert stored events to their API form, each with the memories that were captured from it."""
    captured, now = spans.captured_from(conn, owner.number, [event.number for event in events]), time.time()
    memories, facts = records.numbered(conn, owner.number, {each.memory for each in captured}), defaultdict(list)
    for event, number, span in captured:
        memory = memories[number]
        facts[event].append(CapturedFact(id=memory.id, text=memory.text, status=memory.status(now), span=span))
    return [show_event(owner, event).model_copy(update={"facts": facts[event.number]}) for event in events]
