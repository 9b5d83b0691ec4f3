from datetime import datetime

from pydantic import Field

from recalld import limits
from recalld.domain.records import Status
from recalld.schemas.common import Name, Names, Owned, Reply


class ProfileRequest(Owned):
    scopes: Names = []
    """The scopes to see, besides the records that have none."""
    namespace: Name | None = None
    """Only this namespace's memories."""
    limit: int = Field(default=200, ge=1, le=limits.PAGE)
    """How many memories to read, the strongest first."""


class ProfileItem(Reply):
    key: str
    """The memory's own key, or the attribute that it states: `home`, `allergy`, `my sister: job`."""
    value: str
    id: str
    """The memory that says so."""
    text: str
    scope: str | None = None
    status: Status
    pinned: bool
    strength: float
    occurred_at: datetime


class Profile(Reply):
    facts: dict[str, list[str]] = {}
    """Each key with its values."""
    items: list[ProfileItem] = []
    """The same with their memories: scoped ones, pinned ones, then name, home and job, then by strength."""
    truncated: bool = False
    """Weaker memories were left out. `GET /v1/memories` lists them all."""
