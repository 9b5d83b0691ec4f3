"""Events as the API shows them."""

from recalld.domain.records import Owner, Record, optional_datetime, to_datetime
from recalld.schemas.events import Event


def show_event(owner: Owner, event: Record) -> Event:
    """Convert a stored event to its API form."""
    return Event(
        id=event.id,
        user_id=owner.user_id,
        space_id=owner.space_id,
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
