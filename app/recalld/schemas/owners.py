"""Owners and their settings."""

from datetime import datetime

from pydantic import Field

from recalld.domain.records import OwnerKind
from recalld.schemas.common import Name, Owned, Paged, Reply, examples


class OwnerListing(Paged):
    kind: OwnerKind | None = None
    prefix: Name | None = None
    """Only owners whose id starts with this."""


class OwnerEdit(Owned):
    """Only the settings that it names change. The owner is created if it is new."""

    model_config = examples({"space_id": "novel", "narrative": True})

    narrative: bool = False
    """For fiction: no decay, no dates resolved against today, no automatic pins, and conflicts become disputes."""
    retention_days: float | None = Field(default=None, gt=0)
    """Erase events this long after they occurred. Null: the service's setting."""


class OwnerSettings(Reply):
    user_id: str | None
    space_id: str | None
    narrative: bool
    retention_days: float | None


class ScopeListing(Paged, Owned):
    pass


class ScopeSize(Reply):
    """A scope with its numbers of records, ended ones included."""

    scope: str
    memories: int
    events: int
    passages: int


class ListedOwner(OwnerSettings):
    """The counts leave out what was replaced, was forgotten or has expired."""

    events: int
    memories: int
    passages: int
    last_active_at: datetime | None
    """When it last got a new record or was queried."""


class Tenant(Reply):
    name: str
    users: int
    spaces: int
    keys: int
    """Not counting the admin key."""
    last_active_at: datetime | None
    """The latest of its owners'."""
