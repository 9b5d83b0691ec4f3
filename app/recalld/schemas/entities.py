"""The graph: entities, their relations and the records that mention them."""

from datetime import datetime

from pydantic import Field

from recalld import limits
from recalld.domain.claims import EntityType
from recalld.domain.records import Kind
from recalld.schemas.common import Name, Owned, Page, Paged, Reply, Request, Time, examples
from recalld.schemas.filters import ScopeFilter


class EntityListing(Paged, ScopeFilter, Owned):
    search: Name | None = None
    """Only entities with this in a name or an alias, whatever its case."""
    type: EntityType | None = None


class EntityReading(ScopeFilter):
    depth: int = Field(default=1, ge=1, le=3)
    """How many relations away a neighbour may be."""
    limit: int = Field(default=100, ge=1, le=limits.PAGE)
    """At most this many relations, nearest and latest first, and as many entries of the timeline."""
    as_of: Time | None = None
    """The time at which `current` is judged."""


class MentionListing(Paged, ScopeFilter):
    pass


class Split(Request):
    model_config = examples({"source_ids": ["5f0c1b7e9a2d4c6e8f1a3b5d"]})

    source_ids: list[Name] = Field(min_length=1, max_length=limits.BATCH)
    """The records in which the name means someone or something else."""


class Entity(Reply):
    id: str
    name: str
    type: EntityType
    aliases: list[str]
    mentions: int
    """How many records mention it."""


class EntityPage(Page[Entity]):
    unread: int = 0
    """Records that the graph has yet to read."""


class Neighbour(Entity):
    distance: int


class Relation(Reply):
    subject_id: str
    type: str
    object_id: str
    source_ids: list[str]
    """The memories that state it."""
    text: str
    """What the last of them says, in at most 300 characters."""
    valid_from: datetime
    valid_until: datetime | None
    current: bool
    disputed: bool
    """A memory that states it is in an open dispute."""


class TimelineEntry(Reply):
    id: str
    kind: Kind
    scope: str | None = None
    text: str
    """At most 300 characters, around the name."""
    role: str | None
    name: str | None
    """The speaker, where the chat names its speakers."""
    session_id: str | None
    document: str | None
    """The name of a passage's document."""
    occurred_at: datetime
    valid_until: datetime | None


class EntityDetail(Entity):
    relations: list[Relation]
    """Its own and, at a greater depth, its neighbours'. Ended ones are included."""
    neighbours: list[Neighbour]
    timeline: list[TimelineEntry]
    """The latest records that mention it, oldest first."""
    truncated: bool
    """There are more relations or mentions than `limit`."""
